"""Custom objectives, in the real XGBoost and LightGBM."""

import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import lossbook as lb
from lossbook.symbolic import sigma

xgb = pytest.importorskip("xgboost")
lgb = pytest.importorskip("lightgbm")


def sample(seed, n=900):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return X, 2 * np.sin(X[:, 0]) + X[:, 1] + 0.5 * rng.normal(size=n)


X, Y = sample(0)
X_NEW, Y_NEW = sample(1)
WEIGHTS = np.random.default_rng(2).integers(0, 4, len(Y)).astype(float)
BINARY, CLASSES = (Y > 1).astype(int), np.digitize(Y, [-1, 0.5, 2])
OBJECTIVES = {"xgboost": lb.XGBoostObjective, "lightgbm": lb.LightGBMObjective}
BUILT_IN = [
    (lb.SquaredError(), Y, "reg:squarederror", "regression"),
    (lb.SigmoidCrossEntropy(), BINARY, "binary:logistic", "binary"),
    (lb.SoftmaxCrossEntropy(), CLASSES, "multi:softprob", "multiclass"),
]

libraries = pytest.mark.parametrize("library", OBJECTIVES)
weighted = pytest.mark.parametrize("weight", [None, WEIGHTS], ids=["unweighted", "weighted"])
built_in = pytest.mark.parametrize("case", BUILT_IN, ids=["squared", "logistic", "softmax"])


def estimator(library, classifier=False, **settings):
    settings = {"n_estimators": 25, "max_depth": 3, "learning_rate": 0.3, "n_jobs": 1} | settings
    if library == "xgboost":
        return (xgb.XGBClassifier if classifier else xgb.XGBRegressor)(**settings)
    return (lgb.LGBMClassifier if classifier else lgb.LGBMRegressor)(verbose=-1, **settings)


def scores(model, X):
    raw = "output_margin" if isinstance(model, xgb.XGBModel) else "raw_score"
    return model.predict(X, **{raw: True})


@weighted
@built_in
def test_native_xgboost_matches_its_own_objective(case, weight):
    loss, y, name, _ = case
    objective, data, log = lb.XGBoostObjective(loss), xgb.DMatrix(X, y, weight=weight), {}
    settings = {"max_depth": 3, "nthread": 1, "base_score": 0.25}
    settings |= {"num_class": 4} if y is CLASSES else {}
    start = {"base_score": lb.logistic(0.25)} if y is BINARY else {}  # there, a probability
    theirs = xgb.train(settings | start | {"objective": name}, data, 10)
    options = {"evals": [(data, "train")], "evals_result": log, "verbose_eval": False}
    ours = xgb.train(settings, data, 10, obj=objective, custom_metric=objective.metric, **options)
    f = ours.predict(data, output_margin=True)
    assert_allclose(f, theirs.predict(data, output_margin=True), atol=1e-4)
    assert log["train"]["metric"][-1] == pytest.approx(loss(y, f, sample_weight=weight), abs=1e-5)


@weighted
@built_in
def test_native_lightgbm_matches_its_own_objective(case, weight):
    loss, y, _, name = case
    objective, log = lb.LightGBMObjective(loss), {}
    settings = {"num_leaves": 8, "num_threads": 1, "verbose": -1, "lambda_l2": 1}
    settings |= {"num_class": 4} if y is CLASSES else {}
    theirs = lgb.train(settings | {"objective": name}, lgb.Dataset(X, y, weight=weight), 10)
    start = objective.start(y, weight)
    data = lgb.Dataset(X, y, weight=weight, init_score=np.full((len(y), *np.shape(start)), start))
    options = {"valid_sets": [data], "callbacks": [lgb.record_evaluation(log)]}
    ours = lgb.train(
        settings | {"objective": objective}, data, 10, feval=objective.metric, **options
    )
    objective.keep_start(ours, start)
    f = lgb.Booster(model_str=ours.model_to_string()).predict(X)
    difference = f - theirs.predict(X, raw_score=True)
    # Softmax scores are fixed only up to a constant.
    assert_allclose(difference, difference.mean() if y is CLASSES else 0, atol=1e-5)
    assert log["training"]["metric"][-1] == pytest.approx(loss(y, f, sample_weight=weight))


@libraries
@weighted
@built_in
def test_estimators_match_their_own_objectives(library, case, weight):
    loss, y, *_ = case
    ours = OBJECTIVES[library](loss).fit(
        estimator(library, y is not Y, n_estimators=8), X, y, weight
    )
    theirs = estimator(library, y is not Y, n_estimators=8).fit(X, y, sample_weight=weight)
    difference = scores(pickle.loads(pickle.dumps(ours)), X) - scores(theirs, X)
    assert_allclose(difference, difference.mean() if y is CLASSES else 0, atol=1e-4)


@libraries
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1000, 1e5)])
@pytest.mark.parametrize(
    "loss",
    [lb.AbsoluteError(), lb.Pinball(0.9), lb.Huber(), lb.LogCosh(), lb.EpsilonInsensitive()],
    ids=repr,
)
def test_flat_losses_learn_at_any_scale(library, loss, scale, shift):
    objective, y, y_new = OBJECTIVES[library](loss), scale * Y + shift, scale * Y_NEW + shift
    model = objective.fit(estimator(library), X, y)
    constant = np.full(len(y_new), objective.start(y))
    assert loss(y_new, model.predict(X_NEW)) < 0.5 * loss(y_new, constant)


@libraries
@pytest.mark.parametrize("scale", [1, 10, 30])
def test_concave_losses_learn(library, scale):
    for loss in lb.Cauchy(scale / 2), lb.Tukey(3 * scale), lb.from_formula(root_error):
        model = OBJECTIVES[library](loss).fit(estimator(library), X, scale * Y)
        assert np.mean((model.predict(X_NEW) / scale - Y_NEW) ** 2) < 0.25 * Y_NEW.var()


def root_error(y, f):
    return sp.sqrt(abs(f - y))


@libraries
def test_a_pinball_model_has_the_right_coverage(library):
    model = OBJECTIVES[library](lb.Pinball(0.8)).fit(estimator(library, n_estimators=60), X, Y)
    assert np.mean(model.predict(X) >= Y) == pytest.approx(0.8, abs=0.03)


@libraries
def test_a_log_link_recovers_large_means(library):
    mean = 500 * np.exp(2 * np.sign(X[:, 0]))
    counts = np.random.default_rng(0).poisson(mean)
    model = OBJECTIVES[library](lb.Poisson()).fit(estimator(library, n_estimators=40), X, counts)
    assert np.median(abs(np.exp(model.predict(X)) / mean - 1)) < 0.03


@libraries
def test_classification_losses_learn(library):
    own = [
        lb.from_formula(formula, domains={"y": "signs"})
        for formula in (lambda y, f: sigma(-y * f), lambda y, f: sp.exp(-y * f) / 10**6)
    ]
    for loss in lb.Hinge(), lb.SigmoidFocal(), *own:
        model = OBJECTIVES[library](loss).fit(estimator(library, True), X, BINARY)
        assert np.mean((scores(model, X_NEW) > 0) == (Y_NEW > 1)) > 0.85
    for loss in lb.WestonWatkins(), lb.CrammerSinger(), lb.GeneralizedCrossEntropy():
        model = OBJECTIVES[library](loss).fit(estimator(library, True), X, CLASSES)
        assert np.mean(scores(model, X_NEW).argmax(1) == np.digitize(Y_NEW, [-1, 0.5, 2])) > 0.65


@libraries
@pytest.mark.filterwarnings("ignore:The argument 'eval_set' is deprecated")
def test_early_stopping_watches_the_loss(library):
    loss, model = lb.Pinball(0.9), estimator(library, n_estimators=300, early_stopping_rounds=3)
    held_out = {"eval_set": [(X_NEW, Y_NEW + 50)]}
    OBJECTIVES[library](loss).fit(model, X, Y + 50, **held_out)
    (history,) = (metrics["metric"] for metrics in model.evals_result_.values())
    assert len(history) < 300
    assert min(history) == pytest.approx(loss(Y_NEW + 50, model.predict(X_NEW)), abs=1e-4)


@libraries
def test_with_nothing_to_split_on_the_model_is_the_best_constant(library):
    model = estimator(library, min_child_weight=1e9)
    with pytest.warns(UserWarning, match="learnt nothing"):
        OBJECTIVES[library](lb.Pinball(0.9)).fit(model, X, Y)
    assert_allclose(model.predict(X), np.quantile(Y, 0.9), atol=0.02)


@libraries
def test_a_loss_far_too_steep_for_the_data_is_reported(library):
    linex = lb.from_formula(lambda y, f: sp.exp(f - y) - (f - y) - 1)
    with pytest.warns(UserWarning, match="learnt nothing"):
        OBJECTIVES[library](linex).fit(estimator(library, max_depth=6), X, 200 * Y)


def test_lightgbm_counts_the_start_once_or_refuses():
    objective, y = lb.LightGBMObjective(lb.SquaredError()), Y + 100
    half = objective.fit(estimator("lightgbm", n_estimators=3), X, y)
    resumed = objective.fit(estimator("lightgbm", n_estimators=3), X, y, init_model=half)
    whole = objective.fit(estimator("lightgbm", n_estimators=6), X, y)
    assert_allclose(resumed.predict(X), whole.predict(X))
    with pytest.raises(ValueError, match="cannot hold a starting score"):
        objective.fit(estimator("lightgbm", linear_tree=True), X, y)


def test_starting_scores():
    def start(loss, y, weight=None):
        return lb.XGBoostObjective(loss).start(y, weight)

    assert start(lb.SquaredError(), [0, 10], [3, 1]) == pytest.approx(2.5)
    assert start(lb.AbsoluteError(), [1e6, 1e6 + 1, 1e9]) == pytest.approx(1e6 + 1, abs=1e-3)
    assert start(lb.Poisson(), [0, 0, 3e6]) == pytest.approx(np.log(1e6))
    assert start(lb.SigmoidCrossEntropy(), [0, 0, 0, 1]) == pytest.approx(-np.log(3))
    assert start(lb.Hinge(), [0, 0, 0, 1]) == 0
    assert_allclose(lb.softmax(start(lb.SoftmaxCrossEntropy(), [0, 1, 2, 2])), [0.25, 0.25, 0.5])


def test_exact_curvature_is_passed_on():
    objective = lb.XGBoostObjective(lb.SquaredError(), curvature="exact")
    assert_allclose(objective([0, 0], [1, 2], [1, 3]), [[2, 12], [2, 6]])


@libraries
@pytest.mark.parametrize(
    ("loss", "curvature", "y", "message"),
    [
        (lb.AbsoluteError(), "exact", Y, "zero at every case"),
        (lb.Cauchy(), "exact", Y, "negative at some cases"),
        (lb.Tukey(), "safe", 1000 * Y, "no gradient"),
        (lb.ZeroOne(), "safe", BINARY, "no gradient"),
        (lb.BinaryCrossEntropy(), "safe", BINARY, "SigmoidCrossEntropy"),
        (lb.SquaredError(), "newton", Y, "'safe' or 'exact'"),
    ],
)
def test_refusals(library, loss, curvature, y, message):
    with pytest.raises(ValueError, match=message):
        OBJECTIVES[library](loss, curvature).fit(estimator(library), X, y)


def test_misuse_is_named():
    with pytest.raises(TypeError, match="elementwise or multiclass"):
        lb.XGBoostObjective(lb.Huber)
    with pytest.raises(TypeError, match="pip install xgboost"):
        lb.XGBoostObjective(lb.Huber()).fit(estimator("lightgbm"), X, Y)
    with pytest.raises(ValueError, match="a score for each class"):
        lb.XGBoostObjective(lb.SoftmaxCrossEntropy()).fit(estimator("xgboost", True), X, BINARY)
    with pytest.raises(ValueError, match="overflow"):
        lb.XGBoostObjective(lb.Poisson())([1, 1], [0, 1000])


@pytest.mark.parametrize("seed", range(5))
def test_linex_from_formula_to_card_to_model(seed):
    (X, y), (X_new, y_new) = sample(10 + seed, 2000), sample(20 + seed, 2000)
    linex = lb.from_formula(lambda y, f, a: sp.exp(a * (f - y)) - a * (f - y) - 1, a=2.0)
    card = lb.describe(linex)
    model = lb.XGBoostObjective(linex).fit(estimator("xgboost"), X, y)
    squared = estimator("xgboost").fit(X, y)
    assert "convex" in str(card).lower()
    assert linex(y_new, model.predict(X_new)) < linex(y_new, squared.predict(X_new))


def test_xgboost_says_how_to_number_named_classes():
    objective = lb.XGBoostObjective(lb.SigmoidCrossEntropy())
    with pytest.raises(ValueError, match="LabelEncoder"):
        objective.fit(xgb.XGBClassifier(), [[0], [1]], ["no", "yes"])
