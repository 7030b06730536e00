"""A run of the metrics and the judge that the lead has ticked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.phrases import counted
from autoscore.judges import JUDGED
from autoscore.judges.judge import Judge
from swanlab_gui.workflows.judging import Judging, estimate, judge_study
from swanlab_gui.workflows.lead.actions import Told, told
from swanlab_gui.workflows.lead.worker import tell_progress
from swanlab_gui.workflows.scoring import as_user_errors, score_study


@dataclass(frozen=True, slots=True)
class Run:
    metrics: Sequence[str]
    profile: str | None = None
    device: str | None = None
    rated_only: bool = False
    judge_model: str = ""
    judge_url: str = ""
    key_variable: str = ""

    @property
    def judged(self) -> list[str]:
        return [name for name in self.metrics if name in JUDGED]

    def judging(self) -> Judging:
        with as_user_errors():
            judge = Judge(self.judge_model, self.judge_url or None, self.key_variable or None)
        return Judging(
            judge, self.judged, rated_only=self.rated_only, profile=self.profile, device=self.device
        )


def what_would_be_sent(folder: Path, run: Run) -> str:
    found = estimate(folder, run.judging(), tell_progress)
    return "\n".join([*(" ".join(line.split()) for line in found.lines), *found.warnings])


def carry_out(folder: Path, run: Run) -> Told:
    """The judge goes first, so that a wrong key shows at once."""
    summaries = [judge_study(folder, run.judging(), tell_progress)] if run.judged else []
    if others := [name for name in run.metrics if name not in JUDGED]:
        summaries.append(
            score_study(
                folder,
                metrics=others,
                profile=run.profile,
                device=run.device,
                rated_only=run.rated_only,
                progress=tell_progress,
            )
        )
    metrics = [metric for summary in summaries for metric in summary.metrics]
    warnings = [why for summary in summaries for why in summary.unavailable.values()]
    if failed := sum(len(clips) for metric in metrics for clips in metric.failed.values()):
        warnings.append(f"{counted(failed, 'score')} failed. Failures has the reasons.")
    if unreadable := {clip for summary in summaries for clip, _ in summary.unreadable}:
        warnings.append(f"The files of {counted(len(unreadable), 'clip')} cannot be read.")
    if computed := sum(summary.computed for summary in summaries) - failed:
        return told([f"Made {counted(computed, 'score')}."], warnings)
    nothing = "There was nothing new to score." if metrics else "No clip has audio to score."
    return told([] if warnings else [nothing], warnings)
