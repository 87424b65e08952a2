"""Cut a large input into blocks that fit the processor's cache.

The cuts depend on the input's shape alone, so results are the same at any number of threads.
"""

from math import ceil, prod

import numpy as np

BLOCK = 2**20  # the most bytes of each input in a block

type Index = tuple[slice, ...]

# The C library of most Linux systems returns freed memory to the kernel, and pays to get it back,
# unless it has seen a larger allocation freed. This one is never touched, so it costs nothing.
np.empty(2**24, np.uint8)


def partition(cases: tuple[int, ...], width: int) -> list[Index]:
    """Indices that cut an array of cases, each of `width` bytes, into blocks.

    They are of nearly one size and, where they can be, even in number: threads finish together.

    >>> partition((8,), BLOCK // 6)
    [(slice(0, 4, None),), (slice(4, 8, None),)]
    """
    row = prod(cases[1:]) * width
    if row > BLOCK and len(cases) > 1:
        within = partition(cases[1:], width)
        return [(slice(i, i + 1), *index) for i in range(cases[0]) for index in within]
    fewest = ceil(cases[0] / max(1, BLOCK // row))
    step = ceil(cases[0] / (fewest + fewest % 2)) if fewest > 1 else cases[0]
    return [(slice(start, start + step),) for start in range(0, cases[0], step)]
