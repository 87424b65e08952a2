"""What every loss has: checked parameters, a formula, and the four ways to call it."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

lazy import sympy as sp

from lossbook.core.calculus import partials, symbol
from lossbook.core.domains import REAL, SCORE, Domain
from lossbook.core.driver import Batch, evaluate
from lossbook.core.weights import Reduction


def parameter(default: float, domain: Domain) -> Any:
    """Declare a parameter of a loss, with the values that it may take."""
    return field(default=default, metadata={"domain": domain})


def checked_parameter(name: str, value: Any, domain: Domain) -> float:
    """The value as a float, once it is known to be a number in the domain."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number that is {domain}, not {value!r}.")
    if not domain.holds(float(value)):
        raise ValueError(f"{name} must be {domain}, not {value}.")
    return float(value)


@dataclass(frozen=True)
class Loss:
    """The base of every loss.

    A subclass declares its parameters, and states the loss twice. `definition` is the textbook
    formula, in SymPy. `value`, `slope` and `curvature` are the loss and its first two derivatives,
    case by case, in NumPy. They also receive whatever `shared` returns. They may assume valid
    input, and must not modify it.
    """

    title: ClassVar[str] = "loss"
    aliases: ClassVar[tuple[str, ...]] = ()
    targets: ClassVar[Domain] = REAL
    predictions: ClassVar[Domain] = SCORE
    advice: ClassVar[str] = ""  # what to tell a caller whose predictions are out of range

    def __post_init__(self) -> None:
        for item in fields(self):
            if "domain" in item.metadata:
                value = getattr(self, item.name)
                value = checked_parameter(item.name, value, item.metadata["domain"])
                object.__setattr__(self, item.name, value)

    @property
    def parameters(self) -> dict[str, float]:
        """Each parameter's value, by name."""
        return {f.name: getattr(self, f.name) for f in fields(self) if "domain" in f.metadata}

    @property
    def domains(self) -> dict[str, Domain]:
        """The values that y, f and each parameter may take."""
        declared = {f.name: f.metadata["domain"] for f in fields(self) if "domain" in f.metadata}
        return {"y": self.targets, "f": self.predictions} | declared

    @property
    def symbols(self) -> dict[str, tuple[sp.Symbol, ...]]:
        """The symbols that stand for each input in `formula`."""
        return {"y_true": (symbol("y"),), "y_pred": (symbol("f"),)}

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        """The symbols by which `derivative` differentiates."""
        return self.symbols["y_pred"]

    @property
    def formula(self) -> sp.Expr:
        """One case's loss in SymPy, with a symbol for each parameter."""
        return self._define(*(symbol for group in self.symbols.values() for symbol in group))

    def derivative(self, order: int = 1) -> sp.Expr:
        """The derivative that SymPy finds from `formula`: a column if f has several entries."""
        return partials(self.formula, self.variables, order)

    def __call__(
        self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, reduction: Reduction = "mean"
    ) -> Any:
        """The loss: its weighted "mean" or "sum" over the cases, or with "none" each case's."""
        return self._run(self._batch(y_true, y_pred), True, 0, sample_weight, reduction)[0]

    def gradient(
        self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, reduction: Reduction = "mean"
    ) -> Any:
        """The derivative of the same call by `y_pred`. At a kink, the subgradient nearest zero."""
        return self._run(self._batch(y_true, y_pred), False, 1, sample_weight, reduction)[1]

    def hessian(
        self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, reduction: Reduction = "mean"
    ) -> Any:
        """The second derivative of the same call by each entry of `y_pred`."""
        return self._run(self._batch(y_true, y_pred), False, 2, sample_weight, reduction)[1]

    def value_and_gradient(
        self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, reduction: Reduction = "mean"
    ) -> tuple[Any, Any]:
        """The loss and its gradient, sharing the work that they have in common."""
        return self._run(self._batch(y_true, y_pred), True, 1, sample_weight, reduction)

    def definition(self, *args: Any, **kwargs: Any) -> sp.Expr:
        """The textbook formula, from symbols for the inputs and the parameters."""
        raise NotImplementedError

    def shared(self, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """What `value`, `slope` and `curvature` have in common: their further arguments."""
        return ()

    def value(self, *args: Any, **kwargs: Any) -> Any:
        """The loss of each case in a block of checked input."""
        raise NotImplementedError

    def slope(self, *args: Any, **kwargs: Any) -> Any:
        """The first derivative of `value`."""
        raise NotImplementedError

    def curvature(self, *args: Any, **kwargs: Any) -> Any:
        """The second derivative of `value`."""
        raise NotImplementedError

    def _define(self, *inputs: Any) -> sp.Expr:
        return self.definition(*inputs, **{name: symbol(name) for name in self.parameters})

    def _compute(self, with_value: bool, order: int, inputs: Any) -> tuple[Any, tuple[Any, ...]]:
        inputs += self.shared(*inputs)
        value = self.value(*inputs) if with_value else None
        if not order:
            return value, ()
        derivative = self.slope(*inputs) if order == 1 else self.curvature(*inputs)
        return value, derivative if type(derivative) is tuple else (derivative,)

    def _batch(self, *args: Any, **kwargs: Any) -> Batch:
        """Check the inputs' types and shapes. Their entries are checked block by block."""
        raise NotImplementedError

    def _run(
        self, batch: Batch, with_value: bool, order: int, sample_weight: Any, reduction: str
    ) -> tuple[Any, Any]:
        value, slopes = evaluate(batch, with_value, order, sample_weight, reduction, self._extreme)
        return value, slopes[0] if len(slopes) == 1 else tuple(slopes)

    @cached_property
    def _extreme(self) -> bool:
        """Whether a parameter is so large or small that its square calls for a wider type."""
        return any(value and not 1e-4 <= abs(value) <= 1e4 for value in self.parameters.values())
