"""Chapter 3: losses for two classes."""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.domains import UNIT
from lossbook.core.elementwise import ElementwiseLoss, MarginLoss
from lossbook.core.quick import copysign, log1p, positive_part, zeros_like
from lossbook.core.stable import mend, ratio, times


@dataclass(frozen=True)
class BinaryCrossEntropy(ElementwiseLoss):
    """Minus the log of the probability given to what happened. f is the probability of class 1.

    The target may be soft: anywhere in [0, 1]. Nothing is clipped, so a prediction that is certain
    and wrong costs infinity. If you have scores, use `SigmoidCrossEntropy`.

    >>> BinaryCrossEntropy()([1, 0, 1], [0.9, 0.9, 0], reduction="none").round(3)
    array([0.105, 2.303,   inf])
    """

    title = "Binary cross-entropy"
    aliases = ("log loss", "BCE", "Bernoulli negative log-likelihood")
    targets = predictions = UNIT
    advice = "This loss takes probabilities. For scores, use SigmoidCrossEntropy."

    def definition(self, y: sp.Expr, f: sp.Expr) -> sp.Expr:
        return -y * sp.log(f) - (1 - y) * sp.log(1 - f)

    def value(self, y: Array, f: Array) -> Array:
        return 0.0 - times(y, np.log(f)) - times(1.0 - y, log1p(-f))  # times: 0 · log 0 is 0

    def slope(self, y: Array, f: Array) -> Array:
        return ratio(1.0 - y, 1.0 - f) - ratio(y, f)  # ratio: 0 / 0 is 0

    def curvature(self, y: Array, f: Array) -> Array:
        rest = 1.0 - f
        return ratio(ratio(1.0 - y, rest), rest) + ratio(ratio(y, f), f)


@dataclass(frozen=True)
class SigmoidCrossEntropy(ElementwiseLoss):
    """Binary cross-entropy at σ(f), computed from the score f. Its slope is σ(f) - y.

    σ(f) rounds to 1 once f passes 37, and the distance from 1 is what matters. So the code holds
    σ(f) in two parts: the nearer of 0 and 1, and the distance from it, e / (1 + e).

    >>> SigmoidCrossEntropy()([1, 1, 1], [0, 2, -1000], reduction="none").round(3).tolist()
    [0.693, 0.127, 1000.0]
    """

    title = "Sigmoid cross-entropy"
    aliases = ("logistic loss", "binary cross-entropy with logits", "log loss")
    targets = UNIT

    def definition(self, y: sp.Expr, f: sp.Expr) -> sp.Expr:
        p = 1 / (1 + sp.exp(-f))
        return -y * sp.log(p) - (1 - y) * sp.log(1 - p)

    def shared(self, y: Array, f: Array) -> tuple[Array, Array]:
        nearer = ~np.signbit(f)  # 1 if f is positive, and 0 if it is negative
        e = np.exp(-np.abs(f))  # at most 1, so it cannot overflow
        return nearer - y, e

    def value(self, y: Array, f: Array, miss: Array, e: Array) -> Array:
        return times(miss, f) + log1p(e)

    def slope(self, y: Array, f: Array, miss: Array, e: Array) -> Array:
        slope = miss - copysign(e / (1.0 + e), f)
        # Only σ(f) - ½ can still cancel, near f = 0.
        return mend(slope, y == 0.5, lambda f: np.tanh(f / 2.0) / 2.0, f)

    def curvature(self, y: Array, f: Array, miss: Array, e: Array) -> Array:
        return e / (1.0 + e) ** 2


@dataclass(frozen=True)
class Hinge(MarginLoss):
    """How far the margin m = y f falls short of 1. Labels are -1/+1 or 0/1.

    At the kink, m = 1, the slope is taken as 0. The curvature is 0 on both sides.
    From Cortes and Vapnik (1995), "Support-vector networks".

    >>> Hinge()([1, 1, -1], [2, 0.5, 0.5], reduction="none")
    array([0. , 0.5, 1.5])
    """

    title = "Hinge loss"
    aliases = ("SVM loss", "soft-margin loss")

    def definition(self, m: sp.Expr) -> sp.Expr:
        return sp.Max(0, 1 - m)

    def value(self, m: Array) -> Array:
        return positive_part(1.0 - m)

    def slope(self, m: Array) -> Array:
        return -(m < 1.0).astype(m.dtype)

    def curvature(self, m: Array) -> Array:
        return zeros_like(m)
