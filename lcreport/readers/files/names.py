"""Names for models and sources: recognisable, relative, and free of the user's own name."""

import getpass
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from lcreport.core.privacy import without_host
from lcreport.readers.headings.meaning import split_of

_CURVE_WORDS = (
    "(?:learning|validation|loss|training)[ _-]?curves?|curves?|lc|history|hist|logs?|metrics|results?|scores|"
    "data|summary|stats|progress|training|train|losses|loss"
)
_GENERIC = re.compile(
    rf"(?:(?:{_CURVE_WORDS}|models?|outputs?|out|runs|reports?|plots|points|records|values|rows|trainer|state|"
    "evals?|info|catboost[_ ](?:info|training)|lightning|tensorboard|tb|tblogs|csv|json|events|dvclive|mlruns|"
    r"mlflow|wandb|export|out\.tfevents.*|artifacts|scalars|vis_data|nohup|stdout|stderr|console|monitor|evaluations|"
    r"checkpoints?|all|final|latest|sheet ?\d*|version_\d+|checkpoint-\d+)"
    r"(?:[ _.-]+|$))+|[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d.*|\W*",
    re.IGNORECASE,
)
_AFFIXES = re.compile(rf"^(?:(?:{_CURVE_WORDS})[ _.-]+)+|(?:[ _.-]+(?:{_CURVE_WORDS}))+$", re.IGNORECASE)
_HOST = re.compile(r"(?<=[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d)_.*")  # torch names a run by its time and host

# Folders that hold a folder for each user, on workstations and on clusters.
_USERS = re.compile(r"(?:[a-z]|global|local)?(?:scratch|homes?|users|nobackup|lustre|gpfs)\d*", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:csv|tsv|jsonl?|txt|log|out|npz|xlsx|parquet|db)$|tfevents", re.IGNORECASE)
_SEED = re.compile(
    r"(?:(?<![a-z])(?:random[_ -]?)?seed|(?-i:(?<=[a-z])Seed))[ _=:-]?(\d{1,20})(?!\d)", re.IGNORECASE
)
_TIME = re.compile(
    r"^version_\d+$|^[A-Z][a-z]{2}\d\d_[\d-]{8}$|(?:20\d\d-?\d\d-?\d\d|\d\d-\d\d-\d\d)[\dT_:.-]*|1\d{9}"
)
_GAPS = " _-.,"


@lru_cache(maxsize=4096)
def is_generic(name: str) -> bool:
    """A name that says what kind of file this is, and not of which model."""
    return len(name) < 60 and bool(_GENERIC.fullmatch(name))


def is_inside_run(folder: str) -> bool:
    """A folder such as logs or checkpoint-500 is part of a run, while version_0 is a run of its own."""
    return is_generic(folder) and not folder.startswith("version_")


def trail(path: Path, searched_depth: int | None = None) -> tuple[str, ...]:
    """The parts of an absolute path that may be shown: those below any user's own folder, without hosts.

    A user's folder is only looked for down to the folder that was searched. Inside it, scratch/resnet is a model.
    """
    parts = path.parts
    head = parts if searched_depth is None else parts[: searched_depth + 1]
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user without one)
    return tuple(map(without_host, parts[_below_user(head, home, _login(), _own_scratch(head)) :]))


@lru_cache(maxsize=256)
def _below_user(parts: tuple[str, ...], home: str, login: str, own_scratch: int | None) -> int:
    """The position after the last part that is a user's own folder."""
    own = Path(home).parts
    if len(own) > 1 and parts[: len(own)] == own:
        return len(own)
    start = 1
    for position, (above, part) in enumerate(pairwise(parts), 1):
        holds_users = _USERS.fullmatch(above) or (position <= 3 and above in ("u", "user", "people"))
        is_owner = (
            holds_users
            and start == 1
            and position - 1 != own_scratch
            and not (_USERS.fullmatch(part) or is_generic(part) or _EXTENSION.search(part))
        )
        if is_owner or part == login:
            start = position + 1
    return start


def _own_scratch(parts: tuple[str, ...]) -> int | None:
    """The position of a folder called scratch inside the working folder, which is a project's and no cluster's."""
    if "scratch" not in parts:
        return None
    working, position = Path.cwd().parts, parts.index("scratch")
    is_inside = 1 < len(working) <= position and parts[: len(working)] == working
    return position if is_inside and not _USERS.fullmatch(parts[position - 1]) else None


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a user without a name, as in some containers
        return ""


def run_trail(path: Path, searched_depth: int | None, *, is_file: bool) -> tuple[str, ...]:
    parts = [_HOST.sub("", part) for part in trail(path, searched_depth)]
    return (*parts[:-1], _HOST.sub("", without_host(path.stem))) if is_file else tuple(parts)


@lru_cache(maxsize=4096)
def without_seed(name: str) -> tuple[str, str | None]:
    """'wide_seed3' is 'wide' and '3'."""
    found = _SEED.search(name)
    if not found:
        return name, None
    before, after = name[: found.start()].rstrip(_GAPS), name[found.end() :]
    return (before + after if before else after.lstrip(_GAPS)).removesuffix("()"), found[1].lstrip("0") or "0"


def trail_without_seed(parts: Sequence[str]) -> tuple[tuple[str, ...], str | None]:
    """A path without the last seed that it names, and that seed."""
    for position in reversed(range(len(parts))):
        rest, seed = without_seed(parts[position])
        if seed is not None:
            return (*parts[:position], *filter(None, [rest]), *parts[position + 1 :]), seed
    return tuple(parts), None


def without_time(name: str) -> str:
    """Runs that were started one after another get folders such as version_3 or 2027-01-04_10-15-00."""
    return _TIME.sub("", name)


def common_name(names: Sequence[str]) -> str:
    """The whole words that several names start with: 'net' for net_a and net_b."""
    if len(set(names)) == 1:
        return names[0]
    start = os.path.commonprefix(list(names))  # noqa: RUF071 (these are names, not paths)
    if not all(re.match(r"\d|[\W_]|$", name[len(start) :]) for name in names):
        start = re.sub(r"[^\W_]*$", "", start)
    start = start.rstrip(_GAPS + "0123456789")
    return "" if start.lower() in ("run", "exp", "trial", "version", "train") else start


def common_trail(trails: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The path that several runs share."""
    shared: list[str] = []
    for parts in zip(*trails, strict=False):
        if len(set(parts)) > 1:
            return (*shared, *filter(None, [common_name(parts)]))
        shared.append(parts[0])
    return tuple(shared)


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
    names = list(map(without_host, shortest))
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
