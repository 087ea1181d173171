"""How each kind of curve is shown. The pages go through this table."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.pages.bodies.folds import parameter_body, size_body
from lcreport.pages.bodies.parts import Body, CardCurves
from lcreport.pages.bodies.search import search_body, trial_numbers
from lcreport.pages.bodies.training import run_body
from lcreport.pages.downloads import Download, fold_numbers, run_numbers
from lcreport.wording.next_step import Step, model_step
from lcreport.wording.numbers import Digits
from lcreport.wording.parameter import parameter_step
from lcreport.wording.run_steps import run_step
from lcreport.wording.search import search_step
from lcreport.wording.size_steps import size_step


def _by_metric(curve: Reading) -> Hashable:
    return curve.subject.metric, curve.subject.parameter


def _by_run(curve: Reading) -> Hashable:
    return curve.segment


class Presenter(NamedTuple):
    """Each function takes readings of its own kind."""

    body: Callable[[CardCurves[Any]], Body]
    step: Callable[[Model, Any, Digits], Step]
    numbers: Callable[[Sequence[Any]], Download] = fold_numbers  # of a card's curves, its main one first
    card_key: Callable[[Reading], Hashable] = _by_metric  # curves of one kind that agree in this share a card


PRESENTERS = {
    "size": Presenter(size_body, size_step),
    "iteration": Presenter(run_body, run_step, run_numbers, _by_run),
    "parameter": Presenter(parameter_body, parameter_step),
    "search": Presenter(search_body, search_step, trial_numbers, _by_run),
}


def explain_step(model: Model, digits: Digits) -> Step:
    """The model's next step in words. `digits` are those of the curve that decided it."""
    curve = model.curve_at(model.decisive)
    if curve is None:
        return Step("", "")
    return model_step(model, curve) or PRESENTERS[curve.kind].step(model, curve, digits)
