"""Chapter 6: penalties on the weights."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import sympy as sp


@dataclass(frozen=True)
class Penalty(ABC):
    """A mixture of Σ|w| and Σw². At w = 0 the slope of |w| is taken to be 0."""

    strength: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.strength < np.inf:
            raise ValueError(f"strength is {self.strength}: it must be finite and at least 0")

    @staticmethod
    @abstractmethod
    def coefficients(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        """The multipliers of Σ|w| and of Σw², from the parameters as numbers or as symbols."""

    @property
    def l1(self) -> float:
        """The multiplier of Σ|w|."""
        return self.coefficients(**vars(self))[0]

    @property
    def l2(self) -> float:
        """The multiplier of Σw²."""
        return self.coefficients(**vars(self))[1]

    @property
    def formula(self) -> sp.Expr:
        """The penalty on one weight `w`."""
        l1, l2 = self.coefficients(**{name: sp.Symbol(name, real=True) for name in asdict(self)})
        w = sp.Symbol("w", real=True)
        return l1 * abs(w) + l2 * w**2

    def derivative(self) -> sp.Expr:
        """The slope of `formula` in `w`."""
        return self.formula.diff(sp.Symbol("w", real=True))

    def __call__(self, w: ArrayLike) -> float:
        w = np.asarray(w, dtype=float)
        return float(np.sum(np.abs(w) * (self.l1 + self.l2 * np.abs(w))))

    def gradient(self, w: ArrayLike) -> NDArray[np.float64]:
        """The slope in each weight."""
        w = np.asarray(w, dtype=float)
        return self.l1 * np.sign(w) + 2 * self.l2 * w


class WeightDecay(Penalty):
    """`strength` times the sum of squared weights: the penalty of ridge regression.

    >>> WeightDecay(0.5)([3, -4])
    12.5
    """

    @staticmethod
    def coefficients(strength: Any) -> tuple[Any, Any]:
        return 0, strength


class L1Penalty(Penalty):
    """`strength` times the sum of absolute weights: the penalty of the lasso.

    >>> L1Penalty(0.5)([3, -4])
    3.5
    """

    @staticmethod
    def coefficients(strength: Any) -> tuple[Any, Any]:
        return strength, 0


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """A share `l1_ratio` of `L1Penalty`, and the rest of `WeightDecay`.

    >>> ElasticNet(0.5, l1_ratio=0.5)([3, -4])
    8.0
    """

    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.l1_ratio <= 1:
            raise ValueError(f"l1_ratio is {self.l1_ratio}: it must lie between 0 and 1")

    @staticmethod
    def coefficients(strength: Any, l1_ratio: Any) -> tuple[Any, Any]:
        return strength * l1_ratio, strength * (1 - l1_ratio)
