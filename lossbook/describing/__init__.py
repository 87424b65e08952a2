"""Put the book's questions to any elementwise loss."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from lossbook.core.elementwise import ElementwiseLoss
from lossbook.describing import classification, estimands, evidence, shape
from lossbook.describing.answers import Answer, Words, equals, say
from lossbook.describing.card import Card
from lossbook.describing.curves import eta, f, y
from lossbook.describing.estimands import Estimand
from lossbook.describing.formulas import formulas
from lossbook.describing.plot import plots_html
from lossbook.describing.subject import Subject, m, r
from lossbook.symbolic.budget import time_limit
from lossbook.symbolic.regions import Undecided

__all__ = ["Answer", "Card", "Estimand", "describe"]

SECONDS = 4.0  # of processor time, for all the exact work on one card
SECONDS_FOR_EVIDENCE = 0.15  # for each question, even when those have run out
UNDECIDED = Answer(None, "undecided", say("This could not be settled."))


def describe(loss: ElementwiseLoss) -> Card:
    """A loss's card: its formula, derivatives and plot, and the book's questions answered.

    Everything is worked out from the formula, at the loss's own parameter values. Each answer is
    marked proved, refuted (with a witness), numerical evidence, or undecided.

    >>> import lossbook as lb
    >>> card = describe(lb.Pinball(quantile=0.9))
    >>> card.estimates
    The 0.9 quantile of the target. [proved]
    >>> card.convex.value, card.convex.status
    (True, 'proved')
    """
    if not isinstance(loss, ElementwiseLoss):
        raise TypeError(
            "describe takes a loss with one prediction a case, such as lb.Huber(), "
            f"but got {loss!r}. Make one from a formula with lb.from_formula."
        )
    deadline = time.thread_time() + SECONDS

    def attempt(work: Callable[..., Any], *arguments: Any, least: float = 0.0) -> Any:
        """The result, or None. No one question may take more than half of the time left."""
        try:
            with (
                time_limit(max((deadline - time.thread_time()) / 2, least)),
                np.errstate(all="ignore"),
            ):
                return work(*arguments)
        except Undecided, NotImplementedError, sympy.PoleError, sympy.PolynomialError:
            return None

    def ask(guess: Callable[[Subject], Answer] | None, work: Callable, *arguments: Any) -> Answer:
        """An exact answer or, failing that, a numerical one."""
        answer = attempt(work, *arguments)
        if answer is None and guess:
            answer = attempt(guess, subject, least=SECONDS_FOR_EVIDENCE)
        return UNDECIDED if answer is None else answer

    subject = Subject(loss)
    attempt(subject.read)
    variable, shown = attempt(formulas, subject) or (f, (loss.formula,))
    knots = attempt(lambda: [float(knot) for knot in subject.curves[0].knots]) or []
    plots = attempt(plots_html, subject, knots) or ""
    kinks = ask(None, shape.kinks, subject)
    convex = ask(evidence.convex, shape.convex, subject)
    is_convex = convex.status == "proved"
    answers: dict[str, Any] = {
        "bounded_influence": ask(evidence.bounded_influence, shape.bounded_influence, subject),
        "vanishing_gradient": ask(
            evidence.vanishing_gradient, shape.vanishing_gradient, subject, is_convex
        ),
    }
    if subject.labels:
        classifier = classification.Classifier(subject)
        calibrated = ask(evidence.calibrated, classification.calibrated, classifier, is_convex)
        proper = ask(evidence.proper, classification.proper, classifier, is_convex)
        link = attempt(lambda: classifier.inverse_link) if proper.status == "proved" else None
        answers |= {
            "proper": proper,
            "calibrated": calibrated,
            "estimates": _class_estimand(proper, calibrated, link),
            "link": link,
        }
    else:
        answers["estimates"] = ask(evidence.estimates, estimands.estimates, subject)
    return Card(loss.title, _setting(subject), variable, shown, plots, kinks, convex, **answers)


def _class_estimand(proper: Answer, calibrated: Answer, link: Any) -> Answer:
    """For a classifier, what is estimated follows from the other two answers."""
    if proper:
        words = say("The probability {}." if link == f else "An increasing function of {}.", eta)
        if link is not None and link != f and sympy.count_ops(link) <= classification.SHORT:
            words = say("The probability {}, which is {} at the best {}.", eta, link, f)
        return Answer(Estimand("probability", link=link), proper.status, words)
    statuses = {proper.status, calibrated.status}
    if "undecided" in statuses:
        return UNDECIDED
    if calibrated:
        answer = Answer(
            Estimand("class"), "proved", say("The likelier class, but not how likely it is.")
        )
    else:
        answer = Answer(
            Estimand("other"), "proved", say("Neither the probability nor the likelier class.")
        )
    return (
        replace(answer, status="numerical evidence") if "numerical evidence" in statuses else answer
    )


def _setting(subject: Subject) -> Words:
    """What the answers are about: the targets, the predictions and the parameters' values."""
    parts: list[Any] = []
    if subject.labels:
        parts.append(say("{} or {}", equals(y, subject.labels[0]), subject.labels[1]))
    ranges = [(f, subject.low, subject.high)] + [(y, subject.y_low, subject.y_high)] * (not parts)
    for symbol, low, high in ranges:
        if low.is_finite or high.is_finite:
            closed = symbol == y and low in subject.closed
            parts.append(sympy.And(symbol >= low if closed else symbol > low, symbol < high))
    if subject.variable != f:
        sign = 2 * y - 1 if subject.labels == (0, 1) else y
        parts.append(equals(r, f - y) if subject.of_residual else equals(m, sign * f))
    parts += [
        equals(sympy.Symbol(name), sympy.Float(f"{value:.6g}") if value % 1 else int(value))
        for name, value in subject.loss.parameters.items()
    ]
    words = say("For {}.", parts) if parts else say("For any real {}.", [y, f])
    if subject.labels:
        return say("{} The positive class has probability {}.", words, eta)
    return words
