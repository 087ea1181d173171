"""Reports from any mix of inputs."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from lcreport import pipeline
from lcreport.api.curves import Curve, StrPath, with_seeds_joined
from lcreport.api.notebook import framed
from lcreport.arrange.inputs import InputContents
from lcreport.arrange.settle import is_named
from lcreport.base.errors import InputError
from lcreport.core.kinds import as_measured
from lcreport.core.model import Model
from lcreport.core.settings import parse_settings
from lcreport.outputs.write import write_report
from lcreport.pipeline.reading import curves_of_object
from lcreport.store.saved import SavedReport, stored_form
from lcreport.wording.overview import headline


class Report:
    """A built report. `data` is its stored form, whose fields, such as `title` and `id`, are its attributes too."""

    def __init__(self, built: pipeline.Built) -> None:
        self._built = built
        self.data = built.report

    @property
    def models(self) -> tuple[Model, ...]:
        return self.data.models

    def write(self, *paths: StrPath) -> None:
        """Write each file in the format of its suffix: .html, .pdf, .json, .md or .csv. By default, report.html."""
        built = self._built
        outputs = [Path(path) for path in paths or ["report.html"]]
        write_report(built.report, outputs, built.settings, built.inputs, built.files, json=built.json)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "data":
            raise AttributeError(name)
        return getattr(self.data, name)

    def __repr__(self) -> str:
        return f"<report {self.data.title!r}: {headline(self.data)}>"

    def _repr_html_(self) -> str:
        return framed(self._built)


def build(inputs: Any = (), **settings: Any) -> Report:
    """Judge curves, files, folders, projects, saved reports and objects, one or a list of them.

    The settings are those of the command line, such as `title`, `metric`, `target` and `baseline`. An input that
    cannot be read gives a warning and stands on the first page; with nothing readable, InputError is raised.
    """
    built = _assembled(inputs, settings)
    for problem in built.problems:
        warnings.warn(problem, stacklevel=2)
    return Report(built)


def read(source: Any, **settings: Any) -> list[Curve]:
    """The curves in a file, a folder, a saved report or an object.

    Each model's leading curve comes first, and `metric` keeps only its own. An input that cannot be read raises.
    """
    built = _assembled(source, settings)
    if built.problems:
        raise InputError("\n".join(built.problems))
    readings = [reading for model in built.report.models for reading in model.curves]
    if built.settings.metric:
        readings = [reading for reading in readings if is_named(reading, built.settings.metric)]
    return [Curve(as_measured(reading)) for reading in readings]


def _assembled(inputs: Any, settings: Mapping[str, Any]) -> pipeline.Built:
    checked = parse_settings(settings)

    def converted(item: Any) -> pipeline.Input:
        if isinstance(item, str | os.PathLike):
            return Path(item)
        if isinstance(item, Report):
            return SavedReport(item.data, item._built.json or stored_form(item.data))
        return (
            InputContents(list(item.every_metric))
            if isinstance(item, Curve)
            else curves_of_object(item, checked)
        )

    return pipeline.build([converted(item) for item in with_seeds_joined(list(_flattened(inputs)))], checked)


def _flattened(inputs: Any) -> Iterable[Any]:
    if isinstance(inputs, Iterator):
        inputs = list(inputs)
    if not isinstance(inputs, list | tuple) or _is_records(inputs):
        return [inputs]
    return [item for part in inputs for item in (_flattened(part) if isinstance(part, list) else [part])]


def _is_records(items: list[Any] | tuple[Any, ...]) -> bool:
    """A list of rows is one table, not many inputs."""
    return bool(items) and all(
        isinstance(item, dict)
        and not any(hasattr(v, "__len__") and not isinstance(v, str) for v in item.values())
        for item in items
    )
