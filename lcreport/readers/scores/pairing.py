"""Match the training and validation columns of a size or parameter table, metric by metric."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.metrics import identify, same_metric
from lcreport.readers.headings.meaning import FORCED, is_called, is_listed
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.roles.layout import ScoreColumn

_USUAL = ("Score", "Accuracy", "R²", "ROC AUC", "F1", "Macro F1", "RMSE", "MAE", "MSE", "Error")
_AVERAGES = {"macro", "micro", "weighted", "binary", "samples"}


@dataclass
class Pairing:
    """The columns of one curve. A side is one column, or one for each fold."""

    metric: str
    train: list[ScoreColumn]
    val: list[ScoreColumn]
    train_sd: ScoreColumn | None = None
    val_sd: ScoreColumn | None = None
    model: str = ""
    train_metric: str | None = None
    notes: list[Note] = field(default_factory=list)

    def sides(self) -> Iterator[tuple[ScoreColumn, str]]:
        """Each column, with its role as --column would name it."""
        yield from ((measure, "train") for measure in self.train)
        yield from ((measure, "val") for measure in self.val)
        for measure, role in ((self.train_sd, "train_sd"), (self.val_sd, "val_sd")):
            if measure:
                yield measure, role

    @property
    def labels(self) -> tuple[str, ...]:
        """What the file calls the scores in this curve's metric."""
        sides = self.val if self.train_metric else [*self.val, *self.train]
        return tuple(dict.fromkeys(measure.label for measure in sides))


def unlike_note(train_metric: str, metric: str) -> Note:
    names = identify(train_metric).name, identify(metric).name
    return Note(
        "unlike_metrics",
        "Training is measured in {} and validation in {}, so there is no gap.".format(*names),
    )


def pairings(measures: list[ScoreColumn], asked: Sequence[str], *, guess: bool) -> list[Pairing]:
    """The curves in one model's rows. With `guess`, columns of unknown names will do for want of others."""
    measures = [_as_asked(measure, asked) for measure in measures]
    known = [measure for measure in measures if measure.heading.role == "measure"]
    unknown = [measure for measure in measures if measure.heading.role == "unknown"]
    found = _by_metric(known) or (_by_metric(known + unknown) if guess else [])
    if not found:
        return []
    if forced := [p for p in found if p.val[0].heading.rank == FORCED]:
        found = forced[:1]
    _complete(found, known)
    return sorted(_with_models(found), key=_usualness)


def _as_asked(measure: ScoreColumn, asked: Sequence[str]) -> ScoreColumn:
    """A column that --metric or a target names holds scores, whatever it is called."""
    meaning = measure.heading
    metric = meaning.name or ("" if meaning.split else measure.label)
    if metric and (
        measure.label in asked or (meaning.name and any(is_called(metric, name) for name in asked))
    ):
        return replace(measure, heading=replace(meaning, role="measure", name=metric), is_asked=True)
    return measure


def _usualness(pairing: Pairing) -> tuple[bool, int]:
    """A metric with both sides comes first, as only it shows a gap."""
    name = identify(pairing.metric).name
    return not pairing.train, _USUAL.index(name) if name in _USUAL else len(_USUAL)


def _key(name: str) -> str:
    shown = identify(name).name
    return "" if shown in ("Value", "Score") else shown.casefold()


def _is_known(metric: str) -> bool:
    return identify(metric).higher_is_better is not None


def _by_metric(measures: list[ScoreColumn]) -> list[Pairing]:
    groups = defaultdict(list)
    for measure in measures:
        groups[_key(measure.heading.name)].append(measure)
    found = []
    for group in groups.values():
        forced = [m.heading.split for m in group if m.heading.rank == FORCED and m.heading.stat == "mean"]
        splits = ("val", None, "test") if None in forced else ("val", "test", None)
        split = next((split for split in splits if _side(group, split)), "val")
        if val := _side(group, split):
            train = _side(group, "train")
            metric = val[0].heading.name or (train[0].heading.name if train else "")
            found.append(
                Pairing(
                    metric, train, val, _spread(group, "train"), _spread(group, split) or _spread(group, None)
                )
            )
    return found


def _side(group: list[ScoreColumn], split: str | None) -> list[ScoreColumn]:
    means = [m for m in group if m.heading.split == split and m.heading.stat == "mean"]
    if forced := [m for m in means if m.heading.rank == FORCED]:
        return forced[:1]
    folds = [m for m in means if m.heading.fold is not None]
    # Of train_scores and train_scores_mean, the folds say more.
    return folds or sorted(means, key=lambda m: (m.heading.rank, "mean" in m.label.lower()))[:1]


def _spread(group: list[ScoreColumn], split: str | None) -> ScoreColumn | None:
    spreads = [m for m in group if m.heading.split == split and m.heading.stat != "mean"]
    return min(spreads, key=lambda m: (m.heading.rank, m.heading.stat != "sd"), default=None)


def _complete(found: list[Pairing], measures: list[ScoreColumn]) -> None:
    """Give the first curve the columns whose names leave out its metric, or name another."""
    first = found[0]
    taken = {_key(pairing.metric) for pairing in found}
    spare = [m for m in measures if _key(m.heading.name) not in taken or m.heading.rank == FORCED]
    training = [m for m in spare if m.heading.split == "train" and m.heading.stat == "mean"]
    forced = [m for m in training if m.heading.rank == FORCED]
    if _is_known(first.metric):  # beside val_acc, train_frames is no score
        training = [m for m in training if not m.heading.name or _is_known(m.heading.name)]
    if forced or (training and not any(pairing.train for pairing in found)):
        name = (forced or training)[0].heading.name
        group = [m for m in measures if _key(m.heading.name) == _key(name)]
        first.train, first.train_sd = _side(group, "train"), _spread(group, "train")
        both_listed = all(is_listed(metric) and _key(metric) for metric in (name, first.metric))
        if both_listed and not same_metric(name, first.metric):
            first.train_metric = name
            first.notes.append(unlike_note(name, first.metric))
        elif is_listed(name) and not (is_listed(first.metric) and _key(first.metric)):
            first.metric = name or first.metric
    plain = [m for m in spare if not _key(m.heading.name) or m.heading.rank == FORCED]
    overriding = [m for m in plain if m.heading.rank == FORCED]
    first.train_sd = _spread(overriding, "train") or first.train_sd or _spread(plain, "train")
    spreads = (_spread(plain, split) for split in (first.val[0].heading.split, None))
    first.val_sd = _spread(overriding, "val") or first.val_sd or next(filter(None, spreads), None)


def _with_models(found: list[Pairing]) -> list[Pairing]:
    """Names such as svm_accuracy and rf_accuracy are models."""
    if len(found) == 1:
        return found
    parts = [_model_and_metric(pairing.metric) for pairing in found]
    models = {model for model, _ in parts if model}
    paired = any(p.train for p, (model, _) in zip(found, parts, strict=True) if model)
    plain = [p for p, (model, _) in zip(found, parts, strict=True) if not model]
    # A label in a metric column is a metric, whatever it is called.
    stated = any(p.val[0].label != p.val[0].column and not p.val[0].heading.split for p in found)
    if len(models) < 2 or stated or (plain and (not paired or any(p.train for p in plain))):
        # A name that says neither its direction nor its side, such as y_avg, is no score.
        scores = [p for p in found if _is_known(p.metric) or p.val[0].heading.split or p.val[0].is_asked]
        return scores or found
    for pairing, (model, metric) in zip(found, parts, strict=True):
        pairing.model, pairing.metric = model, metric
        if not metric and not pairing.val[0].heading.split:
            text = (
                f"The columns {listed(map(quoted, sorted(models)))} are taken as models' validation scores."
            )
            pairing.notes.append(Note("columns_as_models", text))
    return found


def _model_and_metric(name: str) -> tuple[str, str]:
    """Take random_forest_mae_eV apart, at the longest run of words that is a metric."""
    words = name.split("_")[:12]
    if is_listed(name) or (_AVERAGES.intersection(words) and len(words) <= 2):
        return "", name
    for length in reversed(range(1, len(words))):
        for start in reversed(range(len(words) - length + 1)):
            if is_listed(metric := "_".join(words[start : start + length])):
                return "_".join(words[:start] or words[start + length :]), metric
    return name, ""
