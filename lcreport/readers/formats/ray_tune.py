"""A Ray Tune trial: result.json or progress.csv. Its params.json is read as any run's configuration is."""

from dataclasses import replace

from msgspec.structs import replace as with_fields

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.tables.table import Table

# What Tune adds to every result.
_BOOKKEEPING = """
    checkpoint_dir_name date done episodes_total experiment_id experiment_tag hostname iterations_since_restore
    node_ip pid should_checkpoint time_since_restore time_this_iter_s time_total_s timestamp
    timesteps_since_restore timesteps_total trial_id warmup_time
""".split()  # noqa: SIM905


def trial(table: Table, source: OpenFile) -> list[Table]:
    names = table.columns.keys()
    if not {"training_iteration", "time_this_iter_s"} <= names:
        return []
    if "trial_id" in names and len(set(table.labels("trial_id"))) > 1:
        return []  # a table of all trials, as ResultGrid.get_dataframe() gives
    config = {
        name.removeprefix("config/").replace("/", "."): column[-1]
        for name, column in table.columns.items()
        if name.startswith("config/") and len(column)
    }
    columns = {
        name: column
        for name, column in table.columns.items()
        if source.request.heading(name).rank == FORCED
        or not (name in _BOOKKEEPING or name.startswith("config/"))
    }
    facts = with_fields(table.facts, hyperparameters=table.facts.hyperparameters | config)
    return [replace(table, columns=columns, facts=facts)]
