"""The roles of a table's columns, from their names, their cells and --column."""

import re
import unicodedata

import numpy as np
from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.metrics import identify, metric_key
from lcreport.core.names import plain_name
from lcreport.core.values import Floats
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import FORCED, STRONG, Heading, heading, is_choice, key_of
from lcreport.readers.headings.vocabulary import DISTANCES, METRIC_LABELS, WHOLE, Role
from lcreport.readers.request import Request
from lcreport.readers.roles.reshape import metric_of_file, reshaped
from lcreport.readers.tables.table import Table


class Columns:
    def __init__(self, table: Table, request: Request) -> None:
        self.table = table = reshaped(table, request)
        self.request = request
        self.notes = list(table.notes)
        self.texts = {name for name in table.columns if table.is_text(name)}
        self.headings = {name: request.heading(name) for name in table.columns}
        for name, meaning in self.headings.items():
            if meaning.rank != FORCED:
                self.headings[name] = self._by_labels(name) if name in self.texts else self._by_numbers(name)
        self.headings |= self._named_parameter()
        self.headings |= self._training_beside_validation()
        self.headings |= self._named_by_the_file()

    def named(self, *roles: Role) -> list[str]:
        """The columns in these roles, the best first."""
        names = [name for name, meaning in self.headings.items() if meaning.role in roles]
        return sorted(names, key=lambda name: self.headings[name].rank)

    @property
    def has_both_sides(self) -> bool:
        splits = {self.headings[name].split for name in self.named("measure")}
        return "train" in splits and bool(splits & {"val", "test"})

    def labels(self, name: str) -> list[str]:
        """Each row's label, under the spelling met first. The whole of the data is the segment ""."""
        if self.headings[name].role == "segment":
            return _one_spelling([segment_name(cell) for cell in self.table.columns[name]])
        return _one_spelling(self.table.labels(name))

    def varies(self, name: str) -> bool:
        values = self.plain_numbers(name)
        if values is None:
            return len(set(self.table.labels(name))) > 1
        return len(values) > 1 and bool(np.fmin.reduce(values) < np.fmax.reduce(values))

    def names_each_row(self, name: str) -> bool:
        labels = self.table.labels(name)
        return len(set(labels)) == len(labels) > 1

    def plain_numbers(self, name: str) -> Floats | None:
        """A column's values for a closer look, if it has one number to a row. Its faults wait for its use."""
        if name in self.texts or self.table.holds_lists(name):
            return None
        try:
            values = self.table.numbers(name, counts=self.headings[name].role in ("size", "step", "amount"))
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
        if meaning.role == "amount":  # the params of cv_results_ are none
            return meaning if any(text[:1].isdigit() for text in texts) else Heading("aside")
        telling = [label for label in map(heading, texts) if label.role == "measure" and label.fold is None]
        if meaning.role == "segment" and not any(label.split == "train" for label in telling):
            return meaning
        if meaning.role == "metric":
            return meaning if self._names_metrics(name, texts, telling) else Heading("unknown")
        if telling and len(telling) >= len(texts) / 2:
            if any(label.split or not label.name for label in telling):
                return Heading("split")
            return Heading("metric" if self._names_metrics(name, texts, telling) else "unknown")
        numbered = any(re.search(r"\d", text) for text in texts)
        if not numbered and (
            meaning.role in ("fold", "size") or (meaning.role == "measure" and not meaning.name)
        ):
            return Heading("unknown")  # a 'split' of random and scaffold, or a 'size' of small and large
        return Heading("unknown") if is_choice(name) and not numbered else meaning

    def _names_metrics(self, name: str, texts: list[str], telling: list[Heading]) -> bool:
        """Whether labels say what the scores are, as against how the model was set: criterion=log_loss."""
        if is_choice(name) or any(key_of(text) in DISTANCES for text in texts):
            return False
        measures = [self.headings[other] for other in self.named("measure") if other not in self.texts]
        measures = [measure for measure in measures if measure.stat == "mean"]
        if measures and not any(identify(measure.name).generic for measure in measures):
            return False  # the columns name their metrics themselves
        if self.headings[name].role == "metric":
            return bool(measures or telling)
        return len(texts) > 1 or key_of(name) in METRIC_LABELS

    def _named_parameter(self) -> dict[str, Heading]:
        """In parameter,value,score, the first column names the parameter and the second holds it."""
        naming = [name for name in self.named("param", "parameter_name") if not self.headings[name].name]
        value = next((name for name in self.headings if name.lower() == "value"), None)
        if value is None or len(naming) != 1 or naming[0] not in self.texts:
            return {}
        if not any(name != value for name in self.named("measure")):
            return {}
        return {naming[0]: Heading("parameter_name"), value: Heading("param")}

    def _training_beside_validation(self) -> dict[str, Heading]:
        """Beside val_poisson, a column called poisson is a metric too."""
        held_out = {
            metric_key(meaning.name)
            for meaning in self.headings.values()
            if meaning.role == "measure" and meaning.name and meaning.split in ("val", "test")
        }
        return {
            name: replace(self.headings[name], role="measure")
            for name in self.named("unknown")
            if name not in self.texts and self.headings[name].name
            if metric_key(self.headings[name].name) in held_out
        }

    def _named_by_the_file(self) -> dict[str, Heading]:
        """In losses.csv, columns called only train and val are losses."""
        measures = self.named("measure")
        if any(self.headings[name].name for name in measures) or self.named("metric"):
            return {}
        if self.table.run or self.table.facts.metric or self.request.settings.metric:
            return {}
        metric = metric_of_file(self.request)
        return {name: replace(self.headings[name], name=metric) for name in measures}


def segment_name(cell: object) -> str:
    """Empty for the whole of the data."""
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.12g}"
    label = "" if cell is None else " ".join(str(cell).split())
    return "" if plain_name(label) in WHOLE else label


def _one_spelling(labels: list[str]) -> list[str]:
    """'Ridge' and 'ridge' are one label."""
    first: dict[str, str] = {}
    spelling = {
        label: first.setdefault(plain_name(unicodedata.normalize("NFKC", label)).rstrip("."), label)
        for label in dict.fromkeys(labels)
    }
    return labels if len(first) == len(spelling) else [spelling[label] for label in labels]
