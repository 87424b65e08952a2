"""Chapter 1: what training minimises."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.domains import REAL, UNIT
from lossbook.core.elementwise import SignedLoss
from lossbook.core.loss import Loss, parameter
from lossbook.core.multiclass import MulticlassLoss
from lossbook.models import Model, as_table
from lossbook.regularisation import Penalty
from lossbook.units import identity


@dataclass(frozen=True)
class ZeroOne(SignedLoss):
    """0 if the prediction lies strictly on the label's side of the threshold, and otherwise 1.

    Its mean is the share of cases misclassified. Labels are 0/1 or -1/+1. It is flat on both sides
    of its jump, so its derivatives are 0, and they are taken as 0 at the jump too.

    >>> ZeroOne()([1, 1, 0], [0.9, 0.5, 0.2], reduction="none")
    array([0., 1., 0.])
    """

    title = "Zero-one loss"
    aliases = ("classification loss", "misclassification rate", "error rate")

    threshold: float = parameter(0.5, REAL)

    def definition(self, y: sp.Expr, f: sp.Expr, threshold: sp.Expr) -> sp.Expr:
        return sp.Piecewise((0, y * (f - threshold) > 0), (1, True))

    def value(self, y: Array, f: Array) -> Array:
        return (y * (f - self.threshold) <= 0).astype(f.dtype)

    def slope(self, y: Array, f: Array) -> Array:
        return np.zeros_like(f)

    def curvature(self, y: Array, f: Array) -> Array:
        return np.zeros_like(f)


def total_error(loss: Loss, y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The sum of the cases' losses.

    >>> total_error(ZeroOne(), [1, 0, 1, 1], [0.9, 0.6, 0.4, 0.7])
    2.0
    """
    return float(loss(y_true, y_pred, reduction="sum"))


def average_error(loss: Loss, y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The total error divided by the number of cases, also called the empirical risk.

    >>> average_error(ZeroOne(), [1, 0, 1, 1], [0.9, 0.6, 0.4, 0.7])
    0.5
    """
    return float(loss(y_true, y_pred, reduction="mean"))


@dataclass(eq=False, repr=False)
class Objective:
    """What training minimises: a model's error on some data, plus any penalty on its weights.

    Call it on a vector of weights. `reduction` is "mean" for the average error and "sum" for the
    total. Biases are never penalised.

    >>> import lossbook as lb
    >>> J = Objective(lb.Linear(), lb.SquaredError(), [0, 1], [1, 5], penalty=lb.WeightDecay(0.5))
    >>> J.error([2, 1]), J([2, 1])
    (2.0, 4.0)
    """

    model: Model
    loss: Loss
    X: Any
    y: Any
    penalty: Penalty | None = None
    _: KW_ONLY
    reduction: Literal["mean", "sum"] = "mean"
    sample_weight: Any = None

    def __post_init__(self) -> None:
        self.X, self.y = as_table(self.X), np.asanyarray(self.y)
        if self.y.shape[:1] != self.X.shape[:1]:
            raise ValueError(f"X has {len(self.X)} rows, but y has shape {self.y.shape}")
        self._check_loss()
        if self.reduction not in ("mean", "sum"):
            raise ValueError(f"reduction is {self.reduction!r}: choose 'mean' or 'sum'")
        if self.sample_weight is not None:
            self.sample_weight = np.asanyarray(self.sample_weight)
            if self.sample_weight.shape[:1] != self.X.shape[:1] or not self.sample_weight.any():
                raise ValueError(f"sample_weight needs {len(self.X)} rows, and not all of them 0")
        self.penalised = self.model.penalised(self.X.shape[1])

    def __call__(self, w: ArrayLike) -> float:
        return self.error(w) + (self.penalty(np.asarray(w)[self.penalised]) if self.penalty else 0)

    def error(self, w: ArrayLike) -> float:
        """The objective without its penalty."""
        f, _ = self.model.forward(w, self.X)
        return float(self.loss(self.y, f, **self._options))

    def value_and_gradient(self, w: ArrayLike, error_factor: float = 1.0) -> tuple[float, Array]:
        """The objective, and by the chain rule its slope in each weight.

        `error_factor` multiplies the error but not the penalty, so that a batch can stand for all.
        """
        w = np.asarray(w, dtype=float)
        f, backward = self.model.forward(w, self.X)
        if np.isnan(f).any():  # The weights have overflowed, which a trainer reports.
            return np.inf, np.full_like(w, np.nan)
        value, slope = self.loss.value_and_gradient(self.y, f, **self._options)
        value, gradient = error_factor * value, error_factor * backward(slope)
        if self.penalty:
            value = value + self.penalty(w[self.penalised])
            gradient[self.penalised] += self.penalty.gradient(w[self.penalised])
        return float(value), gradient

    def gradient(self, w: ArrayLike) -> Array:
        """The objective's slope in each weight."""
        return self.value_and_gradient(w)[1]

    def start(self, seed: int = 0) -> Array:
        """Weights to start training from."""
        return self.model.initial_weights(self.X, seed)

    def counted_cases(self) -> NDArray[np.intp]:
        """The rows that a weight of zero has not masked."""
        if self.sample_weight is None:
            return np.arange(len(self.X))
        return np.flatnonzero(self.sample_weight.reshape(len(self.X), -1).any(axis=1))

    def on(self, rows: ArrayLike) -> Objective:
        """The same objective on some of the cases."""
        weight = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], sample_weight=weight)

    def _check_loss(self) -> None:
        loss, model = self.loss, self.model
        if not isinstance(loss, Loss):
            raise TypeError(f"loss is {loss!r}: give a loss with its brackets, such as lb.Huber()")
        if isinstance(loss, MulticlassLoss) and model.outputs == 1:
            raise ValueError(f"{loss!r} needs an output for each class: set the model's `outputs`")
        if getattr(loss, "predictions", REAL) == UNIT and model.activation == identity:
            raise ValueError(
                f"{loss!r} takes probabilities: give the model activation=lb.logistic or "
                "lb.softmax, or choose a loss that takes scores"
            )

    @property
    def _options(self) -> dict[str, Any]:
        return {"reduction": self.reduction, "sample_weight": self.sample_weight}
