"""Tables whose quantity or split only their path names."""

import re
from dataclasses import replace
from pathlib import Path

from lcreport.readers.files.names import is_generic
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.files.sidecars import read_settings
from lcreport.readers.headings.meaning import heading, key_of, split_of
from lcreport.readers.tables.facts import catboost_metric
from lcreport.readers.tables.table import StatedFacts, Table


def tensorboard_export(table: Table, source: OpenFile) -> list[Table]:
    """Wall time,Step,Value in run-<run>-tag-<tag>.csv, or any step,value table named for its quantity."""
    names = {name.lower(): name for name in table.columns}
    if source.path is None or names.keys() - {"wall time", "wall_time"} != {"step", "value"}:
        return []
    stem = re.sub(r" ?\(\d+\)$", "", source.path.stem)
    export = re.fullmatch(r"(?:run[-_](.*?)[-_,])?tag[-_](.+)", stem)
    run, tag = (export[1] or "", export[2]) if export else _run_and_tag(stem)
    if not tag:
        return []
    # Keras logs to <run>/train and <run>/validation, which the export joins with '_'.
    name, _, last = run.rpartition("_")
    if split_of(last):
        run, tag = name, f"{last}/{tag}"
    columns = {"step": table.columns[names["step"]], tag: table.columns[names["value"]]}
    facts = StatedFacts(name="" if is_generic(run) else run)
    return [replace(table, columns=columns, facts=facts, run=source.path.parent)]


def _run_and_tag(stem: str) -> tuple[str, str]:
    """resnet_val_loss is a run and a tag."""
    words = re.split(r"[ _-]+", stem)
    start = next(
        (i for i, word in enumerate(words) if heading(word).role in ("measure", "aside")), len(words)
    )
    return "_".join(words[:start]), "_".join(words[start:])


def catboost_errors(table: Table, source: OpenFile) -> list[Table]:
    """learn_error.tsv and test_error.tsv, whose columns are all metrics: Quantile:alpha=0.9."""
    if source.path is None or source.path.name not in ("learn_error.tsv", "test_error.tsv"):
        return []
    split = source.path.stem.removesuffix("_error")
    # With several test sets a metric is repeated, and the last one, which CatBoost judges by, is kept.
    columns = {
        name
        if name == "iter" or key_of(name) in source.request.roles
        else f"{split}/{catboost_metric(name)}": column
        for name, column in table.columns.items()
    }
    return [replace(table, columns=columns, facts=StatedFacts(learner="trees"))]


def dvclive(table: Table, source: OpenFile) -> list[Table]:
    """plots/metrics/<name>.tsv, where a slash in the name made folders.

    The column has the last part of the name, and in older versions all of it.
    """
    if source.path is None or source.suffix != ".tsv" or "step" not in table.columns:
        return []
    values = [name for name in table.columns if name not in ("step", "timestamp")]
    if len(values) != 1 or not source.path.as_posix().endswith(f"/{values[0]}.tsv"):
        return []
    above = source.path.parents[values[0].count("/") :]
    store = next((folder for folder in above[:5] if _is_dvclive_store(folder)), None)
    # The oldest versions write straight into their folder, and always with timestamps.
    if store is None and "timestamp" not in table.columns:
        return []
    tag = source.path.relative_to(store or above[0]).with_suffix("").as_posix()
    run = store.parent if store else above[0]
    live = run.parent if run.name == "plots" else run
    facts = StatedFacts(hyperparameters=read_settings(live / "params.yaml"))
    columns = {tag: table.columns[values[0]], "step": table.columns["step"]}
    return [replace(table, columns=columns, facts=facts, run=run)]


def _is_dvclive_store(folder: Path) -> bool:
    """A metric's own name may start with 'metrics/', as those of Ultralytics do."""
    return folder.name in ("metrics", "scalars") and folder.parent.name not in ("metrics", "scalars")
