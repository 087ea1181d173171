"""Decide what a table's scores are set against: sizes, a parameter or steps."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import (
    FORCED,
    SHARE,
    STRONG,
    WEAK,
    Heading,
    is_hyperparameter,
    key_of,
    words_of,
)
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.roles import patterns
from lcreport.readers.roles.columns import Columns
from lcreport.readers.roles.patterns import counts_of
from lcreport.readers.roles.reshape import ROW

Kind: TypeAlias = Literal["size", "param", "step"]

_KINDS: tuple[Kind, ...] = ("size", "param", "step")
_STEP_ORDER = (
    "step",
    "iteration",
    "round",
    "episode",
    "generation",
    "epoch",
    "batch",
    "token",
    "frame",
    "FLOP",
)
_TREES = ("nestimators", "ntrees", "numtrees", "trees")
_COUNTING = {"n", "num", "number", "size", "train", "training", "samples", "count"}
_LEADING_COLUMNS = 6  # sizes stand near the left


class Axis(NamedTuple):
    """What a table's scores are set against."""

    kind: Kind
    column: str | None  # None where a log's rows are only counted
    implied: Mapping[str, Heading] = {}  # the roles that follow, where they are not what the names say
    rivals: Sequence[str] = ()  # other settings that vary, and might as well be the parameter
    notes: Sequence[Note] = ()


def find_axis(columns: Columns) -> Axis:
    for kind in _KINDS:
        if (names := columns.named(kind)) and columns.headings[names[0]].rank == FORCED:
            return Axis(kind, names[0])
    sizes, params, steps = ([name for name in columns.named(kind) if columns.varies(name)] for kind in _KINDS)
    sizes = [name for name in sizes if not _counts_cases(columns, name)]
    if sizes and steps and (axis := _steps_beside_sizes(columns, sizes[0], steps)):
        return axis
    if sizes:
        return _size_axis(columns, sizes, steps)
    if params and not (steps and _is_logged_beside(columns, params[0], steps[0])):
        return Axis("param", params[0], rivals=params[1:])
    tuned = [name for name in columns.headings if is_hyperparameter(name) and columns.varies(name)]
    if not steps:
        return _unnamed_axis(columns, tuned)
    if (
        tuned
        and columns.headings[steps[0]].rank == WEAK
        and not patterns.mostly_rises(counts_of(columns, steps[0]))
    ):
        return _parameter_axis([*tuned, steps[0]])  # in a table of trials, 'epochs' is one more setting
    if (
        columns.headings[steps[0]].name == "iteration"
        and sum(patterns.jumps(columns, name) for name in tuned) > 1
    ):
        return _parameter_axis(tuned)  # the iterations of a search
    spread = any(columns.headings[name].stat != "mean" for name in columns.named("measure"))
    if spread and not _has_loss(columns) and (axis := _unusual_size(columns, beside=steps[0])):
        return axis
    return Axis("step", _best_step(columns, steps))


def _is_logged_beside(columns: Columns, parameter: str, step: str) -> bool:
    """A log may hold a run for each value, or something such as param_norm that changes at every step."""
    if patterns.counts_up(columns, step, parameter):
        return True
    meaning = columns.headings[step]
    counts_training = meaning.rank == STRONG and meaning.name in ("step", "epoch")
    return counts_training and _has_loss(columns) and patterns.mostly_rises(counts_of(columns, step))


def _parameter_axis(settings: list[str]) -> Axis:
    first, *others = settings
    return Axis("param", first, {first: Heading("param", name=first)}, rivals=others)


def _size_axis(columns: Columns, sizes: list[str], steps: list[str]) -> Axis:
    """A count is preferred to a share. An 'iteration' that counts up at each size numbers its folds."""
    folds = {
        name: Heading("fold")
        for name in steps
        if columns.headings[name].name == "iteration" and patterns.counts_up(columns, name, sizes[0])
    }
    counts = [name for name in sizes if not _holds_shares(columns, name)]
    if not counts and (axis := _unusual_size(columns, beside=sizes[0])):
        return axis._replace(implied={**axis.implied, **folds})
    return Axis("size", (counts or sizes)[0], folds)


def _counts_cases(columns: Columns, name: str) -> bool:
    """An 'n' that goes up and down along a parameter is the number of cases scored."""
    first = next(iter(columns.headings))
    if (
        columns.headings[name].rank != WEAK
        or not is_hyperparameter(first)
        or not patterns.is_sweep(columns, first)
    ):
        return False
    values = columns.plain_numbers(name)
    return values is not None and not patterns.never_falls(values)


def _holds_shares(columns: Columns, name: str) -> bool:
    """By its name, or as a train_size of 0.1 to 1."""
    if columns.headings[name].rank == SHARE:
        return True
    values = columns.plain_numbers(name)
    in_ones = columns.headings[name].unit == 1
    return in_ones and values is not None and bool(np.fmax.reduce(values) <= 1)


def _has_loss(columns: Columns) -> bool:
    return any(identify(columns.headings[name].name).name == "Loss" for name in columns.named("measure"))


def _steps_beside_sizes(columns: Columns, size: str, steps: list[str]) -> Axis | None:
    """A log may count the samples seen, or hold one run per size. None where the sizes are the axis."""
    meaning, step = columns.headings[size], columns.headings[steps[0]]
    counts_training = step.name in ("step", "epoch", "token", "frame")
    if meaning.rank != STRONG and not meaning.split and patterns.never_falls(counts_of(columns, steps[0])):
        is_log = step.rank == STRONG and (counts_training or _has_loss(columns))
        return Axis("step", _best_step(columns, steps)) if is_log else None
    if counts_training and patterns.counts_up(columns, steps[0], size):
        return Axis("step", _best_step(columns, steps), {size: Heading("fold", FORCED)})
    return None


def _best_step(columns: Columns, steps: list[str]) -> str:
    def order(name: str) -> tuple[int, ...]:
        meaning = columns.headings[name]
        second_best = name in columns.texts or meaning.split in ("val", "test")
        # W&B's _step counts calls to log.
        return second_best, meaning.rank, _STEP_ORDER.index(meaning.name), name.startswith("_")

    best, *others = sorted(steps, key=order)
    epoch = next((name for name in others if columns.headings[name].name == "epoch"), None)
    if (
        epoch is None
        or epoch in columns.texts
        or len(counts_of(columns, epoch)) != len(counts_of(columns, best))
    ):
        return best
    # A step that starts again with every epoch counts batches, not the run.
    steps_at, epochs_at = counts_of(columns, best), counts_of(columns, epoch)
    both = ~np.isnan(steps_at + epochs_at)
    firsts = steps_at[both][np.diff(epochs_at[both], prepend=-np.inf) > 0]
    return epoch if len(firsts) > 1 and np.mean(np.diff(firsts) <= 0) > 0.5 else best


def _unusual_size(columns: Columns, beside: str | None = None) -> Axis | None:
    """A column such as n_patients or train_games, whose whole numbers grow as sizes do."""
    for name in list(columns.headings)[:_LEADING_COLUMNS]:
        meaning, words = columns.headings[name], {word.casefold() for word in words_of(name)}
        if meaning.role not in ("unknown", "aside", "measure") or meaning.split in ("val", "test"):
            continue
        counting = bool(words & _COUNTING) and identify(meaning.name).higher_is_better is None
        if not counting and (meaning.role != "unknown" or _has_loss(columns)):
            continue
        values = columns.plain_numbers(name)
        if (
            values is None
            or is_hyperparameter(name)
            or not patterns.grow_as_sizes(values, least=10 if counting else 50)
        ):
            continue
        if beside and not patterns.rise_together(values, counts_of(columns, beside)):
            continue
        text = f"The column {quoted(name)} is taken as the training size. --column step= or param= says otherwise."
        implied = {name: Heading("size", STRONG if counting else WEAK)}
        return Axis("size", name, implied, notes=[Note("size_assumed", text)])
    return None


def _unnamed_axis(columns: Columns, tuned: list[str]) -> Axis:
    names = listed(map(quoted, columns.headings), 6)
    if not columns.named("measure"):
        if list(columns.headings) == [str(place + 1) for place in range(len(columns.headings))]:
            raise NoCurve(_without_header(columns))
        raise NoCurve(
            f"no score is recognised among {names}. Use --column val=NAME, and size=NAME or step=NAME."
        )
    first, losses = next(iter(columns.headings)), _has_loss(columns)
    if losses and (key_of(first) != "lr" or not patterns.is_sweep(columns, first)):
        tuned = [name for name in tuned if key_of(name) != "lr"]  # a learning rate on a schedule
    if not (tuned or losses) and _is_promised_parameter(columns, first):
        tuned = [first]
    elif axis := _unusual_size(columns):
        return axis
    # A score after every tree comes from the staged predictions of one run.
    if tuned and key_of(tuned[0]) in _TREES and patterns.is_index(columns.plain_numbers(tuned[0])):
        return Axis("step", tuned[0], {tuned[0]: Heading("step", name="round")})
    if tuned:
        return _parameter_axis(tuned)
    one_point = _holds_one_point(columns)
    if one_point and columns.named("step"):
        return Axis("step", _best_step(columns, columns.named("step")))
    # Beside many rows of losses, a size or a parameter with one value is a setting of the run.
    for kind in ("size", "param"):
        if (constant := columns.named(kind)) and (one_point or not losses):
            return Axis(kind, constant[0])
    unexplained = first in columns.named("unknown", "model") and columns.varies(first)
    values = columns.plain_numbers(first) if unexplained else None
    is_index = patterns.is_index(values)
    if (is_index or not unexplained) and (losses or _reads_as_log(columns, indexed=is_index)):
        return Axis("step", first if is_index else None)
    rising = values is not None and patterns.never_falls(values)
    fault = Unreadable if rising and columns.has_both_sides else NoCurve
    raise fault(
        f"no sizes, steps or parameter values are recognised among {names}. "
        "Name their column with --column size=NAME, step=NAME or param=NAME. "
        f"If each row is one step of a run, --column step={ROW} counts them."
    )


def _without_header(columns: Columns) -> str:
    """The remedy names the columns by their places, in the order in which most logs have them."""
    places = list(columns.headings)
    first = columns.plain_numbers(places[0])
    counted = len(places) > 1 and first is not None and patterns.never_falls(first) and not (first % 1).any()
    step = places.pop(0) if counted else ROW
    roles = {"step": step} | dict(zip(("train", "val"), places, strict=False))
    options = " ".join(f"--column {role}={place}" for role, place in roles.items())
    return f"there is no header row. Add one, or name the columns by their places, such as {options}."


def _is_promised_parameter(columns: Columns, name: str) -> bool:
    """A file called a validation curve leads with its parameter, whatever that is called."""
    meaning = columns.headings[name]
    unexplained = meaning.role == "aside" or (meaning.role == "unknown" and meaning.name not in ("", "index"))
    return unexplained and columns.request.promises_parameter and columns.varies(name)


def _holds_one_point(columns: Columns) -> bool:
    """Each score is logged once, though perhaps on a row of its own, as Lightning does."""
    if max(map(len, columns.table.columns.values())) <= 1:
        return True
    scores = map(columns.plain_numbers, columns.named("measure"))
    return all(values is not None and np.count_nonzero(~np.isnan(values)) <= 1 for values in scores)


def _reads_as_log(columns: Columns, *, indexed: bool) -> bool:
    """train_acc beside val_acc is a history. train_scores is a size curve that lacks its sizes."""
    meanings = [columns.headings[name] for name in columns.named("measure")]
    cross_validated = any(name.endswith("-stdv") for name in columns.headings)  # lightgbm.cv
    if cross_validated or any(meaning.eval_set is not None for meaning in meanings):
        return True
    if set(map(key_of, columns.headings)) == {
        "trainscore",
        "validationscore",
    }:  # HistGradientBoosting's lists
        return True
    if any(identify(meaning.name).name in ("Value", "Score") for meaning in meanings):
        return False
    if not indexed and any(meaning.stat != "mean" for meaning in meanings):
        return False
    if (
        columns.request.searching
        and not indexed
        and any(map(columns.varies, columns.named("unknown", "model")))
    ):
        return False
    splits = {meaning.split for meaning in meanings}
    if not columns.request.searching and any(identify(meaning.name).is_reward for meaning in meanings):
        return True
    return (
        "train" in splits or {None, "val"} <= splits or (splits == {"val"} and not columns.request.searching)
    )
