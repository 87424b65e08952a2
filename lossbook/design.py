"""Chapter 17: two tools for trying out a loss before trusting it."""

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.model_selection import GroupShuffleSplit

from lossbook.core.elementwise import ElementwiseLoss
from lossbook.datasets import Data
from lossbook.fitting import fit
from lossbook.models import Linear
from lossbook.objectives import Objective


def best_constant(loss: ElementwiseLoss, y: ArrayLike) -> float:
    """The one prediction with the least mean loss on these targets, for a convex loss on scores.

    >>> import lossbook as lb
    >>> round(best_constant(lb.AbsoluteError(), [1, 2, 3, 4, 15]), 6)
    3.0
    """
    targets, counts = np.unique(y, return_counts=True)
    bias_alone = Objective(Linear(), loss, np.zeros(len(targets)), targets, sample_weight=counts)
    return float(fit(bias_alone).weights[-1])


def split_by_inputs(data: Data, share: float, seed: int = 0) -> tuple[Data, Data]:
    """Hold out a `share` of the distinct rows of `X`, with every case that has one of those rows.

    Repeated records of one subject would otherwise let a model recognise its test cases.

    >>> data = Data(np.array([[1.0], [2.0], [1.0], [2.0]]), np.arange(4), ("x",))
    >>> sorted(part.y.tolist() for part in split_by_inputs(data, share=0.5))
    [[0, 2], [1, 3]]
    """
    _, groups = np.unique(data.X, axis=0, return_inverse=True)
    splitter = GroupShuffleSplit(n_splits=1, test_size=share, random_state=seed)
    kept, held_out = next(splitter.split(data.X, groups=groups.ravel()))
    return data.take(kept), data.take(held_out)
