"""Three small models. Each keeps all its weights in one flat vector `w`, as optimisers like."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lossbook.core.arrays import Array
from lossbook.core.stable import tanh_and_slope
from lossbook.units import Activation, euclidean_distance, identity, linear_combination

type Shape = tuple[int, ...]
type Backward = Callable[[Array], Array]


def as_table(X: ArrayLike) -> Array:
    """Inputs as a table with a row for each case. A flat list is one feature."""
    if np.iscomplexobj(X) or np.ma.is_masked(X):
        raise ValueError("X holds complex or masked entries: give plain real numbers")
    table = np.asarray(X, dtype=float)
    if table.ndim not in (1, 2) or table.size == 0:
        raise ValueError(f"X has shape {table.shape}: give it one row for each case")
    if not np.isfinite(table).all():
        raise ValueError("X holds NaN or infinite entries: drop those cases or fill them in")
    return table.reshape(len(table), -1)


def flatten(*parts: ArrayLike) -> Array:
    """Join matrices and vectors into one flat vector."""
    return np.concatenate([np.ravel(part) for part in parts])


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A function of inputs and weights.

    With `outputs=1` it predicts a number for each case, and otherwise a row of numbers.
    `activation` is applied to the output. Leave it out for a loss that takes scores.
    """

    outputs: int = 1
    activation: Activation = identity

    def __post_init__(self) -> None:
        for name in ("outputs", "hidden"):
            count = getattr(self, name, 1)
            if not (isinstance(count, Integral) and int(count) >= 1):
                raise ValueError(f"{name} is {count!r}: it must be a whole number, at least 1")

    @abstractmethod
    def shapes(self, inputs: int) -> list[Shape]:
        """The shapes of the parts of `w`, in order. Matrices are weights; vectors are not."""

    @abstractmethod
    def net_input(self, parts: list[Array], X: Array) -> tuple[Array, Backward]:
        """The output units' net inputs, and a function from a slope in them to one in `w`."""

    def initial_weights(self, X: Array, seed: int = 0) -> Array:
        """Small random weights, and zero for everything else."""
        rng = np.random.default_rng(seed)
        parts = [
            rng.normal(size=shape) / np.sqrt(shape[0]) if len(shape) == 2 else np.zeros(shape)
            for shape in self.shapes(X.shape[1])
        ]
        return flatten(*parts)

    def penalised(self, inputs: int) -> NDArray[np.bool_]:
        """Which entries of `w` a penalty applies to: the weights, and never the biases."""
        return flatten(*(np.full(shape, len(shape) == 2) for shape in self.shapes(inputs))) > 0

    def unpack(self, w: ArrayLike, inputs: int) -> list[Array]:
        """Cut `w` into its parts, for a model with this many inputs."""
        w, shapes = np.asarray(w, dtype=float), self.shapes(inputs)
        size = sum(map(prod, shapes))
        if w.shape != (size,):
            raise ValueError(f"w has shape {w.shape}, but with {inputs} inputs it needs ({size},)")
        parts = []
        for shape in shapes:
            parts.append(w[: prod(shape)].reshape(shape))
            w = w[prod(shape) :]
        return parts

    def forward(self, w: ArrayLike, X: Array) -> tuple[Array, Backward]:
        """The predictions, and a function from a slope in them to the gradient in `w`."""
        z, back_to_weights = self.net_input(self.unpack(w, X.shape[1]), X)
        f = self.activation(z)

        def backward(slope: Array) -> Array:
            return back_to_weights(self.activation.backward(z, slope.reshape(z.shape)))

        return (f[:, 0] if self.outputs == 1 else f), backward

    def predict(self, w: ArrayLike, X: ArrayLike) -> Array:
        """The prediction for each row of `X`."""
        return self.forward(w, as_table(X))[0]


@dataclass(frozen=True)
class Linear(Model):
    """A weighted sum of the inputs. `w` holds the weights, and then the bias.

    >>> Linear().predict([2.0, 1.0], [0, 1, 2])
    array([1., 3., 5.])
    """

    def shapes(self, inputs: int) -> list[Shape]:
        return [(inputs, self.outputs), (self.outputs,)]

    def initial_weights(self, X: Array, seed: int = 0) -> Array:
        """Zero: a linear model has no symmetry for randomness to break."""
        return np.zeros((X.shape[1] + 1) * self.outputs)

    def net_input(self, parts: list[Array], X: Array) -> tuple[Array, Backward]:
        weights, bias = parts

        def backward(slope: Array) -> Array:
            return flatten(X.T @ slope, slope.sum(axis=0))

        return linear_combination(X, weights, bias), backward


@dataclass(frozen=True)
class Perceptron(Model):
    """A multilayer perceptron with one layer of `hidden` tanh units."""

    hidden: int = 16

    def shapes(self, inputs: int) -> list[Shape]:
        return [(inputs, self.hidden), (self.hidden,), (self.hidden, self.outputs), (self.outputs,)]

    def net_input(self, parts: list[Array], X: Array) -> tuple[Array, Backward]:
        inner, inner_bias, outer, bias = parts
        h, h_slope = tanh_and_slope(linear_combination(X, inner, inner_bias))

        def backward(slope: Array) -> Array:
            z_slope = (slope @ outer.T) * h_slope
            return flatten(X.T @ z_slope, z_slope.sum(axis=0), h.T @ slope, slope.sum(axis=0))

        return linear_combination(h, outer, bias), backward


@dataclass(frozen=True)
class RadialBasis(Model):
    """A network of `hidden` Gaussian bumps of one `width`, whose centres are trained too."""

    hidden: int = 16
    width: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.width > 0:
            raise ValueError(f"width is {self.width}: it must be positive")

    def shapes(self, inputs: int) -> list[Shape]:
        # The centres are kept flat. They are positions, which a penalty should leave alone.
        return [(inputs * self.hidden,), (self.hidden, self.outputs), (self.outputs,)]

    def initial_weights(self, X: Array, seed: int = 0) -> Array:
        """Centres on randomly chosen cases, so that every bump starts near some data."""
        w = super().initial_weights(X, seed)
        centres = np.random.default_rng(seed).choice(X, self.hidden, replace=self.hidden > len(X))
        w[: centres.size] = centres.T.ravel()
        return w

    def net_input(self, parts: list[Array], X: Array) -> tuple[Array, Backward]:
        flat_centres, outer, bias = parts
        centres = flat_centres.reshape(-1, self.hidden)
        h = np.exp(-((euclidean_distance(X, centres) / self.width) ** 2) / 2)

        def backward(slope: Array) -> Array:
            pull = (slope @ outer.T) * h / self.width**2
            return flatten(X.T @ pull - centres * pull.sum(axis=0), h.T @ slope, slope.sum(axis=0))

        return linear_combination(h, outer, bias), backward
