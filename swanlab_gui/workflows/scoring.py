"""Scoring a study. Other processes run the models, and this one stores what they return."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from annotation.errors import UserError
from annotation.store import Study
from annotation.store.material import ClipKey
from autoscore.metric import Metric, Result, ScoringError
from autoscore.models import PROFILES, Options
from autoscore.registry import USUAL, make_metric
from autoscore.runner import Runner
from autoscore.runner.batch import Outcome
from autoscore.runner.local import Processes
from swanlab_gui.workflows.progress import Progress, unobserved
from swanlab_gui.workflows.recordings import refresh
from swanlab_gui.workflows.scoring_plan import Plan, rated_clips, variant_of
from swanlab_gui.workflows.scoring_summary import ScoringSummary, summarise

_USUAL = Options()


def score_study(
    folder: Path,
    *,
    metrics: Sequence[str] | None = None,
    profile: str | None = None,
    device: str | None = None,
    models: Mapping[str, str] | None = None,
    model_dir: Path | None = None,
    window_s: float = _USUAL.window_s,
    stride_s: float = _USUAL.stride_s,
    rated_only: bool = False,
    choose: bool = False,
    cluster: str | None = None,
    progress: Progress = unobserved,
) -> ScoringSummary:
    """Make the scores that are missing, stale or failed, storing each as it comes.

    `progress` is called several times a second, so raising from it stops the run promptly.
    With `choose`, the variants of this run get their metrics' bare names.
    """
    with (
        as_user_errors(),
        Study.open(folder) as study,
        closing(_runner(device, model_dir, cluster)) as runner,
    ):
        options = Options(
            profile or study.settings.profile or "compact", models or {}, window_s, stride_s
        )
        # Before anything slow, so that a mistyped name is refused at once.
        made = [make_metric(name, options) for name in metrics or USUAL]
        problems = refresh(study, progress).problems
        clips = study.clips.all()
        if rated_only:
            clips = {key: clips[key] for key in sorted(rated_clips(study))}
        audible = {key: clip for key, clip in clips.items() if clip.recording}
        without_audio = [key for key in clips if key not in audible]
        if not audible:
            return ScoringSummary(without_audio=without_audio)
        if not (profile or study.settings.profile) and runner.devices() != ["cpu"]:
            options = replace(options, profile="paper")
            made = [make_metric(metric.name, options) for metric in made]

        with study.writing():
            study.change_settings(profile=options.profile)
            names = [study.variants.register(variant_of(each), _label(each)) for each in made]
        plan = Plan(study, audible.values(), dict(zip(names, made, strict=True)))
        computed = _carry_out(study, plan, problems, runner, progress)

        for summary, metric in zip(summarise(study, names, audible), made, strict=True):
            if summary.with_value and (choose or _supersedes(study, metric, options)):
                study.variants.choose(summary.name)
        names = [study.variants.register(variant_of(metric)) for metric in made]
        unreadable = [(key, cause) for key, cause in problems.items() if key in audible]
        return ScoringSummary(
            options.profile, summarise(study, names, audible), computed, without_audio, unreadable
        )


@contextmanager
def as_user_errors() -> Iterator[None]:
    try:
        yield
    except ScoringError as error:
        raise UserError(str(error)) from error


def _runner(device: str | None, model_dir: Path | None, cluster: str | None) -> Runner:
    return Processes(device, model_dir and model_dir.resolve())


def _carry_out(
    study: Study, plan: Plan, problems: Mapping[ClipKey, str], runner: Runner, progress: Progress
) -> int:
    study.scores.put(
        plan.full_score(Outcome(job.id, metric.name, Result(reason=cause, failed=True)))
        for job in plan.jobs
        if (cause := problems.get(plan.key_of(job)))
        for metric in job.metrics
    )
    jobs = [job for job in plan.jobs if plan.key_of(job) not in problems]
    done, total = 0, sum(len(job.metrics) for job in jobs)
    if jobs:
        progress(done, total)
        for outcomes in runner.run(jobs):
            if outcomes:
                study.scores.put(map(plan.full_score, outcomes))
                done += len(outcomes)
            progress(done, total)
    return done


def _label(metric: Metric) -> str | None:
    """An ablation is named by its settings, even if it is the first variant that the study gets."""
    usual = _USUAL.windowing
    changed = [key for key in usual if metric.settings.get(key, usual[key]) != usual[key]]
    return "+".join(f"{key[:-2]}={metric.settings[key]:g}" for key in changed) or None


def _supersedes(study: Study, metric: Metric, options: Options) -> bool:
    """The bare name follows the study's profile, unless the lead gave it to something else."""
    plain = {}
    for profile in PROFILES:
        with suppress(ScoringError):
            plain[profile] = variant_of(make_metric(metric.name, Options(profile)))
    chosen = study.variants.all()[metric.name]
    return variant_of(metric) == plain.get(options.profile) and chosen in plain.values()
