"""Every loss's NumPy against its own SymPy formula, evaluated by mpmath."""

from dataclasses import replace
from functools import cache

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

import lossbook as lb
from lossbook.core import quick
from lossbook.core.domains import UNIT
from lossbook.core.elementwise import ElementwiseLoss
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.named import MultiInputLoss
from lossbook.core.pairwise import AllPairsLoss
from lossbook.samples import sample

TOLERANCE = {np.float64: 1e-12, np.float32: 1e-5}
SCALES = {
    np.float64: [1, 1, 1, 0.3, 3, 0.01, 1e-5, 1e-20, 10, 20, 40, 200, 1e4, 1e20],
    np.float32: [1, 1, 0.3, 3, 0.01, 1e-6, 10, 30, 1e3, 1e8],
}
DIGITS = 700  # The textbook forms cancel badly: 1 - σ(z) alone loses |z| / 2.3 digits.


@cache
def oracle(kind, label):
    """A function from inputs and parameters to the value, the gradient and the curvatures."""
    loss = kind()
    if label is None:
        rows = [loss.formula, loss.derivative(1), loss.derivative(2)]
    else:
        rows = [loss.derivative_for(3, label, order) for order in (1, 2)]
        rows.insert(0, loss.formula_for(3, label))
    groups = list(loss.symbols.values())[label is not None :]
    arguments = [s for group in groups for s in group]
    arguments += [sp.Symbol(name, real=True) for name in loss.parameters]
    expressions = [e for row in rows for e in (row if row.is_Matrix else [row])]
    guarded = any(e.has(sp.Piecewise) for e in expressions)
    return sp.lambdify(arguments, expressions, "mpmath", cse=not guarded, docstring_limit=0)


def exact(loss, label, point):
    with mp.workdps(DIGITS):
        numbers = [*point, *loss.parameters.values()]
        return np.array(oracle(type(loss), label)(*map(mp.mpf, numbers)), object)


def domains_by_input(loss):
    if isinstance(loss, MultiInputLoss):
        return {item.name: item.domain for item in loss.inputs}
    return {"y_true": loss.targets, "y_pred": loss.predictions}


@cache
def is_exponential(kind):
    return kind().formula.has(sp.exp)


def cases(loss, dtype, seed):
    """Single cases, from ordinary sizes out into both tails."""
    width = max(map(len, loss.symbols.values())) if not isinstance(loss, AllPairsLoss) else 2
    # Past about 1e3 an exponential tail needs more than DIGITS, and every float has underflowed.
    furthest = 200 if is_exponential(type(loss)) else np.inf
    for k, scale in enumerate(np.repeat(SCALES[dtype], 2)):
        inputs = sample(loss, 2, width, soft=k % 2, seed=1000 * seed + k)
        for name, domain in domains_by_input(loss).items():
            array = inputs[name] if name == "keys" else inputs[name][:1]
            if array.dtype.kind == "f" and domain.low == -np.inf:
                array = array * min(scale, furthest)
            elif domain == UNIT and name == "y_pred":
                array = array ** np.clip(scale, 1e-3, 10)
                array = array / array.sum() if isinstance(loss, MulticlassLoss) else array
            inputs[name] = array.astype(dtype) if array.dtype.kind == "f" else array
        yield inputs


def computed(loss, inputs):
    results = [f(**inputs, reduction="none") for f in (loss, loss.gradient, loss.hessian)]
    parts = [part for r in results for part in (r if isinstance(r, tuple) else [r])]
    return np.concatenate([part.ravel() for part in parts])


def faults(loss, dtype, seed=0):
    """The results that are out of tolerance by more than rounding the inputs could explain."""
    limits = np.finfo(dtype)
    for inputs in cases(loss, dtype, seed):
        arrays = list(inputs.values())
        label = int(arrays.pop(0)[0]) if arrays[0].dtype.kind == "i" else None
        point = np.concatenate([array.ravel() for array in arrays]).tolist()
        got, best = computed(loss, inputs), exact(loss, label, point)
        with np.errstate(all="ignore"):
            want = best.astype(float).astype(dtype)
            wrong = ~np.isclose(got, want, rtol=TOLERANCE[dtype], atol=16 * limits.tiny)
        if wrong.any():
            spread = 0
            for k, x in enumerate(point):
                nudged = [*point[:k], x * (1 - float(limits.eps)), *point[k + 1 :]]
                spread = spread + abs(exact(loss, label, nudged) - best)
            wrong &= spread <= TOLERANCE[dtype] / 4 * abs(best)
        for k in np.flatnonzero(wrong):
            yield f"result {k} at {inputs}: got {got[k]}, exact {want[k]}"


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_numpy_agrees_with_the_formula(loss, dtype):
    assert list(faults(loss, dtype)) == []


def test_so_it_does_by_the_routes_that_long_arrays_take(loss, monkeypatch):
    monkeypatch.setattr(quick, "LONG", 0)
    monkeypatch.setattr(quick, "only_log_is_quick", lambda: True)
    assert list(faults(loss, np.float32, seed=2)) == []


def test_so_it_does_at_the_default_parameters(loss):
    assert list(faults(type(loss)(), np.float64, seed=1)) == []


@pytest.mark.parametrize("method", ["value", "slope", "curvature"])
def test_a_flipped_sign_in_numpy_is_caught(loss, method, monkeypatch):
    original = getattr(type(loss), method)
    before = [computed(loss, inputs) for inputs in cases(loss, np.float64, 0)]

    def flipped(*arguments):
        result = original(*arguments)
        return tuple(-part for part in result) if isinstance(result, tuple) else -result

    monkeypatch.setattr(type(loss), method, flipped)
    after = [computed(loss, inputs) for inputs in cases(loss, np.float64, 0)]
    is_zero = np.array_equal(before, after)  # such as the hinge's curvature
    assert is_zero or next(faults(loss, np.float64), None)


@pytest.mark.parametrize("kind", [lb.Huber, lb.Hinge, lb.CrossEntropy, lb.BradleyTerry])
def test_a_flipped_sign_in_sympy_is_caught(kind):
    class Flipped(kind):
        def definition(self, *inputs, **parameters):
            return -super().definition(*inputs, **parameters)

    assert next(faults(Flipped(), np.float64), None)


@pytest.mark.parametrize("kind", [k for k in lb.LOSSES if issubclass(k, ElementwiseLoss)])
def test_at_kinks_the_slope_is_nearest_zero_and_the_curvature_one_sided(kind):
    """With parameters of ½, every kink lies on a grid of quarters."""
    loss = replace(kind(), **dict.fromkeys(kind().parameters, 0.5))
    grid = np.arange(-6, 9) / 4
    for y in filter(loss.targets.holds, (-1.0, 0.0, 0.5, 1.0)):
        for f in grid[(loss.predictions.low < grid) & (grid < loss.predictions.high)]:
            with mp.workdps(DIGITS):
                sides = [exact(loss, None, [y, f + side * mp.mpf(10) ** -40]) for side in (-1, 1)]
            _, slopes, curvatures = np.array(sides, float).T
            assert loss(y, f) == pytest.approx(float(exact(loss, None, [y, f])[0]), rel=1e-12)
            assert loss.gradient(y, f) == pytest.approx(np.clip(0, *sorted(slopes)), abs=1e-14)
            assert np.isclose(loss.hessian(y, f), curvatures, rtol=0, atol=1e-14).any()


@pytest.mark.parametrize(
    ("kind", "y"), [(lb.SigmoidCrossEntropy, 0.5), (lb.Poisson, 1.0), (lb.Gamma, 1.0)]
)
@pytest.mark.parametrize("dtype", TOLERANCE)
def test_a_slope_keeps_its_digits_where_it_crosses_zero_at_the_origin(kind, y, dtype):
    f = np.outer([-1, 1], np.geomspace(1e-20, 0.5, 60)).ravel().astype(dtype)
    want = [float(exact(kind(), None, [y, float(x)])[1]) for x in f]
    got = kind().gradient(dtype(y), f, reduction="none")
    np.testing.assert_allclose(got, want, rtol=TOLERANCE[dtype])


@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize(
    "loss", [lb.SoftmaxCrossEntropy(share) for share in (0, 1e-9, 0.9, 0.999, 1)], ids=repr
)
def test_any_amount_of_smoothing_keeps_the_digits(loss, dtype):
    assert list(faults(loss, dtype)) == []


def test_formulas_hold_only_real_symbols_and_derivatives_no_impulses(loss):
    names = {s.name for group in loss.symbols.values() for s in group} | set(loss.parameters)
    assert loss.formula.free_symbols == {sp.Symbol(name, real=True) for name in names}
    assert not loss.derivative(2).has(sp.DiracDelta, sp.Heaviside, sp.Derivative)


@pytest.mark.parametrize("kind", [k for k in lb.LOSSES if issubclass(k, MulticlassLoss)])
def test_the_formula_for_other_numbers_of_classes(kind):
    f = [0.125, 0.0625, 0.5, 0.25, 0.0625]
    formula = kind().formula_for(5, label=3)
    values = {f"f_{k}": x for k, x in enumerate(f)} | kind().parameters
    number = formula.subs({s: values[s.name] for s in formula.free_symbols})
    assert float(number) == pytest.approx(kind()(3, f), rel=1e-12)
    with pytest.raises(ValueError, match="label"):
        kind().formula_for(5, label=5)


@pytest.mark.parametrize("label", range(3))
def test_where_rivals_tie_sympy_picks_one_of_them(label):
    slope = lb.CrammerSinger().derivative_for(3, label)
    at_tie = slope.subs({s: int(s.name == "margin") for s in slope.free_symbols})
    assert at_tie[label] == -1 and sorted(at_tie) == [-1, 0, 1]
