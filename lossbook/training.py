"""Gradient descent, and the record of a training run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lossbook.core.arrays import Array
from lossbook.objectives import Objective

type Status = Literal["converged", "stopped", "diverged"]
type Estimate = Callable[[Array], tuple[float, Array]]

# A run has diverged once its objective has risen by this multiple of its starting size.
BLOW_UP = 1e9


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Where a run ended, and why.

    `status` is "converged" if no step could improve the weights, "stopped" if the steps ran out
    first, and "diverged" if the objective blew up. `values` holds the objective at the start and
    after each step, and `records` whatever else was asked for at those times.
    """

    objective: Objective
    weights: Array
    status: Status
    values: Array
    records: Array = field(default_factory=lambda: np.empty(0))

    def predict(self, X: ArrayLike) -> Array:
        """The trained model's prediction for each row of `X`."""
        if self.status == "diverged":
            raise ValueError("this run diverged, so it has no model: train with a smaller rate")
        return self.objective.model.predict(self.weights, X)

    def __repr__(self) -> str:
        steps = len(self.values) - 1
        return f"<Fit: {self.status} after {steps} steps, objective {self.values[-1]:.6g}>"


def descend(
    objective: Objective,
    rate: float,
    steps: int = 1000,
    *,
    start: ArrayLike | None = None,
    seed: int = 0,
    batch_size: int | None = None,
    record: Callable[[Array], Any] | None = None,
) -> Fit:
    """Step against the gradient, `steps` times or until the run diverges.

    `seed` draws the starting weights, unless `start` gives them, and the batches. With a
    `batch_size`, each step and its entry in `values` estimate the objective from that many cases.
    `record` is called on the weights at every step: `record=np.copy` keeps their whole path.

    >>> import lossbook as lb
    >>> line = lb.Objective(lb.Linear(), lb.SquaredError(), X=[0, 1, 2], y=[1, 3, 5])
    >>> descend(line, rate=0.1).weights.round(6)
    array([2., 1.])
    >>> descend(line, rate=1).status
    'diverged'
    """
    if not 0 < rate < np.inf:
        raise ValueError(f"rate is {rate}: it must be positive and finite")
    if steps < 0:
        raise ValueError(f"steps is {steps}: it cannot be negative")
    w = objective.start(seed) if start is None else np.array(start, dtype=float)
    batches = _batches(objective, batch_size, seed)
    values, records = [], []
    status: Status = "stopped"
    with np.errstate(over="ignore", invalid="ignore"):
        first = objective(w)
        for step in range(steps + 1):
            value, gradient = next(batches)(w)
            values.append(value)
            if record is not None:
                records.append(record(w))
            if not (value - first < BLOW_UP * (1 + abs(first)) and np.isfinite(gradient).all()):
                status = "diverged"
                break
            if step < steps:
                w = w - rate * gradient
        if status == "stopped" and batch_size is None and np.array_equal(w, w - rate * gradient):
            status = "converged"
    return Fit(objective, w, status, np.array(values), np.array(records))


def _batches(objective: Objective, size: int | None, seed: int) -> Iterator[Estimate]:
    """Go round the cases for ever, in a new order each time. Without a size, use them all."""
    while size is None:
        yield objective.value_and_gradient
    if size < 1:
        raise ValueError(f"batch_size is {size}: it must be at least 1")
    rng = np.random.default_rng(seed)
    cases = objective.counted_cases()
    weight = (
        np.ones(len(objective.X)) if objective.sample_weight is None else objective.sample_weight
    )
    typical = weight[cases].mean()
    while True:
        order = rng.permutation(cases)
        for first in range(0, len(order), size):
            rows = order[first : first + size]
            # A batch's total is a part of the whole, and its mean forgets how heavy its cases are.
            total = objective.reduction == "sum"
            factor = len(cases) / len(rows) if total else weight[rows].mean() / typical
            yield partial(objective.on(rows).value_and_gradient, error_factor=factor)
