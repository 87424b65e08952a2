"""Large inputs: blocks, threads, forks, memory, and what importing the package loads."""

import multiprocessing
import os
import subprocess
import sys
import textwrap
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lossbook as lb
from lossbook.core import blocks, threads
from lossbook.core.pairwise import AllPairsLoss
from lossbook.samples import sample


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 128)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


@pytest.mark.parametrize("reduction", ["mean", "none"])
def test_blocks_change_only_rounding_and_threads_nothing(loss, everything, monkeypatch, reduction):
    cases = 60 if isinstance(loss, AllPairsLoss) else (3, 20)
    inputs = sample(loss, cases, soft=reduction == "none")
    options = {"sample_weight": np.arange(np.ravel(cases)[0]), "reduction": reduction}
    whole = everything(loss, inputs, **options)
    monkeypatch.setattr(blocks, "BLOCK", 128)
    runs = []
    for count in "1", "3":
        monkeypatch.setenv("OMP_NUM_THREADS", count)
        runs.append(everything(loss, inputs, **options))
    for expected, alone, shared in zip(whole, *runs, strict=True):
        assert_allclose(alone, expected, rtol=1e-12, atol=1e-14)
        assert_array_equal(alone, shared)


@pytest.mark.parametrize("cases", [(1,), (5,), (100,), (3, 40), (40, 3), (2, 3, 50)])
@pytest.mark.parametrize("width", [8, 24, 800])
def test_blocks_cover_every_case_once(small_blocks, cases, width):
    visits = np.zeros(cases)
    for index in blocks.partition(cases, width):
        visits[index] += 1
        assert visits[index].size * width <= max(blocks.BLOCK, width)
    assert (visits == 1).all()


def test_blocks_divide_evenly_between_two_threads(small_blocks):
    for cases in range(1000, 1100):
        sizes = [np.empty(cases)[index].size for index in blocks.partition((cases,), 1)]
        assert len(sizes) % 2 == 0 and max(sizes) - min(sizes) < len(sizes)


def test_threads_share_the_work_and_do_not_pile_up(small_blocks):
    before, meeting = threading.active_count(), threading.Barrier(3, timeout=30)

    def work(block):
        meeting.wait()
        return block

    for _ in range(10):
        assert threads.share(work, range(6)) == list(range(6))
    assert threading.active_count() < before + threads.MOST_THREADS


def test_a_call_does_not_wait_for_threads_that_are_busy_elsewhere(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads.MOST_THREADS))
    all_busy, release = threading.Barrier(threads.MOST_THREADS + 1, timeout=30), threading.Event()

    def hold(block):
        if not release.is_set():
            all_busy.wait()
        return release.wait(30)

    with ThreadPoolExecutor(1) as caller:
        held = caller.submit(threads.share, hold, range(20))
        all_busy.wait()
        assert threads.share(float, range(20)) == list(range(20))
        release.set()
    assert all(held.result())


@pytest.mark.parametrize("where", [0, 99, 199])
def test_a_fault_in_any_block_is_refused(small_blocks, where):
    f = np.zeros(200)
    f[where] = np.nan
    with pytest.raises(ValueError, match="y_pred contains NaN"):
        lb.Huber()(0, f)


def test_label_codings_may_not_differ_between_blocks(small_blocks):
    with pytest.raises(ValueError, match="both -1 and 0"):
        lb.Hinge()(np.r_[-1, np.ones(200), 0], np.zeros(202))


def test_one_loss_serves_many_threads():
    loss, sizes = lb.SquaredError(), np.float32([1, 1e30] * 20)
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda size: loss(np.float32(0), np.full(99, size)), sizes))
    assert values == [1, np.inf] * 20


def huber_of_ones():
    return lb.Huber()(0, np.ones(200))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_a_forked_process_still_works(small_blocks):
    expected = huber_of_ones()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int(huber_of_ones() != expected)), daemon=True
    )
    # A fork warns of the test runner's own threads.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    child.join(60)
    assert child.exitcode == 0


def printed_by(code):
    """What a new process prints, where `call()` is a loss of 0.5 that uses two threads."""
    setup = (
        "import atexit, os, threading, numpy as np, lossbook as lb\n"
        "os.environ['OMP_NUM_THREADS'] = '2'\n"
        "def call(): return lb.Huber()(0, np.ones(10**6))\n"
    )
    command = [sys.executable, "-c", setup + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_threads_end_before_a_fork_and_start_again_on_both_sides():
    code = """
        call()
        child = os.fork()
        if child:
            os.waitpid(child, 0)
        print(threading.active_count(), call(), threading.active_count() > 1)
    """
    assert printed_by(code) == "1 0.5 True\n" * 2


@pytest.mark.parametrize("before", ["pass", "call()"])
def test_a_loss_can_be_called_while_python_exits(before):
    assert printed_by(f"{before}; atexit.register(lambda: print(call()))") == "0.5\n"


def extra_bytes(call):
    """The most memory that a call holds, beyond the gradients that it returns."""
    call()
    tracemalloc.start()
    try:
        _, gradient = call()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return peak - sum(part.nbytes for part in (gradient if type(gradient) is tuple else [gradient]))


def test_extra_memory_is_a_few_blocks(loss, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 2**14)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    if isinstance(loss, AllPairsLoss):
        inputs = sample(loss, 400, 2)  # 160,000 pairs
    else:
        vectors = max(a.ndim for a in sample(loss).values()) > 1
        vectors &= not isinstance(loss, lb.GaussianNLL | lb.GaussianCRPS)
        inputs = sample(loss, (2, 150) if vectors else (300, 500), 500)
    inputs = {name: np.asfortranarray(array) for name, array in inputs.items()}
    assert extra_bytes(lambda: loss.value_and_gradient(**inputs)) < 24 * blocks.BLOCK


def test_importing_the_package_loads_numpy_alone():
    code = (
        "import sys, numpy; before = set(sys.modules); import lossbook as lb; "
        "lb.LOSSES, lb.Linear, lb.WeightDecay, lb.softmax, lb.Huber()(0, 1); "
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert set(loaded.stdout.split()) - set(sys.stdlib_module_names) <= {"lossbook", "numpy"}
