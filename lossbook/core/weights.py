"""Sample weights and reductions: how much each case counts."""

from math import inf, prod
from typing import Any, Literal

import numpy as np

from lossbook.core import blocks, threads
from lossbook.core.arrays import DOUBLE, SINGLE, Array, double_sum, greatest, least
from lossbook.core.domains import NON_NEGATIVE
from lossbook.core.events import STRICT, UNDERFLOW, WATCHFUL, note
from lossbook.core.inputs import as_array, mismatch, refusal

type Reduction = Literal["mean", "sum", "none"]


def weigh(sample_weight: Any, reduction: str, cases: tuple[int, ...]) -> tuple[Array | None, float]:
    """One weight a case (or None), and the divisor: a case counts for weight / divisor."""
    if not isinstance(reduction, str) or reduction not in ("mean", "sum", "none"):
        raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")
    if sample_weight is None:
        return None, prod(cases) if reduction == "mean" else 1

    weights = as_array("sample_weight", sample_weight)
    if weights.shape not in (cases, cases[:1]):
        advice = "Give one weight for each case, or one for each row of the first axis."
        raise mismatch("sample_weight", weights, "the loss per case", cases, advice)
    # The sum is NaN, infinite or zero if the weights are, which saves a search for the heaviest.
    lightest, total = least(weights), _total(weights)
    if not (lightest >= 0 and (total < 1e290 or greatest(weights) < inf)):
        advice = "A weight cannot be negative or infinite."
        raise refusal("sample_weight", inf if lightest >= 0 else lightest, NON_NEGATIVE, advice)
    if total == 0:
        raise ValueError("sample_weight is all zero. Give at least one case a positive weight.")

    divisor = 1.0
    if reduction == "mean":
        if total >= 1e290:  # It could overflow, and only the weights' ratios matter.
            with np.errstate(under="ignore"):
                weights = weights * 2.0**-64
            total = _total(weights)
        divisor = total * (prod(cases) // weights.size)
    if weights.shape != cases:
        weights = np.broadcast_to(weights.reshape(-1, *[1] * (len(cases) - 1)), cases)
    return weights, divisor


def _total(weights: Array) -> float:
    if weights.nbytes <= blocks.BLOCK:
        return WATCHFUL.copy().run(double_sum, weights)
    parts = blocks.partition(weights.shape, weights.itemsize)
    return sum(threads.share(lambda part: WATCHFUL.copy().run(double_sum, weights[part]), parts))


def shares(weights: Array, divisor: float, dtype: Any) -> Array:
    """What each case counts for, as floats of the given type."""
    exact = np.promote_types(weights.dtype, dtype)
    if exact is SINGLE and not 1e-30 < divisor < 1e30:
        exact = DOUBLE

    def divide() -> Array:
        return np.divide(weights, divisor, dtype=exact).astype(dtype, copy=False)

    try:
        return STRICT.copy().run(divide)
    except FloatingPointError:
        note(UNDERFLOW)  # A tiny share must not pass for zero: the driver will try a wider type.
        return divide()
