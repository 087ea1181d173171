"""Put an output in the form that a gold file keeps, and say whether two of them are the same."""

import math
import re

import lcreport

NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
COORDINATES = re.compile(r'(?<= )((?:d|x|y|data-stops|data-frame)="[^"]*")')
NEW_LINE_BEFORE = re.compile(r"(?<=>)(?=<(?:svg|path|text|title|desc|style|table|tr|li|p|div|details)\b)")


def gold_form(name, text):
    """One element to a line, and nothing that changes from one run or release to the next."""
    text = re.sub(r"\b[0-9a-f]{64}\b", "SHA256", text)
    text = re.sub(r"(?<![\w.])(?:[0-9a-f]{12}|[0-9a-f]{16})\b", "REPORT-ID", text)
    text = re.sub(r"(reviews/[\d-]{11})[0-9a-f]{8}/", r"\1REPORT-ID/", text)
    text = text.replace(f"lcreport {lcreport.__version__}", "lcreport VERSION")
    text = re.sub(r"base64,[\w+/=]+", "base64,", text)
    if name.endswith(".csv"):
        text = re.sub(r"\d+\.\d{9,}", lambda number: f"{float(number[0]):.8f}", text)
    if name.endswith((".html", ".svg")):
        text = NEW_LINE_BEFORE.sub("\n", text)
    return text.rstrip("\n") + "\n"


def same(name, gold, actual):
    """Words and printed figures must be equal. A coordinate may be rounded the other way."""
    if name.endswith(".pdf.txt"):  # where a line breaks depends on the machine's text-shaping library
        return "".join(gold.split()) == "".join(actual.split())
    gold_parts, actual_parts = COORDINATES.split(gold), COORDINATES.split(actual)
    if gold_parts[::2] != actual_parts[::2]:
        return False
    return all(map(_same_place, gold_parts[1::2], actual_parts[1::2]))


def _same_place(gold, actual):
    gold_parts, actual_parts = NUMBER.split(gold), NUMBER.split(actual)
    if gold_parts[::2] != actual_parts[::2]:
        return False
    for one, other in zip(gold_parts[1::2], actual_parts[1::2], strict=True):
        last_digit = 0.1 if "." in one + other else 1
        if not math.isclose(float(one), float(other), abs_tol=1.01 * last_digit):
            return False
    return True
