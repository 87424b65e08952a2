"""Chapter 2: losses for regression, each a function of the residual r = f - y."""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.domains import POSITIVE
from lossbook.core.elementwise import ResidualLoss
from lossbook.core.loss import parameter
from lossbook.core.quick import sign, zeros_like


@dataclass(frozen=True)
class AbsoluteError(ResidualLoss):
    """The size of the residual, |r|. Every case pulls on the fit equally hard.

    At the kink, r = 0, the slope is taken as 0. The curvature is 0 on both sides.

    >>> AbsoluteError()([1, 2], [4, 1], reduction="none")
    array([3., 1.])
    """

    title = "Absolute error"
    aliases = ("L1", "MAE", "mean absolute error", "least absolute deviations")

    def definition(self, r: sp.Expr) -> sp.Expr:
        return sp.Abs(r)

    def value(self, r: Array) -> Array:
        return np.abs(r)

    def slope(self, r: Array) -> Array:
        return sign(r)

    def curvature(self, r: Array) -> Array:
        return zeros_like(r)


@dataclass(frozen=True)
class SquaredError(ResidualLoss):
    """The square of the residual, r², with no factor of ½. A case pulls in proportion to r.

    >>> SquaredError()([1, 2], [4, 1], reduction="none")
    array([9., 1.])
    """

    title = "Squared error"
    aliases = ("L2", "MSE", "mean squared error", "least squares")

    def definition(self, r: sp.Expr) -> sp.Expr:
        return r**2

    def value(self, r: Array) -> Array:
        return r * r

    def slope(self, r: Array) -> Array:
        return 2.0 * r

    def curvature(self, r: Array) -> Array:
        return np.full_like(r, 2)


@dataclass(frozen=True)
class Huber(ResidualLoss):
    """Quadratic for residuals up to `delta` in size, and linear beyond.

    Where the pieces meet, at |r| = delta, the curvature is the inner one, 1.
    From Huber (1964), "Robust estimation of a location parameter".

    >>> Huber(delta=2)(0, [1, 3], reduction="none")
    array([0.5, 4. ])
    """

    title = "Huber loss"
    aliases = ("smooth L1",)

    delta: float = parameter(1.0, POSITIVE)

    def definition(self, r: sp.Expr, delta: sp.Expr) -> sp.Expr:
        return sp.Piecewise((r**2 / 2, abs(r) <= delta), (delta * (abs(r) - delta / 2), True))

    def shared(self, r: Array) -> tuple[Array]:
        return (r.clip(-self.delta, self.delta),)

    def value(self, r: Array, clipped: Array) -> Array:
        return clipped * (r - 0.5 * clipped)  # both pieces at once

    def slope(self, r: Array, clipped: Array) -> Array:
        return clipped

    def curvature(self, r: Array, clipped: Array) -> Array:
        return (r == clipped).astype(r.dtype)
