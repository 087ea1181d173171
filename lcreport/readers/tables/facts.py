"""What a JSON object or a tracker says about its curves, beside their values."""

import math
import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.curves import Absent, Setting
from lcreport.core.metrics import identify
from lcreport.readers.headings.meaning import STRONG, heading
from lcreport.readers.phrases import without_paths
from lcreport.readers.tables import cells
from lcreport.readers.tables.records import flatten
from lcreport.readers.tables.table import StatedFacts, Table

ABOUT = ("meta", "metadata", "config", "info", "settings", "params", "hyperparameters", "args")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}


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


def settings_of(texts: Mapping[str, Any]) -> dict[str, Setting]:
    """Hyperparameters that a tracker keeps as text, so that 1e-3 equals 0.001. Nested names are joined by '/'."""
    return {name: _setting(text) for name, text in flatten(texts).items() if isinstance(text, str)}


def _setting(text: str) -> Setting:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    if re.fullmatch(r"-?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=e))(e[-+]?[0-9]{1,2})?", text) and math.isfinite(
        float(text)
    ):
        return float(text)
    return text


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
    return without_paths(" ".join(value[:2000].split()))[:300] if isinstance(value, str) else ""
