"""The tables on the book's page on speed, in Markdown."""

from collections.abc import Iterable
from itertools import groupby

from benchmarks.results import Record, duration, ratio, times
from benchmarks.standings import Standing, misses

NONE = "–"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def targets(standings: list[Standing]) -> str:
    """One line for each kind of work that has a peer or a target."""
    rows = []
    for standing in standings:
        work, figures = standing.work, [NONE, NONE]
        if standing.ratios:
            mean, worst = standing.mean, min(standing.ratios)
            figures = [
                _bold(f"{times(mean)}×", mean < (work.mean or 0)),
                _bold(f"{times(worst)}×", worst < (work.floor or 0)),
            ]
        met = ("yes" if standing.met else "**no**") if standing.has_target else NONE
        if standing.ratios or (standing.cases and standing.has_target):
            rows.append([work.title, _target(standing), *figures, met])
    return table(["Work", "Target", "Mean", "Worst", "Met"], rows)


def cases(standing: Standing) -> str:
    """Every case of one kind of work, with those held out last."""
    columns = {"Case": _case, "mlclf": _ours}
    if any(case["peers"] or case["failed"] for case in standing.cases):
        columns |= {"Ratio": _ratio, "Fastest peer": _peer}
    if any("loss" in case["ours"] for case in standing.cases):
        columns["Test loss: ours / that peer / best peer"] = _losses
    if any("peer_peak" in case for case in standing.cases):
        columns["Memory: ours / theirs"] = _peaks
    if any(case["defaults"] for case in standing.cases):
        columns["Default, gap"] = _default
    if any(case["limit"] for case in standing.cases):
        columns["Target"] = lambda case: _time(case["limit"]) if case["limit"] else NONE

    rows = [[cell(c) for cell in columns.values()] for c in standing.only(False).cases]
    if held_out := standing.only(True).cases:
        rows.append(["*Held out*", *[""] * (len(columns) - 1)])
        rows += [[cell(case) for cell in columns.values()] for case in held_out]
    return table(list(columns), rows)


def tricks(switched: list[Record], raced: list[Record]) -> str:
    """For each trick, the case that slows down most without it."""
    ratios = {case["name"]: ratio(case) for case in raced if "error" not in case}
    rows = []
    for trick, its_cases in groupby(switched, lambda case: case["trick"]):
        case = max(its_cases, key=lambda case: case["without"] / case["with"])
        gain, found = case["without"] / case["with"], ratios.get(case["name"])
        both = f"{found}× / {times(found.value / gain)}×" if found else NONE
        rows.append([trick, case["label"], f"{times(gain)}×", both])
    return table(["Trick", "Case", "Gain", "Ratio: with / without"], rows)


def memory(standings: list[Standing]) -> str:
    """For each kind of work, the case with the highest peak."""
    rows = []
    for standing in standings:
        if traced := [case for case in standing.cases if case["ours"]["peak"]]:
            case = max(traced, key=lambda case: case["ours"]["peak"])
            sizes = _size(case["input"]), _size(case["ours"]["peak"])
            rows.append([standing.work.title, case["label"], *sizes])
    return table(["Work", "Case", "Input", "Peak"], rows)


def growth(standings: list[Standing]) -> str:
    """Time and memory with all the rows, over those with a tenth of them."""
    rows = [
        [standing.work.title, case["label"]]
        + [f"{case['ours'][key] / tenth[key]:.1f}×" for key in ("seconds", "peak")]
        for standing in standings
        for case in standing.cases
        if (tenth := case.get("tenth"))
    ]
    return table(["Work", "Case", "Time", "Memory"], rows)


def _target(standing: Standing) -> str:
    ratios = {"mean": standing.work.mean, "each": standing.work.floor}
    parts = [f"{name} {value:g}×" for name, value in ratios.items() if value]
    if any(case["limit"] for case in standing.cases):
        parts.append("time limits")
    if any("peer_peak" in case for case in standing.cases):
        parts.append("no more memory")
    return ", ".join(parts) or NONE


def _losses(case: Record) -> str:
    """Our test loss, that of the fastest peer that counts, and the least of any."""
    found = ratio(case)
    least = min((p["loss"] for p in case["peers"] if "loss" in p), default=None)
    losses = case["ours"]["loss"], found.peer.get("loss") if found else None, least
    text = " / ".join(NONE if loss is None else f"{loss:.3f}" for loss in losses)
    return _bold(text, not case["ours"]["reached"])


def _peaks(case: Record) -> str:
    ours, theirs = case["ours"]["peak"], case["peer_peak"]
    return _bold(f"{_size(ours)} / {_size(theirs)}", ours > theirs)


def _case(case: Record) -> str:
    shape = "\N{NO-BREAK SPACE}× ".join(f"{size:,}" for size in case["shape"])
    return f"{case['label']} ({shape})"


def _ours(case: Record) -> str:
    ours = case["ours"]
    short = not ours["reached"] and "loss" not in ours
    gap = f", {_gap(ours['excess'])} short" if short else ""
    return _bold(_time(ours["seconds"]) + gap, misses(case))


def _ratio(case: Record) -> str:
    found = ratio(case)
    return _bold(f"{found}×", misses(case)) if found else NONE


def _peer(case: Record) -> str:
    if not (found := ratio(case)):
        return "none is accurate" if case["peers"] else "all fail"
    if found.at_least:
        return f"none accurate within {_time(found.peer['seconds'])}"
    peer = found.peer
    words = [_time(peer["seconds"]), f"{peer['library']} {peer['setting']}".strip()]
    if peer["tolerance"]:
        words.append(f"tol {_gap(peer['tolerance'])}")
    return ", ".join(words)


def _default(case: Record) -> str:
    if not case["defaults"]:
        return NONE
    default = case["defaults"][0]
    if default["excess"] is None:
        return f"over {_time(default['seconds'])}"
    return f"{_time(default['seconds'])}, {_gap(default['excess'])}"


def _gap(excess: float) -> str:
    if excess >= 0.01:
        return f"{excess:.2g}" if excess < 10 else f"{excess:,.0f}"
    return f"{excess:.0e}".replace("-0", "-").replace("-", "−") if excess > 0 else "0"


def _time(seconds: float) -> str:
    return duration(seconds).replace(" ", "\N{NO-BREAK SPACE}")


def _size(size: int) -> str:
    return f"{size / 1e6:.{0 if size >= 1e7 else 1 if size >= 1e5 else 3}f}\xa0MB"


def _bold(text: str, wanted: bool) -> str:
    return f"**{text}**" if wanted else text
