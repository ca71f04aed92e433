"""``python -m benchmarks.page``: make the book's page on speed from the saved run."""

from pathlib import Path
from string import Template

from benchmarks import chart, results, tables
from benchmarks.catalogue import CASES
from benchmarks.data import HELD_OUT
from benchmarks.results import Record, times
from benchmarks.standings import standings

TEMPLATE = Path(__file__).with_name("page.md")
PAGE = Path(__file__).parents[1] / "book" / "speed.md"


def write() -> None:
    saved = results.load()
    PAGE.write_text(text(saved), "utf-8")
    raced = [standing for standing in standings(saved["cases"]) if standing.ratios]
    chart.draw(raced, PAGE.with_suffix(".png"))
    print(f"Wrote {PAGE} and its chart")


def text(saved: Record) -> str:
    run, cases = saved["run"], saved["cases"]
    works = standings(cases)
    ratios = [value for standing in works for value in standing.ratios]
    judged = [s for s in works if s.has_target]
    short = [s for s in judged if not (s.only(False).met and s.only(True).met)]
    missed = "; ".join(standing.work.title for standing in short)
    factor, shortest, longest = run["cap"]
    return Template(TEMPLATE.read_text("utf-8")).substitute(
        run,
        faster=sum(value > 1 for value in ratios),
        raced=len(ratios),
        lowest=times(min(ratios)),
        highest=times(max(ratios)),
        met=len(judged) - len(short),
        judged=len(judged),
        missed=f" It misses these: {missed}." if missed else "",
        gaps=_gaps(cases),
        tuned=tables.targets([standing.only(False) for standing in works]),
        held_out=tables.targets([standing.only(True) for standing in works]),
        held_out_names=", ".join(HELD_OUT),
        cases="\n\n".join(f"### {s.work.title}\n\n{tables.cases(s)}" for s in works),
        tricks=tables.tricks(results.load(results.TRICKS)["cases"], cases),
        memory=tables.memory(works),
        growth=tables.growth(works),
        factor=f"{factor:g}",
        shortest=f"{shortest:g}",
        longest=f"{longest:g}",
        minutes=round(sum(case["spent"] for case in cases) / 60),
        blas="{internal_api} for {architecture}, threads: {num_threads}".format(
            **run["blas"]
        ),
        versions=", ".join(map(" ".join, run["versions"].items())),
    )


def _gaps(cases: list[Record]) -> str:
    """What the run lacks, if anything."""
    notes = ""
    if len(cases) < len(CASES):
        notes += f" The run covers {len(cases)} of the {len(CASES)} cases."
    if failed := [f"`{case['name']}`" for case in cases if "error" in case]:
        notes += f" These cases failed, and have no figures: {', '.join(failed)}."
    return notes


if __name__ == "__main__":
    write()
