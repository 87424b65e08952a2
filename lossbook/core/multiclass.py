"""Losses whose prediction has one entry for each class, along its last axis."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import FEW, Array, everywhere, greatest, least, row_sums
from lossbook.core.calculus import partials, vector
from lossbook.core.domains import UNIT
from lossbook.core.driver import Batch, Blocks
from lossbook.core.inputs import as_array, check_sums, checked, mismatch, refusal
from lossbook.core.loss import Loss
from lossbook.core.targets import Distributions, Labels, Target


def arranged(block: Array) -> Array:
    """A block of rows, laid out in memory so that sums along its last axis are quick."""
    return np.asarray(block, order="F" if block.shape[-1] <= FEW else "C")


class MulticlassLoss(Loss):
    """A loss written in a `Target` y and rows of scores or probabilities f.

    `definition` receives y and f as tuples of symbols. If the loss takes only labels, it receives
    the label in place of y.
    """

    targets = UNIT
    takes_distributions: ClassVar[bool] = True

    @property
    def symbols(self) -> dict[str, tuple[sp.Symbol, ...]]:
        """The symbols that stand for each input in `formula`."""
        return {"y_true": vector("y", 3), "y_pred": vector("f", 3)}

    @property
    def formula(self) -> sp.Expr:
        """One case's loss in SymPy, for three classes."""
        return self.formula_for(3)

    def formula_for(self, classes: int = 3, label: int | None = None) -> sp.Expr:
        """The loss in f_0, f_1, ..., for one label or else for the target y_0, y_1, ...."""
        if not isinstance(classes, Integral) or classes < 2:
            raise ValueError(f"classes must be a whole number, 2 or more, not {classes!r}.")
        if label is not None and label not in range(classes):
            raise ValueError(f"label must be a class from 0 to {classes - 1}, not {label!r}.")
        y, f = vector("y", classes), vector("f", classes)
        if self.takes_distributions:
            one_hot = tuple(sp.Integer(int(k == label)) for k in range(classes))
            return self._define(y if label is None else one_hot, f)
        if label is None:
            return sum(y[k] * self._define(k, f) for k in range(classes))
        return self._define(int(label), f)

    def derivative_for(self, classes: int = 3, label: int | None = None, order: int = 1) -> sp.Expr:
        """The column of derivatives of `formula_for` by f_0, f_1, ...."""
        return partials(self.formula_for(classes, label), vector("f", classes), order)

    def _batch(self, y_true: Any, y_pred: Any) -> Batch:
        y, f = as_array("y_true", y_true), as_array("y_pred", y_pred)
        if f.ndim == 0 or f.shape[-1] < 2:
            raise ValueError(
                f"y_pred has shape {f.shape}, but its last axis must hold two or more classes. "
                "For one number a case, use a binary loss."
            )
        cases = f.shape[:-1]
        if y.shape != cases and not (y.shape == f.shape and self.takes_distributions):
            advice = f"Pass one whole-number label for each case, in shape {cases}"
            advice += f", or distributions in shape {f.shape}." if self.takes_distributions else "."
            raise mismatch("y_true", y, "y_pred", f.shape, advice)
        return self._kernel, (y, f), (f,), cases

    def _kernel(self, with_value: bool, order: int, dtype: Any, blocks: Blocks) -> Any:
        y, f = blocks
        rows = arranged(checked("y_pred", f, self.predictions, dtype, self.advice))
        if self.predictions is UNIT:
            check_sums("y_pred", row_sums(rows), f.dtype, self.advice)
        target = _labels(y, rows) if y.ndim == 1 else _distributions(y, rows)
        return self._compute(with_value, order, (target, rows))


def _labels(y: Array, rows: Array) -> Target:
    classes = rows.shape[-1]
    whole = y.dtype.kind != "f" or everywhere(y == np.floor(y))
    if not (whole and least(y) >= 0 and greatest(y) < classes):
        stray = y[(y < 0) | (y >= classes) | (y % 1 != 0)][0]
        advice = "Number the classes from 0. To ignore a case, give it a sample_weight of 0."
        raise refusal("y_true", stray, f"whole-number labels from 0 to {classes - 1}", advice)
    return Labels(y.astype(np.intp, copy=False), rows)


def _distributions(y: Array, rows: Array) -> Target:
    advice = "For labels that are not exclusive, use SigmoidCrossEntropy."
    target = Distributions(arranged(checked("y_true", y, UNIT, rows.dtype)), rows)
    check_sums("y_true", target.total, y.dtype, advice)
    return target
