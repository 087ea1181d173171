"""Write files so that a failure or a kill leaves the earlier ones whole."""

import hashlib
import os
import re
import shutil
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lcreport.base.errors import OutputError

DRAFTS = ".lcreport-*.tmp"


def refuse_inputs(outputs: Iterable[Path], inputs: Collection[Path]) -> None:
    existing = [path for path in outputs if os.path.exists(path)]  # noqa: PTH110 (never raises)
    taken = {_identity(path) for path in inputs if existing and os.path.exists(path)}  # noqa: PTH110
    for path in existing:
        if _identity(path) in taken:
            raise OutputError(f"{path}: this is an input, and is not written over. Choose another output.")


def write_all(contents: Iterable[tuple[Path, bytes]]) -> None:
    """Write every file beside its place first, and only then move them all in."""
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in contents:
            place = Path(os.path.realpath(path))
            place.parent.mkdir(parents=True, exist_ok=True)
            if place.exists() and not place.is_file():
                raise OutputError(f"{path}: exists and is not a file. Choose another output.")
            draft = staged.setdefault(place, place.with_name(DRAFTS.replace("*", os.urandom(8).hex())))
            draft.write_bytes(data)
            if place.exists():
                shutil.copymode(place, draft)
        for path, draft in staged.items():
            draft.replace(path)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        for draft in staged.values():
            with suppress(OSError):
                draft.unlink()


def safe_name(name: str) -> str:
    """A file name that depends on this name alone, and that no other name shares, even ignoring case."""
    return f"{slug(name) or 'model'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", letters))[:48].rstrip("-")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
