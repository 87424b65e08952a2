"""A figure at its start as a Matplotlib picture, for the PDF and other viewers without HTML."""

import io
import textwrap
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..style import SETTINGS
from .parts import Panel, Pen
lazy from .figure import Figure

POINTS_PER_PIXEL = 0.75


def png(figure: Figure) -> bytes:
    """The panels, with the title above them and the legend below."""
    with mpl.rc_context(SETTINGS | {"text.parse_math": False}):
        canvas = matplotlib.figure.Figure(figsize=(7.2, 3.8))
        widths = [panel.width for panel in figure.panels]
        axes = canvas.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        for ax, panel, points in zip(axes, figure.panels, figure.scene.points, strict=True):
            _draw(ax, panel, points)
        rows = zip(figure.rows, figure.scene.cells, strict=True)
        pens = list(dict.fromkeys([row.pen for row, cells in rows if cells] + figure.keys))
        canvas.legend(
            [Line2D([], [], **_keywords(pen)) for pen in pens],
            [pen.label for pen in pens],
            loc="outside lower center",
            ncols=3 if len(pens) > 4 else 4,
            title=textwrap.fill(figure.settings, 100),
            title_fontsize=9,
        )
        canvas.suptitle(figure.title, x=0.01, ha="left", weight="bold", wrap=True)
        buffer = io.BytesIO()
        canvas.savefig(buffer, format="png")
    return buffer.getvalue()


def _draw(ax: Axes, panel: Panel, points: list[Any]) -> None:
    for mark, pairs in zip(panel.marks, points, strict=True):
        pen, (x, y) = mark.pen, np.array(pairs, dtype=float).reshape(-1, 2).T
        if pen.shape == "area":
            ax.fill(x, y, color=pen.color, alpha=pen.opacity, linewidth=0)
        elif pen.shape == "stems":
            ax.plot([x, x], [np.zeros_like(y), y], **_keywords(pen))
        else:
            ax.plot(x, y, **_keywords(pen))
    ax.set_title(panel.title, fontsize=9.5)
    for name, axis, drawn in (("x", panel.x, ax.xaxis), ("y", panel.y, ax.yaxis)):
        ax.set(**{f"{name}scale": "log" if axis.log else "linear", f"{name}label": axis.label})
        drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()))
        ax.set(**{f"{name}lim": (axis.low, axis.high)})
    ax.minorticks_off()


def _keywords(pen: Pen) -> dict[str, Any]:
    size = POINTS_PER_PIXEL * (9 if pen.shape == "area" else pen.width)
    keywords = {"color": pen.color, "alpha": pen.opacity, "solid_capstyle": "butt"}
    if marker := {"dots": "o", "squares": "s"}.get(pen.shape):
        return keywords | {"linestyle": "", "marker": marker, "markersize": size, "mew": 0}
    return keywords | {"linestyle": pen.linestyle, "linewidth": size}
