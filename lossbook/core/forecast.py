"""Losses of a forecast that states a centre and a spread."""

from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.calculus import symbol, vector
from lossbook.core.driver import Batch, Blocks
from lossbook.core.inputs import as_array, checked, mismatch
from lossbook.core.loss import Loss


class ForecastLoss(Loss):
    """A loss written in the residual r = f_0 - y and the log standard deviation s = f_1.

    `slope` and `curvature` return a pair: by the mean, and by the log standard deviation.
    """

    @property
    def symbols(self) -> dict[str, tuple[sp.Symbol, ...]]:
        """The symbols that stand for each input in `formula`."""
        return {"y_true": (symbol("y"),), "y_pred": vector("f", 2)}

    @property
    def formula(self) -> sp.Expr:
        """One case's loss in SymPy. f_0 is the mean, and f_1 the log standard deviation."""
        mean, s = self.variables
        return self._define(mean - symbol("y"), s)

    def _batch(self, y_true: Any, y_pred: Any) -> Batch:
        y, f = as_array("y_true", y_true), as_array("y_pred", y_pred)
        if f.shape[-1:] != (2,) or y.shape not in (f.shape[:-1], ()):
            advice = (
                "y_pred must have y_true's shape and one more axis, of length 2: "
                "the mean and the log standard deviation."
            )
            raise mismatch("y_true", y, "y_pred", f.shape, advice)
        cases = f.shape[:-1]
        return self._kernel, (y if y.ndim else np.broadcast_to(y, cases), f), (f,), cases

    def _kernel(self, with_value: bool, order: int, dtype: Any, blocks: Blocks) -> Any:
        y = checked("y_true", blocks[0], self.targets, dtype)
        mean, s = checked("y_pred", blocks[1], self.predictions, dtype).T
        value, pair = self._compute(with_value, order, (mean - y, np.ascontiguousarray(s)))
        return value, (np.array(pair).T,) if order else ()
