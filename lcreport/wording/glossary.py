"""Plain words for the commonest metrics, for readers who do not use them every day."""

from collections.abc import Iterable

_MEANINGS = {
    "Accuracy": "the share of cases that the model gets right",
    "Error rate": "the share of cases that the model gets wrong",
    "Recall": "the share of the true cases that the model catches",
    "Precision": "the share of the model’s alarms that are right",
    "F1": "a blend of how many true cases are caught and how many alarms are right",
    "ROC AUC": "how often a true case is ranked above a false one; 0.5 is chance and 1 is perfect",
    "R²": "the share of the variation that the model explains",
    "RMSE": "the size of a typical error, with large errors weighing more",
    "MSE": "the average squared error",
    "MAE": "the size of the average error",
    "Loss": "the error that training tries to make small",
    "Log loss": "an error that is large where the model is confident and wrong",
    "Perplexity": "how surprised a language model is by new text",
}


def meanings(metrics: Iterable[str]) -> dict[str, str]:
    present = set(metrics)
    return {metric: meaning for metric, meaning in _MEANINGS.items() if metric in present}
