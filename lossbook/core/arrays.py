"""The array types, and the quickest ways to ask simple things of an array."""

from math import inf, isfinite, isnan
from typing import Any

import numpy as np

type Array = np.ndarray[Any, np.dtype[Any]]

SINGLE, DOUBLE, EXTENDED = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.longdouble)
BITS = {SINGLE: np.uint32, DOUBLE: np.uint64}  # the integers that can hold a float's bits
SHORT = 2**14  # up to this size `argmin` is quicker than `min`, which takes longer to start
FEW = 64  # NumPy is slow along an axis this short, unless it is the outer one in memory

# A product with ones is a sum that starts in a third of the time of `sum`. It is kept for arrays
# too small for BLAS to share among threads, whose number would then change the rounding.
TINY = 2**11
ONES = np.ones(TINY)
COLUMNS_OF_ONES = {dtype: np.ones((FEW, 1), dtype) for dtype in (SINGLE, DOUBLE, EXTENDED)}


def least(a: Array) -> Any:
    """The smallest entry, or NaN if there is one."""
    return a.item(a.argmin()) if a.size < SHORT else a.min()


def greatest(a: Array) -> Any:
    """The largest entry, or NaN if there is one."""
    return a.item(a.argmax()) if a.size < SHORT else a.max()


def has_nan(a: Array) -> bool:
    """Whether any entry is NaN."""
    return isnan(a.item(a.argmax()) if a.size < SHORT else a.max())


def anywhere(condition: Array) -> bool:
    """`condition.any()`, as a search of its bytes."""
    return 1 in condition.tobytes("A")


def everywhere(condition: Array) -> bool:
    """`condition.all()`, as a search of its bytes."""
    return 0 not in condition.tobytes("A")


def row_sums(a: Array) -> Array:
    """The sums along the last axis, which is kept."""
    if a.size <= TINY and a.ndim == 2 and a.shape[1] <= FEW and a.dtype in COLUMNS_OF_ONES:
        return a.dot(COLUMNS_OF_ONES[a.dtype][: a.shape[1]])
    return np.add.reduce(a, -1, keepdims=True)


def row_means(a: Array) -> Array:
    """The means along the last axis, which is kept."""
    return row_sums(a) / a.shape[-1]


def centred(a: Array) -> Array:
    """Each entry less the mean of its row."""
    return a - row_means(a)


def row_maxima(a: Array) -> Array:
    """The largest entries along the last axis, which is kept."""
    return np.maximum.reduce(a, -1, keepdims=True, initial=-inf)


def row_leaders(a: Array) -> Array:
    """Where each row's largest entry is. `argmax` is slow on many rows stored by column."""
    if a.flags.c_contiguous or len(a) < 256:
        return a.argmax(axis=-1)
    columns = np.arange(a.shape[-1], dtype=np.min_scalar_type(a.shape[-1]))
    return (columns * (a == row_maxima(a))).max(axis=-1).astype(np.intp)


def rows_at(a: Array, places: Array) -> Array:
    """`a[places]`. Rows that were stored by column stay so, which keeps sums along them quick."""
    return a.T.take(places, axis=-1).T if a.flags.f_contiguous else a.take(places, axis=0)


def double_sum(a: Array, divisor: float = 1.0) -> float:
    """The sum of all the entries over `divisor`, accumulated in float64 or their own wider type."""
    total: Any = inf
    dtype = EXTENDED if a.dtype is EXTENDED else DOUBLE
    if a.size <= TINY and a.ndim == 1:
        total = ONES[: a.size].dot(a)
    elif a.size >= SHORT:  # `einsum` adds several numbers at a time, but starts slowly.
        total = np.einsum(a, range(a.ndim), [], dtype=dtype)
    if not isfinite(total):  # Of the three, only this is sure to report an overflow.
        total = np.add.reduce(a, None, dtype)
    return float(total / divisor)
