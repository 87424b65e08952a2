"""Functions that keep their digits where the textbook form overflows or cancels.

Those of a vector work along the last axis. All keep float32 as float32.
"""

from collections.abc import Callable
from math import factorial
from typing import Any

import numpy as np
lazy from scipy import special

from lossbook.core.arrays import Array, anywhere, greatest, row_maxima, row_sums, rows_at
from lossbook.core.events import EVENTS, INVALID
from lossbook.core.quick import copysign, positive_part


def _floats(z: Any) -> Array:
    z = np.asarray(z)
    return z if z.dtype.kind == "f" else z.astype(float)


def sigmoid(z: Any) -> Array:
    """The logistic function 1 / (1 + e⁻ᶻ), which never takes exp of a positive number.

    >>> sigmoid([-1000, 0, 1000]).tolist()
    [0.0, 0.5, 1.0]
    """
    z = _floats(z)
    e = np.exp(-np.abs(z))
    return np.maximum(e, z > 0) / (1 + e)  # 1 / (1 + e) on the right, e / (1 + e) on the left


def softplus(z: Any) -> Array:
    """log(1 + eᶻ), as max(z, 0) and a correction of at most log 2.

    >>> print(f"{softplus(-40):.3g}", softplus(1000))
    4.25e-18 1000.0
    """
    z = _floats(z)
    return positive_part(z) + np.log1p(np.exp(-np.abs(z)))


def log_sigmoid(z: Any) -> Array:
    """log σ(z), which is -softplus(-z)."""
    return -softplus(-_floats(z))


def tanh_and_slope(z: Array) -> tuple[Array, Array]:
    """tanh z and its slope, from one exponential. As 1 - tanh² z, the slope would round to 0.

    >>> print(*(f"{part[0]:.3g}" for part in tanh_and_slope(np.array([-20.0]))))
    -1 1.7e-17
    """
    e = np.exp(-2.0 * np.abs(z))
    total = 1.0 + e
    tanh = mend(copysign((1.0 - e) / total, z), e > 0.99, np.tanh, z)  # 1 - e cancels near z = 0
    return tanh, 4.0 * e / (total * total)


def subtract_max(z: Array) -> Array:
    """Scores less the largest in their row. Scores of +inf tie for the top."""
    top = row_maxima(z)
    if greatest(top) == np.inf:
        return np.subtract(z, top, out=np.zeros_like(z), where=z != np.inf)
    return z - top


def softmax(z: Any) -> Array:
    """eᶻ divided by its sum. Shifting the scores changes nothing, and keeps exp in range.

    >>> softmax([1000, 1000, -np.inf]).tolist()
    [0.5, 0.5, 0.0]
    """
    e = np.exp(subtract_max(_floats(z)))
    return e / row_sums(e)


def log_softmax(z: Any) -> Array:
    """The log of softmax, exact also for a class whose probability rounds to 0 or 1."""
    shifted = subtract_max(_floats(z))
    return shifted - log_total(np.exp(shifted))


def logsumexp(z: Any) -> Array:
    """log Σ eᶻ: the largest score, and a correction of at most log K.

    >>> print(logsumexp([1000, 1000]).round(3))
    1000.693
    """
    z = _floats(z)
    top = row_maxima(z)
    shifted = np.subtract(z, top, out=np.zeros_like(z), where=z != top)  # equal infinities tie
    return (top + log_total(np.exp(shifted)))[..., 0][()]


def log_total(e: Array) -> Array:
    """log Σ e, for rows whose largest entry is 1. If that is most of the sum, it is kept apart."""
    total = row_sums(e)
    return mend(np.log(total), total[..., 0] < 1.5, lambda e: np.log1p(row_sums(e * (e < 1))), e)


def exp_gap(a: Array, b: Array, log_ratio: Array) -> Array:
    """a - b, from log(a / b), which still tells them apart where they round to the same number.

    >>> exp_gap(np.ones(1), np.ones(1), np.array([-1e-30])).tolist()
    [-1e-30]
    """
    return copysign(np.maximum(a, b) * np.abs(np.expm1(-np.abs(log_ratio))), log_ratio)


def sum_of_others(a: Array) -> Array:
    """For each non-negative entry, the sum of the others in its row: 1 - p, for probabilities.

    Taking an entry from the total would cancel if it were most of that total, so such an entry is
    kept apart.

    >>> sum_of_others(np.array([1.0, 1e-30])).tolist()
    [1e-30, 1.0]
    """
    large = a * (a > 0.75 * row_sums(a))
    small = a - large
    return (row_sums(small) - small) + (row_sums(large) - large)


def or_limit(result: Array, limit: float) -> Array:
    """`result`, with `limit` in place of the NaN that a step such as ∞ - ∞ left in it."""
    return np.where(np.isnan(result), limit, result) if INVALID in EVENTS.get() else result


def times(a: Any, b: Any) -> Array:
    """a · b, where 0 · ∞ is 0: a term with no weight counts for nothing, as in 0 · log 0."""
    product = a * b
    return np.where((a == 0) | (b == 0), 0.0, product) if INVALID in EVENTS.get() else product


def ratio(a: Any, b: Array) -> Array:
    """a / b for b ≥ 0, where 0 / 0 is 0."""
    quotient = a / b
    if EVENTS.get():
        return np.where(a == 0, 0.0, a / np.abs(b))  # abs, because b may be -0.0
    return quotient


def difference(a: Array, b: Array) -> Array:
    """a - b, where equal infinities tie."""
    gap = a - b
    return np.where(a == b, 0.0, gap) if INVALID in EVENTS.get() else gap


def mend(result: Array, where: Array, exact: Callable[..., Array], *inputs: Array) -> Array:
    """`result`, with `exact(*inputs)` put in at the few places where it has lost digits."""
    if anywhere(where):
        if where.ndim == 1:
            (places,) = where.nonzero()  # Numbered places are much quicker than a mask.
            result[places] = exact(*[rows_at(a, places) for a in inputs])
        else:
            result[where] = exact(*[a[where] for a in inputs])
    return result


def polar(v: Array) -> tuple[Array, Array]:
    """Each vector's length, as a column, and its direction. A zero vector's direction is zero."""
    unit = row_maxima(np.abs(v))  # so that no square can overflow
    scaled = ratio(v, unit)
    length = np.sqrt(row_sums(scaled * scaled))
    return unit * length, ratio(scaled, length)


def log1p_square(u: Array) -> Array:
    """log(1 + u²), also where u² would overflow."""
    size = np.abs(u)
    return 2 * np.log(np.maximum(size, 1)) + np.log1p(np.minimum(size, 1 / size) ** 2)


def exp_remainder(x: Array) -> Array:
    """eˣ - 1 - x, from its Taylor series near 0, where the subtraction would cancel."""

    def series(x: Array) -> Array:
        total: Any = 0.0
        for n in range(10, 1, -1):
            total = (total + 1 / factorial(n)) * x
        return total * x

    return mend(np.expm1(x) - x, np.abs(x) < 0.1, series, x)


def erf(x: Array) -> Array:
    """The error function, from SciPy, which is imported on first use."""
    return special.erf(x.astype(np.float64)).astype(x.dtype)
