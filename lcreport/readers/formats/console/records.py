"""Records that run together on one line, as they do once their carriage returns are lost."""

import re
from collections import Counter
from itertools import pairwise

ZEROED = bytes.maketrans(b"123456789", b"0" * 9)

# These work on shapes, in which every digit is 0.
_NAME = re.compile(
    rb"(?P<counter>(?:epoch|episode|step|iter(?:ation)?|batch|round|generation)'?[ \t:=#\[]*(?=0)|\[(?=0+/0+\]))"
    rb"|loss'?[ \t:=]+(?=-?0+\.0)",
    re.IGNORECASE,
)
_SIDE = rb"(?i:(?:train|val|test|eval)[a-z]{0,7}[ :_-]{1,3})"
_LONGEST_OPENING = 100  # bytes in front of a record's first name


def record_starts(shape: bytes) -> list[int]:
    """Where each further record begins in "Epoch 0 loss 0.0Epoch 0 loss 0.0". Empty for an ordinary line."""
    names = list(_NAME.finditer(shape))
    counts = Counter(name[0].rstrip() for name in names)
    for position, name in enumerate(names[:4]):
        spelling = name[0].rstrip()
        # Two losses in a line are as likely to be training and validation.
        if counts[spelling] < (2 if name["counter"] else 3) or (position and not name["counter"]):
            continue
        starts = [other.start() for other in names if other[0].rstrip() == spelling]
        opening = re.sub(b"0+", b"0+", re.escape(shape[: starts[0]][-_LONGEST_OPENING:]))
        before = re.compile(b"(?:" + b"|".join(filter(None, [opening, _SIDE])) + rb")\Z")
        cuts = [_opened_at(before, shape, previous, start) for previous, start in pairwise(starts)]
        if _are_alike([shape[start:end] for start, end in pairwise([0, *cuts, len(shape)])]):
            return cuts
    return []


def _opened_at(before: re.Pattern[bytes], shape: bytes, previous: int, start: int) -> int:
    """A record includes what stands in front of its first name, such as a time or the Val of "Val Epoch 3"."""
    found = before.search(shape, max(previous + 1, start - _LONGEST_OPENING), start)
    if not found:
        return start
    # An opening that begins with digits, as a date does, leaves the number before it the rest of them.
    digits = len(found[0]) - len(found[0].lstrip(b"0"))
    return found.start() + max(digits - (len(shape) - len(shape.lstrip(b"0"))), 0)


def _are_alike(records: list[bytes]) -> bool:
    """Whether two of them print the same words, and a decimal number."""
    words = [re.sub(rb"[^A-Za-z]+", b"", record) for record in records if b"0.0" in record]
    return len(set(words)) < len(words)


def one_to_a_line(data: bytes) -> bytes:
    """The text with a line break in front of each record that lacks one."""
    shapes = data.translate(ZEROED).split(b"\n")
    cuts = {shape: [0, *record_starts(shape), len(shape)] for shape in set(shapes)}
    return b"\n".join(
        line[start:end]
        for line, shape in zip(data.split(b"\n"), shapes, strict=True)
        for start, end in pairwise(cuts[shape])
    )


def names_a_loss(shape: bytes) -> bool:
    return any(not name["counter"] for name in _NAME.finditer(shape))
