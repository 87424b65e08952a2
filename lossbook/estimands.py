"""Chapter 7: losses that estimate something other than the mean."""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.domains import NON_NEGATIVE, OPEN_UNIT
from lossbook.core.elementwise import ResidualLoss
from lossbook.core.loss import parameter
from lossbook.core.quick import sign, zeros_like


@dataclass(frozen=True)
class Pinball(ResidualLoss):
    """Absolute error, tilted: each unit too low costs q, and each unit too high 1 - q.

    Its minimiser is the q-th quantile. At the kink, r = 0, the slope is taken as 0. The curvature
    is 0 on both sides. From Koenker and Bassett (1978), "Regression quantiles".

    >>> Pinball(quantile=0.75)(0, [-1, 1], reduction="none")
    array([0.75, 0.25])
    """

    title = "Pinball loss"
    aliases = ("quantile loss", "check loss", "tilted absolute error")

    quantile: float = parameter(0.5, OPEN_UNIT)

    def definition(self, r: sp.Expr, quantile: sp.Expr) -> sp.Expr:
        return sp.Piecewise((-quantile * r, r < 0), ((1 - quantile) * r, True))

    def shared(self, r: Array) -> tuple[Array]:
        return (sign(r).clip(-self.quantile, 1 - self.quantile),)

    def value(self, r: Array, tilt: Array) -> Array:
        return tilt * r

    def slope(self, r: Array, tilt: Array) -> Array:
        return tilt

    def curvature(self, r: Array, tilt: Array) -> Array:
        return zeros_like(r)


@dataclass(frozen=True)
class Expectile(ResidualLoss):
    """Squared error, tilted: weighted by `level` if too low, and by 1 - `level` if too high.

    At r = 0 the curvature is the one on the right. From Newey and Powell (1987), "Asymmetric least
    squares estimation and testing".

    >>> Expectile(level=0.75)(0, [-2, 2], reduction="none")
    array([3., 1.])
    """

    title = "Expectile loss"
    aliases = ("asymmetric least squares",)

    level: float = parameter(0.5, OPEN_UNIT)

    def definition(self, r: sp.Expr, level: sp.Expr) -> sp.Expr:
        return sp.Piecewise((level * r**2, r < 0), ((1 - level) * r**2, True))

    def shared(self, r: Array) -> tuple[Array]:
        low = (r < 0.0).astype(r.dtype)
        return (self.level * low + (1 - self.level) * (1.0 - low),)

    def value(self, r: Array, weight: Array) -> Array:
        return weight * r * r

    def slope(self, r: Array, weight: Array) -> Array:
        return 2.0 * weight * r

    def curvature(self, r: Array, weight: Array) -> Array:
        return 2.0 * weight


@dataclass(frozen=True)
class EpsilonInsensitive(ResidualLoss):
    """Absolute error that forgives the first `epsilon` of every residual.

    At the kinks, |r| = epsilon, the slope is taken as 0. The curvature is 0 on both sides.
    From Vapnik (1995), "The nature of statistical learning theory".

    >>> EpsilonInsensitive(epsilon=0.5)(0, [0.25, -2], reduction="none")
    array([0. , 1.5])
    """

    title = "ε-insensitive loss"
    aliases = ("support vector regression loss", "SVR loss")

    epsilon: float = parameter(0.1, NON_NEGATIVE)

    def definition(self, r: sp.Expr, epsilon: sp.Expr) -> sp.Expr:
        return sp.Max(0, abs(r) - epsilon)

    def shared(self, r: Array) -> tuple[Array]:
        return (r - r.clip(-self.epsilon, self.epsilon),)

    def value(self, r: Array, excess: Array) -> Array:
        return np.abs(excess)

    def slope(self, r: Array, excess: Array) -> Array:
        return sign(excess)

    def curvature(self, r: Array, excess: Array) -> Array:
        return zeros_like(r)
