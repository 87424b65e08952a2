"""The benchmark's results, as Markdown."""

import platform
import re
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from benchmarks.losses.accuracy import OURS
from benchmarks.losses.libraries import PREPARE
from benchmarks.losses.speed import CORES, DTYPES

TASK_NAMES = {
    "both": "`value_and_gradient`",
    "value": "the value alone",
    "hessian": "`hessian`",
    "weighted": "`value_and_gradient`, weighted",
}


def table(heads, rows):
    rule = [":--", *["--:"] * (len(heads) - 1)]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [heads, rule, *rows])


def speed_ups(cells, library):
    return [cell.theirs[library] / cell.ours for cell in cells if library in cell.theirs]


def summary(cells, library):
    ratios = speed_ups(cells, library)
    lost = sum(ratio < 1 for ratio in ratios)
    return f"{geometric_mean(ratios):.2f}× ({lost} of {len(ratios)} lost)" if ratios else "–"


def grouped(cells, head, key):
    """A table of geometric means, with a row for each value of `key`."""
    groups = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    rows = [[name, *(summary(group, lib) for lib in PREPARE)] for name, group in groups.items()]
    return table([head, *PREPARE], rows)


def lost_cells(cells):
    """Every cell in which a peer is quicker, with one row for each loss, task and peer."""
    rows = {}
    for cell in cells:
        for library, seconds in cell.theirs.items():
            if seconds < cell.ours:
                row = rows.setdefault((cell.loss, TASK_NAMES[cell.task], library), {})
                shape = "×".join(f"{size:,}" for size in cell.shape)
                row.setdefault(cell.dtype, []).append(f"{shape}: {seconds / cell.ours:.2f}")
    lines = [[*key, *("; ".join(row.get(d, "–")) for d in DTYPES)] for key, row in rows.items()]
    return table(["Loss", "Call", "Peer", *DTYPES], lines)


def machine():
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    named = re.search(r"model name\s*: (.*)", text)
    vectors = " (AVX-512)" if "avx512f" in text else " (AVX2, no AVX-512)" if "avx2" in text else ""
    packages = ", ".join(
        f"{p} {version(p)}" for p in ("numpy", "torch", "jax", "optax", "scikit-learn")
    )
    return (
        f"Measured on {CORES} {'core' if CORES == 1 else 'cores'} of "
        f"{named[1] if named else platform.machine()}{vectors}, under {platform.system()}, "
        f"with Python {platform.python_version()}, {packages}."
    )


def accuracy_table(counts):
    libraries = [OURS, *PREPARE]
    rows = [
        [name, judged, *(misses.get(library, "–") for library in libraries)]
        for name, (judged, misses) in counts.items()
    ]
    totals = [
        "{} of {}".format(*map(sum, zip(*pairs, strict=True))) if pairs else "–"
        for library in libraries
        for pairs in [[(m[library], judged) for judged, m in counts.values() if library in m]]
    ]
    return table(["Loss", "Judged", *libraries], [*rows, ["**All**", "", *totals]])


def report(cells, counts, import_seconds):
    main = [cell for cell in cells if cell.task == "both"]
    numpy_alone, with_ours, with_losses = import_seconds
    return f"""{machine()}

**Wrong results**, fewer is better:

{accuracy_table(counts)}

**Speed**, as the peer's time divided by ours, so above 1 we are quicker:

{grouped(cells, "Call", lambda cell: TASK_NAMES[cell.task])}

`value_and_gradient`, by the size of the prediction:

{grouped(main, "Numbers", lambda cell: f"about {cell.size:,}")}

`value_and_gradient`, by loss:

{grouped(main, "Loss", lambda cell: cell.loss)}

:::{{admonition}} Every cell that we lose, by shape
:class: dropdown

{lost_cells(cells)}
:::

**Importing** NumPy takes {numpy_alone * 1000:.0f} ms. With `import lossbook` it takes
{with_ours / numpy_alone:.2f} times as long, and with all the losses loaded
{with_losses / numpy_alone:.2f} times.
"""
