"""Running a contest: find each peer's best setting, then time the best in turn."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from benchmarks.contest import OURS, Contest, Entry
from benchmarks.search import Trial, search
from benchmarks.worker import PATIENCE, Timing, Worker

# An iterative peer is stopped at CAP_FACTOR times our time, within these seconds.
CAP_FACTOR, SHORTEST_CAP, LONGEST_CAP = 10, 1.0, 15.0
LOST = 1.2  # a setting this many times slower than the best peer's has lost
GRACE = 0.15  # seconds more, in which a new process fills its caches
REST = 0.12  # seconds for the last library's idle threads to stop: 0.03 is too few
ROUNDS = 5
REPEAT_BUDGET = 1.5  # seconds of repeats for one entry
SEARCHES_REPEATED = 2  # of the peers that tune: they are many, and slow


def race(contest: Contest) -> dict[str, Any]:
    """Return our time, memory and accuracy, and each peer's, ready to be saved."""
    with _workers(contest) as workers:
        return _Race(contest, workers).run()


def judge_on_test(figures: dict[str, Any]) -> None:
    """We must match the best peer's loss; a peer, the worse of ours and that."""
    ours = figures["ours"]
    finished = [peer for peer in figures["peers"] if peer["excess"] is not None]
    for peer in finished:
        peer["loss"] = ours["objective"] + peer["excess"]
    ours["loss"] = ours["objective"]
    if finished:
        least = min(peer["excess"] for peer in finished)
        ours["excess"], ours["reached"] = -least, -least <= figures["accuracy"]
        for peer in finished:
            peer["reached"] = peer["excess"] <= max(least, 0) + figures["accuracy"]


@contextmanager
def _workers(contest: Contest) -> Iterator[dict[str, Worker]]:
    workers: dict[str, Worker] = defaultdict(lambda: Worker(contest))
    try:
        yield workers
    finally:
        for worker in workers.values():
            worker.stop()


class _Race:
    def __init__(self, contest: Contest, workers: dict[str, Worker]) -> None:
        self.contest, self.workers = contest, workers
        self.best = float("inf")  # the quickest accurate run of any peer so far
        self.least = float("inf")  # and the least excess
        self.optimum: float | None = None

    def run(self) -> dict[str, Any]:
        contest, ours = self.contest, self.contest.ours
        # The run before the first that counts also loads the compiled code.
        exact = contest.objective and not contest.on_test
        if exact:
            self.optimum = self._time_ours(contest.accuracy / 100).objective
        elif not contest.cold:
            self._time_ours(None)
        first = self._time_ours(None)
        if contest.on_test:
            self.optimum = first.objective
        self.cap = min(max(CAP_FACTOR * first.seconds, SHORTEST_CAP), LONGEST_CAP)
        if not exact:  # with no search, one slow run can be afforded
            self.cap = LONGEST_CAP

        chosen, failed = {}, []
        for peer in sorted(contest.peers, key=lambda peer: not peer.is_default):
            try:
                chosen[peer] = self._choose(self._search(peer))
            except Exception:  # such as a solver that cannot take a singular matrix
                self.workers[peer.library].stop()
                failed.append(f"{peer.library} {peer.setting}".strip())
        peers = list(chosen)
        chosen[ours] = Trial(None, first.seconds, self._excess(first))
        times = self._alternate(chosen)

        def record(entry: Entry) -> dict[str, Any]:
            return {
                "library": entry.library,
                "setting": entry.setting,
                **chosen[entry]._asdict(),
                "seconds": statistics.median(times[entry]),
                "runs": len(times[entry]),
                "reached": chosen[entry].reaches(contest.accuracy),
            }

        measure = contest.process_memory or partial(
            self.workers[OURS].peak_memory, ours
        )
        figures = {
            "ours": record(ours) | {"objective": first.objective, "peak": measure()},
            "peers": [record(peer) for peer in peers if not peer.is_default],
            "defaults": [record(peer) for peer in peers if peer.is_default],
            "failed": failed,
            "accuracy": contest.accuracy if contest.objective else None,
            "cap": self.cap,
        }
        if contest.peer_memory:
            figures["peer_peak"] = contest.peer_memory()
        if contest.on_test:
            judge_on_test(figures)
        return figures

    def _time_ours(self, tolerance: float | None) -> Timing:
        timing = self.workers[OURS].time(self.contest.ours, tolerance, PATIENCE, True)
        if timing is None:
            raise TimeoutError(f"mlclf took more than {PATIENCE:g} seconds.")
        return timing

    def _excess(self, timing: Timing) -> float:
        if timing.objective is None or self.optimum is None:
            return 0.0
        scale = 1.0 if self.contest.on_test else self.optimum
        return (timing.objective - self.optimum) / scale

    def _attempt(self, peer: Entry, tolerance: float | None) -> Trial:
        cap = min(self.cap, LOST * self.best + GRACE)
        if peer.is_default:  # it runs once, and its gap is wanted even if it is slow
            cap = LONGEST_CAP
        timing = self.workers[peer.library].time(peer, tolerance, cap, judge=True)
        if timing is None:
            return Trial(tolerance, cap, None)
        trial = Trial(tolerance, timing.seconds, self._excess(timing))
        self.least = min(self.least, self._excess(timing))
        if self._accurate(trial):
            self.best = min(self.best, trial.seconds)
        return trial

    def _accurate(self, trial: Trial) -> bool:
        worse = max(self.least, 0) if self.contest.on_test else 0  # see `judge_on_test`
        return trial.reaches(self.contest.accuracy + worse)

    def _search(self, peer: Entry) -> list[Trial]:
        time.sleep(REST)
        attempt = partial(self._attempt, peer)
        if peer.tolerance is None:
            return [attempt(None)]
        doubtful = peer is not self.contest.peers[0]  # which most often wins
        return search(attempt, peer.tolerance, self.contest.accuracy, doubtful)

    def _choose(self, trials: list[Trial]) -> Trial:
        """The loosest accurate trial; else one that was stopped; else the closest."""
        if good := [trial for trial in trials if trial.reaches(self.contest.accuracy)]:
            return max(good, key=lambda trial: trial.tolerance or 0)
        return min(trials, key=lambda t: -1 if t.excess is None else t.excess)

    def _alternate(self, chosen: dict[Entry, Trial]) -> dict[Entry, list[float]]:
        """Time again, in turn, the entries that have not clearly lost."""
        times = {entry: [trial.seconds] for entry, trial in chosen.items()}
        quickest = sorted(
            (e for e in chosen if e.library != OURS and self._accurate(chosen[e])),
            key=lambda entry: chosen[entry].seconds,
        )[: SEARCHES_REPEATED if self.contest.on_test else None]
        for done in range(1, ROUNDS):
            for entry, trial in chosen.items():
                in_reach = trial.seconds < LOST * self.best + GRACE
                rival = in_reach and (entry in quickest or entry.is_default)
                affordable = done * trial.seconds < REPEAT_BUDGET
                if affordable and (rival or entry.library == OURS):
                    time.sleep(REST)
                    worker = self.workers[entry.library]
                    timing = worker.time(entry, trial.tolerance, PATIENCE)
                    times[entry].append(timing.seconds if timing else PATIENCE)
        return times
