"""One judge's work on one metric: what it would cost, and then the doing of it."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from autoscore.installation import require
from autoscore.judges import local
from autoscore.judges.cache import Cache, key_of
from autoscore.judges.calls import Call, Verdict
from autoscore.judges.judge import Judge
from autoscore.judges.ledger import Ledger
from autoscore.judges.protocol import Case, Protocol
from autoscore.metric import Clip, Metric, Result, Turn
from autoscore.runner import Runner
from autoscore.runner.batch import Job


@dataclass(frozen=True, slots=True)
class Cost:
    calls: int
    """To be made. A reply without a score costs up to two more."""
    cached: int
    audio_s: float
    """In those calls. A clip that is heard ten times counts ten times."""
    to_transcribe_s: float
    compressed: Sequence[int]
    """The cases that will go as MP3."""
    refused: Mapping[int, str]
    """The cases that cannot be sent whole, with the reason."""


def verdicts(
    judge: Judge,
    coming: Iterable[Mapping[str, Call]],
    cache: Cache,
    new_runner: Callable[[], Runner],
) -> Generator[dict[str, Verdict], None, None]:
    """The one way to ask a judge, wherever it is.

    Gives verdicts by their calls' keys, and none each heartbeat, so that the caller can stop.
    """
    if judge.url is None:
        yield from local.verdicts(judge, coming, cache, new_runner)
    else:
        require("openai", "judge", "A judge on an endpoint")
        from autoscore.judges import remote

        yield from remote.verdicts(judge, coming, cache)


class Docket:
    """Cases are known by their places in `cases`. Making a docket sends and loads nothing."""

    def __init__(
        self, protocol: Protocol, judge: Judge, cases: Sequence[Case], cache: Cache
    ) -> None:
        self._protocol, self._judge, self._cache = protocol, judge, cache
        self._ledger = Ledger(protocol, judge, cache)
        self._unheard: dict[int, Case] = {}
        for number, case in enumerate(cases):
            if not protocol.transcriber:
                self._ledger.open(number, case)
                continue
            # Fewer rounds are the first of more, so that ablation needs no transcribing.
            heard = cache.get(_heard_key(protocol.transcriber, case))
            if heard and heard["rounds"] >= protocol.settings["rounds"]:
                self._ledger.open(number, replace(case, heard=heard))
            else:
                self._unheard[number] = case

    def cost(self) -> Cost:
        ledger = self._ledger
        as_mp3 = (key for key, call in ledger.unsent.items() if self._judge.compresses(call))
        return Cost(
            len(ledger.unsent) + len(self._unheard) * self._protocol.settings.get("rounds", 0),
            ledger.cached,
            sum(call.audio_s for call in ledger.unsent.values()),
            sum(case.audio[0].duration_s for case in self._unheard.values()),
            sorted({number for key in as_mp3 for number in ledger.awaited[key]}),
            ledger.refused,
        )

    def run(self, new_runner: Callable[[], Runner]) -> Generator[dict[int, Result], None, None]:
        """Results as they come, and none each heartbeat. Close it to stop the work."""
        yield self._ledger.take_results()
        if not (self._ledger.unsent or self._unheard):
            return
        with (
            closing(self._coming(new_runner)) as coming,
            closing(verdicts(self._judge, coming, self._cache, new_runner)) as found,
        ):
            for some in found:
                self._ledger.settle(some)
                yield self._ledger.take_results()

    def _coming(self, new_runner: Callable[[], Runner]) -> Generator[dict[str, Call], None, None]:
        """Calls as their transcripts arrive, so that a wrong key shows after the first few."""
        yield self._ledger.take_unsent()
        if not (self._unheard and (transcriber := self._protocol.transcriber)):
            return
        jobs = [_transcription(*each, transcriber) for each in self._unheard.items()]
        with closing(new_runner()) as runner:
            for outcomes in runner.run(jobs):
                for number, _, result in outcomes:
                    if result.reason:
                        self._ledger.close(number, result)
                        continue
                    case = self._unheard[number]
                    self._cache.put(_heard_key(transcriber, case), result.evidence)
                    self._ledger.open(number, replace(case, heard=result.evidence))
                yield self._ledger.take_unsent()


def _heard_key(transcriber: Metric, case: Case) -> str:
    return key_of(transcriber.model, case.audio[0].sha256, case.language or case.query)


def _transcription(number: int, case: Case, transcriber: Metric) -> Job:
    [audio] = case.audio
    clip = Clip(audio.path, (Turn("", case.query),), case.language)
    return Job(number, clip, (transcriber,), audio.duration_s * transcriber.settings["rounds"])
