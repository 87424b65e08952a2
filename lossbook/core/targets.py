"""A multiclass target, as labels or as distributions, behind one interface.

A sum over classes needs only the classes on which the target puts weight. For labels that is one
column, so a loss written with these methods serves both forms and never builds a one-hot array.
"""

from typing import Any

import numpy as np

from lossbook.core.arrays import Array, row_leaders, row_sums
from lossbook.core.stable import times


class Labels:
    """One class for each row of predictions.

    >>> f = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    >>> Labels(np.array([2, 0]), f).pick(f).tolist()
    [[3.0], [4.0]]
    """

    mass: Any = 1.0  # the target's weight on each picked class
    total: Any = 1.0  # and on all the classes

    def __init__(self, labels: Array, f: Array) -> None:
        """Find each label's place in the memory of an array that is laid out as f is."""
        cases, classes = f.shape
        self._order: Any = "C" if f.flags.c_contiguous else "F"
        if self._order == "C":
            self._at = (np.arange(0, f.size, classes) + labels)[:, None]
        else:
            self._at = (np.arange(cases) + cases * labels)[:, None]

    def pick(self, a: Array) -> Array:
        """The entries at the target's classes."""
        return a.ravel(self._order).take(self._at)

    def put(self, a: Array, entries: Any) -> Array:
        """`a` with new entries at the target's classes. It may be changed in place."""
        a = np.asarray(a, order=self._order)
        a.ravel(self._order)[self._at] = entries
        return a

    def average(self, picked: Array) -> Array:
        """Σₖ yₖ · pickedₖ, for each case."""
        return picked[:, 0]

    def split(self, a: Array) -> tuple[Array, Array]:
        """Each row's entry at the leading class, which is the label, and the sum of the others."""
        entries = a.ravel(self._order)
        own, entries[self._at] = entries.take(self._at), 0.0
        others = row_sums(entries.reshape(a.shape, order=self._order))
        entries[self._at] = own
        return own, others

    def subtract_from(self, p: Array, rest: Array) -> Array:
        """p - y, given 1 - p at the class that `split` kept apart. It may change p in place."""
        return self.put(p, 0.0 - rest)


class Distributions:
    """A probability for every class of each case. The methods are those of `Labels`."""

    def __init__(self, probabilities: Array, f: Array) -> None:
        self.mass, self.total, self._f = probabilities, row_sums(probabilities), f

    def pick(self, a: Array) -> Array:
        return a

    def put(self, a: Array, entries: Array) -> Array:
        return entries

    def average(self, picked: Array) -> Array:
        return row_sums(times(self.mass, picked))[:, 0]

    def split(self, a: Array) -> tuple[Array, Array]:
        # The class predicted most strongly leads: only its probability can round to 1.
        self._leader = Labels(row_leaders(self._f), self._f)
        return self._leader.split(a)

    def subtract_from(self, p: Array, rest: Array) -> Array:
        own, others = self._leader.split(self.mass.copy("K"))
        leading = others * self._leader.pick(p) - own * rest
        p *= self.total
        p -= self.mass
        return self._leader.put(p, leading)


type Target = Labels | Distributions
