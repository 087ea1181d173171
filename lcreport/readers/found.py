"""The files that were read, and the ways in which reading fails."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from lcreport.base.errors import InputError
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve


@dataclass(frozen=True)
class SourceFile:
    """A file that gave a curve or an error, under its relative name."""

    name: str
    sha256: str
    path: Path | None  # None for standard input
    size: int
    piped: bytes = field(default=b"", repr=False)

    def read(self) -> bytes:
        """The bytes that were read, without what a running job has appended since."""
        if self.path is None:
            return self.piped
        with self.path.open("rb") as file:
            return file.read(self.size)


class InputContents(Struct):
    """Curves of one name are one model. A run's curves stand in order of their claim to lead."""

    curves: list[MeasuredCurve] = []
    absent: list[Absent] = []
    sources: list[SourceFile] = []
    skipped: list[tuple[str, str]] = []  # name, reason
    columns: dict[str, bool] = {}  # whether each that --column names was seen


@dataclass(frozen=True)
class Origin:
    """Where a run, a curve or an error came from."""

    position: int  # in the input
    sources: tuple[str, ...]
    format: str = ""
    place: Path | None = None  # the file, or the folder that holds the run's files
    is_file: bool = True
    searching: bool = False  # it was come across in a folder
    searched_depth: int | None = None  # then, how many parts that folder's path has
    detail: str = ""  # what tells it from others of the same place
    fallback: str = "Model"  # its name where there is no place

    @property
    def folder(self) -> Path | None:
        return self.place and (self.place.parent if self.is_file else self.place)

    @property
    def shown(self) -> str:
        """How a message names it."""
        return self.sources[0] if self.sources else self.fallback


class Unreadable(InputError):
    """A cause and a remedy. Whoever knows the file's name puts it in front."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NoCurve(Unreadable):
    """Something else than a curve: passed over in a folder, an error when named."""


class Damaged(NoCurve):
    """Empty or broken, so that what it held is unknown. In a folder, an error if it should hold a curve."""
