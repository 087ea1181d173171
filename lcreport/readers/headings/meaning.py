"""What the name of a column, key or tag says about its values."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from lcreport.core.metrics import PARAMETERS, identify, is_ambiguous, same_metric
from lcreport.readers.headings import vocabulary
from lcreport.readers.headings.vocabulary import Role, Split, Spread

# How surely a column has its role: by --column, by a plain name, by a vague one, or as a share of the data.
FORCED, STRONG, WEAK, SHARE = range(4)


class Heading(Struct, frozen=True):
    role: Role
    rank: int = STRONG  # among the columns of one role, the lowest wins
    name: str = ""  # a measure's metric, a parameter's name, or what an axis counts
    split: Split | None = None
    stat: Literal["mean"] | Spread = "mean"
    fold: int | None = None  # val_score_fold3
    cadence: Literal["epoch", "", "step", "best"] = ""  # loss_epoch, loss_step, best_loss
    eval_set: int | None = None  # validation_0
    unit: float = 1.0  # of a size: 1,000 where it is in thousands


_LEARNING_RATE = Heading("aside", name="lr")
_GLUED = re.compile(
    r"(train|validation|valid|val|test|n(?=train))(train|loss|acc|accuracy|err|error|score|size|mean|std)(e?s)?",
    re.I,
)
_COMPLEMENT = re.compile(
    r"(^|(?:train|val|test|mean)[_/ ])1\s*[-−–]\s*(?=[a-z])", re.I
)  # val_1-acc, not top_1-acc
# Here a filler word names a part of the loss. In test_set_loss it does not.
_LOSS_PART = re.compile(r"(value|metric|(?:^|(?<=/))(?:data|set))[_ ]loss", re.I)
_YOLOV10_LOSS = re.compile(r"(train|val)/(box|cls|dfl)_o[om]")  # of its one-to-one and one-to-many heads


def words_of(name: str) -> list[str]:
    """Split at separators and at camelCase, keeping letter case and dropping accents."""
    return list(_words_of(name))


@lru_cache(maxsize=16384)
def _words_of(name: str) -> tuple[str, ...]:
    text = "".join(c for c in unicodedata.normalize("NFKD", name[:300]) if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\bn)(?=[A-Z][a-z])", " ", text)
    if not text.isascii():
        for chinese, word in vocabulary.CHINESE.items():
            text = re.sub(chinese, f" {word} ", text)
    text = " ".join(re.findall(r"[^\W_]+", text.replace("%", " percent ")))
    for phrase, word in vocabulary.PHRASES.items():
        text = re.sub(rf"\b(?:{phrase})\b", word, text, flags=re.IGNORECASE)
    words: list[str] = []
    for word in text.split():
        glued = _GLUED.fullmatch(word)
        words += [glued[1], word[len(glued[1]) :]] if glued else [word]
    return tuple(words)


@lru_cache(maxsize=16384)
def key_of(name: str) -> str:
    return "".join(words_of(name)).casefold()


def split_of(word: str) -> Split | None:
    return vocabulary.SPLITS.get(word.casefold())


def is_listed(metric: str) -> bool:
    """Whether the metrics table has this very name."""
    return identify(metric).listed


def is_learning_rate(name: str) -> bool:
    """lr, also as train/learning_rate, lr/pg0 or Lightning's lr-AdamW."""
    return heading(name) == _LEARNING_RATE


def is_called(metric: str, name: str) -> bool:
    """Whether a user means this metric by a name: any spelling of it, or a column's name such as val_f1."""
    return same_metric(metric, name) or same_metric(metric, heading(name).name or name)


def is_choice(name: str) -> bool:
    """A setting whose values are words, such as penalty or clf__solver."""
    return key_of(name.rpartition("__")[2]) in vocabulary.CHOICES


@lru_cache(maxsize=16384)
def is_hyperparameter(name: str) -> bool:
    """max_depth, also as max_depth_values, log10_alpha or a pipeline's clf__max_depth."""
    key = key_of(name.rpartition("__")[2]).removeprefix("log10").removeprefix("log")
    return (
        key.removesuffix("values").removesuffix("value").removesuffix("range") in vocabulary.HYPERPARAMETERS
    )


@lru_cache(maxsize=16384)
def heading(name: str) -> Heading:
    if (parameters := PARAMETERS.search(name)) and parameters.start():
        plain = heading(name[: parameters.start()])
        if identify(plain.name).higher_is_better is not None:
            return replace(plain, role="measure", name=plain.name + parameters[0])
    cased = words_of(_COMPLEMENT.sub(r"\1one minus ", name))
    words = [word.casefold() for word in cased]
    if not words or words[0] == "unnamed":
        return Heading("unknown")
    if words[:2] == ["rank", "test"]:  # scikit-learn's order of a search's trials
        return Heading("aside")
    if role := vocabulary.PLAIN.get("".join(words)):
        return Heading(role, WEAK if words in (["name"], ["title"]) else STRONG)
    splits = [split for word in words if (split := vocabulary.SPLITS.get(word))]
    # cv_train_score is training, and cv_test_score is validation.
    split = "train" if "train" in splits else "val" if "val" in splits else splits[0] if splits else None
    rest = {word for word in words if word not in vocabulary.SPLITS}
    return _axis(cased, rest, split, "#" in name) or _measure(cased, split, len(splits), name)


def _axis(cased: list[str], rest: set[str], split: Split | None, numbered: bool) -> Heading | None:
    first, others = cased[0].casefold(), "_".join(cased[1:])
    if split in (None, "train") and (amount := _amount(rest)):
        return amount
    if first in ("param", "parameter", "hyperparameter", "hyperparam") or (first == "config" and others):
        plain = others.casefold() in ("", "value", "values", "range", "val")
        return Heading("param", name="" if plain else others)
    steps = {vocabulary.STEPS[word] for word in rest if word in vocabulary.STEPS}
    if len(steps) == 1 and all(word in vocabulary.STEPS or word in vocabulary.STEP_FILLER for word in rest):
        planned = bool(rest & {"total", "n", "num", "epochs"})
        return Heading("step", WEAK if planned else STRONG, steps.pop(), split)
    if (
        rest & vocabulary.FOLDS
        and rest <= vocabulary.FOLDS | vocabulary.STEP_FILLER - {"n", "num", "total"}
        and split != "train"
    ):
        if rest & vocabulary.REPEATS:
            return Heading("fold", name="repeat")
        return Heading("fold", name="fold" if rest & vocabulary.PARTITIONS else "")
    if split in (None, "train") and (size := _size(rest, split, numbered)):
        return size
    if rest & {"time", "times", "seconds"} and (split == "train" or "fit" in rest):
        in_seconds = rest <= {"fit", "time", "times", "seconds", "s", "sec", *vocabulary.MEANS}
        return Heading("fit_time" if in_seconds else "aside")
    return None


def _size(words: set[str], split: Split | None, numbered: bool) -> Heading | None:
    """A count of training examples, in ones or in a unit such as thousands, or a share of them."""
    counting = vocabulary.COUNTS | vocabulary.SIZE_FILLER
    unit = next((word for word in words if word in vocabulary.SIZE_UNITS), "")
    if unit and words & (vocabulary.SURE_SIZES | {"rows", "samples", "examples"}):
        return (
            Heading("size", split=split, unit=vocabulary.SIZE_UNITS[unit])
            if words - {unit, "in"} <= counting
            else None
        )
    if not words <= counting | vocabulary.SHARES:
        return None
    if words & vocabulary.SHARES:
        return Heading("size", SHARE, "percent" if words & vocabulary.PERCENTS else "", split)
    if words & vocabulary.COUNTS or (numbered and split):
        return Heading("size", STRONG if split or words & vocabulary.SURE_SIZES else WEAK, split=split)
    return None


def _amount(words: set[str]) -> Heading | None:
    """n_params, tokens_seen or Parameters (M). Only the table can tell whether these are sizes or steps."""
    telling = words - vocabulary.AMOUNT_FILLER - vocabulary.AMOUNT_UNITS.keys()
    if len(telling) != 1 or not (amount := vocabulary.AMOUNTS.get(telling.pop())):
        return None
    unit = max(vocabulary.AMOUNT_UNITS.get(word, 1.0) for word in words)
    return Heading("amount", name=amount, unit=unit)


def _aside(words: list[str], split: Split | None) -> Heading | None:
    """grad_norm and val_loss_max are no scores, but val_rank_loss and speed_mae are."""
    asides = vocabulary.ASIDES.intersection(words)
    if not asides:
        return None
    endings = (identify("_".join(words[start:])) for start in range(len(words))[-4:])
    ends_in_metric = any(metric.listed and not metric.generic for metric in endings)
    is_score = ends_in_metric and vocabulary.DERIVED.isdisjoint(words)
    if (is_score or (split and words[-1] == "loss")) and not asides & vocabulary.BOUNDS:
        return None
    is_rate = asides <= {"lr", "lr0", "lr1", "lr2"} and not {"scheduler", "factor", "warmup"} & set(words)
    return (
        _LEARNING_RATE if is_rate and identify("_".join(words)).higher_is_better is None else Heading("aside")
    )


def _with_cutoffs(name: str, whole: str) -> str:
    """ndcg@10 keeps its @."""
    for cutoff in re.findall(r"@([\d.]*\d)", whole):
        name = name.replace("_" + cutoff.replace(".", "_"), "@" + cutoff, 1)
    return name


def _measure(cased: list[str], split: Split | None, split_words: int, whole: str) -> Heading:
    words = [word.casefold() for word in cased]
    stat: Literal["mean"] | Spread = "mean"
    cadence: Literal["epoch", "", "step", "best"] = ""
    fold = eval_set = None
    kept: list[str] = []
    summarised = False
    part = _LOSS_PART.search(whole)
    for before, word, after, original in zip(["", *words], words, [*words[1:], ""], cased, strict=False):
        numbered = re.fullmatch(r"([a-z]+)([0-9]{1,6})", word)
        number = int(word) if re.fullmatch("[0-9]{1,6}", word) else None
        if numbered and (numbered[1] in vocabulary.FOLDS or numbered[1] == "cv"):
            fold = int(numbered[2])
        elif number is not None and before in vocabulary.FOLDS:
            fold = number
        elif number is not None and before in ("validation", "valid") and after:
            eval_set = number
        elif word in vocabulary.STATS and before != "explained":
            stat = vocabulary.STATS[word]
        elif word in (*vocabulary.MEANS, "median") and after not in vocabulary.METRIC_PARTS:
            summarised = True
        elif word in ("epoch", "step", "batch", "iter", "best"):
            cadence = "best" if word == "best" else "epoch" if word == "epoch" else "step"
        elif (part and word == part[1].casefold()) or not (
            word in vocabulary.SPLITS
            or word in vocabulary.FILLER
            or word in vocabulary.FOLDS
            or word in ("final", "folds")
        ):
            kept.append(original)
    if split and _YOLOV10_LOSS.fullmatch(whole.strip()):
        kept.append("loss")
    unsplit = [word for word in cased if not split_of(word)]
    if len(unsplit) > 1 and is_listed("_".join(unsplit)):  # bits_per_byte keeps its "per"
        kept, stat, cadence = unsplit, "mean", ""
    name = _with_cutoffs("_".join(kept), whole)
    if not is_listed(name):
        if aside := _aside([word.casefold() for word in kept], split):
            return aside
        if name.endswith("s") and not name.endswith("_s") and is_listed(name[:-1]):  # loss_s is no plural
            name = name[:-1]
    if split is None and whole.strip().startswith(vocabulary.VALIDATION_PREFIXES):
        split = "val"
    says_value = summarised or stat != "mean" or fold is not None or "value" in words or "values" in words
    is_metric = identify(name).higher_is_better is not None and not is_ambiguous(name)
    recognised = split or (is_metric if name else says_value)
    # train/train_loss is a summary beside train/loss, and a median stands in only for want of a mean.
    rank = WEAK if (split == "train" and split_words > 1) or "median" in set(words) - set(kept) else STRONG
    return Heading("measure" if recognised else "unknown", rank, name, split, stat, fold, cadence, eval_set)
