"""How each kind of curve is shown. The pages go through this table."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from lcreport.base.lazy import LazyTable
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.pages.bodies.parts import Body, CardCurves
from lcreport.pages.downloads import Download, fold_numbers, run_numbers
from lcreport.wording.next_step import Step, model_step
from lcreport.wording.numbers import Digits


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


def _size() -> Presenter:
    from lcreport.pages.bodies.folds import size_body
    from lcreport.wording.size_steps import size_step

    return Presenter(size_body, size_step)


def _iteration() -> Presenter:
    from lcreport.pages.bodies.training import run_body
    from lcreport.wording.run_steps import run_step

    return Presenter(run_body, run_step, run_numbers, _by_run)


def _parameter() -> Presenter:
    from lcreport.pages.bodies.folds import parameter_body
    from lcreport.wording.parameter import parameter_step

    return Presenter(parameter_body, parameter_step)


def _search() -> Presenter:
    from lcreport.pages.bodies.search import search_body, trial_numbers
    from lcreport.wording.search import search_step

    return Presenter(search_body, search_step, trial_numbers, _by_run)


PRESENTERS = LazyTable(size=_size, iteration=_iteration, parameter=_parameter, search=_search)


def explain_step(model: Model, digits: Digits) -> Step:
    """The model's next step in words. `digits` are those of the curve that decided it."""
    curve = model.curve_at(model.decisive)
    if curve is None:
        return Step("", "")
    return model_step(model, curve) or PRESENTERS[curve.kind].step(model, curve, digits)
