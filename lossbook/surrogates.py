"""Chapter 10: more convex stand-ins for the zero-one loss, in the margin m = y f."""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.elementwise import MarginLoss
from lossbook.core.quick import positive_part


@dataclass(frozen=True)
class SquaredHinge(MarginLoss):
    """The square of the hinge loss. Labels are -1/+1 or 0/1.

    Its slope is continuous. At m = 1 the curvature is the flat side's, 0.

    >>> SquaredHinge()([1, 1, -1], [2, 0.5, 1], reduction="none")
    array([0.  , 0.25, 4.  ])
    """

    title = "Squared hinge loss"
    aliases = ("L2-SVM loss", "truncated quadratic loss")

    def definition(self, m: sp.Expr) -> sp.Expr:
        return sp.Max(0, 1 - m) ** 2

    def shared(self, m: Array) -> tuple[Array]:
        return (positive_part(1.0 - m),)

    def value(self, m: Array, shortfall: Array) -> Array:
        return shortfall * shortfall

    def slope(self, m: Array, shortfall: Array) -> Array:
        return -2 * shortfall

    def curvature(self, m: Array, shortfall: Array) -> Array:
        return 2.0 * (m < 1.0).astype(m.dtype)


@dataclass(frozen=True)
class Exponential(MarginLoss):
    """e⁻ᵐ, the loss that AdaBoost minimises. Labels are -1/+1 or 0/1.

    Its minimiser is half the log-odds. From Friedman, Hastie and Tibshirani (2000), "Additive
    logistic regression: a statistical view of boosting".

    >>> Exponential()([1, -1], [1, 1], reduction="none").round(3)
    array([0.368, 2.718])
    """

    title = "Exponential loss"
    aliases = ("AdaBoost loss",)

    def definition(self, m: sp.Expr) -> sp.Expr:
        return sp.exp(-m)

    def shared(self, m: Array) -> tuple[Array]:
        return (np.exp(-m),)

    def value(self, m: Array, e: Array) -> Array:
        return e

    def slope(self, m: Array, e: Array) -> Array:
        return -e

    def curvature(self, m: Array, e: Array) -> Array:
        return e
