"""The files that a project's patterns match."""

import fnmatch
import glob
import os
import re
from bisect import bisect_left
from pathlib import Path

_WILDCARD = re.compile(r"[*?\[]")


class Globs:
    """As `glob.glob`, but a folder is listed once, however many models look for their files in it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, list[str]] = {}

    def matches(self, pattern: str) -> list[Path]:
        if (self._root / pattern).exists():  # a name such as "run[1].csv" is no pattern
            return [self._root / pattern]
        folder, name = os.path.split(pattern)
        if _WILDCARD.search(folder) or name in ("", "**") or name.startswith("."):
            return [self._root / path for path in sorted(self._glob(pattern))]
        # In a sorted listing, the names that start as the pattern does stand together.
        names, start = self._listing(folder), os.path.normcase(_WILDCARD.split(name)[0])
        first, end = (
            bisect_left(names, edge, key=os.path.normcase) for edge in (start, start + "\U0010ffff")
        )
        return [self._root / folder / match for match in sorted(fnmatch.filter(names[first:end], name))]

    def _listing(self, folder: str) -> list[str]:
        if folder not in self._listings:
            names = (Path(path).name for path in self._glob(str(Path(folder, "*"))))
            self._listings[folder] = sorted(names, key=os.path.normcase)
        return self._listings[folder]

    def _glob(self, pattern: str) -> list[str]:
        return glob.glob(pattern, root_dir=self._root, recursive=True)  # noqa: PTH207 (takes absolute patterns)
