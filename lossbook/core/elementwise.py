"""Losses for which each element of the prediction is one case."""

from functools import partial
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array, everywhere
from lossbook.core.calculus import symbol
from lossbook.core.domains import REAL, SCORE, SIGNS
from lossbook.core.driver import Batch, Blocks
from lossbook.core.inputs import as_array, checked, mismatch, signs
from lossbook.core.loss import Loss


class ElementwiseLoss(Loss):
    """A loss written in the target y and the prediction f."""

    def _batch(self, y_true: Any, y_pred: Any) -> Batch:
        y, f = as_array("y_true", y_true), as_array("y_pred", y_pred)
        if y.shape != f.shape:
            if y.ndim:
                advice = "Reshape one to match the other: only a scalar y_true is broadcast."
                raise mismatch("y_true", y, "y_pred", f.shape, advice)
            y = np.broadcast_to(y, f.shape)
        return self._kernel, (y, f), (f,), f.shape

    def _kernel(self, with_value: bool, order: int, dtype: Any, blocks: Blocks) -> Any:
        y = checked("y_true", blocks[0], self.targets, dtype)
        f = checked("y_pred", blocks[1], self.predictions, dtype, self.advice)
        return self._compute(with_value, order, self._arguments(y, f))

    def _arguments(self, y: Any, f: Any) -> tuple[Any, ...]:
        return y, f

    @property
    def formula(self) -> sp.Expr:
        """One case's loss in SymPy, in y, f and a symbol for each parameter."""
        return self._define(*self._arguments(symbol("y"), symbol("f")))


class ResidualLoss(ElementwiseLoss):
    """A loss written in the residual r = f - y. As dr/df = 1, its slope in r is its slope in f."""

    def _arguments(self, y: Any, f: Any) -> tuple[Any, ...]:
        return (f - y,)

    def _kernel(self, with_value: bool, order: int, dtype: Any, blocks: Blocks) -> Any:
        y, f = blocks
        r = f.astype(dtype, copy=False) - y.astype(dtype, copy=False)
        if self.targets is REAL and self.predictions is SCORE and everywhere(np.isfinite(r)):
            return self._compute(with_value, order, (r,))  # One look at r vouches for y and f.
        return super()._kernel(with_value, order, dtype, blocks)


class SignedLoss(ElementwiseLoss):
    """A loss written in f and a label y of -1 or +1. Callers may code the labels 0/1 instead."""

    targets = SIGNS

    def _batch(self, y_true: Any, y_pred: Any) -> Batch:
        _, inputs, trained, cases = super()._batch(y_true, y_pred)
        return partial(self._signed_kernel, set()), inputs, trained, cases

    def _signed_kernel(
        self, negatives: set[float], with_value: bool, order: int, dtype: Any, blocks: Blocks
    ) -> Any:
        y = signs(blocks[0], dtype, negatives)
        f = checked("y_pred", blocks[1], self.predictions, dtype)
        value, derivatives = self._compute(with_value, order, self._arguments(y, f))
        return value, (self._chain(y, derivatives[0]),) if order == 1 else derivatives

    def _chain(self, y: Array, slope: Array) -> Array:
        return slope


class MarginLoss(SignedLoss):
    """A loss written in the margin m = y f. By the chain rule its slope gains a factor of y."""

    def _arguments(self, y: Any, f: Any) -> tuple[Any, ...]:
        return (y * f,)

    def _chain(self, y: Array, slope: Array) -> Array:
        return y * slope + 0.0  # Adding zero turns -0.0 into 0.0.
