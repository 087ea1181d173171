"""--pattern: read a log by the user's regular expression, and write such expressions for them."""

import re
import shlex
from collections import defaultdict

import numpy as np

from lcreport.base.errors import SettingsError
from lcreport.readers.formats.console.fields import Field, Line, Role
from lcreport.readers.formats.console.lines import counter_role
from lcreport.readers.formats.console.printout import Marks, Printout
from lcreport.readers.formats.console.scanning import numbers
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import heading, words_of
from lcreport.readers.request import Request

NUMBER = r"[\w.+%-]+"
EXAMPLE = r"--pattern 'epoch (?P<epoch>\d+).*loss (?P<val_loss>\S+)'"


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        expression = re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        hint = " Python names a group as (?P<name>...)." if re.search(r"\(\?<\w", pattern) else ""
        raise SettingsError(
            f"pattern is not a regular expression: {error}.{hint} For example: {EXAMPLE}"
        ) from None
    if all(heading(name).role in ("step", "fold") or name == "budget" for name in expression.groupindex):
        raise SettingsError(f"pattern has no named group for a loss or score. For example: {EXAMPLE}")
    return expression


def matched(text: str, expression: re.Pattern[str], request: Request) -> Printout:
    """Each match is a row."""
    matches = [match.groups() for match in expression.finditer(text)]
    if not matches:
        raise NoCurve("--pattern matches nothing in it. Check its spaces and letter case against a line.")
    marks: dict[tuple[Role, str], Marks] = {}
    layout = np.zeros(len(matches), dtype=np.intp)
    for name, group in expression.groupindex.items():
        printed = [match[group - 1] for match in matches]
        rows = np.flatnonzero([bool(cell) for cell in printed])
        role = counter_role(name, request) or "value"
        values = numbers(f"the group {name}", role, [cell.rstrip(",;.|)]}") for cell in printed if cell])
        marks[role, name] = Marks(rows, values, np.full(len(rows), np.nan))[~np.isnan(values)]
        layout[rows] += layout.max() + 1
        layout = np.unique(layout, return_inverse=True)[1]
    planned = marks.pop(("value", "budget"), None)
    for (role, _), counter in marks.items():
        if planned and role in ("epoch", "step"):
            counter.totals[np.isin(counter.rows, planned.rows)] = planned.values[-1]
    return Printout(marks, layout, np.zeros(len(matches), dtype=bool))


def suggested(*choices: str) -> str:
    """The option as it is typed in a shell. A match may be any of the choices."""
    return "--pattern " + shlex.quote("|".join(filter(None, choices)))


def group(line: Line, field: Field, name: str) -> str:
    """An expression that finds a number by the text in front of it."""
    start = field.name[0] if field.name[1] else 0
    before = line.text[start : field.span[0]]
    if field.role != "value":
        before = line.text[line.text.rfind(field.label, 0, field.span[0]) : field.span[0]]
    words = [re.sub(r"\d{2,}", r"\\d+", re.escape(word)) for word in re.split(r"\s+", before)]
    boundary = r"\b" if before[:1].isalnum() else ""
    return boundary + r"\s*".join(words) + f"(?P<{name}>{NUMBER if field.role == 'value' else '[0-9.]+'})"


def within_a_step(counter: str, role: str, first: str, second: str) -> str:
    """Two values that never reach into the next step, so that a step with one or three shifts no later pair."""
    another_step = counter.partition("(?P<")[0] + rf"(?!(?P={role})\b)\d"
    onward = rf"(?:(?!{another_step})[\s\S])*"
    return f"{counter}{onward}?{first}(?:{onward}?{second})?{onward}"


def group_name(label: str, side: str = "") -> str:
    name = "_".join([side, *words_of(heading(label).name or label)] if side else words_of(label)).lower()
    return name if name.isidentifier() else f"{side or 'train'}_value"


def by_position(text: str) -> str | None:
    """An expression for the commonest line with a decimal number, which it takes for the training loss."""
    counts: dict[str, int] = defaultdict(int)
    for line in text.splitlines()[:2000]:
        if (number := re.search(r"-?\d+\.\d+", line[:200])) and "<" not in line:
            pieces = [
                re.sub(r"\d+", r"\\d+", re.escape(word)) for word in re.split(r"\s+", line[: number.start()])
            ]
            counts[r"[ \t]*".join(pieces)] += 1
    before = max(counts, key=counts.__getitem__, default=None)
    if before is None or counts[before] < 3:
        return None
    return rf"^{before}(?P<train_loss>-?\d+\.\d+(?:e[-+]?\d+)?|nan)"


def column(role: str, label: str) -> str:
    return "--column " + shlex.quote(f"{role}={label}")
