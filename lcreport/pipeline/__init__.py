"""From inputs and settings to a report: gather, orient, judge, compare."""

from lcreport.pipeline.assemble import Built, build
from lcreport.pipeline.gather import Input

__all__ = ["Built", "Input", "build"]
