"""Share the blocks of a large input among a few threads."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

BLOCKS_PER_THREAD = 2  # with less work than this, waking a thread costs more than it saves
MOST_THREADS = 4  # more would only queue for the interpreter's lock


def thread_count() -> int:
    """The limit set by OMP_NUM_THREADS, as for NumPy's own threads, or else the usable cores."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    if setting.isdecimal():
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> Any:
    """Threads that wait between calls, as starting one takes as long as a small block does.

    A fork would not copy them. So they end before it, and each process starts its own afresh.
    """
    pool = ThreadPoolExecutor(MOST_THREADS - 1, "lossbook")
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=pool.shutdown)
        os.register_at_fork(before=_pool.cache_clear)
    return pool


def share(work: Callable[[Any], float], blocks: Sequence[Any]) -> list[float]:
    """`work` on every block, with the results in order. The calling thread works too."""
    threads = min(len(blocks) // BLOCKS_PER_THREAD, MOST_THREADS)
    if threads < 2 or (threads := min(threads, thread_count())) < 2:
        return [work(block) for block in blocks]

    results = [0.0] * len(blocks)
    waiting = deque(enumerate(blocks))

    def drain() -> None:
        """Take blocks until none is left, so that a thread that starts late holds nobody up."""
        try:
            while True:
                try:
                    k, block = waiting.popleft()
                except IndexError:
                    return
                results[k] = work(block)
        finally:
            waiting.clear()  # After an error, the other threads stop too.

    helpers = []
    with suppress(RuntimeError):  # No thread can start while Python exits.
        for _ in range(threads - 1):
            helpers.append(_pool().submit(drain))
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results
