"""Choosing what to score, and starting the run."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from autoscore.judges import JUDGED
from autoscore.models import PROFILES
from autoscore.registry import USUAL, metric_names
from swanlab_gui.qt.lead.desk import Desk
from swanlab_gui.qt.lead.parts.choosers import Chooser
from swanlab_gui.qt.lead.parts.controls import holding, stretched, tick_box, tip, titled
from swanlab_gui.qt.lead.parts.form import ask, field
from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.widgets.basics import Button, Card, Scrolling, column, label, row
from swanlab_gui.workflows.lead.scoring_run import Run, carry_out, what_would_be_sent

SCORING, _COUNTING = "Scoring", "Counting calls"
_AUTOMATIC = "automatic"
_ABOUT = {
    "timbre": "Whether each voice stays the same.",
    "reverb": "Whether the room stays the same.",
    "fidelity": "How clean the sound is.",
    "content": "Whether the clip says what its script says.",
    "utmos": "Predicted naturalness, in the paper profile.",
    "prosody": "Flow, rhythm and naturalness.",
    "richness": "Expressiveness, ten seconds at a time.",
    "hierarchy": "The emotional arc of the whole clip.",
    "pairwise": "Which of two clips is more natural.",
    "answer": "How well a spoken answer serves its query.",
}


class RunCard(Card):
    def __init__(self, desk: Desk) -> None:
        content = column(spacing=14)
        content.setContentsMargins(0, 4, 0, 0)
        layout = column(Scrolling(content))
        super().__init__(layout)
        self._desk = desk
        self._boxes: dict[str, QCheckBox] = {}
        self._profile = Chooser("Profile", [_AUTOMATIC, *PROFILES], characters=5)
        self._device = Chooser("Device", [_AUTOMATIC, "cpu", "cuda"], characters=5)
        self._rated_only = tick_box("Only clips that raters hear")
        self._model = field(hint="Model")
        self._url = field(hint="Address; none for a local one")
        self._key = field(hint="Variable with the key, if unusual")
        names = ("Judge's model", "Judge's address", "Judge's key variable")
        for edit, name in zip((self._model, self._url, self._key), names, strict=True):
            edit.setAccessibleName(name)
        self._judge = holding(column(self._model, self._url, self._key, spacing=6))
        self._judge.setContentsMargins(0, 6, 0, 0)
        self._go = Button("Score", self.start, look="primary")
        metrics, judged = QGridLayout(), QGridLayout()
        content.addLayout(titled("Metrics", metrics))
        content.addLayout(titled("By a judge", judged, self._judge))
        self._offer(metrics, USUAL)
        self._offer(judged, JUDGED)
        # Finding a lab's own metrics reads every installed package, which would stall the window.
        desk.worker.ask(metric_names, partial(self._offer, metrics))
        places = titled("Profile", self._profile), titled("Device", self._device)
        content.addLayout(stretched(row(*places), 1, 1))
        content.addWidget(self._rated_only)
        content.addStretch(1)
        layout.addWidget(
            label("Only what is missing, stale or failed is scored.", "small", wrap=True)
        )
        layout.addWidget(self._go)
        self.setFixedWidth(21 * em())
        desk.jobs_changed.connect(self._follow)
        self._model.textChanged.connect(self._follow)
        self._follow()

    def show_profile(self, profile: str | None) -> None:
        """The study's own, unless the lead has chosen one here."""
        if profile and self._profile.currentText() == _AUTOMATIC:
            self._profile.setCurrentText(profile)

    def tick_only(self, metric: str) -> None:
        for name, box in self._boxes.items():
            box.setChecked(name == metric)

    def start(self) -> None:
        run, folder = self._run(), self._desk.source.folder

        def begin() -> None:
            self._desk.start(SCORING, partial(carry_out, folder, run), self._desk.announce)

        def confirm(words: str) -> None:
            ask(self, "Send this to the judge?", words, {}, "Send", begin)

        if run.judged:
            self._desk.start(_COUNTING, partial(what_would_be_sent, folder, run), confirm)
        else:
            begin()

    def _run(self) -> Run:
        profile, device = (each.currentText() for each in (self._profile, self._device))
        return Run(
            [name for name, box in self._boxes.items() if box.isChecked()],
            None if profile == _AUTOMATIC else profile,
            None if device == _AUTOMATIC else device,
            self._rated_only.isChecked(),
            *(edit.text().strip() for edit in (self._model, self._url, self._key)),
        )

    def _offer(self, grid: QGridLayout, names: Iterable[str]) -> None:
        grid.setVerticalSpacing(8)
        for name in [name for name in names if name not in self._boxes]:
            box = self._boxes[name] = tick_box(name, ticked=name in USUAL)
            box.setToolTip(tip(_ABOUT.get(name, "")))
            box.toggled.connect(self._follow)
            last = grid.itemAt(grid.count() - 1)
            grid.addWidget(box, *divmod(grid.count(), 2))
            if last and (before := last.widget()):
                self.setTabOrder(before, box)

    def _follow(self) -> None:
        run = self._run()
        self._judge.setVisible(bool(run.judged))
        ready = bool(run.metrics) and (not run.judged or bool(run.judge_model))
        self._go.setEnabled(ready and not self._desk.running(SCORING, _COUNTING))
