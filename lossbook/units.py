"""The two halves of a unit: how it combines its inputs, and what it does with the result."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike
lazy import sympy as sp
lazy from scipy.spatial.distance import cdist

from lossbook.core import stable
from lossbook.core.arrays import Array


def linear_combination(X: ArrayLike, weights: ArrayLike, bias: ArrayLike = 0.0) -> Array:
    """The net input of a perceptron's units. `weights` has a column for each unit.

    >>> linear_combination([[3.0, 4.0]], [2.0, -1.0], bias=0.5)
    array([2.5])
    """
    return np.asarray(X, dtype=float) @ np.asarray(weights, dtype=float) + np.asarray(bias)


def euclidean_distance(X: ArrayLike, centres: ArrayLike) -> Array:
    """The net input of radial-basis units. `centres` has a column for each unit.

    >>> euclidean_distance([[3.0, 4.0]], [0.0, 0.0])
    array([5.])
    """
    X, centres = np.asarray(X, dtype=float), np.asarray(centres, dtype=float)
    distances = cdist(np.atleast_2d(X), np.atleast_2d(centres.T))
    return distances.reshape(X.shape[:-1] + centres.shape[1:])


class Activation(ABC):
    """A function from net inputs to outputs, with its part in the chain rule."""

    def __call__(self, z: ArrayLike) -> Array:
        return self.value(np.asarray(z, dtype=float))

    def __repr__(self) -> str:
        return type(self).__name__.lower()

    @abstractmethod
    def formula(self, z: sp.Expr) -> sp.Expr:
        """The function in SymPy."""

    @abstractmethod
    def value(self, z: Array) -> Array:
        """The function in NumPy."""

    @abstractmethod
    def backward(self, z: Array, slope: Array) -> Array:
        """Turn a loss's slope in the outputs into its slope in the net inputs `z`."""


class Identity(Activation):
    """Leaves the net input as it is."""

    def formula(self, z: sp.Expr) -> sp.Expr:
        return z

    def value(self, z: Array) -> Array:
        return z

    def backward(self, z: Array, slope: Array) -> Array:
        return slope


class Logistic(Activation):
    """Squashes the net input into (0, 1)."""

    def formula(self, z: sp.Expr) -> sp.Expr:
        return 1 / (1 + sp.exp(-z))

    def value(self, z: Array) -> Array:
        return stable.sigmoid(z)

    def backward(self, z: Array, slope: Array) -> Array:
        tail = np.exp(-np.abs(z))  # σ(z)(1 − σ(z)) would round to 0 from z = 37 on.
        return slope * tail / (1 + tail) ** 2


class Tanh(Activation):
    """Squashes the net input into (−1, 1)."""

    def formula(self, z: sp.Expr) -> sp.Expr:
        return sp.tanh(z)

    def value(self, z: Array) -> Array:
        return np.tanh(z)

    def backward(self, z: Array, slope: Array) -> Array:
        return 4 * logistic.backward(2 * z, slope)  # tanh z = 2σ(2z) − 1


class Softmax(Activation):
    """Turns the net inputs along the last axis into probabilities that sum to 1."""

    def formula(self, z: sp.Matrix) -> sp.Matrix:
        powers = sp.Matrix(z).applyfunc(sp.exp)
        return powers / sum(powers)

    def value(self, z: Array) -> Array:
        return stable.softmax(z)

    def backward(self, z: Array, slope: Array) -> Array:
        p = stable.softmax(z)
        # Only differences of slopes matter. Measuring them from the likeliest class keeps the
        # subtraction below from cancelling when that class has a probability near 1.
        slope = slope - np.take_along_axis(slope, z.argmax(axis=-1, keepdims=True), axis=-1)
        return p * (slope - np.sum(p * slope, axis=-1, keepdims=True))


identity, logistic, tanh, softmax = Identity(), Logistic(), Tanh(), Softmax()
