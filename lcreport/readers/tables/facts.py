"""What a JSON object or a tracker says about its curves, beside their values."""

import re
from typing import Any

from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.curves import Absent
from lcreport.core.metrics import identify
from lcreport.core.privacy import public_text
from lcreport.readers.headings.meaning import STRONG, heading
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import StatedFacts, Table

ABOUT = ("meta", "metadata", "config", "info", "settings", "params", "hyperparameters", "args")


def facts_of(node: dict[str, Any], inherited: StatedFacts) -> tuple[StatedFacts, str]:
    """The facts, and the name that the object gives its curves."""
    changes: dict[str, Any] = {}
    names = {}
    about = [item for key in ABOUT if isinstance(node.get(key), dict) for item in node[key].items()]
    for key, value in [*about, *node.items()]:
        meaning = heading(key)
        text = value.strip() if isinstance(value, str) else ""
        if meaning.role == "model" and text:
            names[meaning.rank] = text
        elif meaning.role == "metric" and text and not (inherited.metric and identify(text).generic):
            changes["metric"] = text
        elif (meaning.role == "parameter_name" or (meaning.role == "param" and not meaning.name)) and text:
            changes["parameter"] = text
        elif meaning.role == "segment" and text:
            changes["segment"] = text
        elif meaning.role == "direction" and isinstance(value, bool):
            changes["higher_is_better"] = value
        elif (meaning.role == "folds" or key == "cv") and type(value) is int and 1 < value <= 10**6:
            changes["folds"] = value
        elif meaning.role == "target":
            changes |= _target(value if isinstance(value, dict) else {"value": value})
    if "points" in node and "status" in node:
        changes["declared"] = True
    return replace(inherited, **changes), names.get(STRONG) or next(iter(names.values()), "")


def catboost_metric(name: str) -> str:
    """Without options such as AUC:type=Mu, but with the class of Precision:class=1. Its ERR is no error."""
    plain = re.sub(r":(?!class=)[^:]*", "", name)
    return "Expected reciprocal rank" if plain == "ERR" else plain


def _target(given: dict[str, Any]) -> dict[str, Any]:
    level, label = cells.number(given.get("value")), given.get("label")
    if level is None or not abs(level) < limits.MAGNITUDE:  # such as the name of the predicted column
        return {}
    return {"target": level, "target_label": label if isinstance(label, str) else None}


def card_state(node: dict[str, Any], facts: StatedFacts) -> Table | Absent | None:
    """What a card payload stands for when it has no points to show."""
    status = node.get("status")
    if "points" not in node and not {"title", "metric"} <= node.keys():
        return None
    if status in ("loading", "pending"):
        return Absent(facts.name, "pending")
    if status == "error":
        cause = _sentence(node.get("error") or node.get("message")) or "Measure it again."
        return Absent(facts.name, "error", f"its status is 'error'. {cause}")
    if status == "empty" or (status == "ready" and not node.get("points")):
        return Table({"train_size": [], "val_score": []}, replace(facts, declared=True))
    return None


def reported_error(node: dict[str, Any], facts: StatedFacts) -> Absent | None:
    """A model that holds an error's text in place of a curve."""
    cause = _sentence(node.get("error"))
    if (
        not cause
        or cells.number(cause) is not None
        or any(isinstance(v, list | dict) and v for v in node.values())
    ):
        return None
    return Absent(facts.name, "error", f"measuring failed with: {cause}")


def _sentence(value: Any) -> str:
    return public_text(" ".join(value[:2000].split()))[:300] if isinstance(value, str) else ""
