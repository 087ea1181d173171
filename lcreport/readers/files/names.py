"""Names for models and sources: recognisable, relative, and free of the user's own name."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from lcreport.readers.headings.meaning import split_of

_CURVE_WORDS = (
    "(?:learning|validation|loss|training)[ _-]?curves?|curves?|lc|history|hist|logs?|metrics|results?|scores|"
    "data|summary|stats|progress|training|train|losses|loss"
)
_GENERIC = re.compile(
    rf"(?:(?:{_CURVE_WORDS}|models?|outputs?|out|runs|reports?|plots|points|records|values|rows|trainer|state|"
    "evals?|info|catboost[_ ](?:info|training)|lightning|tensorboard|tb|tblogs|csv|json|events|dvclive|mlruns|"
    r"mlflow|wandb|export|artifacts|scalars|vis_data|"
    r"checkpoints?|all|final|latest|sheet ?\d*|version_\d+|checkpoint-\d+)"
    r"(?:[ _.-]+|$))+|[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d.*|\W*",
    re.IGNORECASE,
)
_AFFIXES = re.compile(rf"^(?:(?:{_CURVE_WORDS})[ _.-]+)+|(?:[ _.-]+(?:{_CURVE_WORDS}))+$", re.IGNORECASE)
_HOST = re.compile(r"(?<=[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d)_.*")  # torch names a run by its time and host


@lru_cache(maxsize=4096)
def is_generic(name: str) -> bool:
    """A name that says what kind of file this is, and not of which model."""
    return len(name) < 60 and bool(_GENERIC.fullmatch(name))


def trail(path: Path) -> tuple[str, ...]:
    """The parts of an absolute path that lie below any home folder."""
    home = Path(os.path.expanduser("~")).parts  # noqa: PTH111 (Path.home raises for a user without one)
    if len(home) > 1 and path.parts[: len(home)] == home:
        return path.parts[len(home) :]
    parts = path.parts[1:]
    owner = next((i + 2 for i, part in enumerate(parts[:-2][:3]) if part in ("home", "Users")), 0)
    return parts[owner:]


def run_trail(path: Path, *, is_file: bool) -> tuple[str, ...]:
    parts = [_HOST.sub("", part) for part in trail(path)]
    return (*parts[:-1], path.stem) if is_file else tuple(parts)


def model_name(parts: Sequence[str], *, is_file: bool) -> str:
    """The last part of a run's path that says something about it."""
    for position in reversed(range(len(parts))):
        part = parts[position]
        is_stem = is_file and position == len(parts) - 1
        # runs/detect/train is what Ultralytics calls a run; logs/train is half of one.
        named_run = not is_stem and part == "train" and position and not is_generic(parts[position - 1])
        if named_run or not (is_generic(part) or split_of(part)):
            short = _AFFIXES.sub("", part) if is_stem else part
            return short if re.match(r"[^\W\d_].", short) else part
    return parts[-1] if parts else "Model"


def told_apart(trails: Sequence[Sequence[str]]) -> list[str]:
    """For each path, the fewest parts in which it differs from the others."""
    chosen: list[list[str]] = [[] for _ in trails]
    clashes = [list(range(len(trails)))]
    for level in range(1, max(map(len, trails)) + 1):
        remaining = []
        for clash in clashes:
            groups = defaultdict(list)
            for index in clash:
                groups[trails[index][-level] if level <= len(trails[index]) else ""].append(index)
            for part, members in groups.items():
                for index in members if part and len(groups) > 1 else ():
                    chosen[index].insert(0, part)
                remaining += [members] if len(members) > 1 else []
        clashes = remaining
    return ["/".join(parts) for parts in chosen]


def source_names(paths: Sequence[Path], shortest: Sequence[str]) -> list[str]:
    """Put parent folders before the names that clash, only as far as needed."""
    names = list(shortest)
    while True:
        owners = defaultdict(list)
        for index, name in enumerate(names):
            owners[name].append(index)
        longer = {
            index: "/".join(trail(paths[index])[-names[index].count("/") - 2 :])
            for clash in owners.values()
            for index in clash
            if len(clash) > 1 and len(trail(paths[index])) > names[index].count("/") + 1
        }
        if not longer:
            return numbered(names)
        names = [longer.get(index, name) for index, name in enumerate(names)]


def numbered(names: Sequence[str]) -> list[str]:
    """The last resort for names that are still equal."""
    taken, seen = set(names), defaultdict[str, int](int)
    unique = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def printable(text: str) -> str:
    """Without the lone surrogates that undecodable file names and JSON escapes leave."""
    return text.encode(errors="replace").decode()
