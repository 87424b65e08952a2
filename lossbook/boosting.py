"""Chapter 14: a tree grown from slopes and curvatures, as a booster grows one in each round."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lossbook.core.arrays import Array
from lossbook.models import as_table


class Leaf(NamedTuple):
    """A tree that gives every case the same step."""

    value: float

    def predict(self, X: ArrayLike) -> Array:
        """The step for each row of `X`."""
        return np.full(len(as_table(X)), self.value)


class Split(NamedTuple):
    """A tree that sends a case `left` if its input in `column` is below `threshold`."""

    column: int
    threshold: float
    left: Leaf | Split
    right: Leaf | Split

    def predict(self, X: ArrayLike) -> Array:
        """The step for each row of `X`."""
        below = as_table(X)[:, self.column] < self.threshold
        return np.where(below, self.left.predict(X), self.right.predict(X))


def best_split(X: Array, g: Array, h: Array, lam: float) -> tuple[float, int, float]:
    """The largest gain that one question offers, and that question's column and threshold.

    `g` and `h` hold the cases' slopes and curvatures. The gain is 0 if no question helps.

    >>> best_split(np.array([[1.0], [2.0], [4.0]]), np.array([1, 1, -2]), np.ones(3), lam=0)
    (3.0, 0, 3.0)
    """
    best = (0.0, 0, np.inf)
    for column, inputs in enumerate(X.T):
        x, group = np.unique(inputs, return_inverse=True)
        G, H = np.bincount(group, g).cumsum(), np.bincount(group, h).cumsum()
        left = G[:-1] ** 2 / (H[:-1] + lam)
        right = (G[-1] - G[:-1]) ** 2 / (H[-1] - H[:-1] + lam)
        gain = (left + right - G[-1] ** 2 / (H[-1] + lam)) / 2
        if gain.max(initial=0) > best[0]:
            k = gain.argmax()
            best = (float(gain[k]), column, float(x[k] + x[k + 1]) / 2)
    return best


def grow(X: Array, g: Array, h: Array, depth: int = 2, lam: float = 1.0) -> Leaf | Split:
    """A tree of at most `depth` questions in a row, whose leaves hold -G / (H + lam).

    Every leaf needs H + lam > 0, so curvatures may be zero only if `lam` is positive.

    >>> tree = grow(np.array([[1.0], [2.0], [4.0]]), np.array([1, 1, -2]), np.ones(3), lam=0)
    >>> tree.predict([0, 5])
    array([-1.,  2.])
    """
    if h.min() < 0 or h.min() + lam <= 0:
        raise ValueError("h must be positive, or zero with lam > 0: use a stand-in")
    gain, column, threshold = best_split(X, g, h, lam) if depth > 0 else (0, 0, 0)
    if gain == 0:
        return Leaf(float(-g.sum() / (h.sum() + lam)))
    below = X[:, column] < threshold
    left, right = (grow(X[s], g[s], h[s], depth - 1, lam) for s in (below, ~below))
    return Split(column, threshold, left, right)
