"""A label per row, turned into numbered segments."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base.errors import InputError, SettingsError
from lcreport.core.names import NAMES_OF_THE_WHOLE, plain_name

NO_SEGMENT = -1
MOST_SEGMENTS = 100


@dataclass(frozen=True)
class Segments:
    names: list[str]
    of_train: NDArray[np.intp]  # for each row of X, its place in `names`, or NO_SEGMENT
    of_val: NDArray[np.intp]  # the same for X_val


def segments_of(labels: Any, rows: int, own_validation_rows: int | None) -> Segments | None:
    if labels is None:
        return None
    if own_validation_rows is None:
        texts = _texts(labels, rows, "X")
    elif isinstance(labels, tuple | list) and len(labels) == 2:
        texts = _texts(labels[0], rows, "X") + _texts(labels[1], own_validation_rows, "X_val")
    else:
        raise SettingsError("With validation=(X_val, y_val), give segments=(labels, val_labels).")

    spellings: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        if plain_name(text) not in NAMES_OF_THE_WHOLE:
            spellings.setdefault(plain_name(text), text)
    if len(spellings) > MOST_SEGMENTS:
        raise InputError(
            f"segments has {len(spellings):,} different labels, and the limit is {MOST_SEGMENTS}. "
            "Put numbers into bands, and join rare labels."
        )
    places = {key: place for place, key in enumerate(sorted(spellings))}
    place_of = {text: places.get(plain_name(text), NO_SEGMENT) for text in set(texts)}
    numbers = np.array([place_of[text] for text in texts], dtype=np.intp)
    return Segments(
        [spellings[key] for key in places], numbers[:rows], numbers[-(own_validation_rows or rows) :]
    )


def _texts(labels: Any, rows: int, data: str) -> list[str]:
    column = np.asarray(labels, dtype=object)
    if column.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"segments has the shape {column.shape}. Give one label for each of the {rows:,} rows of {data}."
        )
    return [_text(label) for label in column.ravel().tolist()]


def _text(label: Any) -> str:
    if isinstance(label, str):
        return label.strip()
    if str(label) in ("None", "nan", "NaT", "<NA>"):
        return ""
    # One missing value turns a column of whole numbers into floats, which must not rename its segments.
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
