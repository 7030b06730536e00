"""Charts as SVG and PDF, with their text kept as text."""

import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from annotation.report.charts.fonts import pdf_font_type
from annotation.report.charts.style import ORANGE, styled
from annotation.report.document import Chart, Document


def write_images(chart: Chart, document: Document, svg: Path, pdf: Path) -> bytes:
    """Returns the SVG, for the page."""
    with styled(), warnings.catch_warnings():
        # One of these comes for every character. The report's cautions say it once, with the cure.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(chart.size_in, dpi=200)
        # Attached while drawing, so that legends and colour bars ask it for room.
        layout = ConstrainedLayoutEngine(compress=True)
        figure.set_layout_engine(layout)
        chart.draw(figure)
        if document.simulated:
            figure.suptitle("simulated raters", x=0.995, ha="right", size=7.5, color=ORANGE)
        # Laid out once here, where each save would otherwise draw the figure twice.
        layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(svg, metadata={"Date": None})
        image = svg.read_bytes()
        with matplotlib.rc_context({"pdf.fonttype": pdf_font_type(image.decode())}):
            figure.savefig(pdf, metadata={"CreationDate": None})
    return image
