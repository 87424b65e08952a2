"""Our fits against those of libraries that fit the same model."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model, svm

import lossbook as lb
from lossbook import datasets


def fitted(loss, data, penalty=None, outputs=1):
    result = lb.fit(lb.Objective(lb.Linear(outputs=outputs), loss, data.X, data.y, penalty))
    assert result.status == "converged"
    return result.weights


def weights_of(estimator, data):
    estimator.fit(data.X, data.y)
    return np.append(estimator.coef_.T, estimator.intercept_)


def with_constant(data):
    return sm.add_constant(data.X, prepend=False)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_least_squares_and_least_absolute_error_in_any_unit(unit):
    data = datasets.stackloss()
    rescaled = data._replace(y=data.y * unit)
    squares = sm.OLS(data.y, with_constant(data)).fit().params
    assert_allclose(fitted(lb.SquaredError(), rescaled) / unit, squares, rtol=1e-5)
    absolutes = weights_of(linear_model.QuantileRegressor(alpha=0), data)
    assert_allclose(fitted(lb.AbsoluteError(), rescaled) / unit, absolutes, rtol=1e-7)


def test_huber():
    data = datasets.stackloss()
    theirs = sm.RLM(data.y, with_constant(data), sm.robust.norms.HuberT(1.345)).fit(tol=1e-13)
    assert_allclose(fitted(lb.Huber(1.345 * theirs.scale), data), theirs.params, rtol=1e-5)


@pytest.mark.parametrize("quantile", [0.1, 0.9])
def test_quantile_regression(quantile):
    data = datasets.engel()
    theirs = weights_of(linear_model.QuantileRegressor(quantile=quantile, alpha=0), data)
    assert_allclose(fitted(lb.Pinball(quantile), data), theirs, rtol=1e-7)


def test_poisson_regression():
    data = datasets.doctor_visits().take(slice(None, None, 10))
    theirs = sm.GLM(data.y, with_constant(data), sm.families.Poisson()).fit().params
    assert_allclose(fitted(lb.Poisson(), data), theirs, atol=1e-5)


def test_logistic_regression():
    data = datasets.election()
    theirs = sm.Logit(data.y, with_constant(data)).fit(disp=False).params
    assert_allclose(fitted(lb.SigmoidCrossEntropy(), data), theirs, atol=1e-5)


def test_support_vector_machine():
    (data,) = datasets.standardise(datasets.penguins(["Adelie", "Chinstrap"]))
    theirs = weights_of(svm.SVC(kernel="linear", C=1 / (0.02 * len(data.y)), tol=1e-9), data)
    assert_allclose(fitted(lb.Hinge(), data, lb.WeightDecay(0.01)), theirs, rtol=1e-5)


def test_softmax_regression():
    (data,) = datasets.standardise(datasets.penguins())
    estimator = linear_model.LogisticRegression(alpha=0.02 * len(data.y), tol=1e-12)
    ours = fitted(lb.SoftmaxCrossEntropy(), data, lb.WeightDecay(0.01), outputs=3)
    assert_allclose(ours, weights_of(estimator, data), atol=1e-6)


@pytest.mark.parametrize(
    ("penalty", "estimator"),
    [
        (lb.WeightDecay(0.1), linear_model.Ridge(alpha=0.1 * 569)),
        (lb.L1Penalty(0.04), linear_model.Lasso(alpha=0.02, tol=1e-12, max_iter=10**5)),
        (lb.ElasticNet(0.06, 2 / 3), linear_model.ElasticNet(0.04, tol=1e-12, max_iter=10**5)),
    ],
    ids=["ridge", "lasso", "elastic net"],
)
def test_penalised_least_squares_with_its_exact_zeros(penalty, estimator):
    (data,) = datasets.standardise(datasets.breast_cancer())
    ours, theirs = fitted(lb.SquaredError(), data, penalty), weights_of(estimator, data)
    assert_allclose(ours, theirs, atol=1e-6)
    assert np.array_equal(ours == 0, theirs == 0)


def test_a_fit_that_runs_out_of_steps_says_so():
    data = datasets.stackloss()
    objective = lb.Objective(lb.Linear(), lb.SquaredError(), data.X, data.y)
    assert lb.fit(objective, steps=2).status == "stopped"


@pytest.mark.parametrize(
    "loss", [lb.SquaredError(), lb.Huber(), lb.Pinball(0.9), lb.SigmoidCrossEntropy()], ids=repr
)
def test_the_units_and_origins_of_the_inputs_do_not_matter(loss):
    rng = np.random.default_rng(0)
    plain = rng.normal(size=(200, 3))
    y = plain @ [1, 2, 3] + rng.normal(size=200) > 0
    awkward = np.c_[plain * [1e5, 1, 1e-4] + [1e6, 2000, 0], rng.choice([0.3, 0.1 + 0.2], 200)]
    first, second = (lb.fit(lb.Objective(lb.Linear(), loss, X, y)) for X in (plain, awkward))
    assert second.status == "converged"
    assert_allclose(second.predict(awkward), first.predict(plain), atol=1e-5)


@pytest.mark.parametrize("degree", [3, 4, 5])
@pytest.mark.parametrize("penalty", [None, lb.WeightDecay(1e-30), lb.L1Penalty(1e-18)], ids=repr)
@pytest.mark.parametrize(
    ("loss", "estimator"),
    [
        (lb.SquaredError(), linear_model.LinearRegression()),
        (lb.Pinball(0.8), linear_model.QuantileRegressor(quantile=0.8, alpha=0)),
    ],
    ids=["smooth", "kinked"],
)
def test_a_polynomial_in_the_year(degree, penalty, loss, estimator):
    year = np.arange(1950.0, 2021)
    y = np.sin(year / 9) + 0.1 * np.random.default_rng(0).normal(size=len(year))
    X, tame = (x[:, None] ** np.arange(1, degree + 1) for x in (year, (year - 1985) / 35))
    run = lb.fit(lb.Objective(lb.Linear(), loss, X, y, penalty))
    assert run.status == "converged"
    assert_allclose(loss(y, run.predict(X)), loss(y, estimator.fit(tame, y).predict(tame)), 1e-4)


@pytest.mark.parametrize("loss", [lb.SquaredError(), lb.AbsoluteError()], ids=repr)
def test_inputs_that_differ_only_by_rounding_are_not_told_apart(loss):
    rng = np.random.default_rng(0)
    x = rng.normal(size=50)
    y, repeated = x + rng.normal(size=50), np.c_[x, x / 3, 1e6 + x]
    once, thrice = (lb.fit(lb.Objective(lb.Linear(), loss, X, y)) for X in (x, repeated))
    assert_allclose(thrice.predict(repeated), once.predict(x), atol=1e-6)


def test_a_normal_forecast_of_large_targets():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = X @ [1, 3] + rng.normal(size=200)
    small, large = (
        lb.fit(lb.Objective(lb.Linear(outputs=2), lb.GaussianNLL(), X, unit * y)).values[-1]
        for unit in (1, 1e5)
    )
    assert large == pytest.approx(small + np.log(1e5), rel=1e-9)


def test_an_exact_fit_of_large_targets_by_many_weights_has_converged():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 2100)), 1e10 * rng.normal(size=20)
    run = lb.fit(lb.Objective(lb.Linear(), lb.SquaredError(), X, y))
    assert run.status == "converged"
    assert_allclose(run.predict(X), y, rtol=1e-9)
