"""Activations and penalties against their SymPy formulas, and models against finite differences."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import lossbook as lb
from lossbook.core.stable import tanh_and_slope

NET_INPUTS = [-300, -40, -3, -1e-9, 0, 0.5, 20, 40, 300]
PENALTIES = [lb.WeightDecay(0.3), lb.L1Penalty(0.3), lb.ElasticNet(0.3, l1_ratio=0.2)]


def exactly(arguments, expression, *point):
    with mpmath.workdps(400):
        return float(sp.lambdify(arguments, expression, "mpmath")(*map(mpmath.mpf, point)))


@pytest.mark.parametrize("activation", [lb.identity, lb.logistic, lb.tanh], ids=repr)
def test_activation_matches_its_formula(activation):
    z = sp.Symbol("z", real=True)
    formula, points = activation.formula(z), np.array(NET_INPUTS)
    assert_allclose(activation(points), [exactly([z], formula, x) for x in points], rtol=1e-13)
    slopes = [exactly([z], formula.diff(z), x) for x in points]
    assert_allclose(activation.backward(points, np.ones(len(points))), slopes, rtol=1e-13)


def test_a_hidden_layer_keeps_the_digits_of_tanh_and_its_slope():
    z = np.outer([-1, 0, 1], np.geomspace(1e-12, 300, 2000))
    value, slope = tanh_and_slope(z)
    assert_allclose(value, np.tanh(z), rtol=1e-13)
    assert_allclose(slope, np.cosh(z) ** -2, rtol=1e-13)


@pytest.mark.parametrize("scores", [(0.5, -1, 2), (45, 0, 1), (-200, 100, 0)])
def test_softmax_matches_its_formula(scores):
    z, slope = sp.symbols("z:3", real=True), [1, -2, 3]
    p = lb.softmax.formula(z)
    assert_allclose(lb.softmax(scores), [exactly(z, entry, *scores) for entry in p], rtol=1e-13)
    expected = [exactly(z, entry, *scores) for entry in p.jacobian(z).T * sp.Matrix(slope)]
    got = lb.softmax.backward(np.array(scores, float), np.array(slope, float))
    assert_allclose(got, expected, rtol=1e-13)


@pytest.mark.parametrize("penalty", PENALTIES, ids=repr)
def test_penalty_matches_its_formula(penalty):
    def at(formula, w):
        values = vars(penalty) | {"w": w}
        return float(formula.subs({symbol: values[symbol.name] for symbol in formula.free_symbols}))

    weights = [-2.5, 0, 1e-3, 4]
    assert penalty(weights) == pytest.approx(sum(at(penalty.formula, w) for w in weights))
    assert_allclose(penalty.gradient(weights), [at(penalty.derivative(), w) for w in weights])


@pytest.mark.parametrize("model", [lb.Linear, lb.Perceptron, lb.RadialBasis])
@pytest.mark.parametrize(
    ("output", "loss"),
    [
        ({}, lb.SquaredError()),
        ({"activation": lb.logistic}, lb.BinaryCrossEntropy()),
        ({"outputs": 3}, lb.SoftmaxCrossEntropy()),
        ({"outputs": 3, "activation": lb.softmax}, lb.CrossEntropy()),
    ],
)
def test_objective_gradient_matches_finite_differences(model, output, loss):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(12, 2)), rng.integers(2, size=12), rng.random(12)
    objective = lb.Objective(model(**output), loss, X, y, PENALTIES[2], sample_weight=weights)
    w = objective.start() + rng.normal(size=objective.start().shape) / 3
    differences = [(objective(w + h) - objective(w - h)) / 2e-6 for h in 1e-6 * np.eye(len(w))]
    value, gradient = objective.value_and_gradient(w)
    assert value == pytest.approx(objective(w), rel=1e-14)
    assert_allclose(gradient, differences, rtol=1e-6, atol=1e-8)
