"""Chapter 15: losses that shape an embedding. Vectors are finite, and lie along the last axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array, row_sums
from lossbook.core.calculus import Vector
from lossbook.core.domains import BINARY, NON_NEGATIVE, POSITIVE
from lossbook.core.loss import parameter
from lossbook.core.named import Input, MultiInputLoss
from lossbook.core.pairwise import AllPairsLoss
from lossbook.core.quick import positive_part, sign, zeros_like
from lossbook.core.stable import polar, ratio, softmax, sum_of_others, times
from lossbook.core.targets import Labels
from lossbook.multiclass import SoftmaxCrossEntropy


def squared_distance(a: Vector, b: Vector) -> sp.Expr:
    """‖a - b‖², in SymPy."""
    return sum((a_k - b_k) ** 2 for a_k, b_k in zip(a, b, strict=True))


@dataclass(frozen=True)
class Contrastive(MultiInputLoss):
    """d²/2 for a similar pair at distance d, and max(0, margin - d)²/2 for a dissimilar one.

    Call it with the labels `dissimilar` (1 or True for a pair to push apart), and the embeddings
    `first` and `second`, both trained. A dissimilar pair at d = 0 has no direction in which to
    part, and its slope is taken as 0; the curvature there is the same on both sides. At d = margin
    the curvature is the flat side's. From Hadsell, Chopra and LeCun (2006), "Dimensionality
    reduction by learning an invariant mapping".

    >>> Contrastive(margin=6)([0, 1], [[3, 4], [3, 4]], [[0, 0], [0, 0]], reduction="none")
    array([12.5,  0.5])
    """

    title = "Contrastive loss"
    aliases = ("pair loss", "Siamese loss")
    inputs = (
        Input("dissimilar", "y", BINARY, trained=False),
        Input("first", "a", size=2),
        Input("second", "b", size=2),
    )

    margin: float = parameter(1.0, POSITIVE)

    def definition(self, y: sp.Expr, a: Vector, b: Vector, margin: sp.Expr) -> sp.Expr:
        d = sp.sqrt(squared_distance(a, b))
        return (1 - y) * d**2 / 2 + y * sp.Max(0, margin - d) ** 2 / 2

    def shared(self, y: Array, a: Array, b: Array) -> tuple[Array, ...]:
        d, u = polar(a - b)  # the distance, and the unit vector from b to a
        stretch = np.where(y[:, None], np.minimum(d - self.margin, 0), d)  # of a spring
        return d, u, stretch

    def value(self, y: Array, a: Array, b: Array, d: Array, u: Array, stretch: Array) -> Array:
        return (0.5 * stretch * stretch)[:, 0]

    def slope(self, y: Array, a: Array, b: Array, d: Array, u: Array, stretch: Array) -> Any:
        return stretch * u + 0.0, 0.0 - stretch * u

    def curvature(self, y: Array, a: Array, b: Array, d: Array, u: Array, stretch: Array) -> Any:
        sideways = ratio(self.margin * sum_of_others(u * u), d)
        bend = np.where(y[:, None], times(stretch < 0.0, 1.0 - sideways), 1)
        return bend, bend


@dataclass(frozen=True)
class Triplet(MultiInputLoss):
    """How far the negative falls short of being `margin` further from the anchor than the positive.

    Call it with the embeddings `anchor`, `positive` and `negative`, all trained. Distances are
    squared, as in Schroff, Kalenichenko and Philbin (2015), "FaceNet: a unified embedding for face
    recognition and clustering". At the kink, slope and curvature are the flat side's, 0.

    >>> print(Triplet(margin=1)(anchor=[0, 0], positive=[0, 2], negative=[1, 0]))
    4.0
    """

    title = "Triplet loss"
    aliases = ("triplet margin loss",)
    inputs = (
        Input("anchor", "a", size=2),
        Input("positive", "p", size=2),
        Input("negative", "n", size=2),
    )

    margin: float = parameter(0.2, NON_NEGATIVE)

    def definition(self, a: Vector, p: Vector, n: Vector, margin: sp.Expr) -> sp.Expr:
        return sp.Max(0, squared_distance(a, p) - squared_distance(a, n) + margin)

    def shared(self, a: Array, p: Array, n: Array) -> tuple[Array, tuple[Array, ...]]:
        sides = across, near, far = n - p, p - a, a - n  # once round the triangle
        gap = row_sums(across * (far - near))  # ‖near‖² - ‖far‖², factorised
        return positive_part(gap + self.margin), sides

    def value(self, a: Array, p: Array, n: Array, violation: Array, sides: Any) -> Array:
        return violation[:, 0]

    def slope(self, a: Array, p: Array, n: Array, violation: Array, sides: Any) -> Any:
        gain = 2.0 * sign(violation)
        return tuple([gain * side for side in sides])

    def curvature(self, a: Array, p: Array, n: Array, violation: Array, sides: Any) -> Any:
        gain, zero = 2.0 * sign(violation), zeros_like(a)
        return zero, zero + gain, zero - gain


@dataclass(frozen=True)
class InfoNCE(AllPairsLoss):
    """Softmax cross-entropy for picking each query's own key, scored by cosine / `temperature`.

    Call it with the embeddings `queries` (n, d) and `keys` (n or more, d), both trained. Key i
    belongs to query i, and every other key is its negative. The queries share the keys, so under
    reduction="none" the derivatives are those of the sum. From van den Oord, Li and Vinyals (2018),
    "Representation learning with contrastive predictive coding", with the scaled cosine of Chen et
    al. (2020), "A simple framework for contrastive learning of visual representations".

    >>> print(InfoNCE(temperature=1)(queries=[[1, 0]], keys=[[5, 0], [0, 5]]).round(3))
    0.313
    """

    title = "InfoNCE"
    aliases = ("in-batch softmax loss", "N-pair loss", "multiple negatives ranking loss")
    inputs = (Input("queries", "q", size=2), Input("keys", "k", size=4))  # one query, two keys

    temperature: float = parameter(0.1, POSITIVE)

    def definition(self, q: Vector, k: Vector, temperature: sp.Expr) -> sp.Expr:
        def score(key: Vector) -> sp.Expr:
            lengths = sp.sqrt(sum(x**2 for x in q) * sum(x**2 for x in key))
            return sum(a * b for a, b in zip(q, key, strict=True)) / lengths / temperature

        own, other = score(k[:2]), score(k[2:])
        return sp.log(sp.exp(own) + sp.exp(other)) - own

    def shared(self, y: Array, u: Array, v: Array) -> tuple[Any]:
        scores = (u / self.temperature) @ v.T  # the rows of u and v are unit vectors
        labels = Labels(y, scores)
        return ((labels, scores, *SOFTMAX.shared(labels, scores)),)

    def value(self, y: Array, u: Array, v: Array, parts: Any) -> Array:
        return SOFTMAX.value(*parts)

    def slope(self, y: Array, u: Array, v: Array, parts: Any, share: Array) -> Any:
        pull, gain = SOFTMAX.slope(*parts), share / self.temperature
        return tangent(gain * (pull @ v), u), tangent(pull.T @ (gain * u), v)

    def curvature(self, y: Array, u: Array, v: Array, parts: Any, share: Array) -> Any:
        t, p = self.temperature, softmax(parts[1])[..., None]
        pull, doubt = SOFTMAX.slope(*parts)[..., None], SOFTMAX.curvature(*parts)[..., None]
        by_u, bend_u = cosine_derivatives(u[:, None], v)
        by_v, bend_v = cosine_derivatives(v, u[:, None])
        spread = p * (by_u - (p * by_u).sum(axis=1, keepdims=True)) ** 2
        gain = share[..., None] / t
        queries, keys = spread / t + pull * bend_u, doubt * by_v**2 / t + pull * bend_v
        return (gain * queries).sum(axis=1), (gain * keys).sum(axis=0)


SOFTMAX = SoftmaxCrossEntropy()


def tangent(pull: Array, u: Array) -> Array:
    """The part of a pull that turns the unit vector u. A second pass mends the first's rounding."""
    for _ in range(2):
        pull = pull - np.vecdot(pull, u)[..., None] * u
    return pull


def cosine_derivatives(u: Array, v: Array) -> tuple[Array, Array]:
    """The first and second derivatives of the cosine of two unit vectors, by each entry of u."""
    first = tangent(v, u)
    return first, -2 * u * first - np.vecdot(u, v)[..., None] * sum_of_others(u * u)
