"""From files and objects to the curves of named models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lcreport import readers
from lcreport.core.settings import ModelSettings
from lcreport.readers import InputContents


def curves_in(
    paths: Sequence[Path], settings: ModelSettings, *, root: Path | None = None, one_model: bool = False
) -> InputContents:
    """`one_model` says that a project file gives all of these paths to one model."""
    return readers.read(paths, settings, root=root)


def curves_of_object(data: Any, settings: ModelSettings, name: str = "") -> InputContents:
    return readers.read_object(data, settings, name)
