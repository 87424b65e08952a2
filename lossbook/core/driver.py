"""Run a loss's kernel over a batch: precision, blocks, weights and the reduction."""

from collections.abc import Callable, Sequence
from math import inf, prod
from typing import Any

import numpy as np

from lossbook.core import blocks, threads
from lossbook.core.arrays import DOUBLE, EXTENDED, SINGLE, Array, double_sum, has_nan
from lossbook.core.events import EVENTS, OVERFLOW, UNDERFLOW, WATCHFUL
from lossbook.core.weights import shares, weigh

LARGEST_SINGLE = float(np.finfo(SINGLE).max)
NO_LIMIT = (
    "The loss is undefined at these predictions, as when every class has a score of -inf. "
    "Check y_pred for infinite entries, or give those cases a sample_weight of 0."
)

type Blocks = tuple[Array, ...]

# kernel(with_value, order, dtype, blocks) checks one block of each input, with the cases along the
# first axis. It returns their losses (or None), and their derivatives of that order (0 for none)
# with respect to each trained input.
type Kernel = Callable[[bool, int, np.dtype, Blocks], tuple[Any, Blocks]]

# The kernel, its inputs, those of them that are trained, and the shape of the loss per case.
type Batch = tuple[Kernel, tuple[Array, ...], tuple[Array, ...], tuple[int, ...]]


def evaluate(
    batch: Batch, with_value: bool, order: int, sample_weight: Any, reduction: str, wide: bool
) -> tuple[Any, list[Any]]:
    """The reduced loss, and its derivatives of one order with respect to each trained input."""
    kernel, inputs, trained, cases = batch
    weights, divisor = weigh(sample_weight, reduction, cases)
    result_type, dtype = precisions(inputs, trained)
    # A heavy weight can lift a loss that float32 would have flushed to zero.
    if wide or (dtype is SINGLE and divisor == 1 and weights is not None and weights.max() > 1e4):
        dtype = wider(dtype)
    job = kernel, with_value, order, divisor, dtype

    # One array for each derivative, and then one for the losses if they are not to be added up.
    results = []
    for array in trained if order else ():
        results.append(np.empty(array.shape, result_type))
    each = with_value and reduction == "none"
    if each:
        results.append(np.empty(cases, result_type))

    if not cases or trained[0].size * dtype.itemsize <= blocks.BLOCK:
        total = WATCHFUL.copy().run(_fill, job, inputs, weights, results, len(cases))
    else:
        total = _fill_by_blocks(job, inputs, weights, results, cases)
    if total != total:
        raise ValueError(NO_LIMIT)
    if not cases:
        results = [result[()] for result in results]
    return results.pop() if each else rounded(total, result_type), results


def precisions(inputs: tuple[Array, ...], trained: tuple[Array, ...]) -> tuple[np.dtype, np.dtype]:
    """The type of the results, and the type to work in, which rounds no float that was passed."""
    for array in trained:
        if array.itemsize > 4 or array.dtype.kind != "f":
            return DOUBLE, DOUBLE
    for array in inputs:
        if array.itemsize > 4 and array.dtype.kind == "f":
            return SINGLE, DOUBLE
    return SINGLE, SINGLE


def wider(dtype: np.dtype) -> np.dtype:
    """The type with the next greater range. On some platforms none is greater than float64's."""
    return DOUBLE if dtype is SINGLE else EXTENDED


def rounded(total: float, dtype: np.dtype) -> Any:
    """The total as a NumPy number, infinite if it is too large for the type."""
    return dtype.type(total * inf if dtype is SINGLE and abs(total) > LARGEST_SINGLE else total)


def _fill_by_blocks(
    job: Any, inputs: Blocks, weights: Any, results: list[Array], cases: tuple[int, ...]
) -> float:
    def fill(index: blocks.Index) -> float:
        given = tuple([array[index] for array in inputs])
        weight = None if weights is None else weights[index]
        return WATCHFUL.copy().run(_fill, job, given, weight, [a[index] for a in results], axes)

    axes, width = len(cases), max(array.size for array in inputs) // prod(cases) * job[-1].itemsize
    return sum(threads.share(fill, blocks.partition(cases, width)))


def _fill(job: Any, inputs: Blocks, weights: Any, results: list[Array], axes: int = 1) -> float:
    """Fill in one block of each result, and return the block's part of the reduced loss."""
    if axes != 1:  # A kernel takes all its cases along one axis.
        inputs, results = tuple(_in_one_axis(inputs, axes)), _in_one_axis(results, axes)
        weights = None if weights is None else weights.ravel()
    kernel, with_value, order, divisor, dtype = job
    losses, terms = kernel(with_value, order, dtype, inputs)
    share = np.array(1 / divisor, dtype) if weights is None else shares(weights, divisor, dtype)
    total = 0.0
    if len(results) > len(terms):
        terms += (losses,)
    elif with_value and weights is None:
        total = double_sum(losses, divisor)
    elif with_value:
        total = double_sum(_scale(losses, share, weights, None))
    for k, result in enumerate(results):
        _scale(terms[k], share, weights, result)

    if events := EVENTS.get():
        # A step that left the type's range may still lead to a result within it.
        if events & {OVERFLOW, UNDERFLOW} and dtype is not EXTENDED:
            return WATCHFUL.copy().run(_fill, (*job[:-1], wider(dtype)), inputs, weights, results)
        if any(map(has_nan, results)):
            raise ValueError(NO_LIMIT)
    return total


def _in_one_axis(arrays: Sequence[Array], axes: int) -> list[Array]:
    return [array.reshape((-1,) + array.shape[axes:]) for array in arrays]


def _scale(terms: Array, share: Any, weights: Any, out: Any) -> Array:
    """Each case's terms times its share. A case of weight 0 gives 0, whatever its terms."""
    if terms.ndim == 1:
        scaled = np.multiply(terms, share, out)
    else:
        column = share if weights is None else share[:, None]
        scaled = np.multiply(terms, column, out, order="F" if terms.flags.f_contiguous else "C")
    if weights is not None and EVENTS.get() and has_nan(scaled):
        scaled[weights == 0] = 0
    return scaled
