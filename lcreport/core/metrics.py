"""What a metric's name says: how to write it, which way is better, and where it can lie."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace


class Metric(Struct, frozen=True):
    name: str
    higher_is_better: bool | None = None
    low: float | None = None
    high: float | None = None
    unit_scale: bool = False  # a score or rate that people also write in percent
    generic: bool = False  # "score", "error", "loss": a direction at most
    negated: bool = False  # scikit-learn's neg_*


def _score(name: str, low: float | None = 0.0) -> Metric:
    return Metric(name, True, low, 1.0, unit_scale=True)


def _rate(name: str, high: float | None = 1.0) -> Metric:
    return Metric(name, False, 0.0, high, unit_scale=True)


def _loss(name: str) -> Metric:
    return Metric(name, False, 0.0)


# Each metric with its other spellings, in lower case and without separators.
_SPELLINGS = {
    Metric("Value", generic=True): "",
    Metric("Score", True, generic=True): "scores",
    Metric("Error", False, generic=True): "err errors",
    Metric("Loss", False, generic=True): "losses totalloss losstotal cost perdida perda perte",
    _score("Accuracy"): "acc categoricalaccuracy sparsecategoricalaccuracy binaryaccuracy accuracies "
    "acuracia exactitud akurasi",
    _score("Top-1 accuracy"): "top1 acc1 top1acc accuracytop1",
    _score("Top-5 accuracy"): "top5 acc5 top5acc accuracytop5",
    _score("Balanced accuracy"): "balancedacc balacc bacc",
    _score("ROC AUC"): "auc auroc aucroc",
    _score("Average precision"): "ap prauc aucpr auprc",
    _score("F1"): "fmeasure",
    _score("Macro F1"): "f1macro",
    _score("Micro F1"): "f1micro",
    _score("Weighted F1"): "f1weighted",
    _score("Precision"): "precisionb",
    _score("Recall"): "recallb sensitivity",
    _score("Specificity"): "",
    _score("IoU"): "jaccard",
    _score("Mean IoU"): "miou",
    _score("Dice"): "dicecoef dicecoefficient",
    _score("mAP"): "",
    _score("mAP50"): "map50b map05",
    _score("mAP50-95"): "map5095b map05095",
    _score("NDCG"): "",
    _score("BLEU"): "",
    _score("R²", None): "r2 rsquared rsq",
    _score("Q²", None): "",
    _score("Explained variance", None): "",
    _score("D² of absolute error", None): "d2absoluteerror",
    _score("D² of log loss", None): "d2logloss",
    _score("D² of pinball loss", None): "d2pinball",
    _score("D² of Brier score", None): "d2brier",
    _score("MCC", -1.0): "matthewscorrcoef matthewscorrelation",
    _score("Cohen's kappa", -1.0): "kappa cohenkappa",
    _score("Pearson r", -1.0): "pearson",
    _score("Spearman ρ", -1.0): "spearman spearmanr spearmanrho rho",
    _rate("Error rate"): "zerooneloss misclassification misclassificationrate merror binaryerror multierror",
    _rate("Hamming loss"): "",
    _rate("WER", None): "worderrorrate",
    _rate("CER", None): "charactererrorrate",
    _loss("MSE"): "meansquarederror l2 mseloss",
    _loss("RMSE"): "rootmeansquarederror rmseloss",
    _loss("MAE"): "meanabsoluteerror l1 maeloss",
    _loss("Median absolute error"): "medae",
    _loss("MAPE"): "meanabsolutepercentageerror",
    _loss("MSLE"): "meansquaredlogerror meansquaredlogarithmicerror",
    _loss("RMSLE"): "rootmeansquaredlogerror",
    _loss("Max error"): "",
    _loss("Log loss"): "binarylogloss multilogloss mlogloss multiclass",
    _loss("Cross-entropy"): "binarycrossentropy categoricalcrossentropy celoss bce",
    _loss("Brier score"): "brier brierscoreloss",
    _loss("Perplexity"): "ppl",
    _loss("FID"): "",
    _loss("CRPS"): "",
    _loss("Davies–Bouldin index"): "daviesbouldin",
    Metric("NLL", False): "nllloss negloglikelihood negativeloglikelihood",
    Metric("PSNR", True): "",
}

_LOWER_WORDS = {"loss", "error", "err", "deviance", "distance", "mse", "rmse", "mae", "mape", "smape", "nll"}
_LOWER_WORDS |= {"rmspe", "nloglik", "logloss", "huber", "pinball"}
_HIGHER_WORDS = {"score", "reward", "return", "likelihood", "ssim", "rouge", "rouge1", "rouge2", "rougel"}
_UNIT_WORDS = {"accuracy", "acc", "auc", "f1", "precision", "recall", "iou", "dice", "map", "ndcg"}
_UNIT_WORDS |= {"auroc", "auprc", "miou", "ap"}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


_KNOWN = {
    spelling: metric
    for metric, others in _SPELLINGS.items()
    for spelling in ("".join(_words(metric.name)), *others.split())
}


@lru_cache(maxsize=4096)
def identify(name: str) -> Metric:
    """The metric that a name stands for. A shown name identifies as itself."""
    words = _words(name)
    key = "".join(words) or "value"
    if known := _KNOWN.get(key) or _KNOWN.get(key.removesuffix("score")):
        return known
    if len(words) > 1 and words[0] in ("neg", "negative"):
        positive = identify(re.sub(r"^[\W_]*neg(ative)?[\W_]*", "", name, flags=re.IGNORECASE))
        if not positive.higher_is_better:
            return replace(positive, higher_is_better=False, negated=True)
    shown = " ".join(name.split())
    if _LOWER_WORDS.intersection(words):
        return Metric(shown, False)
    if _UNIT_WORDS.intersection(words):
        return _score(shown)
    return Metric(shown, True if _HIGHER_WORDS.intersection(words) else None)


@lru_cache(maxsize=4096)
def metric_key(name: str) -> str:
    """One text for all the spellings of a metric."""
    return " ".join(_words(identify(name).name))


def same_metric(first: str, second: str) -> bool:
    return metric_key(first) == metric_key(second)
