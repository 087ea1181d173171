"""Files, folders and in-memory data to the runs and scores that they hold."""

from lcreport.readers.arrays import iteration_curve, parameter_curve, size_curve
from lcreport.readers.found import InputContents, SourceFile
from lcreport.readers.gather import Findings, read, read_object

__all__ = [
    "Findings",
    "InputContents",
    "SourceFile",
    "iteration_curve",
    "parameter_curve",
    "read",
    "read_object",
    "size_curve",
]
