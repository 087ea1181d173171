"""Open the reports that lcreport wrote: a JSON file, or the JSON inside a PDF."""

import codecs
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from lcreport.base import limits
from lcreport.base.errors import InputError, OutputError
from lcreport.base.version import FORMAT
from lcreport.core import codec
from lcreport.core.report import StoredReport
from lcreport.store.migrations import migrated
from lcreport.store.sealing import id_of
from lcreport.store.soundness import flaws, wild_number

if TYPE_CHECKING:
    from pikepdf import Pdf

REPORT_ATTACHMENT = "report.json"
SITE_MARKER = ".lcreport-site"


class NotAReport(InputError):
    """The file is not ours, as against ours and damaged."""


class Damaged(InputError):
    """A report of ours whose content no version could have written."""


class Edited(UserWarning):
    """A report's content no longer gives its id."""


def is_saved_report(path: Path) -> bool:
    """A quick look, for telling a report from curves among the inputs. A PDF can be nothing else."""
    if path.suffix.lower() not in (".json", ".pdf") or not path.is_file():
        return False
    if path.suffix.lower() == ".pdf":
        return True
    try:
        with path.open("rb") as file:
            # Our own order of keys, or the sorted one that a JSON formatter leaves.
            return (
                re.match(rb'\W*(format"\s*:\s*\d|baseline"\s*:.*"comparisons")', file.read(2**16), re.S)
                is not None
            )
    except OSError:
        return False


class SavedReport(NamedTuple):
    """A report with the JSON that it was stored as. Encoding it again could give other bytes, and another id."""

    report: StoredReport
    json: bytes
    is_edited: bool = False


def opened(path: Path) -> SavedReport:
    found = parse(stored_json(path), path.name)
    if found.is_edited:
        message = f"{path.name}: was edited after it was written. `lcreport verify` says where."
        warnings.warn(message, Edited, stacklevel=2)
    return found


def load(path: Path) -> StoredReport:
    return opened(path).report


def stored_json(path: Path) -> bytes:
    data = read_bytes(path)
    return embedded_json(data, path.name) if is_pdf(data) else data


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.UNPACKED_BYTES:
            raise InputError(f"{path.name}: larger than the limit of {limits.UNPACKED_BYTES // 2**20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name}: cannot be read: {error.strerror}.") from None


def stored_form(report: StoredReport) -> bytes:
    """The JSON of a report. One too large to open again is not written."""
    data = codec.encode(report) + b"\n"
    if len(data) > limits.UNPACKED_BYTES:
        raise OutputError(
            f"The report's data is over {limits.UNPACKED_BYTES >> 20:,} MB, the limit. Split the review."
        )
    return data


def is_pdf(data: bytes) -> bool:
    return data.startswith(b"%PDF")


def decoded(data: bytes) -> Any:
    return msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))


def parse(data: bytes, name: str) -> SavedReport:
    try:
        stored = decoded(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name}: not a whole lcreport report: {error}.") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int) or "models" not in stored:
        raise NotAReport(f"{name}: not an lcreport report. Give a .json or .pdf that `lcreport build` wrote.")
    if stored["format"] > FORMAT:
        raise InputError(
            f"{name}: written in format {stored['format']}{_made_by(stored)}, and this lcreport reads up to "
            f"format {FORMAT}. Upgrade lcreport to open it."
        )
    try:
        report = codec.convert(migrated(stored), StoredReport)
    except (LookupError, TypeError, AttributeError):
        raise Damaged(
            f"{name}: the report is damaged: it is not laid out as format {stored['format']}."
        ) from None
    except InputError as error:
        raise Damaged(f"{name}: the report is damaged. {error}.") from None
    if flaw := next(flaws(report), None):
        raise Damaged(f"{name}: the report is damaged: {flaw}.")
    is_edited = id_of(stored) != report.id
    if is_edited and (number := wild_number(stored)):
        raise Damaged(f"{name}: the report is damaged: it holds the number {number}.")
    return SavedReport(report, data, is_edited)


def embedded_json(data: bytes, name: str) -> bytes:
    with opened_pdf(data, name) as pdf:
        if stored := attachment(pdf, REPORT_ATTACHMENT):
            return stored
        is_ours = str(pdf.docinfo.get("/Creator", "")).startswith("lcreport ")
    raise (InputError if is_ours else NotAReport)(
        f"{name}: holds no lcreport data. Give the PDF as `lcreport build` wrote it."
    )


def attachment(pdf: "Pdf", name: str) -> bytes | None:
    return pdf.attachments[name].get_file().read_bytes() if name in pdf.attachments else None


@contextmanager
def opened_pdf(data: bytes, name: str) -> Iterator["Pdf"]:
    """A PDF is parsed lazily, and damage gives errors of any type, so all use of it stands in here.

    A broken file is not mended, since a viewer might mend it otherwise.
    """
    import pikepdf

    former = pikepdf.settings.set_qpdf_limits(flate_max_memory=limits.UNPACKED_BYTES)
    try:
        with pikepdf.open(io.BytesIO(data), attempt_recovery=False) as pdf:
            yield pdf
    except InputError:
        raise
    except Exception as error:
        cause = re.sub(r"^stream <.*?>\W*", "", str(error))
        raise InputError(f"{name}: the PDF is damaged or locked ({cause}).") from None
    finally:
        pikepdf.settings.set_qpdf_limits(flate_max_memory=former["flate_max_memory"])


def _made_by(stored: dict[str, Any]) -> str:
    tool = stored.get("tool")
    return f" by lcreport {tool['version']}" if isinstance(tool, dict) and "version" in tool else ""
