"""Print console logs, and read them back."""

import re
import shlex

import pytest

from lcreport.core.settings import ModelSettings
from lcreport.readers import formats
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.found import Unreadable
from lcreport.readers.request import Request

TRAIN, VAL = [0.9, 0.7, 0.55, 0.45, 0.4], [0.95, 0.8, 0.65, 0.6, 0.62]
EPOCHS = [1, 2, 3, 4, 5]


def printed(template, above="", below=""):
    rows = zip(EPOCHS, TRAIN, VAL, strict=True)
    lines = (template.format(e=e, z=e - 1, s=100 * e, t=f"{t:.4f}", v=f"{v:.4f}") for e, t, v in rows)
    return above + "".join(line + "\n" for line in lines) + below


def logs(text, **settings):
    name, items = formats.parse(
        OpenFile("train.log", None, Request(ModelSettings(**settings)), text.encode())
    )
    assert name == "console"
    return list(items)


def series(text, **settings):
    """Each score's steps and values, by its side and metric."""
    (log,) = logs(text, **settings)
    return {
        f"{tag.heading.split or 'train'} {tag.heading.name}".lower().strip(): (
            tag.track.x.tolist(),
            pytest.approx(tag.track.y.tolist()),
        )
        for tag in log.tags
        if tag.heading.role in ("measure", "unknown")
    }


def remedy(text):
    """The settings that a refusal tells us to paste."""
    with pytest.raises(Unreadable) as refusal:
        logs(text)
    words = shlex.split(re.search(r"(?:use|as in): (--.*)", str(refusal.value), re.DOTALL)[1])
    if words[0] == "--pattern":
        return {"pattern": words[1]}
    return {"column": dict(word.split("=") for word in words[1::2])}
