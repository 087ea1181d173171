"""The settings as command-line options."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, get_args, get_origin

import click
from msgspec import Meta, Struct

from lcreport.core.settings import SETTING_NAMES, ModelSettings, Rules, Settings, parse_settings

PATH = click.Path(path_type=Path, readable=False)
_FLAGS = {"higher_is_better": "--higher-is-better/--lower-is-better"}


def setting_options(only: Collection[str] = ()) -> list[click.Parameter]:
    """Values stay text here: `parse_settings` checks them, as it does for the project file and for Python."""
    groups: tuple[type[Struct], ...] = (ModelSettings, Rules, Settings)
    hints = {name: hint for group in groups for name, hint in group.__annotations__.items()}
    defaults = Settings()
    return [
        _option(name, hint, getattr(defaults, name))
        for name, hint in hints.items()
        if name in (only or SETTING_NAMES)
    ]


def given_settings(values: dict[str, Any]) -> Settings:
    given = {name: value for name, value in values.items() if value not in (None, ())}
    for name, pairs in given.items():
        if isinstance(getattr(Settings(), name), dict):
            if not all("=" in pair for pair in pairs):
                raise click.UsageError(f"--{name} takes two names joined by '=', such as val=cv_mean.")
            given[name] = {
                key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)
            }
    return parse_settings(given)


def _option(name: str, hint: Any, default: object) -> click.Option:
    kind, *metadata = get_args(hint)
    about = next(meta for meta in metadata if isinstance(meta, Meta) and meta.description)
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    text = f"{about.description}  [default: {default}]" if default else about.description
    if bool in (kind, *get_args(kind)):
        return click.Option([flag, name], is_flag=True, default=None, help=text)
    choices = "|".join(word for word in get_args(kind) if isinstance(word, str))
    metavar = choices or (about.extra or {})["metavar"]
    multiple = get_origin(kind) in (tuple, dict) or name == "target"
    return click.Option([flag, name], metavar=metavar, multiple=multiple, help=text)
