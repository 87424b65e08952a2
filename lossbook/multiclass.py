"""Chapter 4: losses for more than two classes.

In the NumPy, y is the target: `y.pick(a)` reads each row of `a` at the true class, and
`y.put(a, entries)` writes there. For a soft target, they read and write every class.
`y.split` and `y.subtract_from` keep the leading class apart: see `lossbook.core.targets`.
"""

from dataclasses import dataclass

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array, centred, row_maxima, row_means, row_sums
from lossbook.core.calculus import Vector
from lossbook.core.domains import NON_NEGATIVE, UNIT
from lossbook.core.loss import parameter
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.quick import log1p, positive_part, zeros_like
from lossbook.core.stable import difference, mend, ratio, subtract_max, sum_of_others, times
from lossbook.core.targets import Labels, Target


@dataclass(frozen=True)
class CrossEntropy(MulticlassLoss):
    """Minus the log of the probability given to the true class. Each row of f is a distribution.

    The target is a label or a distribution. The gradient treats each probability as free to move
    alone. If you have scores, use `SoftmaxCrossEntropy`.

    >>> CrossEntropy()([0, 2], [[0.5, 0.3, 0.2], [0.5, 0.3, 0.2]], reduction="none").round(3)
    array([0.693, 1.609])
    """

    title = "Cross-entropy"
    aliases = ("categorical cross-entropy", "log loss", "negative log-likelihood", "NLL")
    predictions = UNIT
    advice = "This loss takes probabilities. For scores, use SoftmaxCrossEntropy."

    def definition(self, y: Vector, f: Vector) -> sp.Expr:
        return -sum(y_k * sp.log(f_k) for y_k, f_k in zip(y, f, strict=True))

    def value(self, y: Target, f: Array) -> Array:
        return 0.0 - y.average(np.log(y.pick(f)))

    def slope(self, y: Target, f: Array) -> Array:
        return y.put(zeros_like(f), 0.0 - ratio(y.mass, y.pick(f)))

    def curvature(self, y: Target, f: Array) -> Array:
        p = y.pick(f)
        return y.put(zeros_like(f), ratio(ratio(y.mass, p), p))


@dataclass(frozen=True)
class SoftmaxCrossEntropy(MulticlassLoss):
    """Cross-entropy at the probabilities p = softmax(f), computed from scores. Its slope is p - y.

    A score of -inf masks its class, and scores of +inf tie for the top. `label_smoothing` moves
    that share of the target to the uniform distribution, as in Szegedy et al. (2016), "Rethinking
    the Inception architecture for computer vision".

    >>> SoftmaxCrossEntropy().gradient([0], [[0, 0, -np.inf]])
    array([[-0.5,  0.5,  0. ]])
    """

    title = "Softmax cross-entropy"
    aliases = ("cross-entropy with logits", "multinomial logistic loss", "softmax loss")

    label_smoothing: float = parameter(0.0, UNIT)

    def definition(self, y: Vector, f: Vector, label_smoothing: sp.Expr) -> sp.Expr:
        total = sum(sp.exp(f_k) for f_k in f)
        target = [(1 - label_smoothing) * y_k + label_smoothing / len(f) for y_k in y]
        return sum(t_k * (sp.log(total) - f_k) for t_k, f_k in zip(target, f, strict=True))

    def shared(self, y: Target, f: Array) -> tuple[Array, ...]:
        z = subtract_max(f)  # the same softmax, and exp cannot overflow
        e = np.exp(z)
        own, others = y.split(e)  # kept apart, because 1 - p would cancel
        return z, e, own, others

    def value(self, y: Target, f: Array, z: Array, e: Array, own: Array, others: Array) -> Array:
        log_total = log1p((own - 1.0) + others)
        loss = y.average(log_total - y.pick(z))
        if alpha := self.label_smoothing:
            return times(1 - alpha, loss) + alpha * (log_total - row_means(z))[:, 0]
        return loss

    def slope(self, y: Target, f: Array, z: Array, e: Array, own: Array, others: Array) -> Array:
        total = own + others
        slope = y.subtract_from(e / total, others / total)  # p - y
        if alpha := self.label_smoothing:
            average = total / f.shape[-1]
            excess = e - average  # total · (p - 1/K)
            if alpha > 0.9:  # Then little else is left, and this cancels if the scores are close.
                excess = mend(excess, average[:, 0] > 0.5, lambda z: centred(np.expm1(z)), z)
            return (1 - alpha) * slope + excess * (alpha / total)
        return slope

    def curvature(
        self, y: Target, f: Array, z: Array, e: Array, own: Array, others: Array
    ) -> Array:
        mass = 1.0 + (1 - self.label_smoothing) * (y.total - 1.0)  # 1, but for rounding in y
        return e * sum_of_others(e) * (mass / (own + others) ** 2)  # p (1 - p)


@dataclass(frozen=True)
class WestonWatkins(MulticlassLoss):
    """The sum, over the wrong classes, of how far each comes within `margin` of the true class.

    It is not divided by the number of classes. A class exactly at the margin adds no slope, and the
    curvature is 0 on every side.
    From Weston and Watkins (1999), "Support vector machines for multi-class pattern recognition".

    >>> WestonWatkins()([0, 0], [[3, 0, 0], [0, 1, 3]], reduction="none")
    array([0., 6.])
    """

    title = "Weston–Watkins hinge"
    aliases = ("multiclass SVM loss", "multi-margin loss")
    takes_distributions = False

    margin: float = parameter(1.0, NON_NEGATIVE)

    def definition(self, y: int, f: Vector, margin: sp.Expr) -> sp.Expr:
        return sum(sp.Max(0, margin + f[k] - f[y]) for k in range(len(f)) if k != y)

    def shared(self, y: Labels, f: Array) -> tuple[Array]:
        violations = positive_part(self.margin + difference(f, y.pick(f)))
        return (y.put(violations, 0),)  # the true class is not its own rival

    def value(self, y: Labels, f: Array, violations: Array) -> Array:
        return row_sums(violations)[:, 0]

    def slope(self, y: Labels, f: Array, violations: Array) -> Array:
        active = (violations > 0.0).astype(f.dtype)
        return y.put(active, 0.0 - row_sums(active))

    def curvature(self, y: Labels, f: Array, violations: Array) -> Array:
        return zeros_like(f)


@dataclass(frozen=True)
class CrammerSinger(MulticlassLoss):
    """How far the best wrong class comes within `margin` of the true class.

    Wrong classes that tie for best share the slope equally. Exactly at the margin the slope is 0,
    and the curvature is 0 on every side. From Crammer and Singer (2001), "On the algorithmic
    implementation of multiclass kernel-based vector machines".

    >>> CrammerSinger()([0, 0], [[3, 0, 0], [0, 1, 3]], reduction="none")
    array([0., 4.])
    """

    title = "Crammer–Singer hinge"
    aliases = ("categorical hinge", "multiclass hinge")
    takes_distributions = False

    margin: float = parameter(1.0, NON_NEGATIVE)

    def definition(self, y: int, f: Vector, margin: sp.Expr) -> sp.Expr:
        return sp.Max(0, *(margin + f[k] - f[y] for k in range(len(f)) if k != y))

    def shared(self, y: Labels, f: Array) -> tuple[Array, Array]:
        best = row_maxima(y.put(f.copy("K"), -np.inf))
        return best, positive_part(self.margin + difference(best, y.pick(f)))

    def value(self, y: Labels, f: Array, best: Array, violation: Array) -> Array:
        return violation[:, 0]

    def slope(self, y: Labels, f: Array, best: Array, violation: Array) -> Array:
        active = (violation > 0.0).astype(f.dtype)
        rivals = y.put((f == best).astype(f.dtype), 0)
        return y.put(rivals * (active / row_sums(rivals)), 0.0 - active)

    def curvature(self, y: Labels, f: Array, best: Array, violation: Array) -> Array:
        return zeros_like(f)
