"""Bring a site's folder up to date, touching only what lcreport wrote."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from lcreport.base.errors import OutputError
from lcreport.outputs.files import DRAFTS, refuse_inputs, write_all
from lcreport.outputs.replacing import is_read_only
from lcreport.store.saved import SITE_MARKER

LOCK = ".lcreport-lock"
# The list of our files is itself a file that anyone can edit, so it is believed only for addresses of our shape.
_OUR_SHAPE = re.compile(r"((reviews|models)/[a-z0-9-]+/)?(index\.html|report\.(json|pdf)|data\.csv)")
_REVIEW_DATE = re.compile(r"reviews/\d{4}-\d\d-\d\d")


class Written(NamedTuple):
    changed: int
    unchanged: int
    removed: int


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """A second build of the same site waits for the first. The system frees the lock of one that is killed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            yield
    except OSError as error:
        raise OutputError(f"{error.filename or folder}: cannot be updated: {error.strerror}.") from None


class SiteFolder:
    def __init__(self, folder: Path, inputs: Collection[Path], *, force: bool) -> None:
        self.folder, self.inputs, self.force = folder, inputs, force
        self.marker = folder / SITE_MARKER
        listed = self.marker.read_text("ascii", "replace").split() if self.marker.exists() else []
        self.published = frozenset(filter(_OUR_SHAPE.fullmatch, listed))

    def replace(self, files: Iterable[tuple[str, bytes]]) -> Written:
        """Write these files, and delete those of ours that are not among them."""
        wanted, changed = self._write(files)
        stale = sorted(self.published - wanted)
        for address in stale:
            (self.folder / address).unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                (self.folder / address).parent.rmdir()
        self._list(wanted)
        return Written(changed, len(wanted) - changed, len(stale))

    def add(self, files: Iterable[tuple[str, bytes]]) -> Written:
        """While a report is unreadable, nothing is deleted, and its date does not fall back to an earlier version."""
        made = dict(files)
        lost = (address for address in self.published - made.keys() if address.endswith("report.json"))
        held = tuple(date[0] for address in lost if (date := _REVIEW_DATE.match(address)))
        wanted, changed = self._write(
            (address, data)
            for address, data in made.items()
            if not (address in self.published and address.startswith(held))
        )
        return Written(changed, len(wanted | self.published) - changed, 0)

    def _write(self, files: Iterable[tuple[str, bytes]]) -> tuple[set[str], int]:
        wanted: set[str] = set()
        changed: list[Path] = []

        def updates() -> Iterator[tuple[Path, bytes]]:
            for address, data in files:
                wanted.add(address)
                path = self.folder / address
                if not path.is_file() or path.read_bytes() != data:
                    self._refuse_loss(address)
                    changed.append(path)
                    yield path, data
            refuse_inputs(changed, self.inputs)
            # Listed before they are moved in, so that a build killed in between still knows them as its own.
            self._list(self.published | wanted)

        write_all(updates())
        for folder in {(self.folder / address).parent for address in wanted}:
            for draft in folder.glob(DRAFTS):  # left by a build that was killed
                draft.unlink()
        return wanted, len(changed)

    def _refuse_loss(self, address: str) -> None:
        path = self.folder / address
        if self.force or not path.exists():
            return
        if address not in self.published:
            raise OutputError(
                f"{path}: lcreport did not write this file. Choose another folder, or give --force."
            )
        if is_read_only(path):
            raise OutputError(f"{path}: this file is read-only. Give --force to replace it.")

    def _list(self, addresses: Collection[str]) -> None:
        data = "".join(f"{address}\n" for address in sorted(addresses)).encode()
        if not self.marker.exists() or self.marker.read_bytes() != data:
            write_all([(self.marker, data)])
