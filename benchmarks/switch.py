"""Timing a case with a trick and without it, each in a process of its own."""

import statistics
import time
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.catalogue import Case
from benchmarks.contest import OURS, Entry, Job
from benchmarks.race import REPEAT_BUDGET, REST
from benchmarks.results import Record
from benchmarks.tricks import Trick
from benchmarks.worker import PATIENCE, Worker

FEWEST_ROUNDS, MOST_ROUNDS = 3, 15
COMPILED_IN = ("svm.smo.", "svm.fast.sweeps._")


def measure(trick: Trick, case: Case, paths: dict[str, Path]) -> Record:
    """The median seconds `with` and `without`, from runs that take turns."""
    contest = case.contest(case.source.load(paths))

    def switched_off(tolerance: Any) -> Job:
        for name, value in trick.off.items():
            patch(f"mlclf.{name}", value).start()
            if name.startswith(COMPILED_IN):  # the cached loop has the trick in it
                patch("mlclf.numerics.compiler.can_cache", False).start()
        return contest.ours.prepare(tolerance)

    entries = {"with": contest.ours, "without": Entry(OURS, "", switched_off)}
    workers = {k: Worker(replace(contest, ours=entry)) for k, entry in entries.items()}
    times: dict[str, list[float]] = {side: [] for side in entries}
    try:
        for done in range(MOST_ROUNDS + 1):  # the first also loads the compiled code
            if done > FEWEST_ROUNDS and sum(times["without"][1:]) > REPEAT_BUDGET:
                break
            for side, entry in entries.items():
                time.sleep(REST)
                timing = workers[side].time(entry, None, PATIENCE)
                times[side].append(timing.seconds if timing else PATIENCE)
    finally:
        for worker in workers.values():
            worker.stop()
    medians = {side: statistics.median(runs[1:]) for side, runs in times.items()}
    label = f"{case.work.title}: {case.label}"
    return {"trick": trick.name, "name": case.name, "label": label, **medians}
