"""Chapter 11: proper scoring rules, which reward honest probabilities."""

from dataclasses import dataclass
from math import pi, sqrt
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.calculus import Vector
from lossbook.core.domains import UNIT
from lossbook.core.forecast import ForecastLoss
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.stable import erf, times
from lossbook.core.targets import Target
from lossbook.regression import SquaredError


@dataclass(frozen=True)
class Brier(SquaredError):
    """Squared error between the probability of class 1 and the outcome. It is at most 1.

    From Brier (1950), "Verification of forecasts expressed in terms of probability", whose sum over
    both classes is twice this: see `MulticlassBrier`.

    >>> Brier()([1, 0], [0.75, 0.75], reduction="none")
    array([0.0625, 0.5625])
    """

    title = "Brier score"
    aliases = ("quadratic score",)  # type: ignore[assignment]
    targets = predictions = UNIT
    advice = (
        "This loss takes probabilities. Put scores through a sigmoid, or use SigmoidCrossEntropy."
    )


@dataclass(frozen=True)
class MulticlassBrier(MulticlassLoss):
    """Squared error between a distribution and the outcome, summed over classes. It is at most 2.

    The gradient treats each probability as free to move alone.
    From Brier (1950), "Verification of forecasts expressed in terms of probability".

    >>> print(MulticlassBrier()([0], [[0.5, 0.25, 0.25]]))
    0.375
    """

    title = "Multiclass Brier score"
    aliases = ("quadratic score", "probability score")
    predictions = UNIT
    advice = (
        "This loss takes probabilities. Put scores through softmax, or use SoftmaxCrossEntropy."
    )

    def definition(self, y: Vector, f: Vector) -> sp.Expr:
        return sum((f_k - y_k) ** 2 for y_k, f_k in zip(y, f, strict=True))

    def shared(self, y: Target, f: Array) -> tuple[Array]:
        return (y.put(np.copy(f), y.pick(f) - y.mass),)  # f - y

    def value(self, y: Target, f: Array, r: Array) -> Array:
        return (r * r).sum(axis=-1)

    def slope(self, y: Target, f: Array, r: Array) -> Array:
        return 2.0 * r

    def curvature(self, y: Target, f: Array, r: Array) -> Array:
        return np.full_like(f, 2)


@dataclass(frozen=True)
class GaussianCRPS(ForecastLoss):
    """The continuous ranked probability score of a normal forecast, in the units of y.

    It is the Brier score of "y ≤ t", integrated over t, and tends to absolute error as the spread
    vanishes. The last axis of the prediction holds the mean and the log standard deviation.
    From Gneiting and Raftery (2007), "Strictly proper scoring rules, prediction, and estimation".

    >>> GaussianCRPS()([0, 3], [[0, 0], [0, -np.inf]], reduction="none").round(3)
    array([0.234, 3.   ])
    """

    title = "Gaussian CRPS"
    aliases = ("CRPS", "continuous ranked probability score")

    def definition(self, r: sp.Expr, s: sp.Expr) -> sp.Expr:
        z = r / sp.exp(s)
        density = sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)
        return r * sp.erf(z / sp.sqrt(2)) + sp.exp(s) * (2 * density - 1 / sp.sqrt(sp.pi))

    def shared(self, r: Array, s: Array) -> tuple[Array, ...]:
        z = times(r, np.exp(-s))
        bell = sqrt(2 / pi) * np.exp(-0.5 * z * z)  # twice the normal density
        return z, bell, np.exp(s) * (bell - 1.0 / sqrt(pi))

    def value(self, r: Array, s: Array, z: Array, bell: Array, spread: Array) -> Array:
        return times(r, erf(z / sqrt(2))) + spread

    def slope(self, r: Array, s: Array, z: Array, bell: Array, spread: Array) -> Any:
        return erf(z / sqrt(2)), spread

    def curvature(self, r: Array, s: Array, z: Array, bell: Array, spread: Array) -> Any:
        return times(bell, np.exp(-s)), spread + times(r, times(z, bell))
