"""The command line: choose cases, run them, print and save what they give."""

import argparse
import sys
import time
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import machine, page, race, results, switch
from benchmarks.catalogue import CASES, Case
from benchmarks.data import CORPORA
from benchmarks.results import Record, duration
from benchmarks.tricks import TRICKS


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    paths = {name: path for name in CORPORA if (path := getattr(options, name))}
    for name, path in paths.items():
        if not path.exists():
            parser.error(f"--{name}: {path} does not exist")
    if options.output and not options.output.parent.is_dir():
        parser.error(f"--output: {options.output.parent} is not a folder")
    if options.update and (options.alone or options.output):
        parser.error("--update goes with neither --alone nor --output")
    if options.tricks:
        return _switch_off(options.names, paths)
    for pattern in options.names:
        if not select([pattern]):
            parser.error(f"no case's name starts with {pattern!r}; see --list")
    if options.list:
        print(*(case.name for case in select(options.names)), sep="\n")
        return

    cases = []
    for case in select(options.names):
        if (origin := case.source.origin) in CORPORA and origin not in paths:
            print(f"{case.name:52} skipped: it needs --{origin}")
        else:
            cases.append(case)
    for_book = options.update or (
        len(cases) == len(CASES) and not options.alone and not options.output
    )
    output = results.SAVED if for_book else options.output
    run = machine.describe() | {
        "cap": [race.CAP_FACTOR, race.SHORTEST_CAP, race.LONGEST_CAP],
        "rounds": race.ROUNDS,
    }
    records = _earlier(run) if options.update else {}

    for case in cases:
        records[case.name] = record = measure(case, paths, options.alone)
        print(*_lines(record, options.verbose), sep="\n", flush=True)
        if output:  # after every case, so that an interruption loses only one
            in_order = [records[c.name] for c in CASES if c.name in records]
            results.save({"run": run, "cases": in_order}, output)

    print(f"Saved in {output}" if output else "Not saved: see --update and --output.")
    if for_book:
        page.write()
    if failed := [case.name for case in cases if "error" in records[case.name]]:
        sys.exit(f"Failed: {', '.join(failed)}")


def _switch_off(names: list[str], paths: dict[str, Path]) -> None:
    """Time the tricks whose names start so. A run of them all is saved."""
    chosen = [t for t in TRICKS if t.name.startswith(tuple(names or [""]))]
    records = []
    for trick in chosen:
        for case in trick.cases:
            if case.source.origin in paths or case.source.origin not in CORPORA:
                records.append(record := switch.measure(trick, case, paths))
                slower = results.times(record["without"] / record["with"])
                shown = f"{duration(record['with']):>8} {slower:>5}x slower without"
                print(f"{trick.name:32}{record['label']:56}{shown}", flush=True)
    if len(records) == sum(len(trick.cases) for trick in TRICKS):
        results.save({"run": machine.describe(), "cases": records}, results.TRICKS)
        page.write()


def _earlier(run: Record) -> dict[str, Record]:
    """The saved cases, which must come from the same hardware and versions."""
    saved = results.load()
    if saved["run"] | {"date": run["date"]} != run:
        sys.exit("--update: the saved run had other hardware, versions or settings.")
    return {case["name"]: case for case in saved["cases"]}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Time mlclf against its peers. A run of every case is saved in "
        "benchmarks/results.json, from which the book's page on speed is made.",
    )
    add = parser.add_argument
    add("names", nargs="*", help="how the cases' names start; * matches anything")
    add("--list", action="store_true", help="print the names and stop")
    add("--alone", action="store_true", help="time mlclf only")
    add("--tricks", action="store_true", help="time each speed trick, on and off")
    add("--verbose", action="store_true", help="print every peer, not only the best")
    add("--output", type=Path, metavar="FILE", help="save here, even a partial run")
    add("--update", action="store_true", help="replace these cases in the saved run")
    for name, meaning in CORPORA.items():
        add(f"--{name}", type=Path, metavar="PATH", help=meaning)
    return parser


def select(patterns: list[str]) -> list[Case]:
    """The cases whose name starts with one of the patterns; with none, all."""
    return [
        case
        for case in CASES
        if any(fnmatchcase(case.name, f"{start}*") for start in patterns or [""])
    ]


def measure(case: Case, paths: dict[str, Path], alone: bool = False) -> Record:
    """Run one case, and return all that is saved of it: figures, or an error."""
    start = time.monotonic()
    record = {
        "name": case.name,
        "label": case.label,
        "work": case.work._asdict(),
        "held_out": case.held_out,
        "limit": case.limit,
    }
    try:
        record |= _figures(case, paths, alone)
    except Exception as error:
        record["error"] = f"{type(error).__name__}: {error}"
    return record | {"spent": time.monotonic() - start}


def _figures(case: Case, paths: dict[str, Path], alone: bool) -> Record:
    table = case.source.load(paths)
    contest = case.contest(table)
    figures = {
        "shape": list(table.shape),
        "classes": int(table.y.max()) + 1,
        "input": table.size,
        **race.race(replace(contest, peers=()) if alone else contest),
    }
    if case.growth:
        tenth = replace(case.contest(table.every(10)), peers=(), objective=None)
        figures["tenth"] = race.race(tenth)["ours"]
    return figures


def _lines(case: Record, verbose: bool) -> list[str]:
    if "error" in case:
        return [f"{case['name']:52} FAILED: {case['error']}"]
    ours, ratio = case["ours"], results.ratio(case)
    line = f"{case['name']:52} {duration(ours['seconds']):>7}"
    if ours["peak"] is not None:
        line += f" {ours['peak'] / 1e6:6.1f} MB"
    if "peer_peak" in case:
        line += f" against {case['peer_peak'] / 1e6:.1f} MB"
    if ratio:
        line += f" {ratio!s:>5}x  {_peer(ratio.peer)}"
    elif case["peers"]:
        line += "  no peer is accurate enough"
    if "loss" in ours:
        line += f"  our loss {ours['loss']:.4f}{'' if ours['reached'] else ' IS WORSE'}"
    elif not ours["reached"]:
        line += f"  MLCLF ENDS {ours['excess']:.0e} ABOVE THE OPTIMUM"
    if "tenth" in case:
        line += f"  (10x rows: {ours['seconds'] / case['tenth']['seconds']:.1f}x time)"
    if not verbose:
        return [line]
    return [
        line,
        *(f"    {_peer(peer)}" for peer in case["peers"] + case["defaults"]),
        *(f"    {peer} failed" for peer in case["failed"]),
        f"    the case took {duration(case['spent'])}",
    ]


def _peer(peer: Record) -> str:
    words = [peer["library"], peer["setting"]]
    if peer["tolerance"]:
        words.append(f"tol={peer['tolerance']:.0e}")
    if peer["excess"] is None:
        words.append("stopped at")
    words.append(duration(peer["seconds"]))
    if "loss" in peer:
        words.append(f"loss {peer['loss']:.4f}")
    elif peer["excess"]:
        words.append(f"gap {peer['excess']:.0e}")
    return " ".join(filter(None, words))
