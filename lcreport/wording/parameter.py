"""What a parameter curve's card says."""

from lcreport.base.english import counted, listed
from lcreport.core.fold_curves import UNNAMED_PARAMETER
from lcreport.core.model import Model
from lcreport.core.readings import BestValue, ParameterReading
from lcreport.core.results import Need, Verdict
from lcreport.wording.evidence import ReadBox, direction, folds_text, tolerance
from lcreport.wording.next_step import SIZE_CURVE, Step, too_few_points
from lcreport.wording.numbers import Digits, brief
from lcreport.wording.text import sentences


def value_text(value: float | str) -> str:
    return value if isinstance(value, str) else brief(value, 4)


def _name(curve: ParameterReading) -> str:
    return "the parameter" if curve.parameter == UNNAMED_PARAMETER else curve.parameter


def facts(curve: ParameterReading) -> list[str]:
    values = f"{counted(len(curve.points), 'value')} of {_name(curve)}"
    return [direction(curve), values, folds_text({point.folds for point in curve.points}), tolerance(curve)]


def read_box(curve: ParameterReading, best: BestValue) -> ReadBox:
    setting = ("" if curve.parameter == UNNAMED_PARAMETER else f"{curve.parameter} = ") + value_text(best.x)
    margin = "the tolerance" if curve.level is None or curve.level.noise is None else "one standard error"
    others = [value_text(value) for value in best.within_one_se if value != best.x]
    if curve.verdict is Verdict.NO_CLEAR_BEST:
        headline, company = (
            f"No value of {_name(curve)} stands out.",
            f"All are within {margin} of the best, {setting}.",
        )
    else:
        headline = f"The best value is {setting}{', at the edge of the range' if best.at_edge else ''}."
        company = (
            f"As good, within {margin}: {listed(others)}."
            if others
            else f"No other is within {margin} of it."
        )
    return ReadBox(
        headline,
        sentences(
            company,
            "A better value may lie beyond the range." if curve.verdict is Verdict.BEST_AT_EDGE else None,
        ),
    )


def parameter_step(model: Model, curve: ParameterReading, digits: Digits) -> Step:
    return SIZE_CURVE if model.need is Need.SIZE_CURVE else too_few_points("score at least two values")
