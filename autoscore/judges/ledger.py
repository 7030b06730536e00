"""Which cases wait for which calls."""

from collections.abc import Mapping

from autoscore.judges.cache import Cache, call_key
from autoscore.judges.calls import Call, Verdict
from autoscore.judges.judge import Judge
from autoscore.judges.protocol import Case, Protocol
from autoscore.metric import Result

_LOST = Verdict(fault="the reply was lost from the cache")


class Ledger:
    """Cases go by number and calls by key. Replies stay in the cache, and not in memory."""

    def __init__(self, protocol: Protocol, judge: Judge, cache: Cache) -> None:
        self._protocol, self._judge, self._cache = protocol, judge, cache
        self._open: dict[int, tuple[Case, list[tuple[str, Call]]]] = {}
        self._ready: dict[int, Result | None] = {}
        """None for one that is still to be concluded from its verdicts."""
        self._faults: dict[str, Verdict] = {}
        self.awaited: dict[str, set[int]] = {}
        """Two systems may give the very same clip, which is then asked about once."""
        self.unsent: dict[str, Call] = {}
        self.refused: dict[int, str] = {}
        self.cached = 0

    def open(self, number: int, case: Case) -> None:
        calls = self._protocol.calls(case)
        if isinstance(calls, Result):
            self.close(number, calls)
            return
        if reason := next(filter(None, map(self._judge.cannot_take, calls)), None):
            self.refused[number] = reason
            self.close(number, Result(reason=reason, failed=True))
            return
        keyed = [(call_key(self._judge.name, call), call) for call in calls]
        self._open[number] = case, keyed
        for key, call in keyed:
            if key in self.awaited:
                self.awaited[key].add(number)
            elif self._verdict(key):
                self.cached += 1
            else:
                self.awaited[key], self.unsent[key] = {number}, call
        self._check(number)

    def close(self, number: int, result: Result) -> None:
        self._ready[number] = result

    def settle(self, verdicts: Mapping[str, Verdict]) -> None:
        self._faults |= {key: verdict for key, verdict in verdicts.items() if verdict.fault}
        for key in verdicts:
            for number in self.awaited.pop(key):
                self._check(number)

    def take_unsent(self) -> dict[str, Call]:
        unsent, self.unsent = self.unsent, {}
        return unsent

    def take_results(self) -> dict[int, Result]:
        ready, self._ready = self._ready, {}
        return {number: result or self._conclude(number) for number, result in ready.items()}

    def _check(self, number: int) -> None:
        if not any(key in self.awaited for key, _ in self._open[number][1]):
            self._ready[number] = None

    def _conclude(self, number: int) -> Result:
        case, keyed = self._open.pop(number)
        judged = [(call, self._verdict(key) or _LOST) for key, call in keyed]
        return self._protocol.conclude(case, judged)

    def _verdict(self, key: str) -> Verdict | None:
        return self._faults.get(key) or self._cache.verdict(key)
