"""The errors that users can act on. Each message gives the place, the cause and the remedy."""

import difflib
from collections.abc import Iterable


class LcreportError(Exception):
    """Base of every error that lcreport raises on purpose."""


class InputError(LcreportError, ValueError):
    """Measurements or a saved report could not be read."""


class SettingsError(LcreportError, ValueError):
    """An option, a keyword argument or a project file is wrong."""


class Question(SettingsError):
    """A result would rest on a guess. The message asks, and says how to answer."""


class OutputError(LcreportError):
    """An output could not be made or written."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(choices), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def missing_extra(what: str, extra: str) -> str:
    return f"{what} needs the '{extra}' extra. In lcreport's folder, run: pip install \".[{extra}]\""
