"""A printed line, and the named numbers in it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

# A "bare" counter has no name, as in [3/12]. A "step" counts anything within an epoch, or without one.
Role: TypeAlias = Literal["value", "epoch", "step", "bare", "fold"]
Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class Field:
    label: str
    role: Role
    span: Span
    total: Span | None = None  # the 12 of 3/12
    percent: bool = False
    name: Span = (0, 0)
    sided: bool = True  # False where the lines above may still give it a side
    inherits: bool = False  # its label opens with a side that was named earlier in the line


@dataclass
class Line:
    text: str
    fields: list[Field] = field(default_factory=list)
    side: str = ""  # the last word for training or validation in it
    title: str = ""  # the "Fine-tune" of "Fine-tune epoch 3"
    is_bar: bool = False
    is_remark: bool = False
    unnamed: list[Span] = field(default_factory=list)
