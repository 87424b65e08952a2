"""A figure as HTML. The panels are SVG images, which the renderer makes live where scripts run.

Strict notebook tests compare this text between machines, so it holds no identifier, no random
number, and no digit that the last bit of a result could change.
"""

import math
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import jinja2

from .. import style
from . import numerics, program
from .parts import Column, Panel, Pen
lazy from .figure import Figure

HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 272, 50, 14, 28, 42  # a panel and its margins, in pixels
FAR = 9999  # pixels; browsers draw paths slowly or not at all if they stray much further
DASHES = {style.DASHED: "7 4", style.DOTTED: "2 3", style.DASH_DOT: "9 3 2 3"}

ASSETS = jinja2.PackageLoader(__package__, "assets")
TEMPLATES = jinja2.Environment(
    loader=ASSETS, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
TEMPLATES.globals.update(style=style, dashes=DASHES, height=HEIGHT, zip=zip)


def html(figure: Figure) -> str:
    """The figure's stand-in, styles, renderer and formulas."""
    spec, formulas = _live(figure)
    return _compact(
        TEMPLATES.get_template("figure.html.jinja").render(
            figure=figure,
            panel_image=_panel_image,
            swatch=_swatch,
            reading=reading,
            css=_source("figure.css"),
            renderer=_source("numerics.js") + _source("renderer.js"),
            spec=spec,
            formulas=formulas,
        )
    )


def reading(value: float, column: Column) -> str:
    """A number as the read-out shows it.

    >>> reading(-1e-9, Column("slope")), reading(-9.08e-5, Column("slope", places=None))
    ('0.000', '−9.080e−5')
    """
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif column.places is not None and abs(value) < 1e6:
        # A nudge outwards, so that noise cannot decide which way a number such as 0.1875 goes.
        text = f"{value + math.copysign(5e-4, value) / 10**column.places:z.{column.places}f}"
    elif value == 0:
        text = "0"
    elif 1e-3 <= abs(value) < 1e4:
        text = f"{value:#.4g}".rstrip(".")
    else:
        text = re.sub(r"e([+-])0", r"e\1", f"{value:.3e}")
    return text.replace("-", "−")


def _live(figure: Figure) -> tuple[dict[str, Any], str]:
    """What the renderer needs: a description of the figure, and a function for all that moves."""
    symbols = [control.symbol for control in figure.controls]
    moving, marks, handles = [], [], []
    for index, panel in enumerate(figure.panels):
        for place, mark in enumerate(panel.marks):
            if program.inputs_of(figure.definitions, [mark.points, mark.when]):
                moving.append(_shown_when(mark.points, mark.when))
                marks.append([index, place, mark.pen.shape])
        for handle in panel.handles:
            ends = [{"control": symbols.index(c)} if c in symbols else {"at": c} for c in handle]
            handles.append([index, *ends])
    spec = {
        "controls": [
            {
                "kind": control.kind,
                "label": control.label,
                "stops": [int(stop) if stop % 1 == 0 else stop for stop in control.stops],
                "start": control.stops.index(control.start),
                "names": control.names,
            }
            for control in figure.controls
        ],
        "axes": [[[a.low, a.high, a.log] for a in (p.x, p.y)] for p in figure.panels],
        "marks": marks,
        "handles": handles,
        "places": [column.places for column in figure.columns],
    }
    cells = [_shown_when(row.cells, row.when) for row in figure.rows]
    return spec, program.javascript(symbols, figure.definitions, [moving, cells])


def _shown_when(content: Any, when: Any) -> Any:
    return content if when == 1 else program.call(numerics.item, [[], content], when)


def _panel_image(panel: Panel, points: Sequence[Any]) -> str:
    width, height = panel.width - LEFT - RIGHT, HEIGHT - TOP - BOTTOM

    def across(x: float) -> str:
        return _pixel(width * panel.x.share(x))

    def down(y: float) -> str:
        return _pixel(height * (1 - panel.y.share(y)))

    def path(pen: Pen, points: Sequence[Sequence[float]]) -> str:
        pieces, joined = [], False
        for x, y in points:
            finite = math.isfinite(x) and math.isfinite(y)
            if finite and pen.shape in ("line", "area"):
                pieces.append(f"{' ' if joined else 'M'}{across(x)},{down(y)}")
            elif finite:
                tail = f"V{down(0)}" if pen.shape == "stems" else "h0"
                pieces.append(f"M{across(x)},{down(y)}{tail}")
            joined = finite
        return "".join(pieces)

    paths = [(m.pen, path(m.pen, p)) for m, p in zip(panel.marks, points, strict=True)]
    box = {"left": LEFT, "top": TOP, "width": width, "height": height}
    return _image("panel.svg.jinja", panel=panel, box=box, across=across, down=down, paths=paths)


def _pixel(position: float) -> str:
    # Rounded twice, so that noise cannot tip a position that lies midway between two tenths.
    return f"{round(round(min(max(float(position), -FAR), FAR), 3), 1):zg}"


def _swatch(pen: Pen) -> str:
    paths = {"line": "M0,6h28", "stems": "M4,6h20", "area": "M4,1h20v10h-20z"}
    return _image("swatch.svg.jinja", pen=pen, path=paths.get(pen.shape, "M14,6h0"))


def _image(template: str, **values: Any) -> str:
    """An SVG template as a data address, which is safe between double quotes."""
    svg = _compact(TEMPLATES.get_template(template).render(values)).replace(">\n", ">")
    return "data:image/svg+xml," + quote(svg.replace("\n", " "), safe=" '=:/,()")


def _source(name: str) -> str:
    """A script or style sheet without its comments, each of which has a line to itself."""
    return re.sub(r"(?m)^ *(//.*|/\*.*\*/)$", "", ASSETS.get_source(TEMPLATES, name)[0])


def _compact(text: str) -> str:
    return "\n".join(line.strip() for line in text.split("\n") if line.strip())
