"""How far the raters agree, as a panel and one by one."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from annotation.report.analysis import Analysis
from annotation.report.analysis.questions import QuestionAnalysis
from annotation.report.charts.matrix import draw_matrix, matrix_size_in
from annotation.report.document import Block, Chart, Column, Group, Table
from annotation.report.wording import scale_digits
from annotation.stats.raters import FEWEST_SHARED
from annotation.stats.values import Undefined


def blocks(analysis: Analysis) -> Iterator[Block]:
    questions = analysis.questions
    if len(analysis.listeners.raters) < 2:
        return
    yield Table(
        "agreement",
        "Agreement between raters",
        [
            Column("question", "Question", "text"),
            Column("n_raters", "Raters", "count"),
            Column("n_ratings", "Ratings", "count"),
            Column("alpha_interval", "Alpha, interval"),
            Column("alpha_ordinal", "Alpha, ordinal"),
            Column("icc2_1", "ICC(2,1)"),
            Column("icc2_1_ci95", None, "interval"),
            Column("icc2_k", "ICC(2,k)"),
            Column("icc2_k_ci95", None, "interval"),
            Column("ceiling", "Ceiling"),
        ],
        [
            (
                *(name, len(result.raters), result.n_ratings, a.alpha_interval, a.alpha_ordinal),
                *(a.icc.single, a.icc.single_ci95, a.icc.mean, a.icc.mean_ci95, a.ceiling),
            )
            for name, result in questions.items()
            for a in [result.agreement]
        ],
        "Krippendorff's alpha and ICC(2,1) are of single raters, ICC(2,k) of the panel's mean. "
        "The ceiling is the PLCC to expect of a perfect metric.",
    )
    for name, result in questions.items():
        both = Group([_raters_table(result), *_heat_map(result)], "beside")
        yield Group([both], "folded", f"Each rater on {name}", open=name == next(iter(questions)))


def _raters_table(result: QuestionAnalysis) -> Table:
    name = result.question.name
    weakest_first = sorted(
        result.raters.items(),
        key=lambda entry: 2 if isinstance(entry[1].plcc, Undefined) else entry[1].plcc,
    )
    return Table(
        f"raters-{name}",
        f"Each rater against the rest on {name}",
        [
            Column("rater", "Rater", "text"),
            Column("n", "n", "count"),
            Column("plcc", "PLCC"),
            Column("srcc", "SRCC"),
            Column("ktau", "Tau"),
            Column("qwk", "QWK"),
            Column("mae", "MAE", digits=scale_digits(result.question.scale)),
        ],
        [(rater, f.n, f.plcc, f.srcc, f.ktau, f.qwk, f.mae) for rater, f in weakest_first],
        "The lowest PLCC comes first. n counts what at least one other rater heard.",
        most_shown=20,
    )


def _heat_map(result: QuestionAnalysis) -> Iterator[Chart]:
    name, raters, plcc = result.question.name, result.rater_map.raters, result.rater_map.plcc
    if np.isnan(plcc).all():
        return
    some = f"The {len(raters)} raters with the most ratings, of {len(result.raters):,}. "
    yield Chart(
        f"raters-{name}",
        f"Rater by rater on {name}",
        matrix_size_in(raters),
        partial(draw_matrix, names=raters, values=plcc, label="PLCC", limit=1),
        some * (len(raters) < len(result.raters))
        + f"A blank cell has fewer than {FEWEST_SHARED} answers in common, or no variance.",
    )
