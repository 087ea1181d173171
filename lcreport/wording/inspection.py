"""The words of `lcreport inspect`."""

from lcreport.arrange.inspection import ColumnUse, Inspected
from lcreport.base.english import counted, listed, plural
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify
from lcreport.core.search import SearchCurve
from lcreport.core.training import IterationCurve
from lcreport.wording.numbers import brief, whole

_FORMATS = {
    "optuna": "an Optuna database",
    "delimited": "a table",
    "json_text": "JSON",
    "sheets": "a spreadsheet",
    "parquet": "Parquet",
    "npz": "NumPy arrays",
    "events": "TensorBoard events",
    "mlflow": "MLflow's files",
    "mlflow_db": "MLflow's database",
    "console": "console output",
    "trackio": "Trackio's database",
    "wandb_run": "a W&B run",
    "baselines": "Stable-Baselines3's log",
}
_ROLES = {
    "size": "size",
    "step": "step",
    "param": "parameter",
    "amount": "an amount",
    "parameter_name": "names the parameter",
    "model": "names the model",
    "condition": "tells models apart",
    "split": "names the side",
    "metric": "names the metric",
    "direction": "states the direction",
    "folds": "counts the folds",
    "fit_time": "fit time",
    "schedule": "learning rate",
    "measure": "scores",
    "repaired": "scores, joined to another column or dropped in a repair",
    "train": "training",
    "val": "validation",
    "test": "test",
    "train_sd": "spread of training",
    "val_sd": "spread of validation",
    "test_sd": "spread of test",
    "aside": "not a score",
    "unknown": "not recognised",
}
_ANOTHER_AXIS = "another column is the axis"
_REASONS = {
    "aside": "--metric with its name reads it",
    "unknown": "--column or --metric gives it a role",
    "target": "it holds no target of a size or parameter curve",
    "train": "another column is its training side, or it has no validation side",
    "train_sd": "only a mean over folds takes a spread",
    "val_sd": "only a mean over folds takes a spread",
    "test": "another column is its validation side",
    **dict.fromkeys(("size", "step", "param", "amount"), _ANOTHER_AXIS),
}


def title_of(item: Inspected) -> str:
    name = listed(item.sources, 3)
    return (
        f"{name}, read as {_FORMATS.get(item.format, item.format.replace('_', ' '))}" if item.format else name
    )


def role_of(use: ColumnUse) -> str:
    role = _ROLES.get(use.role, use.role)
    if identify(use.metric).name not in ("Value", "Score"):
        role = f"{role}: {identify(use.metric).name}"
    return f"{role} (by --column)" if use.is_forced else role


def why_left_out(use: ColumnUse) -> str:
    return f"{role_of(use)}; {_REASONS.get(use.role, 'no curve uses it')}"


def subject_of(curve: MeasuredCurve) -> str:
    return f"{curve.metric}, {curve.segment}" if curve.segment else curve.metric


def contents_of(curve: MeasuredCurve) -> str:
    """Such as "5 sizes from 100 to 1,600 rows, 5 folds; training and validation; higher is better"."""
    direction = f"{'higher' if curve.higher_is_better else 'lower'} is better"
    parts = [_extent(curve), f"{direction} (a guess)" if curve.direction_is_guessed else direction]
    if curve.target is not None:
        parts.append(f"target {brief(curve.target, 6)}")
    return "; ".join(parts)


def _extent(curve: MeasuredCurve) -> str:
    if isinstance(curve, IterationCurve):
        return _logged(curve)
    if isinstance(curve, SearchCurve):
        return f"{counted(len(curve.trials), 'trial')} of {listed(curve.setting_names)}"
    if not curve.points:
        return "no points"
    first, last = curve.points[0], curve.points[-1]
    span = _span(first.x, last.x)
    if isinstance(curve, SizeCurve):
        unit = "of the data" if curve.sizes_are_shares else curve.x_name
        points = f"{counted(len(curve.points), 'size')}, {span} {unit}"
    else:
        points = f"{counted(len(curve.points), 'value')} of {curve.parameter}, {span}"
    folds = counted(last.folds, "fold") if last.folds > 1 else "one run each"
    if last.repeats > 1:
        folds += f" in {last.repeats} repeats"
    return f"{points}; {folds}; {'training and validation' if last.train else 'validation only'}"


def _logged(curve: IterationCurve) -> str:
    sides = {"training": curve.train, "validation": curve.val}
    counts = [f"{len(series.x):,} {side}" for side, series in sides.items() if series]
    read = curve.val or curve.train
    if read is None:
        return "no values"
    steps = curve.x_name if len(read.x) == 1 else plural(curve.x_name)
    text = f"{steps} {_span(read.x[0], read.x[-1])}; {listed(counts)} values"
    return f"{text}; {curve.seeds} seeds" if curve.seeds > 1 else text


def _span(first: float | str, last: float | str) -> str:
    ends = [
        end if isinstance(end, str) else whole(end) if end >= 1000 else brief(end) for end in (first, last)
    ]
    return ends[0] if first == last else " to ".join(ends)
