"""Quicker routes to a few NumPy functions, with the same results wherever the input is not NaN.

Most of NumPy works on several numbers at a time. `sign`, `copysign` and `maximum` with a constant
do not, so on a long array each costs more than an exponential.
"""

import numpy as np

from lossbook.core.arrays import BITS, Array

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
