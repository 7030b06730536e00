"""The correlations beside the scatter plot."""

from PySide6.QtWidgets import QLayout

from annotation.phrases import counted
from annotation.report.wording import number
from annotation.stats.values import Bounds, Undefined, Value
from swanlab_gui.qt.lead.parts.controls import tip
from swanlab_gui.qt.lead.parts.gauge import Gauge
from swanlab_gui.qt.widgets.basics import column, label, row
from swanlab_gui.workflows.lead.comparing import Certainty, Comparison

_CEILING = "The PLCC to expect of a perfect metric, given how far the raters agree."
_WORKING = Undefined("resampling…")


def figures(found: Comparison, sure: Certainty | None) -> QLayout:
    like, sign = found.likeness, 1 if found.higher_is_better else -1
    ceiling = sure.ceiling if sure else _WORKING
    rest = [
        _line("Ceiling of PLCC", ceiling, _CEILING),
        _line("Kendall’s τ", like.ktau),
        *(
            _line(n, v)
            for n, v in (("QWK", like.qwk), ("MAE", like.mae))
            if not isinstance(v, Undefined)
        ),
    ]
    about = f"On {counted(like.n, found.level)}."
    about += f" The metric failed on {found.n_failed:,}." if found.n_failed else ""
    about += "" if found.higher_is_better else " Lower scores are better, so agreement is negative."
    marks = () if isinstance(ceiling, Undefined) else (sign * ceiling,)
    return column(
        _correlation("SRCC", like.srcc, sure.srcc_ci95 if sure else _WORKING, ()),
        _correlation("PLCC", like.plcc, sure.plcc_ci95 if sure else _WORKING, marks),
        column(*rest, spacing=3),
        label(about, "small", wrap=True),
    )


def _correlation(name: str, value: Value, bounds: Bounds, marks: tuple[float, ...]) -> QLayout:
    if isinstance(value, Undefined):
        return column(
            label(name, "caption"),
            label(f"Undefined: {value.reason}.", "small", wrap=True),
            spacing=2,
        )
    if isinstance(bounds, Undefined):
        band, interval = None, label("…" if bounds is _WORKING else "no interval", "small")
        interval.setToolTip(tip(bounds.reason))
    else:
        band = (bounds.low + 1) / 2, (bounds.high + 1) / 2
        interval = label(f"95% CI {number(bounds.low)} to {number(bounds.high)}", "small")
    gauge = Gauge((value + 1) / 2, band, tuple((mark + 1) / 2 for mark in (0, *marks)))
    gauge.setToolTip(tip(f"From −1 to 1, with a mark at 0{' and at the ceiling' * bool(marks)}."))
    return column(
        row(label(name, "caption"), label(number(value), "figure"), None, interval),
        gauge,
        spacing=0,
    )


def _line(name: str, value: Value, about: str = "") -> QLayout:
    undefined = "…" if value is _WORKING else "undefined"
    shown = label(undefined if isinstance(value, Undefined) else number(value))
    shown.setToolTip(tip(value.reason if isinstance(value, Undefined) else about))
    return row(label(name, "muted"), None, shown)
