"""The same losses in PyTorch, optax, scikit-learn and XGBoost, as plain data.

`make test-peers` runs every `call` below against our loss, and `make bench` times them. This module
imports none of those libraries.
"""

from typing import NamedTuple


class Library(NamedTuple):
    """A library's conventions, and the imports that its calls assume."""

    imports: str
    order: str
    reduction: str


class Peer(NamedTuple):
    """One of our losses in another library: our loss is `factor` times its `call`.

    A call is Python, written in the targets `y` (or `s`, the labels as -1 and +1), the predictions
    `f`, the number of classes `K`, and the names of our loss's inputs and parameters. For XGBoost
    it is the training parameters.
    """

    loss: str
    library: str
    call: str
    note: str = ""
    factor: str = "1"
    soft: bool = False  # whether the call takes distributions in place of labels
    fixed: tuple[tuple[str, float], ...] = ()  # parameters of ours that the library cannot vary
    curvature: str = "hessian"  # the second derivative that XGBoost uses, in terms of the true one
    smoothed: bool = False  # whether XGBoost trains on a smooth stand-in for the loss


TORCH, OPTAX, SKLEARN, XGBOOST = "PyTorch", "optax", "scikit-learn", "XGBoost"
METRICS = "scikit-learn metrics"

LIBRARIES = {
    TORCH: Library(
        "import torch\nimport torch.nn.functional as F",
        "Predictions first.",
        "The mean by default; `reduction` chooses.",
    ),
    OPTAX: Library(
        "import jax.numpy as jnp\nfrom optax import losses",
        "Predictions first.",
        "None: one loss for each case.",
    ),
    SKLEARN: Library(
        "from sklearn import _loss",
        "Targets first. These classes are private, and are what its estimators minimise.",
        "A call gives the weighted mean; `loss` and `gradient` give one number for each case.",
    ),
    METRICS: Library(
        "from sklearn import metrics",
        "Targets first. There are no gradients.",
        "The weighted mean.",
    ),
    XGBOOST: Library(
        "import xgboost",
        "Chosen by name. Here f is the raw score, which XGBoost calls the margin.",
        "The sum, so the penalties weaken as the data grow.",
    ),
}

NO_SMOOTHING = (("label_smoothing", 0.0),)
LOG_INPUT = "Takes log-probabilities."

# fmt: off
PEERS = (
    Peer("ZeroOne", METRICS, "metrics.zero_one_loss(y, f > threshold)",
         "Takes predicted labels, so a tie goes to one class. For us a tie is always wrong."),

    Peer("AbsoluteError", TORCH, "F.l1_loss(f, y, reduction=reduction)"),
    Peer("AbsoluteError", SKLEARN, "_loss.AbsoluteError()"),
    Peer("AbsoluteError", METRICS, "metrics.mean_absolute_error(y, f)"),
    Peer("AbsoluteError", XGBOOST, "dict(objective='reg:absoluteerror')",
         "Reports this loss, but trains on pseudo-Huber with δ = (mean √|r|)². So on skewed data "
         "it misses the median. `reg:quantileerror` at 0.5 comes closer.", smoothed=True),

    Peer("SquaredError", TORCH, "F.mse_loss(f, y, reduction=reduction)"),
    Peer("SquaredError", OPTAX, "losses.squared_error(f, y)", "`l2_loss` is half of this."),
    Peer("SquaredError", SKLEARN, "_loss.HalfSquaredError()", factor="2"),
    Peer("SquaredError", METRICS, "metrics.mean_squared_error(y, f)"),
    Peer("SquaredError", XGBOOST, "dict(objective='reg:squarederror')", factor="2"),

    Peer("Huber", TORCH, "F.huber_loss(f, y, delta=delta, reduction=reduction)"),
    Peer("Huber", TORCH, "F.smooth_l1_loss(f, y, beta=delta, reduction=reduction)",
         "Scaled so that its outer slope is 1.", factor="delta"),
    Peer("Huber", OPTAX, "losses.huber_loss(f, y, delta=delta)"),
    Peer("Huber", SKLEARN, "_loss.HuberLoss(delta=delta)"),

    Peer("BinaryCrossEntropy", TORCH, "F.binary_cross_entropy(f, y, reduction=reduction)",
         "Clips each log at -100, so the loss is never above 100."),
    Peer("BinaryCrossEntropy", METRICS, "metrics.log_loss(y, f)",
         "Clips probabilities at the machine epsilon: in float64 the loss is never above 36.05."),

    Peer("SigmoidCrossEntropy", TORCH,
         "F.binary_cross_entropy_with_logits(f, y, reduction=reduction)"),
    Peer("SigmoidCrossEntropy", TORCH, "F.soft_margin_loss(f, s, reduction=reduction)",
         "Labels are -1 and +1."),
    Peer("SigmoidCrossEntropy", OPTAX, "losses.sigmoid_binary_cross_entropy(f, y)"),
    Peer("SigmoidCrossEntropy", SKLEARN, "_loss.HalfBinomialLoss()",
         "The half is of the deviance, which is twice the cross-entropy."),
    Peer("SigmoidCrossEntropy", XGBOOST, "dict(objective='binary:logistic')"),

    Peer("Hinge", TORCH,
         "F.margin_ranking_loss(f, torch.zeros_like(f), s, margin=1, reduction=reduction)",
         "Labels are -1 and +1. `hinge_embedding_loss` is a different loss."),
    Peer("Hinge", OPTAX, "losses.hinge_loss(f, s)", "Labels must be -1 and +1."),
    Peer("Hinge", METRICS, "metrics.hinge_loss(y, f)"),
    Peer("Hinge", XGBOOST, "dict(objective='binary:hinge')",
         "Uses a curvature of 1 inside the margin.", curvature="abs(gradient)"),

    Peer("CrossEntropy", TORCH, "F.nll_loss(f.log(), y, reduction=reduction)", LOG_INPUT),
    Peer("CrossEntropy", METRICS, "metrics.log_loss(y, f, labels=range(K))",
         "Clips probabilities at the machine epsilon."),

    Peer("SoftmaxCrossEntropy", TORCH, "F.cross_entropy(f, y, reduction=reduction)",
         "Classes are on axis 1, not the last. A label of -100 is ignored.", fixed=NO_SMOOTHING),
    Peer("SoftmaxCrossEntropy", TORCH,
         "F.cross_entropy(f, y, label_smoothing=label_smoothing, reduction=reduction)",
         "Also takes distributions.", soft=True),
    Peer("SoftmaxCrossEntropy", OPTAX, "losses.softmax_cross_entropy_with_integer_labels(f, y)",
         fixed=NO_SMOOTHING),
    Peer("SoftmaxCrossEntropy", OPTAX,
         "losses.softmax_cross_entropy(f, losses.smooth_labels(y, label_smoothing))",
         "Takes distributions.", soft=True),
    Peer("SoftmaxCrossEntropy", SKLEARN, "_loss.HalfMultinomialLoss(n_classes=K)",
         "Labels are floats.", fixed=NO_SMOOTHING),
    Peer("SoftmaxCrossEntropy", XGBOOST, "dict(objective='multi:softprob', num_class=K)",
         "Uses the size of the slope as the curvature.",
         fixed=NO_SMOOTHING, curvature="abs(gradient)"),

    Peer("WestonWatkins", TORCH, "F.multi_margin_loss(f, y, margin=margin, reduction=reduction)",
         "Divides by the number of classes.", factor="K"),

    Peer("CrammerSinger", OPTAX, "losses.multiclass_hinge_loss(f, y)", fixed=(("margin", 1.0),)),
    Peer("CrammerSinger", METRICS, "metrics.hinge_loss(y, f, labels=range(K))",
         fixed=(("margin", 1.0),)),

    Peer("Pinball", SKLEARN, "_loss.PinballLoss(quantile=quantile)"),
    Peer("Pinball", METRICS, "metrics.mean_pinball_loss(y, f, alpha=quantile)"),
    Peer("Pinball", XGBOOST, "dict(objective='reg:quantileerror', quantile_alpha=quantile)",
         "Reports this loss, but trains on a version whose corner is slightly rounded.",
         smoothed=True),

    Peer("Poisson", TORCH, "F.poisson_nll_loss(f, y, reduction=reduction)"),
    Peer("Poisson", SKLEARN, "_loss.HalfPoissonLoss()"),
    Peer("Poisson", XGBOOST, "dict(objective='count:poisson')",
         "Uses a curvature of (2 exp(f) + y) / 3.", curvature="hessian - gradient / 3"),

    Peer("Gamma", SKLEARN, "_loss.HalfGammaLoss()"),
    Peer("Gamma", XGBOOST, "dict(objective='reg:gamma')",
         "Uses a curvature of (2 y exp(−f) + 1) / 3.", curvature="hessian + gradient / 3"),

    Peer("GaussianNLL", TORCH,
         "F.gaussian_nll_loss(f[:, 0], y, (2 * f[:, 1]).exp(), full=True, reduction=reduction)",
         "Takes the variance, and clips it at 1e-6. Leaves out the constant unless `full`."),

    Peer("KLDivergence", TORCH, "F.kl_div(f.log(), y, reduction='none').sum(-1)",
         LOG_INPUT + " Its 'mean' also divides by the number of classes: ours is its 'batchmean'.",
         soft=True),
    Peer("KLDivergence", OPTAX, "losses.kl_divergence(jnp.log(f), y)", LOG_INPUT, soft=True),

    Peer("PseudoHuber", XGBOOST, "dict(objective='reg:pseudohubererror', huber_slope=delta)",
         "Uses the slope divided by the residual as the curvature.",
         curvature="hessian ** (1 / 3)"),
    Peer("LogCosh", OPTAX, "losses.log_cosh(f, y)"),
    Peer("Exponential", SKLEARN, "_loss.loss.ExponentialLoss()", "Labels are 0 and 1."),

    Peer("Brier", METRICS, "metrics.brier_score_loss(y, f)"),
    Peer("MulticlassBrier", METRICS, "metrics.brier_score_loss(y, f, labels=range(K))",
         "Halved if there are two classes."),

    Peer("SigmoidFocal", OPTAX, "losses.sigmoid_focal_loss(f, y, gamma=gamma)",
         "Its `alpha` is a `sample_weight` for us."),

    Peer("Triplet", TORCH,
         "F.triplet_margin_with_distance_loss(anchor, positive, negative, margin=margin, "
         "distance_function=lambda a, b: (a - b).square().sum(-1), reduction=reduction)",
         "`triplet_margin_loss`, here and in optax, uses distances that are not squared."),

    Peer("InfoNCE", TORCH,
         "F.cross_entropy(F.normalize(queries) @ F.normalize(keys).T / temperature, "
         "torch.arange(len(queries)), reduction=reduction)",
         "Not built in. `normalize` accepts a zero vector, which we refuse."),

    Peer("Distillation", TORCH,
         "F.kl_div((student / temperature).log_softmax(-1), (teacher / temperature).softmax(-1), "
         "reduction='none').sum(-1)", "Not built in.", factor="temperature**2"),

    Peer("BradleyTerry", TORCH, "-F.logsigmoid(chosen - rejected)", "Not built in."),

    Peer("DPO", TORCH,
         "-F.logsigmoid(beta * ((chosen - reference_chosen) - (rejected - reference_rejected)))",
         "Not built in."),
)
# fmt: on
