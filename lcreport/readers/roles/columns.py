"""The roles of a table's columns, from their names, their cells and --column."""

import re

import numpy as np

from lcreport.base import limits
from lcreport.core.metrics import identify
from lcreport.core.values import Floats
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import FORCED, STRONG, Heading, heading
from lcreport.readers.headings.vocabulary import Role
from lcreport.readers.request import Request
from lcreport.readers.tables.table import Table


class Columns:
    def __init__(self, table: Table, request: Request) -> None:
        self.table = table
        self.request = request
        self.notes = list(table.notes)
        self.headings = {name: request.heading(name) for name in table.columns}
        self.texts = {name for name in table.columns if table.is_text(name)}
        for name, meaning in self.headings.items():
            if meaning.rank != FORCED:
                self.headings[name] = self._by_labels(name) if name in self.texts else self._by_numbers(name)
        naming = [name for name in self.named("param", "parameter_name") if not self.headings[name].name]
        value = next((name for name in self.headings if name.lower() == "value"), None)
        if (
            value
            and len(naming) == 1
            and naming[0] in self.texts
            and len(self.named("measure")) + (value in self.texts) > 1
        ):
            self.headings |= {
                naming[0]: Heading("parameter_name"),
                value: Heading("param"),
            }  # parameter,value,score

    def named(self, *roles: Role) -> list[str]:
        """The columns in these roles, the best first."""
        names = [name for name, meaning in self.headings.items() if meaning.role in roles]
        return sorted(names, key=lambda name: self.headings[name].rank)

    @property
    def has_both_sides(self) -> bool:
        splits = {self.headings[name].split for name in self.named("measure")}
        return "train" in splits and bool(splits & {"val", "test"})

    def varies(self, name: str) -> bool:
        values = self.plain_numbers(name)
        if values is None:
            return len(set(self.table.labels(name))) > 1
        return len(values) > 1 and bool(np.fmin.reduce(values) < np.fmax.reduce(values))

    def plain_numbers(self, name: str) -> Floats | None:
        """A column's values for a closer look, if it has one number to a row. Its faults wait for its use."""
        if name in self.texts or self.table.holds_lists(name):
            return None
        try:
            values = self.table.numbers(name, counts=self.headings[name].role in ("size", "step"))
        except Unreadable:
            return None
        return np.clip(values, -limits.MAGNITUDE, limits.MAGNITUDE)

    def _by_numbers(self, name: str) -> Heading:
        meaning = self.headings[name]
        if meaning.role == "metric":
            return Heading("measure" if self.varies(name) else "aside")
        if meaning.role in ("folds", "fold", "target") and self.table.holds_lists(name):
            return Heading("aside")
        return meaning

    def _by_labels(self, name: str) -> Heading:
        """Names such as 'split', 'set' and 'tag' mean what their cells say."""
        meaning = self.headings[name]
        if (meaning.role, meaning.rank) == ("model", STRONG):
            return meaning
        if meaning.role == "param":
            names_one = not meaning.name and "value" not in name.lower() and len(self.named("param")) > 1
            return Heading("parameter_name") if names_one else meaning
        texts = list(dict.fromkeys(self.table.labels(name)))[:100]
        telling = [label for label in map(heading, texts) if label.role == "measure" and label.fold is None]
        if meaning.role == "metric":
            unnamed = any(identify(self.headings[other].name).generic for other in self.named("measure"))
            return meaning if telling or unnamed else Heading("unknown")
        if telling and len(telling) >= len(texts) / 2:
            return Heading("split" if any(label.split or not label.name for label in telling) else "metric")
        numbered = any(re.search(r"\d", text) for text in texts)
        if not numbered and (
            meaning.role in ("fold", "size") or (meaning.role == "measure" and not meaning.name)
        ):
            return Heading("unknown")  # a 'split' of random and scaffold, or a 'size' of small and large
        return meaning
