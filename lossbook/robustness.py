"""Chapter 9: losses that limit the pull of outliers and of wrong labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.calculus import Vector
from lossbook.core.domains import POSITIVE, Domain
from lossbook.core.elementwise import ResidualLoss
from lossbook.core.loss import parameter
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.quick import log1p
from lossbook.core.stable import log1p_square, times
from lossbook.core.targets import Labels
from lossbook.multiclass import SoftmaxCrossEntropy


@dataclass(frozen=True)
class PseudoHuber(ResidualLoss):
    """A smooth Huber loss: r²/2 for small residuals, with a slope that tends to ±`delta`.

    From Charbonnier et al. (1994), "Two deterministic half-quadratic regularization algorithms for
    computed imaging".

    >>> PseudoHuber(delta=3)(0, [0, 4], reduction="none").round(3)
    array([0., 6.])
    """

    title = "Pseudo-Huber loss"
    aliases = ("Charbonnier loss", "L1-L2 loss", "soft L1")

    delta: float = parameter(1.0, POSITIVE)

    def definition(self, r: sp.Expr, delta: sp.Expr) -> sp.Expr:
        return delta**2 * (sp.sqrt(1 + r**2 / delta**2) - 1)

    def shared(self, r: Array) -> tuple[Array, Array]:
        u = (r / self.delta).clip(-1e17, 1e17)  # further out, u / root is ±1 to the last digit
        return u, np.sqrt(1.0 + u * u)

    def value(self, r: Array, u: Array, root: Array) -> Array:
        return r * (self.delta * u / (root + 1.0))  # root - 1 would cancel

    def slope(self, r: Array, u: Array, root: Array) -> Array:
        return self.delta * u / root

    def curvature(self, r: Array, u: Array, root: Array) -> Array:
        return (1.0 / np.maximum(root, np.abs(r) / self.delta)) ** 3


@dataclass(frozen=True)
class LogCosh(ResidualLoss):
    """log cosh r: r²/2 for small residuals, and |r| - log 2 for large ones. Its slope is tanh r.

    >>> LogCosh()(0, [0.1, 1000], reduction="none").round(3).tolist()
    [0.005, 999.307]
    """

    title = "Log-cosh loss"
    aliases = ("logcosh",)

    def definition(self, r: sp.Expr) -> sp.Expr:
        return sp.log(sp.cosh(r))

    def value(self, r: Array) -> Array:
        size = np.abs(r)
        near = size.clip(0.0, 20.0)  # further out, the loss is a straight line
        t = np.expm1(near)
        return log1p(t * t / (2.0 * t + 2.0)) + (size - near)  # cosh r = 1 + t² / (2t + 2)

    def slope(self, r: Array) -> Array:
        return np.tanh(r)

    def curvature(self, r: Array) -> Array:
        e = np.exp(-2 * np.abs(r))
        return 4.0 * e / (1.0 + e) ** 2


@dataclass(frozen=True)
class Cauchy(ResidualLoss):
    """The negative log-likelihood of Cauchy noise, scaled to be r²/2 for small residuals.

    It is not convex: the pull is greatest at |r| = `scale`, and then fades to nothing.

    >>> Cauchy().gradient(0, [1, 3, 100], reduction="none").round(3)
    array([0.5 , 0.3 , 0.01])
    """

    title = "Cauchy loss"
    aliases = ("Lorentzian loss",)

    scale: float = parameter(1.0, POSITIVE)

    def definition(self, r: sp.Expr, scale: sp.Expr) -> sp.Expr:
        return scale**2 / 2 * sp.log(1 + r**2 / scale**2)

    def shared(self, r: Array) -> tuple[Array]:
        return (r / self.scale,)

    def value(self, r: Array, u: Array) -> Array:
        return self.scale * (self.scale / 2 * log1p_square(u))

    def slope(self, r: Array, u: Array) -> Array:
        return self.scale / (u + 1.0 / u)  # r / (1 + u²), with nothing to overflow

    def curvature(self, r: Array, u: Array) -> Array:
        weight = 1.0 / (1.0 + u * u)
        return times(1.0 - u, weight) * times(1.0 + u, weight)


@dataclass(frozen=True)
class Tukey(ResidualLoss):
    """r²/2 for small residuals, levelling off at |r| = `scale`. Cases further out do not pull.

    It is not convex. Its curvature is 0 on both sides of the join. From Beaton and Tukey (1974),
    "The fitting of power series, meaning polynomials, illustrated on band-spectroscopic data".

    >>> Tukey(scale=6)(0, [6, 1000], reduction="none").round(3)
    array([6., 6.])
    """

    title = "Tukey's biweight"
    aliases = ("bisquare", "biweight")

    scale: float = parameter(4.685, POSITIVE)

    def definition(self, r: sp.Expr, scale: sp.Expr) -> sp.Expr:
        inside = 1 - (1 - r**2 / scale**2) ** 3
        return scale**2 / 6 * sp.Piecewise((inside, abs(r) <= scale), (1, True))

    def shared(self, r: Array) -> tuple[Array, Array]:
        clipped = r.clip(-self.scale, self.scale)
        u = clipped / self.scale
        return clipped, (1.0 - u) * (1.0 + u)

    def value(self, r: Array, clipped: Array, v: Array) -> Array:
        return clipped * (1.0 + v + v * v) * (clipped / 6.0)  # 1 - v³ would cancel

    def slope(self, r: Array, clipped: Array, v: Array) -> Array:
        return clipped * v * v + 0.0

    def curvature(self, r: Array, clipped: Array, v: Array) -> Array:
        return v - 5.0 * v * (clipped / self.scale) ** 2


@dataclass(frozen=True)
class GeneralizedCrossEntropy(MulticlassLoss):
    """(1 - pᵠ) / q, where p is the probability that softmax(f) gives to the label.

    It tends to cross-entropy as q nears 0, and is 1 - p at q = 1. Its slope is cross-entropy's
    times pᵠ, so a label that the model finds absurd barely pulls. From Zhang and Sabuncu (2018),
    "Generalized cross entropy loss for training deep neural networks with noisy labels".

    >>> GeneralizedCrossEntropy(q=0.5)([0, 0], [[0, 0], [0, 99]], reduction="none").round(3)
    array([0.586, 2.   ])
    """

    title = "Generalised cross-entropy"
    aliases = ("GCE", "Lq loss")
    takes_distributions = False

    q: float = parameter(0.7, Domain(0, 1, low_open=True))

    def definition(self, y: int, f: Vector, q: sp.Expr) -> sp.Expr:
        p = sp.exp(f[y]) / sum(sp.exp(f_k) for f_k in f)
        return (1 - p**q) / q

    def shared(self, y: Labels, f: Array) -> tuple[Array, tuple[Any, ...]]:
        parts: Any = (y, f, *PLAIN.shared(y, f))
        return -self.q * PLAIN.value(*parts), parts  # the log of pᵠ

    def value(self, y: Labels, f: Array, log_power: Array, parts: Any) -> Array:
        return np.expm1(log_power) / -self.q

    def slope(self, y: Labels, f: Array, log_power: Array, parts: Any) -> Array:
        return np.exp(log_power)[:, None] * PLAIN.slope(*parts)

    def curvature(self, y: Labels, f: Array, log_power: Array, parts: Any) -> Array:
        bend = PLAIN.curvature(*parts) - self.q * PLAIN.slope(*parts) ** 2
        return np.exp(log_power)[:, None] * bend


PLAIN = SoftmaxCrossEntropy()
