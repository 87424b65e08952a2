"""Chapter 16: losses that teach a model from a teacher, or from preferences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.arrays import Array, row_maxima, row_sums
from lossbook.core.calculus import Vector
from lossbook.core.domains import POSITIVE, SCORE
from lossbook.core.loss import parameter
from lossbook.core.named import Input, MultiInputLoss
from lossbook.core.quick import log1p, positive_part
from lossbook.core.stable import (
    difference,
    exp_gap,
    exp_remainder,
    mend,
    subtract_max,
    sum_of_others,
    times,
)


@dataclass(frozen=True)
class Distillation(MultiInputLoss):
    """T² times the KL divergence of the student from the teacher, both softened by temperature T.

    Call it with the scores `teacher` and `student`, classes last. Only the student is trained, with
    slope T (p - q). A score of -inf masks its class. From Hinton, Vinyals and Dean (2015),
    "Distilling the knowledge in a neural network", whose cross-entropy differs by a constant.

    >>> print(Distillation(temperature=2)(teacher=[2, 0], student=[0, 0]).round(3))
    0.444
    """

    title = "Distillation loss"
    aliases = ("knowledge distillation", "soft-target loss")
    inputs = (
        Input("teacher", "y", SCORE, size=3, trained=False),
        Input("student", "f", SCORE, size=3),
    )

    temperature: float = parameter(2.0, POSITIVE)

    def definition(self, teacher: Vector, student: Vector, temperature: sp.Expr) -> sp.Expr:
        def soften(scores: Vector) -> list[sp.Expr]:
            total = sum(sp.exp(z / temperature) for z in scores)
            return [z / temperature - sp.log(total) for z in scores]

        logs = zip(soften(teacher), soften(student), strict=True)
        return temperature**2 * sum(sp.exp(log_q) * (log_q - log_p) for log_q, log_p in logs)

    def shared(self, teacher: Array, student: Array) -> tuple[Array, ...]:
        def near_zero(e_s: Array, e_t: Array, d: Array) -> Array:
            return np.log1p(row_sums(exp_gap(e_s, e_t, d)) / row_sums(e_t))

        t, s = subtract_max(teacher) / self.temperature, subtract_max(student) / self.temperature
        e_t, e_s, d = np.exp(t), np.exp(s), difference(s, t)
        total_t, total_s = row_sums(e_t), row_sums(e_s)
        # The totals' ratio is too near 1 for a plain log if both models are sure, or if they agree.
        alike = (np.maximum(total_t, total_s) < 1.5) | (row_maxima(np.abs(d)) < 1.0)
        shift = mend(np.log(total_s / total_t), alike[:, 0], near_zero, e_s, e_t, d)
        return e_t / total_t, e_s / total_s, d - shift  # q, p and log p - log q

    def value(self, teacher: Array, student: Array, q: Array, p: Array, gap: Array) -> Array:
        def positive_terms(q: Array, p: Array, gap: Array) -> Array:
            """Adding p - q, whose sum is 0, leaves no negative term to cancel another."""
            near = times(q, exp_remainder(np.minimum(gap, 1.0)))
            return row_sums(np.where(gap < 1.0, near, p - q - times(q, gap)))[:, 0]

        divergence = -row_sums(times(q, gap))[:, 0]
        divergence = mend(divergence, divergence < 0.1, positive_terms, q, p, gap)
        return self.temperature * (self.temperature * divergence)

    def slope(self, teacher: Array, student: Array, q: Array, p: Array, gap: Array) -> Array:
        return self.temperature * exp_gap(p, q, gap)  # p - q, also if both round to 1

    def curvature(self, teacher: Array, student: Array, q: Array, p: Array, gap: Array) -> Array:
        return p * sum_of_others(p)


@dataclass(frozen=True)
class BradleyTerry(MultiInputLoss):
    """Minus the log of σ(chosen - rejected), the probability that the chosen item wins.

    Call it with the scores `chosen` and `rejected`. Both are trained, and equal infinities tie.
    From Bradley and Terry (1952), "Rank analysis of incomplete block designs".

    >>> BradleyTerry().gradient(chosen=[3], rejected=[3])
    (array([-0.5]), array([0.5]))
    """

    title = "Bradley–Terry loss"
    aliases = ("pairwise logistic loss", "reward-model loss", "RankNet loss")
    inputs = (Input("chosen", "f_w", SCORE), Input("rejected", "f_l", SCORE))

    def definition(self, chosen: sp.Expr, rejected: sp.Expr) -> sp.Expr:
        return sp.log(1 + sp.exp(rejected - chosen))

    def shared(self, chosen: Array, rejected: Array) -> tuple[Array, Array]:
        lag = difference(rejected, chosen)
        return lag, np.exp(-np.abs(lag))

    def value(self, chosen: Array, rejected: Array, lag: Array, e: Array) -> Array:
        return positive_part(lag) + log1p(e)  # softplus(lag)

    def slope(self, chosen: Array, rejected: Array, lag: Array, e: Array) -> Any:
        upset = np.maximum(e, lag > 0.0) / (1.0 + e)  # σ(lag)
        return -upset, upset

    def curvature(self, chosen: Array, rejected: Array, lag: Array, e: Array) -> Any:
        bend = e / (1.0 + e) ** 2
        return bend, bend


@dataclass(frozen=True)
class DPO(MultiInputLoss):
    """The Bradley–Terry loss, where an answer's score is `beta` times its log-ratio to a reference.

    Call it with four log-probabilities: `chosen` and `rejected` under the policy, both trained,
    then `reference_chosen` and `reference_rejected`, which must be finite. From Rafailov et al.
    (2023), "Direct preference optimization: your language model is secretly a reward model".

    >>> DPO(beta=0.5).gradient([-4], [-7], reference_chosen=[-4], reference_rejected=[-7])
    (array([-0.25]), array([0.25]))
    """

    title = "Direct preference optimisation"
    aliases = ("DPO",)
    inputs = (
        *BradleyTerry.inputs,
        Input("reference_chosen", "g_w", trained=False),
        Input("reference_rejected", "g_l", trained=False),
    )

    beta: float = parameter(0.1, POSITIVE)

    def definition(
        self, f_w: sp.Expr, f_l: sp.Expr, g_w: sp.Expr, g_l: sp.Expr, beta: sp.Expr
    ) -> sp.Expr:
        return sp.log(1 + sp.exp(-beta * ((f_w - g_w) - (f_l - g_l))))

    def shared(self, f_w: Array, f_l: Array, g_w: Array, g_l: Array) -> tuple[Array, Array]:
        lag = self.beta * difference(f_l - g_l, f_w - g_w)
        return lag, np.exp(-np.abs(lag))

    def value(self, f_w: Array, f_l: Array, g_w: Array, g_l: Array, *parts: Array) -> Array:
        return PREFERENCE.value(f_w, f_l, *parts)

    def slope(self, f_w: Array, f_l: Array, g_w: Array, g_l: Array, *parts: Array) -> Any:
        down, up = PREFERENCE.slope(f_w, f_l, *parts)
        return self.beta * down, self.beta * up

    def curvature(self, f_w: Array, f_l: Array, g_w: Array, g_l: Array, *parts: Array) -> Any:
        bend = self.beta * (self.beta * PREFERENCE.curvature(f_w, f_l, *parts)[0])
        return bend, bend


PREFERENCE = BradleyTerry()
