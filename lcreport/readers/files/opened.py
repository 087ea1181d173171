"""One input file, read only as far as needed."""

import codecs
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import webencodings

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.readers.found import Damaged, SourceFile, Unreadable
from lcreport.readers.request import Request

HEAD_BYTES = 2**17
CUT_SHORT = Note(
    "cut_short", "The log ends mid-record, as one still being written does. It is read up to there."
)


@dataclass
class OpenFile:
    name: str
    path: Path | None  # absolute; None for standard input
    request: Request
    piped: bytes = b""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @cached_property
    def head(self) -> bytes:
        if self.path is None:
            return self.piped[:HEAD_BYTES]
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)

    @property
    def is_long(self) -> bool:
        return len(self.head) == HEAD_BYTES

    @property
    def is_too_long(self) -> bool:
        return (self.path.stat().st_size if self.path else len(self.piped)) > limits.FILE_BYTES

    @cached_property
    def data(self) -> bytes:
        if not self.is_long:
            return self.head
        if self.is_too_long:
            raise Unreadable(
                f"it is over the limit of {limits.FILE_BYTES >> 20} MB. Log less often, or split it."
            )
        return self.path.read_bytes() if self.path else self.piped

    @cached_property
    def opening(self) -> str:
        """The text of the first lines."""
        if not self.is_long:
            return decode(self.head)
        text = decode(self.head)
        return text[: text.rfind("\n") + 1] or text

    def text(self) -> str:
        """All the text. The bytes are hashed and let go, so that a long log is held only once."""
        if not self.is_long:
            return self.opening
        text = decode(self.data)
        _ = self.record
        del self.data
        return text

    @cached_property
    def record(self) -> SourceFile:
        return SourceFile(
            self.name, hashlib.sha256(self.data).hexdigest(), self.path, len(self.data), self.piped
        )


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 under its byte order mark. A byte that does not fit is read as Windows-1252."""
    return str(webencodings.decode(data, "utf-8", errors="lcreport.windows-1252")[0])


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("lcreport.windows-1252", _as_windows_1252)


def refuse_merge_markers(text: str, *, is_curve: Callable[[], bool]) -> None:
    """Both sides of an unresolved merge would be read as one curve."""
    start = 0 if text.startswith("<<<<<<< ") else text.find("\n<<<<<<< ")
    if start >= 0 and "\n>>>>>>> " in text:
        fault = Unreadable if is_curve() else Damaged
        line = text.count("\n", 0, start + 1) + 1
        raise fault("it holds the markers of a merge conflict. Resolve the conflict, or save it again.", line)


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise Unreadable(
            f"it unpacks to over {limits.UNPACKED_BYTES >> 20:,} MB, the limit. Save only the curve."
        )


def batches(text: str, start: int = 0) -> Iterator[str]:
    """Whole lines, about a megabyte at a time."""
    while start < len(text):
        end = text.find("\n", start + 2**20) + 1 or len(text)
        yield text[start:end]
        start = end
