"""What reading hands back."""

from dataclasses import dataclass, field
from pathlib import Path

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


@dataclass
class InputContents:
    curves: list[MeasuredCurve] = field(default_factory=list)
    absent: list[Absent] = field(default_factory=list)
    sources: list[SourceFile] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # name, reason
    columns: dict[str, bool] = field(default_factory=dict)  # whether each that --column names was seen


class Unreadable(InputError):
    """A cause and a remedy. Whoever knows the file's name puts it in front."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NoCurve(Unreadable):
    """Something else than a curve: passed over in a folder, an error when named."""
