"""Find the reports in an archive. Other people's files are passed over; one of ours that is broken is an error."""

import codecs
import datetime
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from lcreport.base.errors import InputError
from lcreport.core.report import ReportId
from lcreport.store import saved

_RESTORE = "Restore it, or move it out of the archive."
_CONFLICT = re.compile(rb"^(<{7}|>{7})( |\r?$)", re.MULTILINE)
_TOOL = re.compile(rb'"tool"\s*:\s*\{[^{}]*"name"\s*:\s*"lcreport"')
_OPENING = re.compile(rb'\{\s*"format"\s*:\s*\d+\s*,\s*"(id|tool)"')


class Heading(msgspec.Struct, frozen=True, kw_only=True):
    """What places a report among others. It is read without the models, which is many times quicker."""

    id: ReportId
    title: str
    date: datetime.date
    series: str | None = None
    corrects: tuple[ReportId, ...] = ()


class Archive(NamedTuple):
    headings: dict[Path, Heading]
    errors: list[str]


def read_archive(inputs: Sequence[Path]) -> Archive:
    """`inputs` are reports, or folders of them."""
    archive = Archive({}, [])
    for given in inputs:
        for path in _files_below(given, archive.errors) if os.path.isdir(given) else [given]:  # noqa: PTH112
            try:
                archive.headings[path] = heading_of(path)
            except saved.NotAReport as error:
                if path == given:
                    archive.errors.append(str(error))
            except InputError as error:
                archive.errors.append(str(error))
    return archive


def heading_of(path: Path) -> Heading:
    """Raises NotAReport for a file that is evidently someone else's."""
    data = saved.read_bytes(path)
    if saved.is_pdf(data):
        data = saved.embedded_json(data, path.name)
    elif not data.removeprefix(codecs.BOM_UTF8).strip(b"\0 \t\r\n"):
        raise InputError(f"{path.name}: is empty. {_RESTORE}")
    elif path.suffix.lower() == ".pdf":
        raise InputError(f"{path.name}: is not a PDF. {_RESTORE}")
    elif not is_ours(data):
        _refuse_other_text(data, path.name)
    try:
        return msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=Heading)
    except msgspec.ValidationError as error:
        saved.parse(data, path.name)  # which knows a newer format from damage, and says so
        raise saved.Damaged(f"{path.name}: the report is damaged: {error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = "holds merge markers" if _CONFLICT.search(data) else f"is not a whole report ({error})"
        raise InputError(f"{path.name}: {cause}. {_RESTORE}") from None


def is_ours(data: bytes) -> bool:
    """Whether JSON text is a report, or what is left of one."""
    text = data.replace(b"\0", b"")  # an editor may have saved it as UTF-16
    return bool(_TOOL.search(text) or _OPENING.search(text[:200]))


def _refuse_other_text(data: bytes, name: str) -> None:
    """JSON that bears no mark of ours is someone else's, unless it is too broken to tell."""
    start = data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if _CONFLICT.search(data):
        raise InputError(f"{name}: holds merge markers. {_RESTORE}")
    if b'{"format":,"id"'.startswith(re.sub(rb"[\s\d]", b"", start)) or not re.match(rb'[\[{/"]|null', start):
        raise InputError(f"{name}: is not a whole report. {_RESTORE}")
    raise saved.NotAReport(
        f"{name}: not an lcreport report. Give a .json or .pdf that `lcreport build` wrote."
    )


def _files_below(folder: Path, errors: list[str]) -> Iterator[Path]:
    """Hidden files and the copies in a site are passed over."""

    def unlistable(error: OSError) -> None:
        errors.append(f"{Path(error.filename).name}: the folder cannot be listed: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=unlistable):
        if saved.SITE_MARKER in names and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith((".json", ".pdf")) and not name.startswith("."):
                yield Path(parent, name)
