"""The quick paths for short and long arrays give what the plain NumPy calls give."""

import math
from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest

import lossbook as lb
from lossbook.core import quick
from lossbook.core.arrays import (
    FEW,
    SHORT,
    TINY,
    anywhere,
    double_sum,
    everywhere,
    row_leaders,
    row_sums,
    rows_at,
)
from lossbook.core.domains import NON_NEGATIVE, OPEN_UNIT, POSITIVE, UNIT
from lossbook.core.inputs import checked
from lossbook.core.pairwise import AllPairsLoss
from lossbook.samples import sample, varied


@pytest.mark.parametrize("order", "CF")
def test_leaders_and_chosen_rows_in_either_layout(order):
    scores = np.random.default_rng(0).choice([-np.inf, -1, 0, 2, np.inf], (1000, 4))
    scores, rows = np.asarray(scores, order=order), np.arange(1000)
    assert np.array_equal(scores[rows, row_leaders(scores)], scores.max(axis=1))
    assert np.array_equal(rows_at(scores, rows[::3]), scores[::3])


@pytest.mark.parametrize("dtype", [bool, "u1", "i8", "f2", "f4", ">f8", np.longdouble])
@pytest.mark.parametrize("shape", [TINY, TINY + 1, (5, 3), (SHORT, 2)])
def test_a_sum_is_accumulated_in_float64(dtype, shape):
    numbers = np.random.default_rng(0).uniform(0, 200, shape).astype(dtype)
    assert double_sum(numbers) == pytest.approx(math.fsum(numbers.flat), rel=1e-14)


@pytest.mark.skipif(np.finfo(np.longdouble).max <= np.finfo(float).max, reason="no wider type")
@pytest.mark.parametrize("size", [TINY, TINY + 1, SHORT])
def test_a_sum_may_overflow_on_the_way_to_its_mean(size):
    assert lb.AbsoluteError()(0, np.full(size, 1e308)) == pytest.approx(1e308, rel=1e-14)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", np.longdouble])
@pytest.mark.parametrize("shape", [(3,), (5, 3), (2, FEW), (2, FEW + 1), (TINY, 2), (2, 3, 4)])
def test_row_sums(dtype, shape):
    whole = np.random.default_rng(0).integers(9, size=shape).astype(dtype)
    for rows in whole, np.asfortranarray(whole):
        np.testing.assert_array_equal(row_sums(rows), whole.sum(-1, keepdims=True), strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8", np.longdouble])
@pytest.mark.parametrize("domain", [UNIT, OPEN_UNIT, NON_NEGATIVE, POSITIVE], ids=str)
def test_an_interval_refuses_just_what_lies_outside_it(dtype, domain):
    limits = np.finfo(dtype)
    sizes = np.array([0, 1e-45, 0.5, 1, 1 + max(limits.eps, 1e-15), np.inf, np.nan], dtype)
    for pair in map(np.array, product(np.r_[sizes, -sizes], repeat=2)):
        refused = pytest.raises(ValueError, match="y_true")
        with nullcontext() if domain.holds(pair).all() else refused:
            checked("y_true", pair, domain, pair.dtype)


def test_anywhere_and_everywhere():
    for entries in product([False, True], repeat=4):
        square = np.reshape(entries, (2, 2))
        for condition in square, square.T, square[:, 0], square[0, 0]:
            assert anywhere(condition) == condition.any()
            assert everywhere(condition) == condition.all()


@pytest.mark.parametrize("dtype", ["f4", "f8", np.longdouble])
@pytest.mark.parametrize("rows", [9, quick.LONG])
@pytest.mark.parametrize("order", "CF")
def test_quick_functions_match_their_namesakes(dtype, rows, order):
    rng, sizes = np.random.default_rng(0), [0, np.finfo(dtype).smallest_subnormal, 0.3, 2, np.inf]
    size, other = rng.choice(np.array(sizes, dtype), (2, rows, 3))
    a = np.asarray(other * rng.choice(np.array([-1, 1], dtype), (rows, 3)), order=order)
    for ours, theirs in [
        (quick.sign(a), np.sign(a)),
        (quick.copysign(size, a), np.copysign(size, a)),
        (quick.zeros_like(a), np.zeros_like(a)),
    ]:
        np.testing.assert_array_equal(ours, theirs, strict=True)
        np.testing.assert_array_equal(np.signbit(ours), np.signbit(theirs))
    np.testing.assert_array_equal(quick.positive_part(a), np.maximum(a, 0), strict=True)


def test_log1p_by_way_of_log_keeps_its_digits(monkeypatch):
    monkeypatch.setattr(quick, "only_log_is_quick", lambda: True)
    sizes = np.geomspace(1e-37, 1, 10**5)
    a = np.float32([0, -1, *sizes, *-sizes, *(1 / sizes), *(sizes - 1), *np.linspace(-1, 3, 10**5)])
    with np.errstate(divide="ignore"):
        ours, exact = quick.log1p(a), np.log1p(a.astype(float))
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, exact, rtol=4 * np.finfo(np.float32).eps)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("kind", [k for k in lb.LOSSES if not issubclass(k, AllPairsLoss)])
def test_a_case_gives_the_same_in_a_long_batch_as_in_a_short_one(kind, everything, dtype):
    loss = varied(kind())
    inputs = sample(loss, 32, soft=dtype == "f8")
    short = {name: a.astype(dtype) if a.dtype.kind == "f" else a for name, a in inputs.items()}
    long = {name: a.repeat(SHORT // 32, axis=0) for name, a in short.items()}
    results = (everything(loss, batch, reduction="none") for batch in (short, long))
    for few, many in zip(*results, strict=True):
        rounding = 100 * np.finfo(dtype).eps
        np.testing.assert_allclose(many[:: SHORT // 32], few, rtol=rounding, atol=rounding / 10)
