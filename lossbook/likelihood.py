"""Chapter 8: losses that are negative log-likelihoods."""

from dataclasses import dataclass
from math import log, pi

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.calculus import Vector
from lossbook.core.domains import NON_NEGATIVE, POSITIVE
from lossbook.core.elementwise import ElementwiseLoss
from lossbook.core.forecast import ForecastLoss
from lossbook.core.stable import mend, or_limit, ratio, times
from lossbook.core.targets import Target
from lossbook.multiclass import CrossEntropy


@dataclass(frozen=True)
class Poisson(ElementwiseLoss):
    """The negative log-likelihood of a count y ≥ 0, where f is the log of the Poisson mean.

    The term log y! does not depend on f and is left out, so the loss can be negative.

    >>> Poisson().gradient([0, 3], np.log([2, 2]), reduction="none").round(3)
    array([ 2., -1.])
    """

    title = "Poisson loss"
    aliases = ("Poisson negative log-likelihood", "half Poisson deviance")
    targets = NON_NEGATIVE

    def definition(self, y: sp.Expr, f: sp.Expr) -> sp.Expr:
        return sp.exp(f) - y * f

    def shared(self, y: Array, f: Array) -> tuple[Array]:
        return (np.exp(f),)

    def value(self, y: Array, f: Array, mean: Array) -> Array:
        return or_limit(mean - times(y, f), np.inf)  # at f = ∞, eᶠ outgrows y f

    def slope(self, y: Array, f: Array, mean: Array) -> Array:
        cancels = (y == 1.0) & (np.abs(f) < 0.05)
        return mend(mean - y, cancels, np.expm1, f)

    def curvature(self, y: Array, f: Array, mean: Array) -> Array:
        return mean


@dataclass(frozen=True)
class Gamma(ElementwiseLoss):
    """The negative log-likelihood of an amount y > 0, where f is the log of the gamma mean.

    The shape parameter only scales and shifts the loss, and is left out. The slope depends on the
    ratio of y to the mean, so errors count in relative terms.

    >>> Gamma().gradient([1, 100], np.log([2, 200]), reduction="none").round(3)
    array([0.5, 0.5])
    """

    title = "Gamma loss"
    aliases = ("gamma negative log-likelihood", "half gamma deviance")
    targets = POSITIVE

    def definition(self, y: sp.Expr, f: sp.Expr) -> sp.Expr:
        return f + y * sp.exp(-f)

    def shared(self, y: Array, f: Array) -> tuple[Array]:
        root = np.exp(-0.5 * f)  # in two halves, so that a large y can offset a tiny exp(-f)
        return (y * root * root,)

    def value(self, y: Array, f: Array, relative: Array) -> Array:
        return or_limit(f + relative, np.inf)  # at f = -∞, e⁻ᶠ outgrows f

    def slope(self, y: Array, f: Array, relative: Array) -> Array:
        # 1 - e⁻ᶠ would cancel near f = 0.
        return mend(1.0 - relative, y == 1.0, lambda f: 0.0 - np.expm1(-f), f)

    def curvature(self, y: Array, f: Array, relative: Array) -> Array:
        return relative


@dataclass(frozen=True)
class GaussianNLL(ForecastLoss):
    """The negative log-density of y under a normal forecast, constant included.

    The last axis of the prediction holds the mean and the log standard deviation. From Nix and
    Weigend (1994), "Estimating the mean and variance of the target probability distribution".

    >>> GaussianNLL()([0, 2], [[0, 0], [0, 0]], reduction="none").round(3)
    array([0.919, 2.919])
    """

    title = "Gaussian negative log-likelihood"
    aliases = ("Gaussian NLL", "heteroscedastic loss", "logarithmic score")

    def definition(self, r: sp.Expr, s: sp.Expr) -> sp.Expr:
        return r**2 * sp.exp(-2 * s) / 2 + s + sp.log(2 * sp.pi) / 2

    def shared(self, r: Array, s: Array) -> tuple[Array, Array]:
        sharpness = np.exp(-s)
        return sharpness, times(r, sharpness)  # z, the residual in standard deviations

    def value(self, r: Array, s: Array, sharpness: Array, z: Array) -> Array:
        loss = 0.5 * z * z + s + log(2 * pi) / 2.0
        return or_limit(loss, np.inf)  # z² grows faster than s can fall

    def slope(self, r: Array, s: Array, sharpness: Array, z: Array) -> tuple[Array, Array]:
        return times(z, sharpness), 1.0 - z * z

    def curvature(self, r: Array, s: Array, sharpness: Array, z: Array) -> tuple[Array, Array]:
        return sharpness * sharpness, 2.0 * z * z


@dataclass(frozen=True)
class KLDivergence(CrossEntropy):
    """Cross-entropy less the target's own entropy, so that it is 0 when f equals y.

    Both are distributions, and f holds probabilities, not their logs. The entropy does not depend
    on f, so the derivatives are cross-entropy's. From Kullback and Leibler (1951), "On information
    and sufficiency".

    >>> print(KLDivergence()([0.5, 0.5, 0], [0.25, 0.75, 0]).round(3))
    0.144
    """

    title = "Kullback–Leibler divergence"
    aliases = ("KL divergence", "relative entropy")  # type: ignore[assignment]

    def definition(self, y: Vector, f: Vector) -> sp.Expr:
        pairs = zip(y, f, strict=True)
        return sum(y_k * sp.log(y_k / f_k) for y_k, f_k in pairs if y_k != 0)

    def value(self, y: Target, f: Array) -> Array:
        return y.average(np.log(ratio(y.mass, y.pick(f))))
