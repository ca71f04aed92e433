"""Every speed trick, the way to switch it off, and the cases where it should pay."""

from functools import partial
from typing import Any, NamedTuple

from numpy import arange, inf

from benchmarks import files, fits, plain, sparsity
from benchmarks.catalogue import CASES, Case, Work
from benchmarks.contest import OURS, Contest, entry
from benchmarks.data import Source, Table
from mlclf import SVM, BernoulliNB, Tuned
from mlclf.linear.fast.direction import BUILDERS


class Trick(NamedTuple):
    name: str
    off: dict[str, Any]  # names within mlclf, and what to put in their place
    cases: list[Case]


TRICKS: list[Trick] = []
NAMED = {case.name: case for case in CASES}


def add(name: str, off: dict[str, Any], *cases: str | Case) -> None:
    TRICKS.append(Trick(name, off, [NAMED.get(case, case) for case in cases]))


def unraced(title: str, data: str, contest: Any, **options: Any) -> Case:
    """A case that is here only for a trick that the usual ones do not need."""
    label = f"{data}, C={options['C']:g}" if "C" in options else data
    return Case(Work("", title), label, Source(data), partial(contest, **options))


def fitting(table: Table, model: Any) -> Contest:
    return Contest(entry(OURS, lambda: model.fit(*table)))


REVIEWS, NEWS = "logistic/reviews-counts", "logistic/news-tf-idf-halves-C=100"
LETTER, DIGITS = "logistic/letter-halves-scaled", "softmax/digits"
WEAK = unraced("Softmax fit", "letter 500", fits.regression, C=1e6)
add("Class blocks", {"linear.fast.costs.SAMPLING": inf}, DIGITS, "softmax/satellite")
add(
    "Head start",
    {"linear.fast.head_start.FEWEST_ROWS": inf},
    unraced("Softmax fit", "letter jittered", fits.regression),
)
add(
    "Single precision",
    {"linear.fast.direction.LEAST_SINGLE_J": inf},
    "softmax/fashion-5000-C=0.1",
)
add(
    "Centred diagonal",
    {"linear.fast.direction.BUILDERS": (lambda *_: lambda g: +g, *BUILDERS[1:])},
    REVIEWS,
)
add(
    "Block of common words",
    {"linear.fast.preconditioners.LONG_ROW": inf},
    REVIEWS,
    NEWS,
)
add(
    "Merged rare words",
    {"linear.solver.make_design": plain.unmerged_design},
    "softmax/news-tf-idf-4000-C=10",
)
add(
    "Columns in order",
    {"linear.fast.design.NARROW": 0},
    LETTER,
    "logistic/satellite-halves-C=100",
)
add(
    "Sparse product from the left",
    {"linear.fast.products._multiplier": lambda X1, rows: X1},
    unraced("Logistic fit", "sentences counts 1000", fits.regression),
)
add(
    "Spare row",
    {"linear.fast.products.FEWEST_PADDED": inf},
    unraced("Softmax fit", "fashion thirds 2000", fits.regression, C=0.1),
    "held-out/softmax/dna",
)
add("Rough steps", {"linear.fast.steering.ROUGHEST": 1e-3}, REVIEWS)
add("Early stop", {"linear.fast.direction.REACH": 0}, REVIEWS, NEWS)
add(
    "Doubled steps",
    {"linear.newton.FLATTENING": inf},
    "logistic/cancer",
    unraced("Logistic fit", "sonar", fits.regression, C=1e6),
    unraced("Softmax fit", "digits", fits.regression, C=1e6),
)
add("Damping", {"linear.fast.steering.LEAST_ETA": 1.0}, WEAK)

LASSO, TEXT_LASSO = "l1/cancer-scaled", "l1/reviews-counts-C=0.1"
add("Active set", {"linear.fast.steering.ElasticNet": None}, LASSO)
add("Working set of weights", {"linear.fast.active_set.FEWEST_NEW": inf}, TEXT_LASSO)
add("Hessian as a matrix", {"linear.fast.coordinates.MOST_IN_MATRIX": 0}, LASSO)
add(
    "Kept factor",
    {"linear.fast.coordinates.AsColumns._price": lambda *_: inf},
    unraced("L1 fit", "sentences counts 2000", sparsity.fit, C=100),
)
add("Warm path", {"linear.path.WarmFits._start": lambda *_: None}, "path/cancer-scaled")

HARD, MANY = "kernel-svm/satellite-halves-scaled-C=2048", "kernel-svm/satellite-C=16"
SENTENCES = "linear-svm/no-b-sentences-counts"
add(
    "Small pairs",
    {"svm.fast.small_pairs.suits": lambda *_: False},
    "kernel-svm/digits-C=10",
)
add(
    "Tagged argmax",
    {
        "svm.smo.most_violating": plain.most_violating,
        "svm.smo.best_partner": plain.best_partner,
    },
    HARD,
    "kernel-svm/digits-C=10",
)
add(
    "Series for exp",
    {"svm.fast.gram._exponentiate": plain.exponentiate},
    "kernel-predict/letter-10000",
)
add(
    "Blocks from cached rows",
    {"svm.fast.cache.RowCache.gram": plain.fresh_gram},
    "kernel-svm/fashion-4000-C=10",
    "kernel-svm/sentences-tf-idf-4000",
)
add(
    "Sum of cached rows",
    {"svm.fast.cache._add_cached_rows": plain.add_cached_rows},
    HARD,
    MANY,
)
add(
    "Shrinking in SMO",
    {"svm.fast.working_sets.CACHES_TO_SHRINK": inf},
    unraced(
        "Kernel SVM fit, C=100, 20 MB cache",
        "satellite halves jittered 15000",
        fitting,
        model=SVM(100, "rbf", cache_size=20),
    ),
)
add(
    "Shrinking in sweeps",
    {
        "svm.fast.sweeps._FIRMLY": inf,
        "svm.problem.Dual.unsettled": lambda _, a, *rest: arange(len(a)),
    },
    SENTENCES,
    "linear-svm/no-b-fashion-shirts-10000-C=0.1",
)
add(
    "Momentum",
    {"svm.fast.sweeps._WARM_UP": inf},
    SENTENCES,
    "linear-svm/reviews-tf-idf",
)
add(
    "Implicit centring",
    {"svm.fast.sweeps._centring": plain.uncentred},
    "linear-svm/reviews-tf-idf",
)
add(
    "Newton without a matrix",
    {"svm.fast.linear_systems.FEWEST_ITERATIONS": inf},
    unraced("Linear SVM fit", "sentences counts 5000 loud", fits.linear_svm),
)

FASHION, COUNTS = "bayes/multinomial-fashion", "bayes/multinomial-news-counts"
add("One reading", {"bayes.fast.sums.BLOCK": 2**21}, FASHION, "bayes/bernoulli-fashion")
add("No indicator matrix", {"bayes.fast.sums._add_rows": plain.add_rows}, COUNTS)
add(
    "Sums in registers",
    {"bayes.fast.sums.FEW_ENTRIES": inf},
    COUNTS,
    "bayes/bernoulli-reviews-counts",
)
add(
    "Numbering by subtraction",
    {"bayes.fast.indicators.LARGEST_CODE": 0},
    "bayes/categorical-letter-integers",
)
add(
    "Few terms", {"bayes.categorical.FEW_TERMS": 0}, "one-row/categorical-iris-integers"
)
add(
    "Moments of all classes at once",
    {"bayes.fast.moments._dense_moments": plain.dense_moments},
    "bayes/gaussian-satellite",
    "bayes/gaussian-fashion",
)
add(
    "No table of differences",
    {"bayes.fast.diagonal._dense_squares": plain.dense_squares},
    "bayes/gaussian-satellite",
)
add("Few features", {"bayes.fast.distances.FEW_FEATURES": 0}, "bayes/qda-letter")
add("Panels", {"bayes.covariance.PANEL": 10**6}, "bayes/shrunk-qda-fashion-10000")
add("Linear form of LDA", {"bayes.discriminant.LINEAR_UP_TO": 0}, "bayes/lda-fashion")

PAIRS = "words/word-pairs-sentences"
add("Terms as integers", {"text.terms.FEW_CHARACTERS": inf}, PAIRS)
add(
    "Terms of a short text",
    {"text.terms.FEW_CHARACTERS": 0},
    unraced("Bag of words", "sentences 1", files.bag_of_words, ngram_range=(1, 2)),
)
add(
    "ASCII as bytes",
    {"text.terms.words": plain.words_of_any_script},
    "words/reviews",
    "words/news",
)
add("Translation in NumPy", {"text.words.LONG_TEXT": inf}, "words/korean")

LINEAR, KERNEL = "tuned-linear/letter-halves-scaled", "tuned-svm/digits-1200"
TEXT = "tuned-text/multinomial-news-2000"
add(
    "Loose fits",
    {"tuning.fast.fits.REGRESSION_TOL": 0, "tuning.fast.fits.SVM_TOL": 0},
    "tuned-linear/satellite-scaled",
    KERNEL,
)
add("Warm folds", {"tuning.folds.quick_fits": plain.fit_anew}, LINEAR)
add(
    "No slack",
    {"tuning.fast.fits.UNDER_BOUND": 0},
    KERNEL,
    "tuned-svm/satellite-halves-scaled-2000",
)
add(
    "Counting once",
    {"tuning.fast.fits.CountingNB": type(None)},
    unraced("Tuned Bernoulli", "fashion 10000", fitting, model=Tuned(BernoulliNB())),
)
add("Reading once", {"tuning.fast.words.BagOfWords": None}, TEXT)
add(
    "Threads",
    {"numerics.threads._spare_cores": lambda: 1},
    FASHION,
    "kernel-svm/letter-10000-C=16",
)
