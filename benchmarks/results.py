"""The saved results, and the ratios that follow from them."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

SAVED = Path(__file__).with_name("results.json")
TRICKS = SAVED.with_name("tricks.json")
Record: TypeAlias = dict[str, Any]


class Ratio(NamedTuple):
    """The fastest accurate peer's time over ours."""

    value: float
    peer: Record
    at_least: bool  # that peer was stopped, so the true ratio is larger

    def __str__(self) -> str:
        return f"{'>' if self.at_least else ''}{times(self.value)}"


def ratio(case: Record) -> Ratio | None:
    """None if the case has no peer, or every peer ends short of our accuracy."""
    peers = case["peers"] + case["defaults"]
    rivals = [peer for peer in peers if peer["reached"] or peer["excess"] is None]
    if not rivals:
        return None
    peer = min(rivals, key=lambda peer: peer["seconds"])
    return Ratio(peer["seconds"] / case["ours"]["seconds"], peer, not peer["reached"])


def times(value: float) -> str:
    """A ratio to two digits, rounded down so that a miss never looks like a hit."""
    digits = 0 if value >= 10 else 1 if value >= 1 else 2
    return f"{math.floor(round(value * 10**digits, 6)) / 10**digits:.{digits}f}"


def duration(seconds: float) -> str:
    """A time to two or three digits, in a unit that suits it."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            break
    return f"{seconds / size:.{0 if seconds >= 10 * size else 1}f} {unit}"


def load(path: Path = SAVED) -> Record:
    return json.loads(path.read_text("utf-8"))


def save(results: Record, path: Path) -> None:
    """Write one case a line, with figures rounded to the digits that mean anything."""
    lines = ",\n".join(json.dumps(_rounded(case)) for case in results["cases"])
    path.write_text(
        f'{{"run": {json.dumps(results["run"])},\n"cases": [\n{lines}\n]}}\n'
    )


def _rounded(value: Any, digits: int = 4) -> Any:
    if isinstance(value, dict):
        return {k: _rounded(v, 12 if k == "objective" else 4) for k, v in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
