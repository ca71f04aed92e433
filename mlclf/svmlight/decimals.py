"""Exact conversion between floats and decimals, in code that Numba can compile.

A decimal is ``digits * 10**exponent``. Both directions multiply by a power of ten held
as a sum of two floats, which is good to about 100 bits. That settles all but ties and
extreme exponents, and those are left to Python's own `float` and `repr`.
"""

import math

import numpy as np

from mlclf.arrays import Floats, Integers
from mlclf.numerics.compiler import compiled
from mlclf.numerics.wide import two_product

MAX_EXPONENT = 250  # within this, no step below overflows or underflows
PRODUCT_ERROR = 2.0**-95


def _power_of_ten(exponent: int) -> tuple[float, float]:
    """The float nearest to ``10**exponent``, and the remainder."""
    p, q = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
    a, b = (p / q).as_integer_ratio()
    return a / b, (p * b - a * q) / (q * b)


POWERS = np.array([_power_of_ten(e) for e in range(-MAX_EXPONENT, MAX_EXPONENT + 1)])
_two_product = compiled(inline="always")(two_product)


@compiled()
def _times_power_of_ten(x: float, exponent: int) -> tuple[float, float]:
    """``x * 10**exponent`` as a head and a tail."""
    power = POWERS[exponent + MAX_EXPONENT, 0]
    remainder = POWERS[exponent + MAX_EXPONENT, 1]
    head, tail = _two_product(x, power)
    return head, tail + x * remainder


@compiled()
def nearest_float(digits: int, exponent: int, cut: bool) -> float:
    """The float nearest to a decimal of up to 18 digits, or NaN if that is in doubt.

    With `cut`, further digits were dropped, so the true value is a little larger.
    """
    if not -MAX_EXPONENT <= exponent <= MAX_EXPONENT:
        return math.nan
    power = POWERS[exponent + MAX_EXPONENT, 0]
    head, tail = _times_power_of_ten(float(digits), exponent)
    tail += (digits - int(float(digits))) * power
    error = head * PRODUCT_ERROR
    lowest, highest = head + (tail - error), head + (tail + error + cut * power)
    return lowest if lowest == highest else math.nan


@compiled()
def _find_decimals(values: Floats, digits: Integers, exponents: Integers) -> None:
    for i in range(len(values)):
        x = abs(values[i])
        digits[i], exponents[i] = -1, 0
        if x < 1e15 and x == int(x):
            digits[i] = int(x)
        elif 1e-230 < x < 1e230:
            # Rounding to 15 digits recovers any decimal of 15 or fewer; 17 always do.
            coarsest = math.floor(math.log10(x) + 1e-12) - 14
            for exponent in range(coarsest, coarsest - 3, -1):
                head, tail = _times_power_of_ten(x, -exponent)
                rounded = int(head) + math.floor(head - int(head) + tail + 0.5)
                read_back = nearest_float(rounded, exponent, False)
                if read_back == x:
                    digits[i], exponents[i] = rounded, exponent
                # Above a power of two the floats are further apart than below it, so
                # there the nearest decimal may fail where the next one up would not.
                if read_back == x or math.isnan(read_back) or math.frexp(x)[0] == 0.5:
                    break


def shortest_decimals(values: Floats) -> tuple[Integers, Integers]:
    """The shortest decimals that read back as ``abs(values)``, plus any final 0s."""
    digits = np.empty(len(values), np.int64)
    exponents = np.empty(len(values), np.int64)
    _find_decimals(values, digits, exponents)
    for i in np.flatnonzero(digits < 0):
        mantissa, _, exponent = repr(abs(float(values[i]))).partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits[i] = int(whole + fraction)
        exponents[i] = int(exponent or 0) - len(fraction)
    return digits, exponents
