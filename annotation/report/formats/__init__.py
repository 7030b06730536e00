"""Writing a report's files: the page, its data, its tables and its figures."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from annotation.errors import UserError
from annotation.phrases import listed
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

    tables = file_stems(each for each in document.leaves() if isinstance(each, Table))
    charts = file_stems(each for each in document.leaves() if isinstance(each, Chart))
    passages = [each for each in document.leaves() if isinstance(each, Passage)]
    written = [
        *(f"tables/{stem}.{kind}" for stem in tables.values() for kind in ("csv", "tex")),
        *(["tables.xlsx", "tables.tex"] if tables else []),
        *(f"figures/{stem}.{kind}" for stem in charts.values() for kind in ("svg", "pdf")),
        *(f"{passage.name}.txt" for passage in passages),
    ]
    earlier = _claim(out, written)

    def path(name: str) -> Path:
        (out / name).parent.mkdir(exist_ok=True)
        return out / name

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
    for passage in passages:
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


def _claim(out: Path, names: Sequence[str]) -> set[str]:
    """Make sure that no file of the user's is in the way. Returns those of an earlier report."""
    earlier = _files_of_earlier_report(out)
    wanted = {*names, "report.html", "report.json"} if earlier is None else set(names) - earlier
    if taken := sorted(name for name in wanted if (out / name).exists()):
        raise UserError(
            f"{out} has files that no report wrote, and that this one would replace: "
            f"{listed(taken)}. Move them, or choose another folder."
        )
    if wanted:
        # Noted first, so that the next report knows its own files even if this one is stopped.
        files = sorted({*names, *(earlier or ())})
        (out / "report.json").write_text(json.dumps({"files": files}), "utf-8")
    return earlier or set()


def _files_of_earlier_report(out: Path) -> set[str] | None:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        files = json.loads((out / "report.json").read_bytes())["files"]
        return set(filter(_OWN_FILE.fullmatch, files))
    return None
