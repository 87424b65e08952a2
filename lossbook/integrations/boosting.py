"""A loss as a custom objective for XGBoost or LightGBM.

Neither library is imported here: an objective is a callable that they are handed.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lossbook.core.arrays import Array
from lossbook.core.loss import Loss
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.stable import sigmoid
from lossbook.integrations.curvature import safeguard
from lossbook.integrations.training import (
    best_constant,
    require_loss,
    require_scores,
    require_slope,
)
from lossbook.multiclass import SoftmaxCrossEntropy

LARGEST = float(np.finfo(np.float32).max)  # Both libraries keep derivatives in single precision.


@dataclass(frozen=True)
class BoostingObjective:
    """What the two libraries' objectives share.

    With `curvature="safe"` a loss that is flat, concave or badly scaled gets a stand-in for its
    second derivative, and squared, logistic and softmax losses give the built-in models. With
    "exact" the derivatives are passed on as they are, or refused if no tree could use them.
    """

    loss: Loss
    curvature: Literal["safe", "exact"] = "safe"

    def __post_init__(self) -> None:
        require_loss(self.loss)
        require_scores(self.loss)
        if self.curvature not in ("safe", "exact"):
            raise ValueError(f"curvature must be 'safe' or 'exact', not {self.curvature!r}.")

    def __call__(self, first: Any, second: Any, sample_weight: Any = None) -> tuple[Array, Array]:
        """Each case's weighted slope and curvature.

        The native interfaces pass (scores, data), and the scikit-learn ones (y, scores, weights).
        """
        y, f, weight = self._read(first, second, sample_weight)
        if not np.ptp(f, axis=0).any():  # The first round.
            require_slope(self.loss, y, f, weight)
        each = np.ones(f.shape) if weight is None else np.broadcast_to(weight, f.T.shape).T
        counted = None if weight is None else weight > 0
        slope = self.loss.gradient(y, f, sample_weight=counted, reduction="none")
        curvature = self.loss.hessian(y, f, sample_weight=counted, reduction="none")
        if not np.isfinite(slope).all():
            raise self._overflow(f)
        if self.curvature == "safe":
            slope, curvature = safeguard(self.loss, y, f, each, slope, curvature)
        elif curvature.min() < 0 or slope.any() and not curvature.any():
            raise ValueError(
                f"The second derivative of {self.loss!r} is "
                f"{'negative at some cases' if curvature.any() else 'zero at every case'}, so "
                "-G/H is no step downhill. Use curvature='safe'."
            )
        if isinstance(self.loss, MulticlassLoss):
            curvature = self._multiclass_curvature(slope, curvature)
        slope, curvature = each * slope, each * curvature
        if max(abs(slope).max(), curvature.max()) > LARGEST:
            raise self._overflow(f)
        return slope, curvature

    def start(self, y: ArrayLike, sample_weight: Any = None) -> Any:
        """The score to start from: the best constant, or an array of one for each class."""
        return best_constant(self.loss, y, sample_weight)

    def _mean(self, first: Any, second: Any, sample_weight: Any) -> float:
        y, f, weight = self._read(first, second, sample_weight)
        return float(self.loss(y, f, sample_weight=weight))

    def _read(self, first: Any, second: Any, weight: Any) -> tuple[Array, Array, Array | None]:
        if hasattr(second, "get_label"):
            first, second, weight = second.get_label(), first, second.get_weight()
        y, f = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
        if not isinstance(self.loss, MulticlassLoss):
            y = y.reshape(f.shape) if y.size == f.size else y  # XGBoost flattens several targets.
        elif f.ndim == 1:
            raise self._one_score()
        return y, f, None if weight is None or not len(weight) else np.asarray(weight, dtype=float)

    def _estimator_start(self, y: Any, sample_weight: Any) -> Any:
        start = self.start(y, sample_weight)
        if np.size(start) == 2:  # Both libraries' classifiers give two classes one score.
            raise self._one_score()
        return start

    def _check_progress(self, y: Any, f: Array, start: Any, weight: Any) -> None:
        before, after = (self._mean(y, scores, weight) for scores in (np.full(f.shape, start), f))
        if after > before - 1e-6 * abs(before):
            warnings.warn(
                f"The model has learnt nothing: its training loss is {after:.6g}, and a constant's "
                f"is {before:.6g}. Check that the loss suits the scale of y, and that the "
                "booster's limits on leaves allow a split.",
                stacklevel=3,
            )

    def _one_score(self) -> ValueError:
        return ValueError(
            f"{self.loss!r} needs a score for each class, but the booster has one a case. For two "
            "classes use a binary loss such as SigmoidCrossEntropy, and for more set num_class."
        )

    def _overflow(self, f: Array) -> ValueError:
        return ValueError(
            f"The derivatives of {self.loss!r} overflow at scores from {f.min():g} to {f.max():g}. "
            "Begin at `objective.start(y)`, rescale y, or lower the learning rate."
        )

    def _multiclass_curvature(self, slope: Array, curvature: Array) -> Array:
        raise NotImplementedError


class XGBoostObjective(BoostingObjective):
    """A loss for XGBoost: `obj=` in `xgboost.train`, or `objective=` in its estimators.

    `fit` sets up an estimator and trains it. With `xgboost.train`, also pass `metric` as
    `custom_metric`, and `start(y)` as the parameter "base_score".
    """

    def fit(self, model: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        """Fit an `XGBRegressor` or `XGBClassifier` with this objective, its start and metric."""
        _require_model(model, "get_booster", "XGBRegressor or XGBClassifier", "xgboost")
        if hasattr(model, "predict_proba") and not np.isin(y, np.arange(len(y))).all():
            raise ValueError(
                "XGBoost takes classes numbered from 0. Number those in y with "
                "np.unique(y, return_inverse=True), or scikit-learn's LabelEncoder."
            )
        start = base = self._estimator_start(y, sample_weight)
        if np.ndim(start):
            base = start.tolist()
        elif hasattr(model, "predict_proba"):
            base = float(sigmoid(start))  # A binary classifier takes base_score as a probability.
        model.set_params(objective=self, eval_metric=self.metric, base_score=base)
        model.fit(X, y, sample_weight=sample_weight, **options)
        f = model.predict(X, output_margin=True, base_margin=options.get("base_margin"))
        self._check_progress(y, f, start, sample_weight)
        return model

    def metric(self, first: Any, second: Any, sample_weight: Any = None) -> Any:
        """The weighted mean loss, for `custom_metric=` or `eval_metric=`. Its name is "metric"."""
        mean = self._mean(first, second, sample_weight)
        return ("metric", mean) if hasattr(second, "get_label") else mean

    def _multiclass_curvature(self, slope: Array, curvature: Array) -> Array:
        """XGBoost's own softmax objective uses |p - y|, which for a label is at least p (1 - p)."""
        if self.curvature == "safe" and isinstance(self.loss, SoftmaxCrossEntropy):
            return np.maximum(curvature, abs(slope))
        return 2.0 * curvature  # All the classes step at once, and each step affects the others.


class LightGBMObjective(BoostingObjective):
    """A loss for LightGBM: the parameter "objective" of `lightgbm.train` or of its estimators.

    `fit` sets up an estimator and trains it. With `lightgbm.train`, also pass `metric` as `feval`
    and `start(y)` as every case's `init_score`, and call `keep_start` afterwards.
    """

    def fit(self, model: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        """Give an `LGBMRegressor` or `LGBMClassifier` this objective, start and metric, and fit it.

        LightGBM knows no link for a custom objective, so even a classifier predicts raw scores.
        """
        _require_model(model, "boosting_type", "LGBMRegressor or LGBMClassifier", "lightgbm")
        labels = np.unique(y, return_inverse=True)[1] if hasattr(model, "predict_proba") else y
        start = self._estimator_start(labels, sample_weight)
        if options.get("init_model") is not None:
            start = 0 * start  # The earlier trees hold it.
        held_out = options.get("eval_y", ())
        held_out = held_out if isinstance(held_out, tuple) else (held_out,)
        pairs = options.get("eval_set") or []
        held_out += tuple(pair[1] for pair in ([pairs] if isinstance(pairs, tuple) else pairs))
        scores = [np.full((len(part), *np.shape(start)), start) for part in (y, *held_out)]
        model.set_params(objective=self, metric="None").fit(
            X,
            y,
            sample_weight=sample_weight,
            init_score=scores[0],
            eval_init_score=scores[1:],
            **{"eval_metric": self.metric, **options},
        )
        self.keep_start(model.booster_, start)
        self._check_progress(labels, model.predict(X, raw_score=True), start, sample_weight)
        return model

    def metric(self, first: Any, second: Any, sample_weight: Any = None) -> Any:
        """The weighted mean loss, for `feval=` or `eval_metric=`. Its name is "metric"."""
        return "metric", self._mean(first, second, sample_weight), False

    @staticmethod
    def keep_start(booster: Any, start: ArrayLike) -> None:
        """Add the starting score to the first trees' leaves, once, after training.

        LightGBM leaves `init_score` out of its predictions and its saved models.
        """
        first = booster.dump_model(num_iteration=1)
        if first["average_output"] or "is_linear=1" in booster.model_to_string(num_iteration=1):
            raise ValueError(
                "A random forest or linear trees cannot hold a starting score. Pass the objective "
                "to LightGBM directly, and it will start from 0."
            )
        for tree in first["tree_info"]:
            index = tree["tree_index"]
            for leaf in range(tree["num_leaves"]):
                value = booster.get_leaf_output(index, leaf) + np.ravel(start)[index]
                booster.set_leaf_output(index, leaf, value)

    def _multiclass_curvature(self, slope: Array, curvature: Array) -> Array:
        """LightGBM's own softmax objective uses p (1 - p) K / (K - 1)."""
        classes = curvature.shape[1]
        return curvature * (classes / (classes - 1))


def _require_model(model: Any, attribute: str, kinds: str, package: str) -> None:
    if isinstance(model, type) or not hasattr(model, attribute):
        raise TypeError(
            f"model must be an instance of {kinds} (pip install {package}), not {model!r}."
        )
