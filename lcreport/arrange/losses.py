"""Tell from their names which of a run's metrics are its loss, the parts of it, or a contest's losses."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lcreport.core.metrics import identify

_GENERATOR = {"g", "gen", "generator", "ga", "gb"}
_JUDGE = {"d", "dis", "disc", "discr", "discriminator", "critic", "da", "db"}
_CONTEST = {"adv", "adversarial", "gan"}


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\b[dgDG])(?=[lL]oss)", " ", name)
    return frozenset(re.findall(r"[^\W_]+", spaced.casefold()))


def is_total(name: str) -> bool:
    return identify(name).name == "Loss"


def is_part(name: str) -> bool:
    """box_loss or loss_cls. 'Log loss' is a metric."""
    return "loss" in _words(name) and identify(name).name not in ("Loss", "Log loss")


def adversarial(names: Iterable[str]) -> set[str]:
    """The losses of a generator and of its judge, where a run has both."""
    losses = [name for name in names if _words(name) & {"loss", "losses", "err", "cost"}]
    generating = {name for name in losses if _words(name) & _GENERATOR}
    judging = {name for name in losses if _words(name) & _JUDGE}
    contest = {name for name in losses if _words(name) & _CONTEST}
    return generating | judging | contest if judging and (generating or contest) else set()
