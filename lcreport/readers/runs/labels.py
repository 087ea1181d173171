"""What a label says about a series' place in its run, beyond its metric and split."""

import re
from functools import lru_cache

from lcreport.readers.headings.meaning import words_of

_SEED = re.compile(
    r"(?:.* )?(?:seeds?|seed everything|random state)|(?:random|rng)?seed|rep(?:eat|licate|etition)?"
)
_GRADIENT = re.compile(r"grad\w* (?:\w+ ){0,2}norm|gradnorm|gnorm")
_LOADER = re.compile(r"dataloader[_ ]idx[_ ](\d+)")
_PHASE = re.compile(
    r"(?:^|[ _/.-])(?:(?P<fine>fine[ _-]?tun(?:e|ed|ing)|fine|ft)|(?:phase|stage)[ _]?(?P<number>\d))(?=$|[ _/.-])",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def _spaced(label: str) -> str:
    return " ".join(words_of(label)).casefold()


def is_seed(name: str) -> bool:
    """seed, data_seed, random_state or repeat, as the name of a column."""
    return bool(_SEED.fullmatch(_spaced(name)))


def is_gradient_norm(label: str) -> bool:
    return bool(_GRADIENT.search(_spaced(label)))


def loader_of(label: str) -> int | None:
    """Lightning's number of a validation loader: val_loss/dataloader_idx_1."""
    found = _LOADER.search(label)
    return int(found[1][:6]) if found else None


@lru_cache(maxsize=4096)
def phase_of(label: str) -> tuple[int, str]:
    """The phase of training that a label names, or 0, and the label without it: fine_tune_loss is (10, 'loss')."""
    found = _PHASE.search(label)
    if not found:
        return 0, label
    rest = (label[: found.start()] + label[found.end() :]).strip(" _/.-")
    return 10 if found["fine"] else int(found["number"]), rest
