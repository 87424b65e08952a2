"""Losses of several inputs, which take them by position or by name."""

from functools import cache, cached_property
from inspect import Parameter, Signature
from itertools import compress
from typing import Any, ClassVar, NamedTuple

lazy import sympy as sp

from lossbook.core.arrays import Array
from lossbook.core.calculus import symbol, vector
from lossbook.core.domains import REAL, Domain
from lossbook.core.driver import Batch, Blocks
from lossbook.core.inputs import as_array, checked, mismatch
from lossbook.core.loss import Loss
from lossbook.core.multiclass import arranged
from lossbook.core.weights import Reduction


class Input(NamedTuple):
    """One input of a loss."""

    name: str
    letter: str  # what the formula calls it
    domain: Domain = REAL
    size: int = 0  # 0 for one number a case; for a vector, its length in the formula
    trained: bool = True


class MultiInputLoss(Loss):
    """A loss written in the `inputs` that it declares. Vectors lie along the last axis.

    `gradient` and `hessian` return a tuple, with one array for each trained input in order, or the
    array alone if only one input is trained.
    """

    inputs: ClassVar[tuple[Input, ...]]

    @property
    def domains(self) -> dict[str, Domain]:
        """The values that each input, by its letter, and each parameter may take."""
        declared = {
            name: domain for name, domain in super().domains.items() if name in self.parameters
        }
        return {item.letter: item.domain for item in self.inputs} | declared

    @property
    def symbols(self) -> dict[str, tuple[sp.Symbol, ...]]:
        """The symbols that stand for each input in `formula`."""
        return {i.name: vector(i.letter, i.size) or (symbol(i.letter),) for i in self.inputs}

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        """The symbols by which `derivative` differentiates: those of the trained inputs."""
        return tuple(s for item in self.inputs if item.trained for s in self.symbols[item.name])

    @property
    def formula(self) -> sp.Expr:
        """One case's loss in SymPy, with short vectors and a symbol for each parameter."""
        symbols = self.symbols
        return self._define(
            *(symbols[i.name] if i.size else symbols[i.name][0] for i in self.inputs)
        )

    def __call__(
        self, *inputs: Any, sample_weight: Any = None, reduction: Reduction = "mean", **named: Any
    ) -> Any:
        """The loss: its weighted "mean" or "sum" over the cases, or with "none" each case's."""
        return self._run(self._batch(*inputs, **named), True, 0, sample_weight, reduction)[0]

    def gradient(
        self, *inputs: Any, sample_weight: Any = None, reduction: Reduction = "mean", **named: Any
    ) -> Any:
        """The derivative of the same call by each trained input."""
        return self._run(self._batch(*inputs, **named), False, 1, sample_weight, reduction)[1]

    def hessian(
        self, *inputs: Any, sample_weight: Any = None, reduction: Reduction = "mean", **named: Any
    ) -> Any:
        """The second derivative of the same call by each entry of each trained input."""
        return self._run(self._batch(*inputs, **named), False, 2, sample_weight, reduction)[1]

    def value_and_gradient(
        self, *inputs: Any, sample_weight: Any = None, reduction: Reduction = "mean", **named: Any
    ) -> tuple[Any, Any]:
        """The loss and its gradient, sharing the work that they have in common."""
        return self._run(self._batch(*inputs, **named), True, 1, sample_weight, reduction)

    @cached_property
    def _names(self) -> list[str]:
        return [item.name for item in self.inputs]

    @cached_property
    def _trained(self) -> list[bool]:
        return [item.trained for item in self.inputs]

    def _arrays(self, *inputs: Any, **named: Any) -> tuple[Array, ...]:
        if named or len(inputs) != len(self.inputs):
            signature = _signature(self.inputs)
            try:
                inputs = signature.bind(*inputs, **named).args
            except TypeError as error:
                raise TypeError(f"{type(self).__name__} takes {signature}: {error}.") from None
        return tuple(map(as_array, self._names, inputs, strict=True))

    def _batch(self, *inputs: Any, **named: Any) -> Batch:
        arrays = self._arrays(*inputs, **named)
        trained = tuple(compress(arrays, self._trained))
        first, shape = self.inputs[self._trained.index(True)], trained[0].shape
        if first.size and not shape:
            raise ValueError(f"{first.name} is one number, but must hold a vector for each case.")
        cases = shape[:-1] if first.size else shape
        for k, item in enumerate(self.inputs):
            if arrays[k].shape != (wanted := shape if item.size else cases):
                advice = f"Give {item.name} the shape {wanted}."
                raise mismatch(item.name, arrays[k], first.name, shape, advice)
        return self._kernel, arrays, trained, cases

    def _kernel(self, with_value: bool, order: int, dtype: Any, blocks: Blocks) -> Any:
        arrays: Blocks = ()
        for k, (name, _, domain, size, _) in enumerate(self.inputs):
            array = checked(name, blocks[k], domain, dtype, self.advice)
            arrays += (arranged(array) if size else array,)
        return self._compute(with_value, order, arrays)


@cache
def _signature(inputs: tuple[Input, ...]) -> Signature:
    return Signature([Parameter(item.name, Parameter.POSITIONAL_OR_KEYWORD) for item in inputs])
