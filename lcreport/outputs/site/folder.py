"""Bring a site's folder up to date, touching only what lcreport wrote."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lcreport.base.errors import OutputError
from lcreport.outputs.files import DRAFTS, refuse_inputs, write_all
from lcreport.store.saved import SITE_MARKER

# The list of our files is itself a file that anyone can edit, so it is believed only for addresses of our shape.
_OUR_SHAPE = re.compile(r"((reviews|models)/[a-z0-9-]+/)?(index\.html|report\.(json|pdf)|data\.csv)")


class Written(NamedTuple):
    changed: int
    unchanged: int
    removed: int


def update_folder(
    folder: Path, files: Iterable[tuple[str, bytes]], inputs: Collection[Path], *, prune: bool
) -> Written:
    """Without `prune`, pages that are no longer produced stay: their report may only have failed to load."""
    marker = folder / SITE_MARKER
    wanted: set[str] = set()
    changed: list[str] = []

    def updates(ours: set[str]) -> Iterator[tuple[Path, bytes]]:
        for address, data in files:
            wanted.add(address)
            path = folder / address
            if path.is_file() and path.read_bytes() == data:
                continue
            if path.exists() and address not in ours:
                raise OutputError(
                    f"{path}: lcreport did not write this file, and leaves it alone. Choose another folder."
                )
            refuse_inputs([path], inputs)
            changed.append(address)
            yield path, data
        # Listed before they are moved in, so that a build killed in between still knows them as its own.
        _list(marker, ours | wanted)

    try:
        listed = marker.read_text("ascii", "replace").split() if marker.exists() else []
        ours = set(filter(_OUR_SHAPE.fullmatch, listed))
        write_all(updates(ours))
        for draft in folder.rglob(DRAFTS):  # left by a build that was killed
            draft.unlink()
        stale = sorted(ours - wanted) if prune else []
        for address in stale:
            (folder / address).unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                (folder / address).parent.rmdir()
        _list(marker, (ours | wanted) - set(stale))
    except OSError as error:
        raise OutputError(f"{error.filename or folder}: cannot be updated: {error.strerror}.") from None
    return Written(len(changed), len(wanted) - len(changed), len(stale))


def _list(marker: Path, addresses: Collection[str]) -> None:
    data = "".join(f"{address}\n" for address in sorted(addresses)).encode()
    if not marker.exists() or marker.read_bytes() != data:
        write_all([(marker, data)])
