"""Every row of `lossbook.peers` against the library that it describes, on ordinary inputs."""

import json

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import xgboost
from numpy.testing import assert_allclose
from sklearn import metrics

import lossbook as lb
from benchmarks.losses.libraries import PREPARE, function, named_arrays, our_loss
from lossbook.peers import METRICS, OPTAX, PEERS, SKLEARN, TORCH, XGBOOST
from lossbook.samples import sample

CASES, CLASSES = 40, 4
WEIGHTS = np.linspace(0, 3, CASES)
CLOSE = {"rtol": 1e-9, "atol": 1e-12}


def rows(*libraries, smoothed=False):
    chosen = [peer for peer in PEERS if peer.library in libraries and peer.smoothed == smoothed]
    return pytest.mark.parametrize("peer", chosen, ids=lambda peer: f"{peer.loss}-{peer.library}")


def set_up(peer):
    loss = our_loss(peer)
    inputs = sample(loss, CASES, CLASSES, soft=peer.soft)
    arrays, _ = named_arrays(peer, loss, inputs)
    return loss, inputs, arrays, function(peer.factor, peer, loss, arrays)(*arrays.values())


@rows(TORCH, OPTAX, SKLEARN)
@pytest.mark.parametrize("task", ["cases", "both", "weighted"])
def test_value_and_gradient(peer, task):
    loss, inputs, _, factor = set_up(peer)
    weights = WEIGHTS if task == "weighted" else None
    reduction = "none" if task == "cases" else "mean"
    value, gradient = loss.value_and_gradient(**inputs, sample_weight=weights, reduction=reduction)
    if peer.library == SKLEARN:
        gradient = loss.gradient(**inputs, sample_weight=weights, reduction="sum")
    ours = [value, *(gradient if isinstance(gradient, tuple) else [gradient])]
    theirs = PREPARE[peer.library](peer, loss, inputs, task, WEIGHTS)()
    for mine, other in zip(ours, theirs, strict=True):
        assert_allclose(mine, factor * np.asarray(other), **CLOSE)


@rows(TORCH, OPTAX, SKLEARN)
def test_value_alone_and_hessian(peer):
    loss, inputs, _, factor = set_up(peer)
    value, hessian = (
        PREPARE[peer.library](peer, loss, inputs, task, WEIGHTS) for task in ("value", "hessian")
    )
    assert_allclose(loss(**inputs), factor * float(value()), **CLOSE)
    # Where the curvature is 0, scikit-learn reports 1, for its Newton steps.
    if hessian and peer.loss not in ("AbsoluteError", "Pinball"):
        ours = loss.hessian(**inputs, reduction="sum")
        assert_allclose(ours, factor * np.asarray(hessian()), **CLOSE)


@rows(METRICS)
def test_metric(peer):
    loss, inputs, arrays, factor = set_up(peer)
    theirs = function(peer.call, peer, loss, arrays)(*arrays.values())
    assert_allclose(loss(**inputs), factor * theirs, **CLOSE)


@rows(XGBOOST)
def test_objective(peer):
    """One case makes one leaf of weight -g / (h + λ), and the model records h as well."""
    loss, inputs, arrays, factor = set_up(peer)
    strength = 1e4
    settings = function(peer.call, peer, loss, arrays)(*arrays.values())
    settings |= {"eta": 1, "reg_lambda": strength, "min_child_weight": 0, "nthread": 1}
    gradient = loss.gradient(**inputs, reduction="none")
    hessian = loss.hessian(**inputs, reduction="none")
    curvature = eval(peer.curvature, {"gradient": gradient, "hessian": hessian})
    for i in range(10):
        data = xgboost.DMatrix([[0.0]], arrays["y"][[i]], base_margin=arrays["f"][[i]])
        model = json.loads(xgboost.train(settings, data, 1).save_raw("json"))
        trees = model["learner"]["gradient_booster"]["model"]["trees"]
        h = np.array([tree["sum_hessian"][0] for tree in trees])
        g = np.array([-tree["base_weights"][0] for tree in trees]) * (h + strength)
        assert_allclose(factor * g, gradient[i], rtol=1e-4, atol=1e-6)
        assert_allclose(factor * h, np.broadcast_to(curvature, gradient.shape)[i], 1e-4, 1e-6)


@rows(XGBOOST, smoothed=True)
def test_a_smoothed_objective_still_reports_our_loss(peer):
    loss, inputs, arrays, _ = set_up(peer)
    settings = function(peer.call, peer, loss, arrays)(*arrays.values())
    data = xgboost.DMatrix(np.zeros((CASES, 1)), arrays["y"], base_margin=arrays["f"])
    reported = xgboost.train(settings | {"eta": 0}, data, 1).eval(data).rpartition(":")[2]
    assert float(reported) == pytest.approx(loss(**inputs), rel=1e-6)


def boosted_constant(y, **settings):
    data = xgboost.DMatrix(np.zeros((len(y), 1)), y)
    return float(xgboost.train(settings | {"nthread": 1}, data, 100).predict(data)[0])


def test_on_skewed_data_the_smoothed_objectives_settle_where_the_notes_say():
    y = -np.log(np.linspace(0, 1, 2002)[1:-1])  # exponentially distributed
    f = boosted_constant(y, objective="reg:absoluteerror")
    smooth = lb.PseudoHuber(np.sqrt(abs(f - y)).mean() ** 2)
    assert abs(smooth.gradient(y, np.full(len(y), f)).sum()) < 1e-5
    assert np.mean(y < f) > 0.53
    for quantile in 0.1, 0.5, 0.9:
        f = boosted_constant(y, objective="reg:quantileerror", quantile_alpha=quantile)
        assert np.mean(y < f) == pytest.approx(quantile, abs=0.005)


def test_the_peers_clip_where_the_notes_say_and_we_do_not():
    assert lb.BinaryCrossEntropy()([1], [0]) == np.inf
    assert F.binary_cross_entropy(torch.zeros(1), torch.ones(1)) == 100
    assert metrics.log_loss([1], [0.0], labels=[0, 1]) == pytest.approx(36.04, abs=0.01)
    zero = torch.zeros(1)
    assert F.gaussian_nll_loss(zero, zero, zero + 1e-9) == pytest.approx(np.log(1e-6) / 2)


def test_the_other_conventions_in_the_notes():
    f, y = torch.tensor([[0.25, 0.75]]), torch.tensor([[0.5, 0.5]])
    ours = lb.KLDivergence()(y, f)
    assert F.kl_div(f.log(), y, reduction="batchmean").item() == pytest.approx(ours, rel=1e-5)
    with pytest.warns(UserWarning, match="batchmean"):
        assert F.kl_div(f.log(), y).item() == pytest.approx(ours / 2, rel=1e-5)
    assert F.cross_entropy(f, torch.tensor([-100]), reduction="sum") == 0
    halved = metrics.brier_score_loss([0], f.numpy(), labels=[0, 1])
    assert halved == pytest.approx(lb.MulticlassBrier()([0], f) / 2)
