"""Weights & Biases chart exports: the x axis, then a column '<run> - <metric>' for each run."""

from collections import defaultdict

from lcreport.core.curves import Note
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.headings.meaning import heading
from lcreport.readers.phrases import quoted
from lcreport.readers.tables.table import Column, StatedFacts, Table


def runs(table: Table, source: OpenFile) -> list[Table]:
    axis, *others = table.columns or [""]
    twins = any(name.endswith("__MIN") for name in others)
    parts = [name.rpartition(" - ") for name in others]
    if not others or not all(run for run, _, _ in parts):
        return []
    if not twins and (
        heading(axis).role != "step" or any(heading(run).role == "measure" for run, _, _ in parts)
    ):
        return []
    step = axis if heading(axis).role in ("step", "size") else "step"
    notes = table.notes
    if step != axis:
        notes += (Note("axis_as_steps", f"The export's axis, {quoted(axis)}, stands in for the steps."),)
    found: dict[str, dict[str, Column]] = defaultdict(lambda: {step: table.columns[axis]})
    for name, (run, _, metric) in zip(others, parts, strict=True):
        if not metric.endswith(("__MIN", "__MAX")) and heading(metric).role != "step":
            found[run][metric] = table.columns[name]
    # Each chart is exported as a file, and a folder's exports are joined by run.
    folder = source.path and source.path.parent
    return [
        Table(columns, StatedFacts(name=run), table.lines, notes, run=folder)
        for run, columns in found.items()
    ]
