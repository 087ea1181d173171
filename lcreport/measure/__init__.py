"""An estimator to a curve. scikit-learn is loaded only when something is measured."""

from lcreport.measure.sweeps import measure_parameter, measure_sizes

__all__ = ["measure_parameter", "measure_sizes"]
