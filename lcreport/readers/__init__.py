"""Files, folders and in-memory data to the runs and scores that they hold."""

from lcreport.readers.found import InputContents, SourceFile
from lcreport.readers.gather import Findings, read, read_object

__all__ = ["Findings", "InputContents", "SourceFile", "read", "read_object"]
