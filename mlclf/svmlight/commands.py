"""What ``svm-learn`` and ``svm-classify`` do, short of writing their results."""

import math
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from mlclf.arrays import Floats, Matrix
from mlclf.numerics.columns import squared_lengths
from mlclf.numerics.used import used_columns
from mlclf.svm.kernels import Kernel
from mlclf.svm.solve import Solution
from mlclf.svmlight.errors import FilePath, UnsupportedError, file_error
from mlclf.svmlight.examples import read_svmlight
from mlclf.svmlight.formatting import format_lines
from mlclf.svmlight.model import KernelFlags, Model, anchored, compact, padded
from mlclf.svmlight.model_file import format_model, read_model
from mlclf.svmlight.outputs import ALPHAS, MODEL, SCORES, Output, unlike_labels
from mlclf.svmlight.parsing import Examples
from mlclf.svmlight.training import (
    Training,
    distances_from_origin,
    predict_by_xi_alpha,
    predict_left_out,
    settle_without_refitting,
)

PROGRESS_ROWS = 2**12

# The contents of the files to write, and the lines to print once they are written.
Results: TypeAlias = tuple[dict[Output, Iterable[bytes]], list[str]]


@np.errstate(all="ignore")  # an overflow is found in the results, and given one line
def learn(settings: Namespace) -> Results:
    """Train on ``settings.examples``."""
    path = settings.examples
    examples = read_svmlight(path, zero_based=settings.zero_based)
    y = _classes(examples, path)
    flags = KernelFlags(settings.t, settings.d, settings.g, settings.s, settings.r)
    kernel = flags.to_kernel()
    width = max(examples.X.shape[1], 1)
    X = compact(padded(examples.X, width), used_columns(examples.X))
    _require_finite(squared_lengths(X), "squared length", examples, path)
    C = settings.c or _automatic_c(kernel, X, path)
    upper = C * examples.cost * np.where(y > 0, settings.j, 1.0)
    _require_finite(upper, "C times its cost", examples, path)
    training = Training(X, y, upper, kernel, bool(settings.b), settings.e, settings.m)

    with _progress_bar(settings, "Learning") as advance:
        fit = training.solve(progress=lambda step, J, gap: advance(1, f"gap {gap:.1e}"))
    counted, support = np.flatnonzero(upper), np.flatnonzero(fit.lam)
    _require_finite(np.where(upper > 0, fit.scores, 0), "score", examples, path)
    lam_y = fit.lam * y
    comments = {
        k: examples.comments.get(i, b"") for k, i in enumerate(support.tolist())
    }
    model = Model(flags, examples.X[support], lam_y[support], -fit.b, len(y), comments)
    violation = fit.violation
    if kernel.name == "linear":
        model, error = anchored(model, examples.X[counted], fit.scores[counted])
        violation = max(violation, error)
    if not violation <= settings.e:
        _warn(
            f"the model meets the optimality conditions to {violation:.2g}, not to -e "
            f"{settings.e:g}. Rounding is the usual cause: lower -c, scale the "
            "features, or raise -e."
        )
    if fit.valid is False:
        _warn(
            "no optimum can be certified: this kernel is not positive semi-definite, "
            "so the fit may be poor. Use -t 2, or -t 1 with -r at least 0."
        )
    if fit.constant:
        _warn(
            "the optimum is w = 0, so every example gets the same score. If one class "
            "is rare, give it more weight with -j. Otherwise try another kernel."
        )
    for i in np.flatnonzero(examples.y != y)[:1]:
        _warn(
            f"only the signs of the targets are used: {examples.y[i]:g}, on line "
            f"{examples.lines[i]}, counts as {y[i]:+g}."
        )

    # Format now, while an interruption still leaves nothing to tidy.
    files: dict[Output, Iterable[bytes]] = {
        Output(settings.model, MODEL): [*format_model(model)]
    }
    if settings.a is not None:
        alphas = b"".join(format_lines(lam_y, csr_array((len(y), 1))))
        files[Output(settings.a, ALPHAS)] = [unlike_labels(alphas)]
    report = _summary(training, fit, C, settings) if settings.v else []
    if settings.x:
        report += _leave_one_out(training, fit, settings)
    return files, report


def _warn(message: str) -> None:
    print(f"mlclf svm-learn: warning: {message}", file=sys.stderr)


def _classes(examples: Examples, path: FilePath) -> Floats:
    """Each target's sign, provided that they make two classes and nothing else."""

    def refusal(i: int, problem: str) -> ValueError:
        return file_error(path, problem, examples.lines[i], b"%g" % examples.y[i])

    y = np.sign(examples.y)
    rule = "a target's sign is its class, and 0 means unlabelled"
    for i in np.flatnonzero(y == 0)[:1]:
        if y.min() < 0 < y.max():
            problem = f"{rule}. Learning from unlabelled examples (transduction) is not"
            raise UnsupportedError(
                *refusal(i, f"{problem} supported: remove them.").args
            )
        raise refusal(i, f"{rule}. Label the two classes +1 and -1.")
    if y.min() == y.max():
        raise refusal(
            0,
            f"every target is {'positive' if y[0] > 0 else 'negative'}, but a target's "
            "sign is its class. Label one class +1 and the rest -1.",
        )
    for label in (-1, 1):
        if not examples.cost[y == label].any():
            problem = "every example of this class has cost 0, which leaves it out."
            raise refusal(int(np.argmax(y == label)), problem)
    return y


def _automatic_c(kernel: Kernel, X: Matrix, path: FilePath) -> float:
    C = float(1 / distances_from_origin(kernel, X).mean() ** 2)
    if not 0 < C < math.inf:
        problem = (
            "C cannot be set from these examples, as the kernel does not tell them "
            "from the origin. Give it with -c."
        )
        raise file_error(path, problem)
    return C


def _require_finite(
    values: Floats, name: str, examples: Examples, path: FilePath
) -> None:
    for i in np.flatnonzero(~np.isfinite(values))[:1]:
        problem = f"this example's {name} is too large for a 64-bit float."
        raise file_error(path, problem, examples.lines[i])


def _summary(
    training: Training, fit: Solution, C: float, settings: Namespace
) -> list[str]:
    """Our own lines, then those that scripts read from SVMlight's output."""
    y, support = training.y, fit.lam > 0
    at_bound = support & (fit.lam >= training.upper)
    mistakes = ((fit.scores > 0) != (y > 0)) & (training.upper > 0)
    lines = [
        f"Learnt from {len(y)} examples with C = {C:.6g}: {support.sum()} support "
        f"vectors ({at_bound.sum()} at their bound), {mistakes.sum()} misclassified.",
        f"Objective {fit.objective:.8g}, relative duality gap {fit.gap:.1e}, largest "
        f"violation {fit.violation:.1e}.",
    ][: settings.v]
    if not settings.c:
        lines.append(f"Setting default regularization parameter C={C:.4f}")
    lines.append(
        f"Number of SV: {support.sum()} (including {at_bound.sum()} at upper bound)"
    )
    figures = _estimates(training, predict_by_xi_alpha(training, fit, settings.o))
    return lines + [
        f"XiAlpha-estimate of the {name}: {name}{'<=' if name == 'error' else '=>'}"
        f"{value} (rho={settings.o:.2f},depth=0)"
        for name, value in figures.items()
    ]


def _leave_one_out(training: Training, fit: Solution, settings: Namespace) -> list[str]:
    predicted, unsettled = settle_without_refitting(training, fit)
    with _progress_bar(settings, "Leaving one out", len(unsettled)) as advance:
        for i in unsettled:
            predicted[i] = predict_left_out(training, fit, i)
            advance(1)
    figures = _estimates(training, predicted)
    return [f"Leave-one-out estimate of the {k}: {k}={v}" for k, v in figures.items()]


def _estimates(training: Training, predicted: Floats) -> dict[str, str]:
    counted = training.upper > 0
    y, predicted = training.y[counted], predicted[counted]
    precision, recall = _precision_and_recall(y, predicted)
    return {"error": _percent(predicted != y), "recall": recall, "precision": precision}


@np.errstate(all="ignore")
def classify(settings: Namespace) -> Results:
    """Score ``settings.examples`` with ``settings.model``."""
    model = read_model(settings.model)
    examples = read_svmlight(settings.examples, zero_based=settings.zero_based)
    y = examples.y
    svm, X = model.ready_for(examples.X)
    f = np.empty(len(y))
    with _progress_bar(settings, "Classifying", len(y)) as advance:
        for i in range(0, len(y), PROGRESS_ROWS):
            rows = slice(i, i + PROGRESS_ROWS)
            f[rows] = svm.scores(X[rows])[:, 0]
            advance(len(f[rows]))
    _require_finite(f, "score", examples, settings.examples)
    text = "".join(map("{:.8g}\n".format if settings.f else _both_classes, f.tolist()))

    report = []
    if settings.v > 0 and (np.abs(y) == 1).all():
        predicted = np.where(f > 0, 1.0, -1.0)
        correct = np.count_nonzero(predicted == y)
        precision, recall = _precision_and_recall(y, predicted)
        report = [
            f"Accuracy on test set: {_percent(predicted == y)} ({correct} correct, "
            f"{len(y) - correct} incorrect, {len(y)} total)",
            f"Precision/recall on test set: {precision}/{recall}",
        ]
    elif settings.v > 0:
        report = [f"Scored {len(y)} examples; accuracy needs targets of +1 and -1."]
    return {Output(settings.output, SCORES): [unlike_labels(text.encode())]}, report


def _both_classes(f: float) -> str:
    return f"{f:.8g}:+1 {-f:.8g}:-1\n" if f > 0 else f"{-f:.8g}:-1 {f:.8g}:+1\n"


def _precision_and_recall(y: Floats, predicted: Floats) -> tuple[str, str]:
    return _percent(y[predicted > 0] > 0), _percent(predicted[y > 0] > 0)


def _percent(hits: np.ndarray) -> str:
    share = 100 * np.count_nonzero(hits) / len(hits) if len(hits) else math.nan
    return f"{share:.2f}%"


@contextmanager
def _progress_bar(
    settings: Namespace, title: str, total: int | None = None
) -> Iterator[Callable[..., None]]:
    """Give a function that takes steps, with a note. Only a terminal sees them."""
    if settings.v == 0 or not sys.stderr.isatty():
        yield lambda steps, note="": None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, leave=False) as bar:

        def advance(steps: int, note: str = "") -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(steps)

        yield advance
