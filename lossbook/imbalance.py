"""Chapter 12: losses for rare classes."""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.calculus import Vector
from lossbook.core.domains import NON_NEGATIVE, UNIT
from lossbook.core.elementwise import MarginLoss
from lossbook.core.loss import parameter
from lossbook.core.named import Input, MultiInputLoss
from lossbook.core.quick import log1p, positive_part
from lossbook.core.stable import ratio, times


@dataclass(frozen=True)
class SigmoidFocal(MarginLoss):
    """Sigmoid cross-entropy, weighted by the probability of the wrong class to the power `gamma`.

    Easy cases count for less. f is a score, and labels are 0/1 or -1/+1. The class weight α of
    Lin et al. (2017), "Focal loss for dense object detection", is a `sample_weight` here.

    >>> SigmoidFocal(gamma=2)([1, 1], [2, -2], reduction="none").round(3)
    array([0.002, 1.65 ])
    """

    title = "Focal loss"
    aliases = ("sigmoid focal loss", "binary focal cross-entropy")

    gamma: float = parameter(2.0, NON_NEGATIVE)

    def definition(self, m: sp.Expr, gamma: sp.Expr) -> sp.Expr:
        return (1 / (1 + sp.exp(m))) ** gamma * sp.log(1 + sp.exp(-m))

    def shared(self, m: Array) -> tuple[Array, ...]:
        e = np.exp(-np.abs(m))
        p = np.maximum(e, m > 0.0) / (1.0 + e)  # σ(m), the probability of the right class
        q = np.maximum(e, m < 0.0) / (1.0 + e)  # σ(-m), as 1 - p would cancel
        return p, q, log1p(e) + positive_part(-m), q**self.gamma

    def value(self, m: Array, p: Array, q: Array, plain: Array, weight: Array) -> Array:
        return weight * plain

    def slope(self, m: Array, p: Array, q: Array, plain: Array, weight: Array) -> Array:
        return weight * (-self.gamma * times(p, plain) - q)

    def curvature(self, m: Array, p: Array, q: Array, plain: Array, weight: Array) -> Array:
        g = self.gamma
        return weight * (g * times(p, plain) * (g * p - q) + (2 * g + 1.0) * p * q)


@dataclass(frozen=True)
class SoftDice(MultiInputLoss):
    """One less the overlap 2 Σ y f / (Σ y² + Σ f²) of a mask and its predicted probabilities.

    One case is one mask, with its pixels along the last axis. No smoothing term is added: where
    both are all zero, the loss and its derivatives are taken as 0. From Milletari, Navab and Ahmadi
    (2016), "V-Net: fully convolutional neural networks for volumetric medical image segmentation".

    >>> print(SoftDice()([1, 1, 0, 0], [1, 0, 1, 0]))
    0.5
    """

    title = "Soft Dice loss"
    aliases = ("Dice loss", "soft F1 loss")
    inputs = (Input("y_true", "y", UNIT, size=3, trained=False), Input("y_pred", "f", UNIT, size=3))
    advice = (
        "This loss takes probabilities. Put scores through a sigmoid, or use SigmoidCrossEntropy."
    )

    def definition(self, y: Vector, f: Vector) -> sp.Expr:
        overlap = sum(y_k * f_k for y_k, f_k in zip(y, f, strict=True))
        return 1 - 2 * overlap / sum(a**2 for a in y + f)

    def shared(self, y: Array, f: Array) -> tuple[Array, ...]:
        unit = np.maximum(y, f).max(axis=-1, keepdims=True)  # so that squares cannot underflow
        y, f, r = ratio(y, unit), ratio(f, unit), ratio(f - y, unit)
        size = (y * y + f * f).sum(axis=-1, keepdims=True)
        dice = ratio(2.0 * (y * f).sum(axis=-1, keepdims=True), size)
        loss = ratio((r * r).sum(axis=-1, keepdims=True), size)  # 1 - dice, without cancelling
        pull = ratio(2.0 * (dice * r - loss * y), size)
        return loss, pull, ratio(2.0 * dice - 4.0 * f * pull, size), unit

    def value(
        self, y: Array, f: Array, loss: Array, pull: Array, bend: Array, unit: Array
    ) -> Array:
        return loss[:, 0]

    def slope(
        self, y: Array, f: Array, loss: Array, pull: Array, bend: Array, unit: Array
    ) -> Array:
        return ratio(pull, unit)

    def curvature(
        self, y: Array, f: Array, loss: Array, pull: Array, bend: Array, unit: Array
    ) -> Array:
        return ratio(ratio(bend, unit), unit)
