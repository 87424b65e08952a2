"""Note NumPy's floating-point events, in place of its warnings.

The processor flags every step that overflows or makes a NaN. Asking for the flag costs nothing,
where searching the step's result would read all of it again.

NumPy keeps its settings in a context variable. Running in a copy of a context that already has ours
takes a tenth of the time of `np.errstate`, which matters when there are few cases.
"""

import sys
from contextvars import Context, ContextVar

import numpy as np

OVERFLOW, UNDERFLOW, INVALID, DIVIDE = "overflow", "underflow", "invalid value", "divide by zero"

# The kinds of event that may have happened in this context. Where nobody watches, that is all.
EVENTS = ContextVar("EVENTS", default=frozenset({OVERFLOW, UNDERFLOW, INVALID, DIVIDE}))


def note(kind: str, flags: int = 0) -> None:
    """Add to the events of the current context."""
    EVENTS.set(EVENTS.get() | {kind})


WATCHFUL = Context()
# WebAssembly has no flags, so there any step may have made a NaN.
WATCHFUL.run(EVENTS.set, frozenset({INVALID} if sys.platform == "emscripten" else ()))
WATCHFUL.run(np.seterrcall, note)
WATCHFUL.run(np.seterr, all="call", under="ignore")
WATCHFUL.run(np.setbufsize, 1024)  # The usual buffer slows work on rows of 500 to 4,000 numbers.

# For the rare step in which even an underflow matters: any event raises FloatingPointError.
STRICT = Context()
STRICT.run(np.seterr, all="raise")
