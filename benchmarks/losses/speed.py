"""Time each loss that we share with a peer, over tasks, types and shapes."""

import os
import time
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.losses.libraries import PREPARE, our_loss, prepare_ours
from lossbook.core.multiclass import MulticlassLoss
from lossbook.core.threads import thread_count
from lossbook.peers import OPTAX, PEERS
from lossbook.samples import sample

# One shape for each power of ten, from a hundred numbers to ten million.
SIZES = [(10**power,) for power in range(2, 8)]
ROWS = [(32, 3), (100, 10), (1_000, 10), (100, 1_000), (333_333, 3), (200, 50_000)]
EMBEDDINGS = [(10, 16), (100, 64), (1_000, 128)]
DTYPES = ("float32", "float64")
TASKS = ("both", "value", "hessian", "weighted")
SETTLE = 0.005  # seconds for the previous library's threads to stop spinning
BUDGET = 0.005  # seconds of repeats for each timing, beyond the fewest
FEWEST = 3
CORES = thread_count()


class Cell(NamedTuple):
    """One comparison, with the seconds taken by us and by each library that can do the task."""

    loss: str
    task: str
    dtype: str
    shape: tuple[int, ...]
    size: int  # the power of ten nearest to the numbers in the shape
    ours: float
    theirs: dict[str, float]


def shared_losses():
    """For each loss, and each form of its target, the first row of each library that is timed."""
    groups = {}
    for peer in PEERS:
        if peer.library in PREPARE:
            groups.setdefault((peer.loss, peer.soft), {}).setdefault(peer.library, peer)
    return {
        f"{name} (soft)" if soft and (name, False) in groups else name: list(peers.values())
        for (name, soft), peers in groups.items()
    }


def shapes(loss):
    if type(loss).__name__ == "InfoNCE":  # Its work grows with the square of the cases.
        return EMBEDDINGS
    vectors = isinstance(loss, MulticlassLoss) or any(i.size for i in getattr(loss, "inputs", ()))
    return ROWS if vectors else SIZES


def use_threads(count):
    """Set the threads of PyTorch, of scikit-learn (which is given PyTorch's count) and of ours."""
    torch.set_num_threads(count)
    os.environ["OMP_NUM_THREADS"] = str(count)


def quickest(call):
    """The least time of several calls. The first warms caches and compiles, and so is slower."""
    times = []
    while len(times) < FEWEST or sum(times[1:]) < BUDGET:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    time.sleep(SETTLE)
    return min(times)


def seconds(prepare, counts):
    """The time of a call at whichever thread count suits it best, or None if there is no call."""
    times = []
    for count in counts:
        use_threads(count)
        if (call := prepare()) is None:
            return None
        times.append(quickest(call))
    return min(times)


def cells(name, peers, tasks=TASKS, largest=np.inf):
    """Every timing of one loss. The tasks other than the main one take every second shape."""
    loss = our_loss(peers[0])
    for k, shape in enumerate(shapes(loss)):
        size = np.prod(shape)
        if size > largest:
            continue
        drawn = sample(loss, *shape, soft=peers[0].soft)
        if name == "Poisson":  # Real counts are whole, and those of 1 take extra care.
            drawn["y_true"] = drawn["y_true"].round()
        for dtype, task in product(DTYPES, [t for t in tasks if t == "both" or k % 2 == 0]):
            inputs = {
                key: a.astype(dtype) if a.dtype.kind == "f" else a for key, a in drawn.items()
            }
            job = loss, inputs, task, np.linspace(0.5, 2, shape[0], dtype=dtype)
            theirs = {}
            for peer in peers:
                tried = {CORES} if peer.library == OPTAX else {1, CORES}  # XLA chooses for itself.
                if taken := seconds(partial(PREPARE[peer.library], peer, *job), tried):
                    theirs[peer.library] = taken
            if theirs:
                ours = seconds(partial(prepare_ours, *job), {1, CORES})
                yield Cell(name, task, dtype, shape, 10 ** round(np.log10(size)), ours, theirs)
