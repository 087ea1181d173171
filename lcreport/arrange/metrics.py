"""Pair a run's training and validation series by metric, in order of their claim to lead."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce

import numpy as np
from msgspec.structs import replace

from lcreport.arrange import losses
from lcreport.core.curves import Note
from lcreport.core.metrics import identify, metric_key, same_metric
from lcreport.core.runs import LoggedSeries, Run
from lcreport.core.values import Series
from lcreport.readers.headings.meaning import is_called, is_listed
from lcreport.readers.phrases import listed
from lcreport.readers.request import Request

_USUAL = ("Log loss", "Cross-entropy", "mAP50-95", "Accuracy", "Top-1 accuracy", "FID")


@dataclass(eq=False)
class Pair:
    """The two sides of one metric, of which at least one was logged."""

    train: LoggedSeries | None
    val: LoggedSeries | None
    is_loss: bool = False
    is_adversarial: bool = False
    is_criterion: bool = False  # the writer keeps its best checkpoint by it
    is_extra: bool = False  # on a further validation set
    notes: tuple[Note, ...] = ()

    @property
    def sides(self) -> list[LoggedSeries]:
        return [side for side in (self.val, self.train) if side]

    @property
    def read(self) -> LoggedSeries:
        """The side that the curve is judged on."""
        return self.sides[0]

    @property
    def metric(self) -> str:
        return self.read.metric

    @property
    def length(self) -> int:
        return max(len(side.values.x) for side in self.sides)


def pairs_of(run: Run, request: Request) -> list[Pair]:
    """The first is the one that --column names, else the writer's, else the reward, else the loss."""
    scores = [one for one in run.series if one.role == "score"]
    pairs = _by_metric(scores, request)
    contest = losses.adversarial(pair.metric for pair in pairs)
    for pair in pairs:
        pair.is_loss = pair.is_adversarial = pair.metric in contest
    rewards = sorted(
        (p for p in pairs if identify(p.metric).is_reward and not p.is_extra),
        key=lambda pair: pair.val is None,
    )
    for pair in rewards:  # nothing is held out from a rollout, and a target applies to its reward
        pair.train, pair.val = (pair.train, pair.val) if pair.val else (None, pair.train)
    loss = _lost_objective(pairs) if rewards else _loss(pairs)
    if loss:
        loss.is_loss = True
    pairs.sort(key=_preference)
    criterion = _criterion(pairs, run.best_metric)
    if criterion:
        criterion.is_criterion = True
    lead = _forced(pairs, loss) or criterion or next(iter(rewards), None) or _with_both_sides(pairs, loss)
    return list(dict.fromkeys(pair for pair in (lead, loss, *pairs) if pair and pair.sides))


def _by_metric(scores: list[LoggedSeries], request: Request) -> list[Pair]:
    """A pair for each metric, and one more for each further validation set."""
    groups: dict[str, list[LoggedSeries]] = defaultdict(list)
    for one in scores:
        groups[metric_key(one.metric)].append(one)
    pairs = []
    for group in groups.values():
        group.sort(key=lambda one: (not request.names_column(one.label) or bool(one.subset), one.precedence))
        sets: dict[str, LoggedSeries] = {}
        for one in group:
            if one.is_held_out:
                sets.setdefault(one.subset, one)
        val, others = next(iter(sets.values()), None), list(sets.values())[1:]
        pair = Pair(next((one for one in group if not one.is_held_out), None), val)
        extras = [Pair(None, _as_extra(one), is_extra=True) for one in others]
        if val and extras:
            text = f"Of {len(sets)} validation sets, {val.label} is judged. "
            text += f"The others, such as {extras[0].read.label}, are shown beside it."
            pair.notes = (Note("several_validation_sets", text),)
        pairs += [pair, *extras]
    return pairs


def _as_extra(series: LoggedSeries) -> LoggedSeries:
    metric = identify(series.metric)
    higher = metric.higher_is_better if series.higher_is_better is None else series.higher_is_better
    return replace(series, metric=f"{metric.name} ({series.subset or 'validation'})", higher_is_better=higher)


def _preference(pair: Pair) -> tuple[bool, ...]:
    """Objectives before error rates and scores, and those before the parts of a loss and unknown names."""
    metric = identify(pair.metric)
    objective = metric.higher_is_better is False and not metric.unit_scale
    return (
        not pair.read.is_recognised,
        len(pair.read.values.x) < 2,
        pair.is_extra,
        losses.is_part(pair.metric),
        pair.val is None,
        pair.train is None,
        not objective,
        metric.name not in _USUAL,
        not is_listed(pair.metric),
        metric.higher_is_better is None,
    )


def _loss(pairs: list[Pair]) -> Pair | None:
    """What training minimised: the total, else the sum of its parts, else an objective such as RMSE."""
    own = [
        pair for pair in pairs if not pair.is_extra and not pair.is_adversarial and pair.read.is_recognised
    ]
    total = next((pair for pair in own if losses.is_total(pair.metric)), None)
    parts = [pair for pair in own if losses.is_part(pair.metric)]
    if total and (not parts or (total.train and total.val)):
        return total
    if shared := [pair for pair in parts if pair.train and pair.val]:
        loss = _summed(shared)
    elif total or parts:
        loss = _from_unshared(total, parts, pairs)
    elif any(pair.is_adversarial for pair in pairs):
        return None
    else:
        return min(filter(_is_objective, own), key=_preference, default=None)
    if loss not in pairs:  # it was put together, and takes the place of a total that has only one side
        pairs[:] = [loss, *(pair for pair in pairs if not same_metric(pair.metric, loss.metric))]
    return loss


def _lost_objective(pairs: list[Pair]) -> Pair | None:
    """A policy's loss may rise, or be 0, while it learns. It speaks of training only by ending in NaN."""
    for pair in pairs:
        if pair.train and (losses.is_total(pair.metric) or losses.is_part(pair.metric)):
            y = pair.train.values.y
            if np.isnan(y[-1]) and not np.isnan(y).all():
                return pair
    return None


def _is_objective(pair: Pair) -> bool:
    metric = identify(pair.metric)
    lower = metric.higher_is_better is False or pair.read.higher_is_better is False
    return lower and not metric.unit_scale


def _from_unshared(total: Pair | None, parts: list[Pair], pairs: list[Pair]) -> Pair:
    """Training and validation name their losses differently: loss beside eval_news_loss and eval_wiki_loss."""
    trained = [pair for pair in parts if pair.train]
    training = total if total and total.train else _summed(trained) if trained else None
    held_out = [total] if total and total.val else [pair for pair in parts if pair.val]
    if not held_out or not training:
        return training or held_out[0]
    first = held_out[0]
    val, notes = first.read, (*training.notes, *first.notes)
    if len(held_out) > 1:
        text = f"Of {len(held_out)} validation losses, {val.label} is judged. --column val= picks another."
        notes += (Note("several_validation_sets", text),)
    if not is_listed(val.metric):
        val = replace(val, metric=training.metric)
    pairs[:] = [pair for pair in pairs if pair is not first and pair is not training]
    return Pair(training.train, val, notes=notes)


def _summed(parts: list[Pair]) -> Pair:
    whole = [pair for pair in parts if "total" in pair.metric.casefold()]
    if whole or all(is_listed(pair.metric) for pair in parts):
        return (whole or parts)[0]
    first = max(parts, key=lambda pair: len(pair.read.values.x))
    parts = [
        pair
        for pair in parts
        if all(np.array_equal(a.values.x, b.values.x) for a, b in zip(pair.sides, first.sides, strict=True))
    ]
    if len(parts) == 1:
        return first
    train, val = (
        _sum([side for side in sides if side]) for sides in ([p.train for p in parts], [p.val for p in parts])
    )
    text = f"The loss is the sum of {listed(pair.metric for pair in parts)}."
    return Pair(train, val, notes=(Note("losses_summed", text),))


def _sum(parts: list[LoggedSeries]) -> LoggedSeries | None:
    if not parts:
        return None
    total = reduce(np.add, (part.values.y for part in parts))
    return replace(
        parts[0], label="", metric="loss", values=Series(parts[0].values.x, total), is_forced=False
    )


def _criterion(pairs: list[Pair], name: str) -> Pair | None:
    if not name:
        return None
    labelled = (pair for pair in pairs if pair.val and pair.val.label in (name, f"eval_{name}"))
    alike = (pair for pair in pairs if pair.val and is_called(pair.metric, name))
    return next(labelled, None) or next(alike, None)


def _forced(pairs: list[Pair], loss: Pair | None) -> Pair | None:
    """The pair that --column names. A side that it leaves open is that of the same metric, else the loss's."""
    owners = [pair for pair in pairs if any(side.is_forced for side in pair.sides)]
    if not owners:
        return None
    held_out = next((pair for pair in owners if pair.val and pair.val.is_forced), None)
    training = next((pair for pair in owners if pair.train and pair.train.is_forced), None)
    lead = held_out or (loss if loss and loss.val and not owners[0].val else owners[0])
    if training and training is not lead:
        lead.train, training.train = training.train, None  # a pair that is left without sides is dropped
    if loss:
        lead.train = lead.train or loss.train
    return lead


def _with_both_sides(pairs: list[Pair], loss: Pair | None) -> Pair:
    """The loss. Where only training logs it, the best validation score leads, with the loss beside it."""
    lead = loss or pairs[0]
    if not losses.is_total(
        lead.metric
    ):  # in "Train: 0.5 (KL: 0.1) | Val: 0.6 (KL: 0.1)", the bare pair is the whole
        lead = next((pair for pair in pairs if not pair.metric and pair.train and pair.val), lead)
    if lead.train and lead.val:
        return lead
    least = min(2, len(lead.read.values.x))  # one final score is no curve
    others = [
        pair
        for pair in pairs
        if pair is not lead
        and not pair.is_extra
        and not pair.is_adversarial
        and len(pair.read.values.x) >= least
        if pair.read.is_recognised and (identify(pair.metric).higher_is_better is not None or not pair.metric)
    ]
    if lead.val:
        if trained := next((pair for pair in others if pair.train and not pair.val), None):
            lead.train = trained.train
            if not trained.metric:  # a bare train beside val_loss is that loss, and no metric of its own
                pairs.remove(trained)
        return lead
    scored = next((pair for pair in others if pair.val), lead)
    if scored is not lead and not scored.train and not are_unlike(lead.read, scored.read):
        lead.val = replace(scored.read, metric=scored.metric or lead.metric)  # train_loss beside a bare val
        pairs.remove(scored)
        return lead
    scored.train = scored.train or lead.train
    return scored


def are_unlike(train: LoggedSeries, val: LoggedSeries) -> bool:
    names = train.metric, val.metric
    if same_metric(*names) or any(identify(name).name in ("Value", "Score") for name in names):
        return False
    directions = {identify(name).higher_is_better for name in names}
    return all(map(is_listed, names)) or directions == {True, False}
