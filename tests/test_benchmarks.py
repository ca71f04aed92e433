"""The benchmarks' logic and the page made from them. No time is asserted."""

import json
import os
import re
from pkgutil import resolve_name
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import mlclf
from benchmarks import command, objectives, page, race, results, tables
from benchmarks.catalogue import CASES, Case, Work
from benchmarks.contest import OURS, Contest, entry
from benchmarks.data import Source
from benchmarks.search import Trial, search
from benchmarks.standings import standings
from benchmarks.tricks import TRICKS

WORK = Work("trial", "Trial", mean=3, floor=1.5)

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are forked")
# The workers here run no threaded code, so forking pytest's threads does no harm.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def peer(seconds, excess=0.0):
    return {"library": "peer", "setting": "", "tolerance": None} | {
        "seconds": seconds,
        "excess": excess,
        "reached": excess is not None and excess <= 1e-6,
    }


def record(*peers, **changes):
    case = {"label": "a", "work": WORK._asdict(), "held_out": False, "limit": None}
    return case | {"ours": peer(1.0), "peers": [*peers], "defaults": []} | changes


def test_names_are_distinct_and_select_their_cases():
    assert len({case.name for case in CASES}) == len(CASES)
    assert {case.work.slug for case in command.select(["softmax"])} == {"softmax"}
    assert not any(case.held_out for case in command.select(["softmax"]))
    assert all(case.held_out for case in command.select(["held-out/"]))


@pytest.mark.parametrize(
    ("peers", "shown"),
    [
        ([peer(4.0), peer(2.0)], "2.0"),
        ([peer(0.1, excess=0.5), peer(4.0)], "4.0"),
        ([peer(0.1, excess=0.5), peer(10.0, excess=None)], ">10"),
        ([peer(12.0), peer(5.0, excess=None)], ">5.0"),
        ([peer(1.499)], "1.4"),
        ([peer(0.5)], "0.50"),
        ([peer(0.1, excess=0.5)], "None"),
    ],
)
def test_the_ratio_is_against_the_fastest_accurate_peer(peers, shown):
    assert str(results.ratio(record(*peers))) == shown


@pytest.mark.parametrize(
    ("cases", "met"),
    [
        ([record(peer(2.0)), record(peer(8.0))], True),
        ([record(peer(2.0)), record(peer(4.2))], False),  # only the plain mean is 3
        ([record(peer(2.0)), record(peer(99.0, excess=None))], False),
        ([record(peer(1.4)), record(peer(99.0))], False),
        ([record(peer(9.0), limit=0.5)], False),
        ([record(peer(9.0), ours=peer(1.0, excess=0.1))], False),
    ],
)
def test_a_target_needs_its_mean_its_floor_its_limit_and_accuracy(cases, met):
    (standing,) = standings(cases)
    assert standing.met is met


def test_a_default_that_is_accurate_counts_as_a_peer():
    stopped = peer(10.0, excess=None)
    assert str(results.ratio(record(stopped, defaults=[peer(6.0)]))) == "6.0"
    assert str(results.ratio(record(stopped, defaults=[peer(6.0, 0.1)]))) == ">10"


@pytest.mark.parametrize(
    ("peers", "shown", "ours_counts"),
    [
        ([peer(2.0, 0.1), peer(4.0, 0.004)], "4.0", True),  # the quicker is worse
        ([peer(2.0, 0.1), peer(4.0, 0.05)], "4.0", True),  # both are: the best counts
        ([peer(2.0, 0.0), peer(4.0, -0.01)], "2.0", False),
    ],
)
def test_tuned_models_are_compared_by_their_test_loss(peers, shown, ours_counts):
    ours = peer(1.0) | {"objective": 0.3}
    case = record(*peers, ours=ours, accuracy=0.005, shape=[9, 2], failed=[])
    race.judge_on_test(case)
    assert (str(results.ratio(case)), ours["reached"]) == (shown, ours_counts)
    assert "0.300 / 0.3" in tables.cases(standings([case])[0])


def test_more_memory_than_the_peer_is_a_miss():
    ours = peer(1.0) | {"peak": 200}
    cases = [record(peer(9.0), ours=ours, peer_peak=peak) for peak in (199, 200)]
    assert [standings([case])[0].met for case in cases] == [False, True]


def test_the_page_counts_the_targets_that_its_table_shows():
    text = page.text(results.load())
    first_table = text.split("## Against the targets")[1].split("###")[0]
    judged = re.findall(r"\| (yes|\*\*no\*\*) \|$", first_table, re.MULTILINE)
    assert f"of the {len(judged)} kinds" in text


def test_a_loss_is_shown():
    summary = tables.targets(standings([record(peer(0.5)), record(peer(32.0))]))
    assert summary.endswith("| 4.0× | **0.50×** | **no** |")


@pytest.mark.parametrize("start", [1e-9, 1e-5, 1e-1])
@pytest.mark.parametrize("doubtful", [False, True])
def test_the_search_finds_the_loosest_accurate_tolerance(start, doubtful):
    trials = search(lambda tol: Trial(tol, 1.0, tol / 50), start, 1e-6, doubtful)
    loosest = max(trial.tolerance for trial in trials if trial.reaches(1e-6))
    assert loosest == pytest.approx(10**-4.5)


def test_the_search_ends_when_a_solver_stalls():
    assert len(search(lambda tol: Trial(tol, 1.0, excess=0.1), 1e-3, 1e-6)) == 3


def test_the_linear_objective_by_hand():
    model = SimpleNamespace(coef_=np.array([[2.0]]), intercept_=-1.0)
    X, y = np.array([[0.0], [0.5], [0.25]]), np.array([0, 1, 1])
    assert objectives.linear_objective(model, X, y, 10, hinge=True) == 2 + 10 * 2.5
    model.coef_ = np.array([[-4.0]])
    assert objectives.linear_objective(model, X, y, 0, False, r=0.25) == 0.75 * 8 + 1


def test_the_objectives_agree_across_libraries():
    X, y = Source("iris").load({})
    softmax = [
        objectives.linear_objective(model.fit(X, y), X, y, 1, hinge=False)
        for model in (
            mlclf.SoftmaxRegression(),
            LogisticRegression(solver="newton-cg", tol=1e-8),
        )
    ]
    assert softmax[0] == pytest.approx(softmax[1], rel=1e-6)
    kernel = [
        objectives.kernel_objective(model.fit(X, y), X, y, 1, metric="rbf", gamma=1)
        for model in (mlclf.SVM(kernel="rbf", gamma=1), SVC(gamma=1, tol=1e-7))
    ]
    assert kernel[0] == pytest.approx(kernel[1], rel=1e-4)


def raises():
    raise ArithmeticError("no answer")


def dies():
    os._exit(1)


@forks
def test_a_failing_peer_is_named_and_the_others_race():
    peers = [entry("peer", job, job.__name__) for job in (raises, dies, list)]
    figures = race.race(Contest(entry(OURS, list), peers))
    assert figures["failed"] == ["peer raises", "peer dies"]
    assert [peer["setting"] for peer in figures["peers"]] == ["list"]


@forks
def test_failing_cases_lose_no_other_results(tmp_path, monkeypatch):
    def case(job):
        contest = Contest(entry(OURS, job), [entry("peer", list)], cold=True)
        return Case(WORK, job.__name__, Source("iris"), lambda table: contest)

    def interrupt(table):
        raise KeyboardInterrupt

    cases = [case(raises), case(dies), case(list)]
    monkeypatch.setattr(
        command, "CASES", [*cases, case(set)._replace(contest=interrupt)]
    )
    with pytest.raises(KeyboardInterrupt):
        command.main(["--output", str(tmp_path / "run.json")])

    saved = json.loads((tmp_path / "run.json").read_text())
    assert ["error" in case for case in saved["cases"]] == [True, True, False]
    assert "no figures: `trial/raises`, `trial/dies`." in page.text(saved)


@pytest.mark.parametrize("trick", TRICKS, ids=lambda trick: trick.name)
def test_every_trick_has_its_switch_and_its_saved_times(trick):
    for name in trick.off:
        resolve_name(f"mlclf.{name}")
    saved = results.load(results.TRICKS)["cases"]
    timed = [case["name"] for case in saved if case["trick"] == trick.name]
    assert timed == [case.name for case in trick.cases]


def test_a_trick_s_row_has_the_case_where_it_pays_most():
    raced = record(peer(6.0), name="raced")
    rows = [
        {"trick": "A", "label": name, "name": name, "with": 1.0, "without": without}
        for name, without in [("unraced", 1.5), ("raced", 2.0)]
    ]
    last = tables.tricks(rows, [raced]).splitlines()[-1]
    assert last == "| A | raced | 2.0× | 6.0× / 3.0× |"


def test_the_page_is_that_of_the_saved_run():
    stale = "Run python -m benchmarks.page"
    assert page.PAGE.read_text("utf-8") == page.text(results.load()), stale
