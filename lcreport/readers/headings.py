"""What the name of a column, key or tag says about its values."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec import Struct

from lcreport.metrics import identify

Role: TypeAlias = Literal[
    "size", "step", "param", "model", "fold", "split", "metric", "parameter_name", "measure",
    "target", "direction", "folds", "fit_time", "aside", "unknown",
]  # fmt: skip
Split: TypeAlias = Literal["train", "val", "test"]

FORCED, STRONG, WEAK, SHARE = range(4)


class Heading(Struct, frozen=True):
    role: Role
    rank: int = STRONG  # among the columns of one role, the lowest wins
    name: str = ""  # a measure's metric, a parameter's name, a size's unit, or what a step is called
    split: Split | None = None
    stat: Literal["mean", "sd", "se", "variance"] = "mean"
    fold: int | None = None  # val_score_fold3
    cadence: Literal["epoch", "", "step", "best"] = ""  # loss_epoch, loss_step, best_loss
    eval_set: int | None = None  # validation_0


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SPLITS: dict[str, Split] = {
    **dict.fromkeys(_set("train training trn tr learn dtrain insample entrenamiento treino treinamento"), "train"),
    **dict.fromkeys(_set("val valid validation validate validating vali vld va cv crossval crossvalidation"), "val"),
    **dict.fromkeys(_set("dev eval evaluation holdout heldout oof oob oos dval dvalid"), "val"),
    **dict.fromkeys(_set("validacion validacao validierung"), "val"),
    **dict.fromkeys(_set("test testing tst te dtest prueba teste"), "test"),
}  # fmt: skip
_PHRASES = {
    r"cross ?validat(ion|ed)|cross val|hold out|held out|out of (sample|fold|bag)": "val",
    r"in sample|e ?in": "train",
    r"e ?out": "val",
    r"[kn] ?shots?": "shots",
    r"(standard|std) (error|err)": "sem",
    r"(standard|std|st) (deviation|dev)": "std",
    r"learning rate": "lr",
    r"dataloader idx \d+|learning curves?": "",
}
_STATS: dict[str, Literal["sd", "se", "variance"]] = {
    **dict.fromkeys(_set("std stds sd stdev stddev stdv sigma desvio desviacion"), "sd"),
    **dict.fromkeys(_set("se sem stderr"), "se"),
    **dict.fromkeys(_set("var variance"), "variance"),
}
_MEANS = _set("mean means avg average averaged mu media")
_METRIC_PARTS = _set("squared square absolute abs iou precision poisson gamma pinball tweedie reciprocal")
_FILLER = _set("set data metric metrics value values list history hist curve percent pct all per on of y")
_FOLDS = _set("fold split seed run rep repeat repetition replicate trial")
_STEPS = {
    **dict.fromkeys(_set("step steps timestep timesteps update updates"), "step"),
    **dict.fromkeys(_set("iter iters itr iteration iterations it"), "iteration"),
    **dict.fromkeys(_set("epoch epochs ep epoca epocas epoche epoque"), "epoch"),
    **dict.fromkeys(_set("round rounds"), "round"),
    **dict.fromkeys(_set("batch batches"), "batch"),
    **dict.fromkeys(_set("episode episodes"), "episode"),
    **dict.fromkeys(_set("generation"), "generation"),
}
_STEP_FILLER = _set("global current cur trainer num n number no nr idx index id boosting boost list total")
_COUNTS = _set(
    "size sizes sz n m num nb samples examples instances rows count counts observations obs points images "
    "records shots anchor anchors amount labels labeled labelled sentences documents docs subjects patients "
    "cases items tamano tamanos tamanho muestras amostras taille"
)
_SHARES = _set(
    "fraction fractions frac fracs ratio ratios share proportion portion pct percent percentage perc"
)
_SIZE_FILLER = _set(
    "set data dataset sample subset of number no abs absolute used total actual mean avg de list"
)
SIZE_UNITS = dict.fromkeys(_set("k thousand thousands x1000"), 1e3) | dict.fromkeys(
    _set("million millions"), 1e6
)
_SURE_SIZES = _set("size sizes anchor labeled labelled shots")
_ASIDES = _set(
    "lr lr0 lr1 lr2 time times timestamp date wall walltime seconds sec secs second ms minutes runtime duration "
    "elapsed eta memory mem gpu cpu grad gradient norm gap diff difference delta rank flos flops tokens "
    "throughput speed momentum params parameters scale decay min max ci ci95 lower upper low high lo hi "
    "q1 q3 q25 q75 p25 p75 size sizes n num count samples support vs weight patience"
)
_PLAIN: dict[str, Role] = {
    **dict.fromkeys(_set("model models modelname modelid modeltype estimator classifier regressor clf"), "model"),
    **dict.fromkeys(_set("algorithm algo learner method runname experiment name title modelo modell"), "model"),
    **dict.fromkeys(_set("metric metricname metrica scoring scorer scorename scoringmetric tag"), "metric"),
    **dict.fromkeys(_set("paramname parametername hyperparametername"), "parameter_name"),
    **dict.fromkeys(_set("target targetvalue targetscore goal"), "target"),
    **dict.fromkeys(_set("higherisbetter greaterisbetter"), "direction"),
    **dict.fromkeys(_set("folds nfolds numfolds kfolds cvfolds nsplits cvsplits nseeds nruns nrepeats"), "folds"),
    **dict.fromkeys(_set("randomstate randomseed kfold outerseed innerseed seeds"), "fold"),
}  # fmt: skip
_HYPERPARAMETERS = _set(
    "alpha alphas c gamma lambda lambdas k degree degrees depth maxdepth treedepth nneighbors neighbors "
    "nestimators ntrees numtrees trees minsamplesleaf minsamplessplit maxfeatures maxleafnodes numleaves "
    "ccpalpha lr dropout weightdecay batchsize hiddensize hiddenunits ncomponents nfeatures numfeatures "
    "nlayers numlayers nclusters nhidden nunits numunits regularization "
    "regularisation polynomialdegree complexity l1ratio"
)
_GLUED = re.compile(
    r"(train|validation|valid|val|test)(loss|acc|accuracy|err|error|score|size|mean|std)(e?s)?", re.I
)


def words_of(name: str) -> list[str]:
    """Split at separators and at camelCase, keeping letter case and dropping accents."""
    text = "".join(c for c in unicodedata.normalize("NFKD", name[:300]) if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\bn)(?=[A-Z][a-z])", " ", text)
    text = " ".join(re.findall(r"[^\W_]+", text.replace("%", " percent ")))
    for phrase, word in _PHRASES.items():
        text = re.sub(rf"\b({phrase})\b", word, text, flags=re.IGNORECASE)
    words: list[str] = []
    for word in text.split():
        glued = _GLUED.fullmatch(word)
        words += [glued[1], word[len(glued[1]) :]] if glued else [word]
    return words


def key_of(name: str) -> str:
    return "".join(words_of(name)).casefold()


def split_of(word: str) -> Split | None:
    return _SPLITS.get(word.casefold())


@lru_cache(maxsize=4096)
def is_listed(metric: str) -> bool:
    """Whether the metrics table has this very name; the table's names all hold a capital."""
    return identify(metric.lower()).name != " ".join(metric.lower().split())


def is_hyperparameter(name: str) -> bool:
    return key_of(name).removesuffix("values").removesuffix("value").removesuffix("range") in _HYPERPARAMETERS


@lru_cache(maxsize=16384)
def heading(name: str) -> Heading:
    cased = words_of(name)
    words = [word.casefold() for word in cased]
    if not words or words[0] == "unnamed":
        return Heading("unknown")
    if role := _PLAIN.get("".join(words)):
        return Heading(role, WEAK if words in (["name"], ["title"]) else STRONG)
    splits = [split for word in words if (split := _SPLITS.get(word))]
    # cv_train_score is training, and cv_test_score is validation.
    split = "train" if "train" in splits else "val" if "val" in splits else splits[0] if splits else None
    rest = {word for word in words if word not in _SPLITS}
    return _axis(cased, rest, split, "#" in name) or _measure(cased, split, len(splits), name)


def _axis(cased: list[str], rest: set[str], split: Split | None, numbered: bool) -> Heading | None:
    first, others = cased[0].casefold(), "_".join(cased[1:])
    if first in ("param", "parameter", "hyperparameter", "hyperparam"):
        plain = others.casefold() in ("", "value", "values", "range", "val")
        return Heading("param", name="" if plain else others)
    steps = {_STEPS[word] for word in rest if word in _STEPS}
    if len(steps) == 1 and all(word in _STEPS or word in _STEP_FILLER for word in rest):
        planned = bool(rest & {"total", "n", "num", "epochs"})
        return Heading("step", WEAK if planned else STRONG, steps.pop(), split)
    if rest & _FOLDS and rest <= _FOLDS | _STEP_FILLER - {"n", "num", "total"} and split != "train":
        return Heading("fold")
    unit = next((word for word in rest if word in SIZE_UNITS), "")
    if split in (None, "train") and unit and rest & _SURE_SIZES | rest & {"rows", "samples", "examples"}:
        return (
            Heading("size", name=unit, split=split) if rest - {unit, "in"} <= _COUNTS | _SIZE_FILLER else None
        )
    if split in (None, "train") and rest <= _COUNTS | _SHARES | _SIZE_FILLER:
        if rest & _SHARES:
            percent = any(word.startswith("p") and "o" not in word for word in rest & _SHARES)
            return Heading("size", SHARE, "percent" if percent else "", split)
        if rest & _COUNTS or (numbered and split):
            return Heading("size", STRONG if split or rest & _SURE_SIZES else WEAK, split=split)
    if rest & {"time", "times", "seconds"} and (split == "train" or "fit" in rest):
        in_seconds = rest <= {"fit", "time", "times", "seconds", "s", "sec", *_MEANS}
        return Heading("fit_time" if in_seconds else "aside")
    return None


def _measure(cased: list[str], split: Split | None, split_words: int, whole: str) -> Heading:
    words = [word.casefold() for word in cased]
    stat: Literal["mean", "sd", "se", "variance"] = "mean"
    cadence: Literal["epoch", "", "step", "best"] = ""
    fold = eval_set = None
    kept: list[str] = []
    summarised = False
    for before, word, after, original in zip(["", *words], words, [*words[1:], ""], cased, strict=False):
        numbered = re.fullmatch(r"([a-z]+)([0-9]{1,6})", word)
        number = int(word) if re.fullmatch("[0-9]{1,6}", word) else None
        if numbered and (numbered[1] in _FOLDS or numbered[1] == "cv"):
            fold = int(numbered[2])
        elif number is not None and before in _FOLDS:
            fold = number
        elif number is not None and before in ("validation", "valid") and after:
            eval_set = number
        elif word in _STATS and before != "explained":
            stat = _STATS[word]
        elif word in (*_MEANS, "median") and after not in _METRIC_PARTS:
            summarised = True
        elif word in ("epoch", "step", "batch", "iter", "best"):
            cadence = "best" if word == "best" else "epoch" if word == "epoch" else "step"
        elif not (word in _SPLITS or word in _FILLER or word in _FOLDS or word in ("final", "folds")):
            kept.append(original)
    name = "_".join(kept)
    if not is_listed(name):
        if _ASIDES.intersection(word.casefold() for word in kept):
            return Heading("aside")
        if name.endswith("s") and is_listed(name[:-1]):
            name = name[:-1]
    if split is None and whole.strip().startswith("metrics/"):  # Ultralytics scores only validation data
        split = "val"
    says_value = summarised or stat != "mean" or fold is not None or "value" in words or "values" in words
    recognised = split or (identify(name).higher_is_better is not None if name else says_value)
    # train/train_loss is a summary beside train/loss, and a median stands in only for want of a mean.
    rank = WEAK if (split == "train" and split_words > 1) or "median" in set(words) - set(kept) else STRONG
    return Heading("measure" if recognised else "unknown", rank, name, split, stat, fold, cadence, eval_set)
