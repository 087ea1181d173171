"""Give each curve of a table the metric, target and direction that the file states for it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.core.metrics import identify, may_be, metric_key, same_metric
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import is_called, key_of
from lcreport.readers.headings.vocabulary import DISTANCES
from lcreport.readers.phrases import listed
from lcreport.readers.scores.folds import Folds
from lcreport.readers.scores.pairing import Pairing
from lcreport.readers.tables.table import StatedFacts

_YES_OR_NO = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)


def stated_for(
    pairing: Pairing, siblings: Sequence[Pairing], facts: StatedFacts, folds: Folds
) -> StatedFacts:
    """The facts of one curve. `siblings` are all the curves of its model and segment."""
    if key_of(facts.metric) in DISTANCES:  # a setting of the model, as in nearest neighbours
        facts = replace(facts, metric="")
    metric = _metric(pairing, facts)
    stated = replace(facts, metric=metric)
    in_rows = _in_own_rows(pairing, folds)
    if not folds.layout.named("metric"):  # a row holds every metric, so it speaks for no one of them
        stated, in_rows = replace(stated, **in_rows), {}
    if stated.target is not None or stated.higher_is_better is not None:
        owner = _owner([_metric(sibling, facts) for sibling in siblings], stated, facts.metric, folds)
        if not same_metric(owner, metric):
            stated = replace(stated, target=None, target_label=None, higher_is_better=None)
    return replace(stated, **in_rows)


def with_targets_of_the_whole(
    curves: Sequence[SizeCurve | ParameterCurve],
) -> Iterator[SizeCurve | ParameterCurve]:
    """A segment with no target of its own is held to that of the whole."""
    wholes = {(c.name, metric_key(c.metric)): c.target for c in curves if c.segment is None}
    for curve in curves:
        if curve.segment and curve.target is None:
            yield replace(curve, target=wholes.get((curve.name, metric_key(curve.metric))))
        else:
            yield curve


def _metric(pairing: Pairing, facts: StatedFacts) -> str:
    if facts.metric and may_be(identify(pairing.metric), identify(facts.metric)):
        return facts.metric
    return pairing.metric


def _owner(metrics: list[str], stated: StatedFacts, of_file: str, folds: Folds) -> str:
    """The metric that a target or a direction belongs to, where the file gives one for all its columns."""
    asked = folds.layout.request.settings.metric
    for name in filter(None, (of_file, asked)):
        if owner := next((metric for metric in metrics if is_called(metric, name)), None):
            return owner
    names = list(dict.fromkeys(identify(metric).name for metric in metrics))
    if stated.target is None:  # a direction is for the metric whose name gives none
        return next((metric for metric in metrics if identify(metric).higher_is_better is None), metrics[0])
    if len(names) > 1:
        raise Unreadable(
            f"its target, {stated.target:g}, belongs to one metric, and it holds {listed(names)}. "
            f"Say which with --metric, such as --metric '{names[0]}'."
        )
    if of_file and not identify(of_file).generic:
        raise Unreadable(
            f"its target is in {identify(of_file).name}, and its scores are in {names[0]}. "
            "Correct the metric that it names."
        )
    return metrics[0]


def _in_own_rows(pairing: Pairing, folds: Folds) -> dict[str, float | bool | None]:
    layout, rows = folds.layout, pairing.val[0].rows
    found: dict[str, float | bool | None] = {}
    for column in folds.per_row("target"):
        if column in layout.texts:  # the name of what is predicted
            continue
        levels = {
            level for level in layout.table.numbers(column)[rows].tolist() if abs(level) < limits.MAGNITUDE
        }
        if len(levels) > 1:
            raise Unreadable(
                f"{column} is {listed(sorted(levels))} for one curve. "
                "Give each metric and segment one target, or rename the column."
            )
        if levels:
            found["target"] = levels.pop()
    for column in folds.per_row("direction"):
        said = str(layout.table.columns[column][folds.positions(rows)[0]]).strip().lower().removesuffix(".0")
        found["higher_is_better"] = _YES_OR_NO.get(said)
    return found
