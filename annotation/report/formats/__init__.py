"""Writing a report's files: the page, its data, its tables and its figures."""

import json
import re
from contextlib import suppress
from pathlib import Path

from annotation.report.analysis import Analysis
from annotation.report.document import Chart, Document, Passage, Table
from annotation.report.formats.data import report_data
from annotation.report.formats.images import write_images
from annotation.report.formats.latex import latex_document, latex_table
from annotation.report.formats.names import file_stems
from annotation.report.formats.page import render_page
from annotation.report.formats.sheets import flattened, write_workbook
from annotation.spreadsheet import write_csv

_OWN_FILE = re.compile(r"(tables/|figures/)?[\w-]+\.(csv|tex|xlsx|svg|pdf|txt)")


def write_files(analysis: Analysis, document: Document, out: Path) -> Path:
    """Replace any report that is in `out`, leave other files alone, and return the page."""
    out.mkdir(parents=True, exist_ok=True)
    earlier = _files_of_earlier_report(out)
    written: list[str] = []

    def path(name: str) -> Path:
        written.append(name)
        (out / name).parent.mkdir(exist_ok=True)
        return out / name

    tables = file_stems(each for each in document.leaves() if isinstance(each, Table))
    charts = file_stems(each for each in document.leaves() if isinstance(each, Chart))
    for table, stem in tables.items():
        write_csv(path(f"tables/{stem}.csv"), *flattened(table, document.simulated))
        path(f"tables/{stem}.tex").write_text(latex_table(table, stem, document), "utf-8")
    if tables:
        write_workbook(path("tables.xlsx"), tables, document)
        path("tables.tex").write_text(latex_document(tables, document), "utf-8")
    images = {
        chart: write_images(chart, document, *(path(f"figures/{stem}.{e}") for e in ("svg", "pdf")))
        for chart, stem in charts.items()
    }
    for passage in document.leaves():
        if isinstance(passage, Passage):
            path(f"{passage.name}.txt").write_text(f"{passage.text}\n", "utf-8")

    page = out / "report.html"
    page.write_text(render_page(document, tables | charts, images), "utf-8")
    # What is left of an earlier report could hold names that this one hides, or another panel.
    for name in earlier.difference(written):
        (out / name).unlink(missing_ok=True)
    data = report_data(analysis, document, written)
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, indent=1)
    (out / "report.json").write_text(f"{text}\n", "utf-8")
    return page


def _files_of_earlier_report(out: Path) -> set[str]:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        listed = json.loads((out / "report.json").read_bytes())["files"]
        return set(filter(_OWN_FILE.fullmatch, listed))
    return set()
