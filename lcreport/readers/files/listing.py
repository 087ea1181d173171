"""Turn the paths given into a list of files, each under its relative name."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from lcreport.readers.files import names
from lcreport.readers.files.walk import walk

STDIN = "standard input"


class ListedFile(Struct):
    path: Path | None  # None for standard input
    name: str
    searched: bool = False  # it was come across in a folder
    passed: str | None = None  # why it is not opened
    fault: str | None = None  # why it cannot be searched, which is an error


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that it was given)


def base_name(path: Path) -> str:
    return names.printable((names.trail(path) or ("folder",))[-1])


def is_folder(path: Path) -> bool:
    return str(path) != "-" and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)


def list_inputs(paths: Sequence[Path], root: Path | None) -> list[ListedFile]:
    """Each file once, however many paths and links lead to it."""
    inputs: dict[str, ListedFile] = {}
    seen: set[str] = set()
    for given in paths:
        path = absolute(given)
        if str(given) == "-":
            inputs["-"] = ListedFile(None, STDIN)
        elif not is_folder(path):
            inputs[os.path.realpath(path)] = ListedFile(path, base_name(path))
        else:
            for file, passed, fault in walk(path, seen):
                name = file.relative_to(path).as_posix() if file != path else base_name(path)
                key = f"{file}/" if passed or fault else os.path.realpath(file)
                inputs.setdefault(key, ListedFile(file, name, True, passed, fault))
    files = {item.path: item for item in inputs.values() if item.path}
    base = root and absolute(root)
    short = [
        path.relative_to(base).as_posix() if base and base in path.parents else item.name
        for path, item in files.items()
    ]
    for item, name in zip(files.values(), names.source_names(list(files), short), strict=True):
        item.name = names.printable(name)
    return list(inputs.values())
