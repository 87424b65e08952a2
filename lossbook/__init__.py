"""The loss functions of machine learning.

>>> import lossbook as lb
>>> lb.Huber(delta=2).value_and_gradient([0, 0], [1, 3])
(np.float64(2.25), array([0.5, 1. ]))
"""

# ruff: noqa: F401

# Each name loads on first use. The losses need NumPy alone, until a formula is asked for.
lazy from lossbook.binary import BinaryCrossEntropy, Hinge, SigmoidCrossEntropy
lazy from lossbook.catalogue import LOSSES
lazy from lossbook.core.loss import Loss
lazy from lossbook.coursework import check
lazy from lossbook.describing import describe
lazy from lossbook.embeddings import Contrastive, InfoNCE, Triplet
lazy from lossbook.estimands import EpsilonInsensitive, Expectile, Pinball
lazy from lossbook.figures.interactive import explore
lazy from lossbook.fitting import fit
lazy from lossbook.imbalance import SigmoidFocal, SoftDice
lazy from lossbook.integrations.boosting import LightGBMObjective, XGBoostObjective
lazy from lossbook.integrations.scikit_learn import LinearClassifier, LinearRegressor, Scorer
lazy from lossbook.language_models import DPO, BradleyTerry, Distillation
lazy from lossbook.likelihood import Gamma, GaussianNLL, KLDivergence, Poisson
lazy from lossbook.models import Linear, Perceptron, RadialBasis
lazy from lossbook.multiclass import CrammerSinger, CrossEntropy, SoftmaxCrossEntropy, WestonWatkins
lazy from lossbook.objectives import Objective, ZeroOne, average_error, total_error
lazy from lossbook.probabilities import Brier, GaussianCRPS, MulticlassBrier
lazy from lossbook.regression import AbsoluteError, Huber, SquaredError
lazy from lossbook.regularisation import ElasticNet, L1Penalty, WeightDecay
lazy from lossbook.robustness import Cauchy, GeneralizedCrossEntropy, LogCosh, PseudoHuber, Tukey
lazy from lossbook.surrogates import Exponential, SquaredHinge
lazy from lossbook.symbolic import check_derivative
lazy from lossbook.symbolic.export import export
lazy from lossbook.symbolic.formula import from_formula
lazy from lossbook.training import descend
lazy from lossbook.units import (
    euclidean_distance,
    identity,
    linear_combination,
    logistic,
    softmax,
    tanh,
)

__all__ = sorted(name for name in dir() if not name.startswith("_"))
