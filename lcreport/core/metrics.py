"""What a metric's name says: how to write it, which way is better, and where it can lie."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from lcreport.core import metric_names as names


class Metric(Struct, frozen=True):
    name: str
    higher_is_better: bool | None = None
    low: float | None = None
    high: float | None = None
    unit_scale: bool = False  # a score or rate that people also write in percent
    usually_percent: bool = False
    generic: bool = False  # "score", "error", "loss": a direction at most
    negated: bool = False  # scikit-learn's neg_*
    is_reward: bool = False  # what reinforcement learning maximises
    listed: bool = False  # the table has this very name, and it names nothing else


_SHARE = Metric("", True, 0.0, 1.0, unit_scale=True)
_RATE = Metric("", False, 0.0, 1.0, unit_scale=True)
_AVERAGED = {
    f"{average} {name}": f"{spelling}{suffix} {spelling}score{suffix} {suffix}{spelling}"
    for name, spelling in names.AVERAGED.items()
    for average, suffix in names.AVERAGES.items()
}
_GROUPS = (
    (Metric("", generic=True), {"Value": ""}),
    (Metric("", True, generic=True), {"Score": "scores"}),
    (Metric("", False, generic=True), {"Error": "err errors"}),
    (Metric("", False, generic=True), {"Loss": "losses totalloss losstotal cost perdida perda perte"}),
    (_SHARE, names.SHARES | _AVERAGED),
    (replace(_SHARE, usually_percent=True), names.PERCENTAGES),
    (replace(_SHARE, low=-1.0), names.CORRELATIONS),
    (replace(_SHARE, low=None), names.SHARES_EXPLAINED),
    (Metric("", True), names.GAINS),
    (Metric("", True, is_reward=True), names.REWARDS),
    (_RATE, names.RATES),
    (replace(_RATE, high=None), names.EDIT_RATES),
    (Metric("", False, 0.0), names.LOSSES),
    (Metric("", False), names.SIGNED_LOSSES),
)

# Whatever stands beside one of these words, less of it is better: dice_loss, angle_error.
_LOWER_WORDS = {"loss", "error", "err", "deviance", "distance", "divergence", "regret"}
_TASK = re.compile(r"^(binary|multiclass|multilabel|retrieval|sparse|categorical)+")
_NEGATION = re.compile(r"[\W_]*neg(ative)?[\W_]+(?=\w)", re.IGNORECASE)
_COMPLEMENT = re.compile(r"\s*(1\s*[-−–]|(one|1)[ _]minus[ _])\s*(?=[^\W\d])", re.IGNORECASE)
PARAMETERS = re.compile(r":\w+=.*")  # CatBoost's Huber:delta=1
_LONGEST_NAME = 6  # words


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


_KNOWN = {
    spelling: replace(kind, name=name, listed=spelling not in names.AMBIGUOUS)
    for kind, entries in _GROUPS
    for name, others in entries.items()
    for spelling in ("".join(_words(name)), *others.split())
}


@lru_cache(maxsize=4096)
def identify(name: str) -> Metric:
    """The metric that a name stands for. A shown name identifies as itself."""
    if known := _looked_up("".join(_words(name)) or "value"):
        return known
    if prefix := _NEGATION.match(name):
        positive = _unprefixed(name[prefix.end() :])
        if positive.higher_is_better is False or not (positive.higher_is_better or prefix[1]):
            return replace(positive, higher_is_better=False, negated=True)
        return Metric(" ".join(name.split()))  # neg_recall may be negated, or the negative class's
    if prefix := _COMPLEMENT.match(name):
        whole = _unprefixed(name[prefix.end() :])
        if whole.higher_is_better is not None:
            high = 1.0 if whole.low == 0 else None  # 1 − R² has no upper bound
            kind = replace(_RATE, high=high) if whole.higher_is_better else replace(_SHARE, low=None)
            return replace(kind, name=f"1 − {whole.name}", listed=whole.listed)
    return _unprefixed(name)


def _unprefixed(name: str) -> Metric:
    """A name that is not in the table keeps its spelling, and is like the metric that it mentions."""
    if known := _looked_up("".join(_words(name))):
        return known
    shown = " ".join(name.split())
    words = _words(PARAMETERS.sub("", name))[:20]
    has_parameters = bool(re.search("[@:]|[ _]at[ _]", name))
    mentioned, others = next(_mentions(words, has_parameters), (None, words))
    if _LOWER_WORDS.intersection(others) or (mentioned and "drop" in others):
        return Metric(shown, False)
    if mentioned:
        return replace(mentioned, name=shown, is_reward=False, listed=False)
    return Metric(shown, True if "score" in words else None)


def _looked_up(key: str) -> Metric | None:
    """torchmetrics and Keras put the task first: MulticlassF1Score, sparse_categorical_crossentropy."""
    if key in _KNOWN:
        return _KNOWN[key]
    bare = _TASK.sub("", key)
    known = _KNOWN.get(bare) or _KNOWN.get(bare.removesuffix("score"))
    return known if known and not known.generic else None


def _mentions(words: list[str], has_parameters: bool) -> Iterator[tuple[Metric, list[str]]]:
    """The known metrics within a name, each with the words around it: the longest first, and then the last."""
    for length in range(min(len(words), _LONGEST_NAME), 0, -1):
        for start in range(len(words) - length, -1, -1):
            key = "".join(words[start : start + length])
            known = _looked_up(key) or _KNOWN.get(key.rstrip("0123456789"))  # bleu4, ndcg10
            # An ambiguous word counts only before its parameters: pass@1, Quantile:alpha=0.9.
            if known and not known.generic and (known.listed or (start == 0 and has_parameters)):
                yield known, words[:start] + words[start + length :]


def is_ambiguous(name: str) -> bool:
    """Whether a metric's name as often stands for a model or a setting, as Huber and l2 do."""
    return "".join(_words(name)) in names.AMBIGUOUS


@lru_cache(maxsize=4096)
def metric_key(name: str) -> str:
    """One text for all the spellings of a metric."""
    return " ".join(_words(identify(name).name))


def same_metric(first: str, second: str) -> bool:
    return metric_key(first) == metric_key(second)


def may_be(own: Metric, named: Metric) -> bool:
    """Whether values under a generic name can be in the named metric.

    scikit-learn calls everything a score, but an error or a loss is never an accuracy.
    """
    return own.generic and not (own.higher_is_better is False and named.higher_is_better)
