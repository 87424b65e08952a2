"""A scorer and two linear models for scikit-learn, under any suitable loss."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lossbook.binary import SigmoidCrossEntropy
from lossbook.core.arrays import Array
from lossbook.core.domains import UNIT
from lossbook.core.elementwise import ResidualLoss
from lossbook.core.loss import Loss
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.stable import log_sigmoid, softmax
from lossbook.core.weights import weigh
from lossbook.fitting import fit
from lossbook.integrations.training import (
    best_constant,
    classifies,
    require_loss,
    require_scores,
    require_slope,
)
from lossbook.models import Linear
from lossbook.multiclass import SoftmaxCrossEntropy
from lossbook.objectives import Objective, ZeroOne
from lossbook.regression import SquaredError
from lossbook.regularisation import Penalty
from lossbook.units import Activation, identity, logistic
from lossbook.units import softmax as softmax_activation

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("This needs scikit-learn 1.10 or later: pip install scikit-learn") from error


@dataclass(frozen=True)
class Scorer:
    """Minus a fitted model's mean loss, for `scoring=`, where greater is better.

    A classifier is asked for probabilities or for scores, whichever the loss takes. `ZeroOne`
    counts the errors of its `predict`, so the threshold is the classifier's. A regressor's
    predictions go through `link` if there is one: `np.log` turns a predicted mean into the log of
    the mean that `Poisson` takes.
    """

    loss: Loss
    link: Callable[[Array], Array] | None = None

    def __post_init__(self) -> None:
        require_loss(self.loss)

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        if is_classifier(estimator):
            y, f = self._classify(estimator, X, np.asarray(y))
        else:
            f = estimator.predict(X)
            if np.ndim(f) == 1:
                y = column_or_1d(y)
        return -float(self.loss(y, self.link(f) if self.link else f, sample_weight=sample_weight))

    def _classify(self, estimator: Any, X: Any, y: Array) -> tuple[Array, Array]:
        loss, matches = self.loss, y.reshape(-1, 1) == estimator.classes_
        if not matches.any(axis=1).all():
            unseen = y[~matches.any(axis=1)][0]
            raise ValueError(f"y holds the class {unseen}, which the model was not trained on.")
        if isinstance(loss, ZeroOne):
            right = estimator.predict(X) == y.ravel()
            return np.ones(len(right)), np.where(right, np.inf, -np.inf)
        probabilities = loss.predictions == UNIT
        method = "predict_proba" if probabilities else "decision_function"
        if not hasattr(estimator, method):
            raise TypeError(
                f"{loss!r} needs {method}, which {type(estimator).__name__} does not have. "
                f"Choose a loss that takes {'scores' if probabilities else 'probabilities'}."
            )
        f = getattr(estimator, method)(X)
        if isinstance(loss, MulticlassLoss):
            f = _both_classes(f)
        elif probabilities and f.shape[1] == 2:
            f = f[:, 1]
        return _targets(loss, matches.argmax(axis=1), matches.shape[1]), f


def _targets(loss: Loss, labels: Array, classes: int) -> Array:
    """Class numbers as the loss takes them. A binary loss sets each class against the rest."""
    if isinstance(loss, MulticlassLoss):
        return labels
    members = labels == 1 if classes == 2 else labels[:, None] == np.arange(classes)
    if isinstance(loss, ResidualLoss) and not classifies(loss):
        return np.where(members, 1.0, -1.0)
    if not classifies(loss):
        raise ValueError(
            f"{loss!r} does not say how it codes two classes. Make it with "
            "domains={'y': 'signs'} for -1 and +1, or domains={'y': 'binary'} for 0 and 1."
        )
    return members.astype(float)


def _both_classes(scores: Array) -> Array:
    """scikit-learn gives two classes one score: the second's lead over the first."""
    return np.column_stack([-scores / 2, scores / 2]) if scores.ndim == 1 else scores


def _merge_repeats(X: Array, y: Array, sample_weight: Any) -> tuple[Array, Array, Array]:
    """The distinct cases that count, in sorted order, and the total weight of each.

    A loss with kinks can have many minima. This way the one that is found depends neither on the
    order of the rows, nor on whether a case was repeated or given a weight.
    """
    weights, _ = weigh(sample_weight, "sum", y.shape)
    _, first, which = np.unique(np.c_[X, y], axis=0, return_index=True, return_inverse=True)
    totals = np.bincount(which.ravel(), weights).astype(float)
    return X[first[totals > 0]], y[first[totals > 0]], totals[totals > 0]


class _LinearModel(BaseEstimator):
    def __init__(
        self, loss: Loss | None = None, penalty: Penalty | None = None, max_iter: int = 10_000
    ) -> None:
        self.loss = loss
        self.penalty = penalty
        self.max_iter = max_iter

    def _minimise(
        self, model: Linear, loss: Loss, X: Array, y: Array, weight: Any, bias: Any = 0.0
    ) -> tuple[Array, Array]:
        """The weights, with a row for each output, and the biases."""
        if not (self.penalty is None or isinstance(self.penalty, Penalty)):
            raise TypeError(f"penalty must be None or like lb.WeightDecay(), not {self.penalty!r}.")
        objective = Objective(model, loss, X, y, self.penalty, sample_weight=weight)
        start = objective.start()
        start[-model.outputs :] = bias
        require_slope(loss, y, model.predict(start, objective.X), weight)
        result = fit(objective, start=start, steps=self.max_iter)
        if result.status == "diverged":
            raise ValueError(
                f"{loss!r} is infinite or has no minimum here. Rescale y, or penalise."
            )
        if result.status == "stopped":
            message = "The fit stopped short of a minimum. Raise max_iter, or penalise."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.n_iter_ = max(1, len(result.values) - 1)
        weights, biases = model.unpack(result.weights, X.shape[1])
        return weights.T, biases

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_


class LinearRegressor(RegressorMixin, _LinearModel):
    """A linear model that minimises the mean of `loss` (by default squared error) plus `penalty`.

    It predicts the loss's f, which for `Poisson` and `Gamma` is the log of the mean.

    >>> import lossbook as lb
    >>> LinearRegressor(lb.AbsoluteError()).fit([[0], [1], [2], [3]], [1, 3, 50, 7]).coef_.round(6)
    array([2.])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Set `coef_` and `intercept_`."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        X, y, sample_weight = _merge_repeats(X, y, sample_weight)
        loss = SquaredError() if self.loss is None else copy.copy(self.loss)
        require_loss(loss)
        require_scores(loss)
        if isinstance(loss, MulticlassLoss):
            raise TypeError(f"{loss!r} is a multiclass loss. Use LinearClassifier.")
        bias = best_constant(loss, y, sample_weight)
        (self.coef_,), (self.intercept_,) = self._minimise(
            Linear(), loss, X, y, sample_weight, bias
        )
        return self

    def predict(self, X: Any) -> Array:
        """The prediction for each row."""
        return self._scores(X)


class LinearClassifier(ClassifierMixin, _LinearModel):
    """A linear model that minimises the mean of `loss` (by default cross-entropy) plus `penalty`.

    A binary loss sets each of three or more classes against the rest, and the mean is over the
    classes too. A loss on probabilities gets a logistic or softmax output. A loss on residuals
    aims at -1 and +1.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Set `classes_`, `coef_` and `intercept_`."""
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        X, labels, sample_weight = _merge_repeats(X, labels, sample_weight)
        classes = len(self.classes_)
        if classes < 2:
            raise ValueError("y holds only one class, and a classifier needs two or more.")
        loss = copy.copy(self.loss)
        if loss is None:
            loss = SigmoidCrossEntropy() if classes == 2 else SoftmaxCrossEntropy()
        require_loss(loss)
        multiclass = isinstance(loss, MulticlassLoss)
        activation: Activation = identity
        if loss.predictions == UNIT:
            activation = softmax_activation if multiclass else logistic
        else:
            require_scores(loss)
        model = Linear(outputs=classes if multiclass or classes > 2 else 1, activation=activation)
        weights, biases = self._minimise(
            model, loss, X, _targets(loss, labels, classes), sample_weight
        )
        if model.outputs == 2:
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        self.coef_, self.intercept_, self.loss_ = weights, biases, loss
        return self

    def decision_function(self, X: Any) -> Array:
        """A score for each class, or for two classes the second's lead."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the greatest score."""
        best = _both_classes(self.decision_function(X)).argmax(axis=1)
        return self.classes_[best]

    def _gives_probabilities(self) -> bool:
        known = isinstance(self.loss, SigmoidCrossEntropy | SoftmaxCrossEntropy | None)
        return known or getattr(self.loss, "predictions", None) == UNIT

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """Each class's probability. Only cross-entropies and losses on probabilities have this."""
        scores = self.decision_function(X)
        if scores.ndim == 2 and not isinstance(self.loss_, MulticlassLoss):
            scores = log_sigmoid(scores)  # One against the rest: scale the answers to sum to 1.
        return softmax(_both_classes(scores))
