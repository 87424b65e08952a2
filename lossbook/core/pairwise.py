"""Losses that compare the direction of every query with that of every key."""

from typing import Any

import numpy as np

from lossbook.core import blocks
from lossbook.core.arrays import DOUBLE, Array, least
from lossbook.core.driver import Batch, Blocks, precisions, rounded, wider
from lossbook.core.events import WATCHFUL
from lossbook.core.inputs import checked, mismatch
from lossbook.core.named import MultiInputLoss
from lossbook.core.quick import zeros_like
from lossbook.core.stable import polar
from lossbook.core.weights import weigh


class AllPairsLoss(MultiInputLoss):
    """A loss written in the row y of each query's key, and the queries' and keys' directions u, v.

    A case is a query. Every case moves every key, so `slope` and `curvature` receive each case's
    share as a last argument, and add the cases up themselves. The lengths are put back here.
    """

    def _batch(self, *inputs: Any, **named: Any) -> Batch:
        arrays = queries, keys = self._arrays(*inputs, **named)
        if queries.ndim != 2 or keys.shape[1:] != queries.shape[1:] or len(keys) < len(queries):
            advice = "Pass n queries in shape (n, d), and n or more keys of the same length d."
            raise mismatch(self.inputs[1].name, keys, self.inputs[0].name, queries.shape, advice)
        return self._kernel, arrays, arrays, queries.shape[:1]

    def _run(
        self, batch: Batch, with_value: bool, order: int, sample_weight: Any, reduction: str
    ) -> tuple[Any, Any]:
        _, arrays, _, cases = batch
        weights, divisor = weigh(sample_weight, reduction, cases)
        job = arrays, with_value, order, weights, divisor, reduction == "none"
        return WATCHFUL.copy().run(self._all_pairs, *job)

    def _all_pairs(
        self, arrays: Blocks, with_value: bool, order: int, weights: Any, divisor: float, each: bool
    ) -> tuple[Any, Any]:
        cases = arrays[0].shape[:1]
        result_type, _ = precisions(arrays, arrays)
        dtype = wider(DOUBLE) if self._extreme else DOUBLE  # Cosines near 1 need the digits.
        share = (np.ones(cases) if weights is None else weights).astype(dtype) / divisor
        (q_length, u), (k_length, v) = (self._polar(k, arrays[k], dtype) for k in (0, 1))
        losses, by_u, by_v = np.zeros(cases, dtype), zeros_like(u), zeros_like(v)
        # Products of few rows are slow, so a block of scores may be as large as the keys.
        row = len(v) * dtype.itemsize
        width = v.nbytes if order == 2 else min(row, blocks.BLOCK // v.shape[1] + 1)
        for (rows,) in blocks.partition(cases, width):
            inputs: Any = (np.arange(len(u))[rows], u[rows], v)
            inputs += self.shared(*inputs)
            if with_value:
                losses[rows] = share[rows] * self.value(*inputs)
            if order:
                derivative = self.slope if order == 1 else self.curvature
                by_u[rows], part = derivative(*inputs, share[rows, None])
                by_v += part
        for _ in range(order):
            by_u, by_v = by_u / q_length, by_v / k_length
        total = rounded(float(losses.sum()), result_type)
        value = losses.astype(result_type) if each else total
        return value, (by_u.astype(result_type), by_v.astype(result_type))

    def _polar(self, k: int, array: Array, dtype: Any) -> tuple[Array, Array]:
        name, domain = self.inputs[k].name, self.inputs[k].domain
        length, direction = polar(checked(name, array, domain, dtype))
        if least(length) == 0:
            raise ValueError(
                f"{name} has a zero vector in row {length.argmin()}, which has no direction. "
                "Remove it, or give it one."
            )
        return length, direction
