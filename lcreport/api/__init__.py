"""The Python interface, which the package exports at its top level."""

from lcreport.api.curves import Curve, forecast, iteration_curve, parameter_curve, size_curve
from lcreport.api.measuring import Curves, measure_parameter, measure_sizes
from lcreport.api.reports import Report, build, read
from lcreport.core.results import Estimate

__all__ = [
    "Curve",
    "Curves",
    "Estimate",
    "Report",
    "build",
    "forecast",
    "iteration_curve",
    "measure_parameter",
    "measure_sizes",
    "parameter_curve",
    "read",
    "size_curve",
]
