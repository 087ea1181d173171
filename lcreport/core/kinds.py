"""The kinds of curve. A reading is a curve together with what the analysis found in it."""

from typing import TypeAlias, get_args

from lcreport.core.curves import fields_of
from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.core.search import SearchCurve, SearchReading
from lcreport.core.training import IterationCurve, IterationReading

# A model's curves stand in this order.
MeasuredCurve: TypeAlias = SizeCurve | IterationCurve | ParameterCurve | SearchCurve
Reading: TypeAlias = SizeReading | IterationReading | ParameterReading | SearchReading

CURVE_TYPES: dict[str, type[MeasuredCurve]] = {
    curve_type.__struct_config__.tag: curve_type for curve_type in get_args(MeasuredCurve)
}


def as_measured(reading: Reading) -> MeasuredCurve:
    """The curve without what was found in it."""
    curve_type = CURVE_TYPES[reading.kind]
    return curve_type(**fields_of(reading, curve_type))
