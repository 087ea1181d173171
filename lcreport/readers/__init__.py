"""Files, folders and in-memory data to cleaned curves."""

from lcreport.readers.arrays import iteration_curve, parameter_curve, size_curve
from lcreport.readers.found import InputContents, SourceFile
from lcreport.readers.gather import read, read_object

__all__ = [
    "InputContents",
    "SourceFile",
    "iteration_curve",
    "parameter_curve",
    "read",
    "read_object",
    "size_curve",
]
