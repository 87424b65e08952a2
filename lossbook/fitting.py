"""Exact fits: the bottom of an objective, as nearly as floating point can find it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.optimize import BFGS, Bounds, minimize

from lossbook.core.arrays import Array
from lossbook.models import Linear, flatten
from lossbook.objectives import Objective
from lossbook.regularisation import WeightDecay
from lossbook.training import Fit, Status

# Finishing at a kink takes a square matrix with a row for each weight.
MOST_WEIGHTS_AT_A_KINK = 2000


def fit(
    objective: Objective, *, start: ArrayLike | None = None, seed: int = 0, steps: int = 10_000
) -> Fit:
    """Minimise an objective. A convex one gives its lowest point, any other a local minimum.

    There is no rate to choose, and a linear model's inputs may be in any units. With up to 2,000
    weights they may also all but repeat each other, as the powers of a year do. An L1 penalty on
    a smooth loss gives exact zeros. The status is "stopped" if `steps` ran out, or if a model of
    over 2,000 weights stalled at a kink.

    >>> import lossbook as lb
    >>> line = lb.Objective(lb.Linear(), lb.AbsoluteError(), [0, 1, 2, 3, 4], [1, 3, 50, 7, 9])
    >>> fit(line).weights.round(9)
    array([2., 1.])
    """
    w = objective.start(seed) if start is None else np.array(start, dtype=float)
    model = objective.model
    if not isinstance(model, Linear):
        return _minimise(objective, w, np.ones(len(w)), None, steps, seed)
    # Inputs far from 0, or of very different sizes, make a valley too narrow to follow. Centring
    # them changes only the biases, and each weight is then measured in a unit of its own.
    X = objective.X[objective.counted_cases()]
    centre = X[0] + (X - X[0]).mean(axis=0)  # Exact for a constant input.
    decay = objective.penalty.l2 if objective.penalty else 0
    decay /= len(X) if objective.reduction == "sum" else 1
    spread = np.sqrt(X.var(axis=0) + decay)
    spread[spread <= 1e-12 * abs(centre)] = 1  # Do not magnify the rounding in a constant input.
    unit = np.repeat(np.r_[1 / spread, 1], model.outputs)
    mixtures = None
    # Enough weight decay curves the floor of every valley.
    if len(w) <= MOST_WEIGHTS_AT_A_KINK and decay < 1e-4 * spread.max() ** 2:
        table = np.r_[(X - centre) / np.sqrt(len(X)), np.sqrt(decay) * np.eye(len(centre))]
        rounding = np.spacing(np.abs(X).max(axis=0))
        stretched = _stretch_valleys(table[table.any(axis=1)] / spread, rounding / spread)
        mixtures = np.kron(block_diag(stretched, 1), np.eye(model.outputs))

    def moved(w: Array, origin: Array) -> Array:
        weights, biases = model.unpack(w, len(origin))
        return flatten(weights, biases + origin @ weights)

    centred = replace(objective, X=objective.X - centre)
    run = _minimise(centred, moved(w, centre), unit, mixtures, steps, seed)
    return replace(run, objective=objective, weights=moved(run.weights, -centre))


def _stretch_valleys(table: Array, rounding: Array) -> Array:
    """Mixtures of the weights, as columns, that each move the predictions equally far.

    Inputs that all but repeat each other make a valley so gentle that it passes for flat ground.
    Where they differ only by their `rounding`, it is flat, and is not stretched.
    """
    _, sizes, directions = np.linalg.svd(table, full_matrices=False)
    real = sizes > 4 * np.abs(directions) @ rounding + 1e-14 * sizes.max(initial=0)
    return np.eye(len(rounding)) + directions[real].T * (1 / sizes[real] - 1) @ directions[real]


def _minimise(
    objective: Objective, w: Array, unit: Array, mixtures: Array | None, steps: int, seed: int
) -> Fit:
    """Descend smoothly, and carry on if that may have stalled at a kink or in a gentle valley."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = [objective(w)]
        if not np.isfinite(values[0]):
            return Fit(objective, w, "diverged", np.array(values))
        w, flat = _smooth_descent(objective, w, unit, steps, values.append)
        flat = flat and (mixtures is None or np.abs(mixtures).max() < 1e3)
        status: Status = "converged" if flat else "stopped"
        if not flat and len(values) <= steps and len(w) <= MOST_WEIGHTS_AT_A_KINK:
            axes = np.diag(unit) if mixtures is None else unit[:, None] * mixtures
            finished, status = _kinked_descent(objective, w, axes, steps + 1 - len(values), seed)
            if objective(finished) < values[-1] - 1e-14 * abs(values[-1]):
                w = finished
                values.append(objective(w))
    return Fit(objective, w, status if np.isfinite(values[-1]) else "diverged", np.array(values))


def _smooth_descent(
    objective: Objective, start: Array, unit: Array, steps: int, report: Callable[[float], None]
) -> tuple[Array, bool]:
    """Run SciPy's L-BFGS-B, and say whether it ended on flat ground.

    A weight under an L1 penalty is written as u − v with u, v ≥ 0. Then |w| is u + v, which has no
    kink, and the bounds hold a weight at exactly zero.
    """
    l1, l2 = (objective.penalty.l1, objective.penalty.l2) if objective.penalty else (0, 0)
    smooth = replace(objective, penalty=WeightDecay(l2)) if l1 else objective
    split = objective.penalised & (l1 > 0)
    bounded = np.r_[split, split[split]]
    units = np.r_[unit, unit[split]]

    def weights(x: Array) -> Array:
        w, negative_parts = np.split(x * units, [len(start)])
        w[split] -= negative_parts
        return w

    def value_and_gradient(x: Array) -> tuple[float, Array]:
        value, gradient = smooth.value_and_gradient(weights(x))
        gradient = np.append(gradient, -gradient[split]) + l1 * bounded
        return value + l1 * (x * units)[bounded].sum(), gradient * units

    def steepness(x: Array) -> float:
        gradient = value_and_gradient(x)[1]
        return np.abs(np.where(bounded & (x == 0), np.minimum(gradient, 0), gradient)).max()

    first = np.r_[np.where(split, np.maximum(start, 0), start), np.maximum(-start[split], 0)]
    first /= units
    # Slopes are judged against the first, unless a poor start made that one enormous.
    steep = steepness(first)
    last = minimize(
        value_and_gradient,
        first,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(np.where(bounded, 0, -np.inf)) if l1 else None,
        callback=lambda intermediate_result: report(intermediate_result.fun),
        options={"maxiter": steps, "maxfun": np.inf, "ftol": 0, "gtol": 1e-12 * min(steep, 1)},
    )
    level = max(1e-7 * min(steep, 1 + abs(last.fun)), 1e-14 * steep)
    return weights(last.x), steepness(last.x) <= level


def _kinked_descent(
    objective: Objective, w: Array, axes: Array, steps: int, seed: int
) -> tuple[Array, Status]:
    """BFGS, along the columns of `axes`, with a line search that can step across a kink.

    SciPy's line searches look for a point where the slope is small. Across a kink the slope jumps,
    there is no such point, and they give up short of the minimum.
    """
    w = w * (1 + 1e-4 * np.random.default_rng(seed).normal(size=len(w)))  # Start off the kink.
    inverse_hessian = BFGS(min_curvature=0, init_scale=1.0)
    inverse_hessian.initialize(len(w), "inv_hess")
    value, gradient = objective.value_and_gradient(w)
    for _ in range(steps):
        step = -inverse_hessian.dot(gradient @ axes)
        direction = axes @ step
        slope = gradient @ direction
        too_short, too_long, length = 0.0, np.inf, 1.0
        for _ in range(100):
            new_value, new_gradient = objective.value_and_gradient(w + length * direction)
            if not new_value < value + 1e-4 * length * slope:
                too_long = length
            elif new_gradient @ direction <= slope / 2:
                too_short = length
            else:
                break
            length = 2 * length if too_long == np.inf else (too_short + too_long) / 2
        else:
            return w, "diverged" if too_long == np.inf else "converged"
        inverse_hessian.update(length * step, (new_gradient - gradient) @ axes)
        w, value, gradient = w + length * direction, new_value, new_gradient
    return w, "stopped"
