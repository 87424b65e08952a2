"""Quicker routes to a few NumPy functions, for input that is not NaN.

Most of NumPy works on several numbers at a time. `sign`, `copysign`, `maximum` with a constant and,
on most processors, `log1p` do not. So on a long array each can cost more than an exponential.
"""

from functools import cache

import numpy as np
lazy from numpy.lib.introspect import opt_func_info

from lossbook.core.arrays import BITS, SINGLE, Array

LONG = 2**12  # Below this size, one slow call is quicker than several fast ones.


def zeros_like(a: Array) -> Array:
    """Zeros of the same shape, type and layout."""
    return np.zeros(a.shape, a.dtype, "F" if a.flags.f_contiguous else "C")


def positive_part(a: Array) -> Array:
    """max(a, 0)."""
    return np.maximum(a, 0.0) if a.size < LONG else a.clip(0.0, np.inf)


def sign(a: Array) -> Array:
    """-1, 0 or 1."""
    if a.size < 2 * LONG:
        return np.sign(a)
    return ((a > 0.0).view(np.int8) - (a < 0.0).view(np.int8)).astype(a.dtype)


def copysign(size: Array, a: Array) -> Array:
    """`size`, which must not be negative or -0.0, with the sign of `a`. The sign is the top bit."""
    if a.size < LONG or a.dtype not in BITS:
        return np.copysign(size, a)
    bits = BITS[a.dtype]
    signed = a.view(bits) & bits(1 << (8 * a.itemsize - 1))
    signed |= size.view(bits)
    return signed.view(a.dtype)


def log1p(a: Array) -> Array:
    """log(1 + a) for finite a: the log of the rounded sum, corrected for what the rounding lost."""
    if a.size < LONG or a.dtype is not SINGLE or not only_log_is_quick():
        return np.log1p(a)
    rounded = 1.0 + a
    lost = a - (rounded - 1.0)
    # The log's slope is 1 / rounded. Below 1 a slope of 1 does as well, and avoids 0 / 0.
    return np.log(rounded) + lost / rounded.clip(1.0, np.inf)


@cache
def only_log_is_quick() -> bool:
    """Whether this processor gets special code for float32's `log`, but none for its `log1p`."""
    found = opt_func_info("^log(1p)?$", "float32")
    special = [name for name in found if "baseline" not in found[name]["ff"]["current"]]
    return special == ["log"]
