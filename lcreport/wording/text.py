"""Small pieces of English, and care for users' own text."""

import re

# Control characters, direction overrides, lone surrogates and the two code points that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break a document."""
    return _UNPRINTABLE.sub(lambda match: spelt(match[0]), text)


def spelt(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def one_line(text: str) -> str:
    return " ".join(printable(text.replace("\r\n", "\n")).split())


def shortened(text: str, most: int) -> str:
    """Cut from the middle: generated names tend to differ at the end."""
    if len(text) <= most:
        return text
    end = most // 3
    return f"{text[: most - end - 1]}…{text[-end:]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def as_sentence(text: str) -> str:
    """With a full stop, unless it already ends in a mark."""
    return text + "." if text[-1:].isalnum() else text
