"""Infinite, huge and tiny input: the limit, never NaN and never a warning."""

import runpy
from contextvars import Context
from dataclasses import replace
from itertools import product
from math import exp, inf, log, pi

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lossbook as lb
from lossbook.core import driver, events
from lossbook.core.domains import SCORE
from lossbook.samples import sample

needs_extended = pytest.mark.skipif(
    np.finfo(np.longdouble).maxexp <= 1024, reason="this platform has no float wider than float64"
)


def scored(loss):
    """The names of the inputs that may be infinite."""
    if hasattr(loss, "inputs"):
        return [item.name for item in loss.inputs if item.domain == SCORE]
    return ["y_pred"] * (loss.predictions == SCORE)


@pytest.fixture(params=["with extended floats", "without"])
def any_platform(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(driver, "EXTENDED", driver.DOUBLE)


@pytest.fixture
def no_flags(monkeypatch):
    """As in WebAssembly, where NumPy reports no floating-point event."""
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "emscripten")
        context = runpy.run_path(events.__file__)
    monkeypatch.setattr(driver, "WATCHFUL", Context())
    driver.WATCHFUL.run(np.seterr, all="ignore")
    driver.WATCHFUL.run(events.EVENTS.set, context["WATCHFUL"][context["EVENTS"]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("soft", [False, True])
def test_an_infinite_score_gives_the_limit(loss, everything, any_platform, dtype, soft):
    """Against a huge score: a result has either settled by then, or is on its way to infinity."""
    loss = type(loss)()
    for name, sign in product(scored(loss), (-1, 1)):
        inputs = sample(loss, 12, soft=soft)

        def results(size, inputs=inputs, name=name, sign=sign):
            scores = inputs[name].astype(dtype)
            rows = scores.reshape(12, -1)
            rows[np.arange(12), np.arange(12) % rows.shape[1]] = sign * size
            return everything(loss, inputs | {name: scores}, reduction="none")

        for limit, far, near in zip(results(inf), results(1e30), results(1e15), strict=True):
            grows = np.isinf(far) | (abs(far) > 1.5 * abs(near.astype(float)) + 1)
            expected = np.where(grows, np.copysign(inf, far), far)
            assert_allclose(limit, expected, rtol=1e-5, atol=1e-20, equal_nan=False)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_mixture_of_extremes_gives_numbers(loss, everything, dtype):
    limits, rng = np.finfo(dtype), np.random.default_rng(0)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 1, limits.max**0.6, limits.max]
    inputs = sample(loss, 300, soft=True)
    for name, array in inputs.items():
        if array.min() < -1:
            entries = rng.choice(sizes + [inf] * (name in scored(loss)), array.shape)
            entries *= rng.choice([-1, 1], array.shape)
            if array.ndim == 2:  # A row needs one class that is not masked, or a direction.
                entries[:, 0] = np.where(np.isin(entries[:, 0], [0, -inf]), 1, entries[:, 0])
            inputs[name] = entries.astype(dtype)
    if dtype == np.float32 or np.finfo(np.longdouble).maxexp > 1024:
        assert not any(np.isnan(r).any() for r in everything(loss, inputs, reduction="none"))


@pytest.mark.parametrize("size", [1e-300, 1e-30, 1e30, 1e300])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@needs_extended
def test_extreme_parameters_give_numbers(loss, everything, size, dtype):
    inputs = {k: a.astype(dtype) if a.dtype.kind == "f" else a for k, a in sample(loss).items()}
    for name in loss.parameters:
        if loss.domains[name].holds(size):
            results = everything(replace(loss, **{name: size}), inputs)
            assert not any(np.isnan(result).any() for result in results)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_a_case_of_weight_zero_counts_for_exactly_nothing(loss, everything, reduction):
    inputs, weights = sample(loss), np.array([0.0, 0, 1, 2, 3, 4, 5, 6])
    expected = everything(loss, inputs, sample_weight=weights, reduction=reduction)
    for name in scored(loss):
        inputs[name][:2].T[...] = inf, -inf
    if loss.predictions.high == 1:
        inputs["y_pred"][:2] = [0, 1] if inputs["y_pred"].ndim == 1 else [[1, 0, 0], [0, 1, 0]]
    results = everything(loss, inputs, sample_weight=weights, reduction=reduction)
    for result, other in zip(results, expected, strict=True):
        assert_allclose(result, other, rtol=1e-13, atol=0, equal_nan=False)


def f32(*numbers):
    return np.array(numbers, np.float32)


# Each row is a loss, its inputs, and its value, gradient and curvature.
LIMITS = [
    (lb.Cauchy(), 0, 1e200, 200 * log(10), 1e-200, 0),
    (lb.PseudoHuber(2), 0, -1e200, 2e200, -2, 0),
    (lb.PseudoHuber(), 0, 1e100, 1e100, 1, 1e-300),
    (lb.Tukey(6), 0, 1e200, 6, 0, 0),
    (lb.LogCosh(), 0, -1e308, 1e308, -1, 0),
    (lb.Huber(), 0, 1e308, 1e308, 1, 0),
    (lb.SquaredError(), 0, 1e200, inf, 2e200, 2),
    (lb.Poisson(), 0, -inf, 0, 0, 0),
    (lb.Poisson(), 2, inf, inf, inf, inf),
    (lb.Gamma(), 2, -inf, inf, -inf, inf),
    (lb.Gamma(), exp(700), 800, 800, 1, exp(-100)),
    (lb.SigmoidFocal(0), 1, -inf, inf, -1, 0),
    (lb.SigmoidCrossEntropy(), 0.25, inf, inf, 0.75, 0),
    (lb.SigmoidCrossEntropy(), 1, -0.0, log(2), -0.5, 0.25),
    (lb.BinaryCrossEntropy(), 0, 0, 0, 1, 1),
    (lb.BinaryCrossEntropy(), 1, 1, 0, -1, 1),
    (lb.BinaryCrossEntropy(), 1, -0.0, inf, -inf, inf),
    (lb.BinaryCrossEntropy(), 0, 1, inf, inf, inf),
    (lb.CrossEntropy(), [1, 0], [1, 0], 0, [-1, 0], [1, 0]),
    (lb.CrossEntropy(), 1, [1, 0], inf, [0, -inf], [0, inf]),
    (lb.KLDivergence(), [0.5, 0.5, 0], [1, 0, 0], inf, [-0.5, -inf, 0], [0.5, inf, 0]),
    (lb.SoftmaxCrossEntropy(), 0, [inf, inf, 0], log(2), [-0.5, 0.5, 0], [0.25, 0.25, 0]),
    (lb.SoftmaxCrossEntropy(), 0, [-inf, 0], inf, [-1, 1], [0, 0]),
    (lb.SoftmaxCrossEntropy(), [1, 0], [inf, -inf], 0, [0, 0], [0, 0]),
    (lb.SoftmaxCrossEntropy(), [1, 0], [50, 0], exp(-50), [-exp(-50), exp(-50)], [exp(-50)] * 2),
    (lb.SoftmaxCrossEntropy(), 0, [1e308, -1e308], 0, [0, 0], [0, 0]),
    (lb.SoftmaxCrossEntropy(0.5), 0, [0, -inf], inf, [0.25, -0.25], [0, 0]),
    (lb.SoftmaxCrossEntropy(1), 1, [0, -inf], inf, [0.5, -0.5], [0, 0]),
    (lb.GeneralizedCrossEntropy(0.5), 0, [-inf, 0], 2, [0, 0], [0, 0]),
    (lb.WestonWatkins(), 0, [1e20, 1e20, -inf], 1, [-1, 1, 0], [0, 0, 0]),
    (lb.CrammerSinger(), 0, [0, -inf, -inf], 0, [0, 0, 0], [0, 0, 0]),
    (lb.GaussianNLL(), 1, [1, -inf], -inf, [0, 1], [inf, 0]),
    (lb.GaussianCRPS(), 1, [1, -inf], 0, [0, 0], [inf, 0]),
    (lb.SoftDice(), [0, 0], [0, 0], 0, [0, 0], [0, 0]),
    (lb.SoftDice(), [0, 0], [1e-200, 0], 1, [0, 0], [0, 0]),
    (lb.Distillation(1), [0, 0, -inf], [1, 1, -inf], 0, [0, 0, 0], [0.25, 0.25, 0]),
]


@pytest.mark.parametrize(("loss", "y", "f", "value", "gradient", "hessian"), LIMITS)
def test_known_limits(loss, y, f, value, gradient, hessian, any_platform):
    assert_allclose(loss(y, f), value, rtol=1e-12)
    assert_allclose(loss.gradient(y, f), gradient, rtol=1e-12)
    assert_allclose(loss.hessian(y, f), hessian, rtol=1e-12)


@pytest.mark.parametrize("row", LIMITS)
def test_the_limits_need_no_flags(row, no_flags):
    test_known_limits(*row, any_platform=None)


@pytest.mark.parametrize(
    ("loss", "y"),
    [
        *product(map(lb.SoftmaxCrossEntropy, (0, 0.1, 1)), (0, [0.5, 0.5], [1, 0])),
        (lb.GeneralizedCrossEntropy(), 0),
        (lb.Distillation(), [0, 0]),
        (lb.Distillation(), [0, -inf]),
    ],
)
def test_a_row_with_every_class_masked_has_no_limit(loss, y):
    for method, reduction in product((loss, loss.gradient, loss.hessian), ("mean", "none")):
        with pytest.raises(ValueError, match="every class.*sample_weight"):
            method([y], [[-inf, -inf]], reduction=reduction)
        masked = method([y, y], [[-inf, -inf], [0, 1]], sample_weight=[0, 1], reduction="none")
        assert not masked[0].any()


def test_single_precision_overflows_only_if_the_result_does():
    square = lb.SquaredError()
    assert square(f32(0, 0, 0, 0), f32(2e19, 0, 0, 0)) == pytest.approx(1e38)
    assert square(f32(0, 0), f32(1.5e19, 1.5e19), reduction="sum") == inf
    assert lb.Pinball()(f32(-3e38), f32(3e38)) == pytest.approx(3e38)
    assert lb.Cauchy()([1e200], f32(0)) == pytest.approx(200 * log(10))
    assert lb.Cauchy(1e30)(f32(0), f32(2)) == pytest.approx(2)
    assert square(f32(0), f32(1e20), sample_weight=[1e-10], reduction="sum") == pytest.approx(1e30)


def test_a_huge_weight_can_rescue_a_tiny_loss():
    got = lb.Exponential()(f32(1), f32(120), sample_weight=[1e30], reduction="sum")
    assert_allclose(got, 1e30 * exp(-120), rtol=1e-5)


@needs_extended
def test_double_precision_overflows_only_if_the_result_does():
    assert lb.AbsoluteError()([0, 0], [1e308, 1e308]) == 1e308
    assert lb.Pinball()(-1e308, 1e308) == 1e308
    assert lb.Tukey(1e200)(0, 2) == lb.Cauchy(1e200)(0, 2) == lb.PseudoHuber(1e200)(0, 2) == 2
    got = lb.AbsoluteError()([0, 0], [0, 1e300], sample_weight=[1e200, 1e-200])
    assert_allclose(got, 1e-100, rtol=1e-12)


def test_the_smallest_weight_still_counts_an_infinite_loss():
    assert lb.Hinge()([1, 1], f32(0, -inf), sample_weight=[1, 1e-300]) == inf


def test_sums_are_accumulated_in_double_precision():
    f = np.r_[2.0**24, np.ones(2), -(2.0**24)].astype(np.float32)
    assert lb.Gamma()(np.float32(1e-30), f[:3], reduction="sum") == 2**24 + 2
    nll = lb.GaussianNLL()(np.zeros(10**5, "f2"), np.zeros((10**5, 2), "f2"))
    assert nll == pytest.approx(log(2 * pi) / 2, rel=1e-6)


def test_the_callers_error_settings_neither_matter_nor_change(loss, everything):
    inputs = sample(loss)
    for name in scored(loss):
        inputs[name] *= 1000
    with np.errstate(all="raise"):
        everything(loss, inputs)
        assert set(np.geterr().values()) == {"raise"}
