"""MMEngine's scalars.json, where a record without a loss is a validation."""

from dataclasses import replace

import numpy as np

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.tables.table import Column, Table


def scalars(table: Table, source: OpenFile) -> list[Table]:
    """Name the validation scores, and put those that are numbered by epoch at the step then reached."""
    if not {"loss", "step", "data_time"} <= table.columns.keys():
        return []
    if len(set(map(len, table.columns.values()))) > 1:
        return []
    steps, training = table.numbers("step"), ~np.isnan(table.numbers("loss"))
    columns: dict[str, Column] = {}
    for name, column in table.columns.items():
        plain = not (table.is_text(name) or table.holds_lists(name) or source.request.heading(name).split)
        held_out = plain and np.isnan(table.numbers(name)[training]).all()
        columns[f"val/{name}" if held_out else name] = column
    last_training = np.maximum.accumulate(np.where(training, np.arange(len(steps)), 0))
    columns["step"] = np.fmax(steps, steps[last_training])
    return [replace(table, columns=columns)]
