"""Choose, among all that a run logged, the training and validation series to show."""

from collections import defaultdict
from dataclasses import dataclass
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.metrics import identify, same_metric
from lcreport.core.training import IterationCurve
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import FORCED, heading, is_listed
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.repairs import on_one_axis, without_placeholders
from lcreport.readers.runs.steps import attempts, over_steps
from lcreport.readers.scores.pairing import unlike_note

Side = dict[str, Tag]  # by metric

_CLEARLY_BETTER = 0.1  # as a share of the other value


@dataclass
class _Choice:
    train: Tag | None
    val: Tag | None


def curves_of(log: Log, request: Request) -> list[IterationCurve]:
    """The run's curve, or one for each attempt."""
    notes = list(log.notes)
    tags = _guess_training_set([tag for tag in log.tags if tag.track], notes)
    train, val = _sides(tags)
    choice = (
        _asked(train, val, request.settings.metric) or _loss(train, val, notes) or _other(train, val, request)
    )
    if choice is None:
        names = listed([quoted(tag.label) for tag in tags], 6)
        cause = f"no loss or score is recognised among {names}" if tags else "no loss or score has a value"
        raise NoCurve(f"{cause}. Name one with --column train=NAME or val=NAME.")
    _override(choice, tags)
    one_value = all(len(tag.track) < 2 for tag in (choice.train, choice.val) if tag)
    if one_value and (log.needs_steps or (request.searching and choice.train is None)):
        raise NoCurve("it holds one final value, not a curve. Log the loss at every step.")
    if choice.train and choice.val:
        choice.val = without_placeholders(choice.train, choice.val, notes)
    if choice.train and choice.val:
        choice.train, choice.val = on_one_axis(choice.train, choice.val, notes)
    lead = choice.val or choice.train
    assert lead is not None
    metric, train_metric = lead.heading.name, None
    if choice.train and choice.val and _are_unlike(choice.train, choice.val):
        train_metric = choice.train.heading.name
        note = unlike_note(train_metric, metric)
        hint = f" --metric {metric} shows both in one." if _key(choice.val) in train else ""
        notes.append(Note(note.code, note.text + hint))
    facts = log.facts
    if facts.metric and identify(metric).name in ("Value", "Score"):
        metric = facts.metric
    owns = not facts.metric or same_metric(facts.metric, metric)
    tracks = (choice.train.track if choice.train else None, choice.val.track if choice.val else None)
    return [
        over_steps(
            *pair,
            notes,
            x_name=lead.x_name,
            name=facts.name,
            metric=metric,
            train_metric=train_metric,
            target=facts.target if owns else None,
            target_label=facts.target_label if owns else None,
            higher_is_better=log.directions.get(lead.label, facts.higher_is_better if owns else None),
        )
        for pair in (attempts(*tracks) if request.settings.keep_attempts else [tracks])
    ]


def _key(tag: Tag) -> str:
    return identify(tag.heading.name).name.casefold()


def _has_finite(tag: Tag) -> bool:
    return bool(np.isfinite(tag.track.y).any())


def _guess_training_set(tags: list[Tag], notes: list[Note]) -> list[Tag]:
    """XGBoost numbers its evaluation sets. The one that is fitted best is the training data."""
    numbered = [tag for tag in tags if tag.heading.eval_set is not None]
    rivals = [tag for tag in numbered if _key(tag) == _key(numbered[0])][:2]
    if len(rivals) < 2 or any(tag.heading.split == "train" for tag in tags):
        return tags
    first, second = (float(tag.track.y[-1]) for tag in rivals)
    sign = 1 if identify(rivals[0].heading.name).higher_is_better else -1
    fitted, other = (
        tag.heading.eval_set
        for tag in (rivals[::-1] if sign * (second - first) > _CLEARLY_BETTER * abs(first) else rivals)
    )
    text = f"The file does not say which set is training. Set {fitted} is taken for it, and set {other} for validation."
    notes.append(Note("training_set_assumed", text))
    return [
        changed(tag, heading=replace(tag.heading, split="train")) if tag.heading.eval_set == fitted else tag
        for tag in tags
    ]


def _sides(tags: list[Tag]) -> tuple[Side, Side]:
    """The best tag for each metric, on either side."""

    def order(tag: Tag) -> tuple[object, ...]:
        meaning, x = tag.heading, tag.track.x
        cadence = ("epoch", "", "step", "best").index(meaning.cadence)
        return not (x != x[0]).any(), meaning.rank, meaning.split in (None, "test"), cadence

    longest = max((len(tag.track) for tag in tags), default=0)
    grouped: tuple[dict[str, list[Tag]], ...] = defaultdict(list), defaultdict(list)
    for tag in tags:
        meaning = tag.heading
        held_out = meaning.split in ("val", "test")
        final_test = meaning.split == "test" and len(tag.track) == 1 < longest
        # Lightning numbers validation batches with a counter of their own.
        per_batch = (
            held_out
            and meaning.cadence == "step"
            and any(
                other.heading.cadence == "epoch" and other.heading.split == meaning.split for other in tags
            )
        )
        wanted = (
            meaning.role in ("measure", "unknown") and meaning.stat == "mean" and meaning.cadence != "best"
        )
        if wanted and not final_test and not per_batch:
            grouped[held_out][_key(tag)].append(tag)
    train, val = ({key: min(group, key=order) for key, group in side.items()} for side in grouped)
    if any(map(_has_finite, train.values())):
        val = {key: tag for key, tag in val.items() if _has_finite(tag)}
    return train, val


def _asked(train: Side, val: Side, asked: str | None) -> _Choice | None:
    for name in (asked, heading(asked).name) if asked else ():
        key = identify(name).name.casefold()
        if key != "loss" and (key in train or key in val):
            return _Choice(train.get(key), val.get(key))
    return None


def _loss(train: Side, val: Side, notes: list[Note]) -> _Choice | None:
    parts = [{key: tag for key, tag in side.items() if _is_part(tag)} for side in (train, val)]
    shared = [key for key in parts[0] if key in parts[1]]
    totals = train.get("loss"), val.get("loss")
    if all(totals):
        return _Choice(*totals)
    if shared:
        training, validation = ([side[key] for key in shared] for side in parts)
        return _Choice(_summed(training, notes), _summed(validation, notes))
    if not any(totals) and not any(parts):
        return None
    choice = _Choice(totals[0] or _summed(list(parts[0].values()), notes), totals[1])
    if not choice.val and parts[1]:
        choice.val, *others = parts[1].values()
        if others:
            text = f"Of {len(others) + 1} validation losses, {choice.val.label} is shown. --column val= picks another."
            notes.append(Note("several_validation_sets", text))
        if choice.train and not is_listed(choice.val.heading.name):
            choice.val = changed(
                choice.val, heading=replace(choice.val.heading, name=choice.train.heading.name)
            )
    choice.train = choice.train or _stand_in(train, choice.val)
    choice.val = choice.val or _stand_in(val, choice.train)
    return choice


def _stand_in(side: Side, loss: Tag | None) -> Tag | None:
    """The best other metric of a side that logs no loss. One final score is no curve."""
    least = min(2, len(loss.track)) if loss else 1
    known = [
        tag
        for tag in side.values()
        if identify(tag.heading.name).higher_is_better is not None or not tag.heading.name
        if len(tag.track) >= least
    ]
    return min(known, key=_preference, default=None)


def _is_part(tag: Tag) -> bool:
    """box_loss or loss_cls. 'Log loss' is a metric."""
    name = tag.heading.name.casefold()
    return "loss" in name.split("_") and identify(name).name not in ("Loss", "Log loss")


def _summed(parts: list[Tag], notes: list[Note]) -> Tag | None:
    if not parts:
        return None
    whole = [tag for tag in parts if "total" in tag.heading.name.casefold()]
    if whole or all(is_listed(tag.heading.name) for tag in parts):
        parts = (whole or parts)[:1]
    first = max(parts, key=lambda tag: len(tag.track))
    parts = [tag for tag in parts if np.array_equal(tag.track.x, first.track.x, equal_nan=True)]
    if len(parts) == 1:
        return first
    notes.append(
        Note("losses_summed", f"The loss is the sum of {listed(tag.heading.name for tag in parts)}.")
    )
    with np.errstate(over="ignore", invalid="ignore"):
        total = np.sum([tag.track.y for tag in parts], axis=0)
    return changed(first, heading=replace(first.heading, name="loss"), track=changed(first.track, y=total))


def _preference(tag: Tag) -> tuple[bool, ...]:
    """Objectives before error rates and scores, and Ultralytics' own measure of fitness before its others."""
    metric = identify(tag.heading.name)
    objective = metric.higher_is_better is False and not metric.unit_scale
    usual = metric.name in ("Log loss", "Cross-entropy", "mAP50-95", "Accuracy", "Top-1 accuracy")
    return not objective, not usual, not is_listed(tag.heading.name), metric.higher_is_better is None


def _other(train: Side, val: Side, request: Request) -> _Choice | None:
    """The main metric of a run that logs nothing called a loss."""
    tags = [tag for key, tag in val.items() if key in train] or [*val.values(), *train.values()]
    if len(tags) > 1 or request.searching:
        tags = [tag for tag in tags if tag.heading.role == "measure"]
    if not tags:
        return None
    key = _key(min(tags, key=_preference))
    if key not in train and key in val and len(train) == 1:
        return _Choice(next(iter(train.values())), val[key])
    return _Choice(train.get(key), val.get(key))


def _override(choice: _Choice, tags: list[Tag]) -> None:
    """Apply --column, and find the other side in the same metric."""
    forced = {
        tag.heading.split: tag for tag in tags if tag.heading.rank == FORCED and tag.heading.stat == "mean"
    }
    if not forced:
        return
    train, val = _sides([tag for tag in tags if tag.heading.rank != FORCED])
    key = _key(next(iter(forced.values())))
    taken = [tag.track for tag in forced.values()]
    usual = [
        tag if tag and all(tag.track is not track for track in taken) else None
        for tag in (choice.train, choice.val)
    ]
    choice.train = forced.get("train") or forced.get(None) or train.get(key) or usual[0]
    choice.val = forced.get("val") or val.get(key) or usual[1]


def _are_unlike(train: Tag, val: Tag) -> bool:
    names = train.heading.name, val.heading.name
    if same_metric(*names) or any(identify(name).name in ("Value", "Score") for name in names):
        return False
    directions = {identify(name).higher_is_better for name in names}
    return all(map(is_listed, names)) or directions == {True, False}
