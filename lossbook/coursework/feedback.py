"""What the learner is told, as text for a terminal and as HTML for a notebook."""

from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from lossbook.coursework.mistakes import Section

RIGHT, WRONG, NOT_ATTEMPTED = "right", "wrong", "not attempted"

HEADLINES = {RIGHT: "Right.", WRONG: "Not yet.", NOT_ATTEMPTED: "Not attempted."}
# Translucent tints behind inherited text read well on light and dark pages alike.
COLOURS = {RIGHT: "0,158,115", WRONG: "213,94,0", NOT_ATTEMPTED: "125,133,144"}
# A chapter is a page on the site and a notebook in JupyterLab. Each shows the link that works.
LINK_STYLE = (
    "<style>.jp-RenderedHTML .lb-page{display:none}"
    ".jp-RenderedHTML .lb-notebook{display:inline!important}</style>"
)


class Cause(NamedTuple):
    """The known mistake behind a wrong answer."""

    name: str
    explanation: str
    section: Section | None


@dataclass(frozen=True)
class Finding:
    """The verdict on one aspect of an answer, such as its value or its gradient."""

    aspect: str
    status: str
    detail: str = ""
    cause: Cause | None = None

    @property
    def sentence(self) -> str:
        text = f"{self.detail}: {self.cause.explanation}" if self.cause else self.detail
        return text.removesuffix(".") + "." if text else ""


@dataclass(frozen=True, repr=False)
class Feedback:
    """The result of checking an answer. It is true only when the answer is right."""

    findings: tuple[Finding, ...]
    note: str = ""

    @property
    def status(self) -> str:
        """One of "right", "wrong" and "not attempted"."""
        statuses = {finding.status for finding in self.findings}
        return statuses.pop() if len(statuses) == 1 else WRONG

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The names of the known mistakes that were recognised."""
        return tuple(dict.fromkeys(f.cause.name for f in self.findings if f.cause))

    @property
    def share(self) -> float:
        """The fraction of the aspects that are right."""
        return sum(finding.status == RIGHT for finding in self.findings) / len(self.findings)

    def __bool__(self) -> bool:
        return self.status == RIGHT

    def require(self) -> Feedback:
        """This feedback if the answer is right, and an AssertionError if it is not."""
        if not self:
            raise AssertionError(str(self))
        return self

    def _lines(self) -> list[tuple[str, Cause | None]]:
        """What to say after the headline. Aspects that fared alike share a line."""
        if self.status != WRONG:
            aspects = [finding.aspect for finding in self.findings]
            checked = f"Checked: {', '.join(aspects)}." if self and len(aspects) > 1 else ""
            return [(self.note or checked, None)]
        alike: dict[tuple[str, str, Cause | None], list[str]] = {}
        for f in self.findings:
            alike.setdefault((f.status, f.sentence, f.cause), []).append(f.aspect)
        lines = []
        for (status, sentence, cause), aspects in alike.items():
            label = " and ".join(aspects)
            verdict = f"{label[0].upper()}{label[1:]}: {status}. " if len(alike) > 1 else ""
            lines.append(((verdict + sentence).strip(), cause))
        return lines

    def __repr__(self) -> str:
        lines = []
        for text, cause in self._lines():
            if cause:
                text += f" Known mistake: {cause.name}."
                text += f" See {cause.section}." if cause.section else ""
            lines.append(text)
        joint = "\n- " if len(lines) > 1 else " "
        return joint.join([HEADLINES[self.status], *lines]).strip()

    def html(self, links: bool = True) -> str:
        """The feedback as a tinted box. Links lead from one chapter of the book to another."""
        lines = []
        for text, cause in self._lines():
            text = escape(text)
            if cause:
                text += f" Known mistake: <strong>{escape(cause.name)}</strong>."
                if cause.section:
                    text += f" See {_link(cause.section) if links else escape(str(cause.section))}."
            lines.append(text)
        body = lines[0]
        if len(lines) > 1:
            items = "".join(f"<li>{line}</li>" for line in lines)
            body = f'<ul style="margin:.3em 0 0;padding-left:1.3em">{items}</ul>'
        colour = COLOURS[self.status]
        return (
            f'<div class="lb-feedback" style="border-left:4px solid rgb({colour});'
            f"background:rgba({colour},.1);border-radius:3px;padding:.5em .8em;line-height:1.5;"
            f'overflow-wrap:anywhere"><strong>{HEADLINES[self.status]}</strong> {body}</div>'
        ) + (LINK_STYLE if "<a " in body else "")

    def _repr_html_(self) -> str:
        return self.html()


def _link(section: Section) -> str:
    page, label, text = section.page, escape(section.label), escape(str(section))
    # JupyterLab knows no labels. It finds a heading by its words.
    words = escape(section.title.replace(" ", "-"))
    style = "color:inherit;text-decoration:underline"
    return (
        f'<a class="lb-page" style="{style}" href="{page}.html#{label}">{text}</a>'
        f'<a class="lb-notebook" style="{style};display:none" href="{page}.ipynb#{words}">'
        f"{text}</a>"
    )
