"""Reports that say what learning curves show and what to do next.

curve = lcreport.size_curve(sizes, train_scores, val_scores, name="Ridge", metric="r2", target=0.86)
lcreport.build([curve, "runs/"], title="Week 1").write("review.pdf")
"""

from typing import TYPE_CHECKING

from lcreport.base.errors import InputError, LcreportError, OutputError, SettingsError
from lcreport.base.version import VERSION as __version__

__all__ = [
    "Curve",
    "Curves",
    "Estimate",
    "InputError",
    "LcreportError",
    "OutputError",
    "Report",
    "SettingsError",
    "__version__",
    "build",
    "forecast",
    "iteration_curve",
    "measure_parameter",
    "measure_sizes",
    "parameter_curve",
    "read",
    "size_curve",
]

if TYPE_CHECKING:
    from lcreport.api import (
        Curve,
        Curves,
        Estimate,
        Report,
        build,
        forecast,
        iteration_curve,
        measure_parameter,
        measure_sizes,
        parameter_curve,
        read,
        size_curve,
    )
else:

    def __getattr__(name: str) -> object:
        """The API loads on first use, so that the command line loads only what each command needs."""
        if name not in __all__:
            raise AttributeError(f"module 'lcreport' has no attribute '{name}'")
        from lcreport import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
