"""JSON and JSON Lines, whatever the file is called."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from lcreport.base.errors import InputError
from lcreport.core import codec
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.readers.files.opened import CUT_SHORT, HEAD_BYTES, OpenFile, batches
from lcreport.readers.formats import catboost, huggingface
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.documents import tables_in
from lcreport.readers.tables.table import Table, from_records
from lcreport.store import soundness

LONG = 2**20  # characters, from which records are read in batches
_LINES = msgspec.json.Decoder(dict[str, Any])
_LONE_SURROGATE = re.compile(r"\\ud[89ab]\w\w(?!\\ud[c-f])|(?<!\\ud[89ab]\w\w)\\ud[c-f]\w\w", re.IGNORECASE)
_TOO_DEEP = "its values are nested too deeply. Save a flatter file."


def parse(source: OpenFile) -> Iterator[Table | Log | MeasuredCurve | Absent]:
    keys = set(re.findall(r'"([^"\n]{1,80})"\s*:', source.opening))
    if source.request.searching and source.is_long and not _looks_like_curve(keys, source.request):
        raise NoCurve("its first keys name no score")
    text = source.text()
    text = text if "\n" in text else text.replace("\r", "\n")
    if len(text) > LONG and "log_history" in keys:
        with suppress(msgspec.DecodeError, RecursionError):  # the careful way below finds the cause
            yield Table(from_records(huggingface.long_history(text)))
            return
    try:
        if _is_lines(text, source.suffix):
            yield from _parse_lines(text, source.request)
        else:
            yield from items_in(_decode(text), source.request)
    except RecursionError:
        raise NoCurve(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if (data := _up_to_the_cut(text)) is not None:
            for item in items_in(data, source.request):
                if isinstance(item, Table | Log):
                    item.notes = (*item.notes, CUT_SHORT)
                yield item
            return
        fault = Unreadable if _looks_like_curve(keys, source.request) else NoCurve
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise fault(f"it is not valid JSON ({cause}). Save it again with json.dump.", error.lineno) from None


def items_in(data: Any, request: Request) -> Iterator[Table | Log | MeasuredCurve | Absent]:
    """What decoded JSON holds."""
    if isinstance(data, dict) and "lcreport_curves" in data:
        yield from _saved_curves(data)
    elif isinstance(data, dict) and {"format", "models"} <= data.keys() and isinstance(data["format"], int):
        raise NoCurve("it is a report that lcreport wrote. Give it as an input of its own.")
    elif catboost.matches(data):
        yield catboost.log_of(data)
    else:
        yield from tables_in(huggingface.curve_records(data), request)


def _saved_curves(data: dict[str, Any]) -> list[MeasuredCurve]:
    if data["lcreport_curves"] != 1:
        raise Unreadable("its curves were saved by a newer lcreport. Upgrade to read them.")
    try:
        curves: list[MeasuredCurve] = codec.convert(data.get("curves"), list[MeasuredCurve])
        if flaw := next((flaw for curve in curves for flaw in curve.flaws()), None):
            raise InputError(flaw)
        if (number := soundness.wild_number(data)) and abs(number) > 1:
            raise InputError(f"it holds the number {number}")
        return curves
    except InputError as error:
        raise Unreadable(f"a saved curve is damaged ({error}). Save it again.") from None


def _looks_like_curve(keys: set[str], request: Request) -> bool:
    if keys & {"log_history", "lcreport_curves", "learn_metrics"}:
        return True
    meanings = [request.heading(key) for key in sorted(keys)[:500]]
    measures = [meaning for meaning in meanings if meaning.role == "measure"]
    has_axis = any(meaning.role in ("size", "step", "param") for meaning in meanings)
    return (
        bool(measures)
        and len(keys) < 500
        and (has_axis or any(m.split or m.name == "loss" for m in measures))
    )


def _decode(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # Python writes bare NaN and Infinity, which only its own parser takes.
        text = _LONE_SURROGATE.sub("?", text) if "\\u" in text else text
        return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 20 else float(digits))


def _is_lines(text: str, suffix: str) -> bool:
    first, _, rest = text[:HEAD_BYTES].strip().partition("\n")
    if not first.startswith(("{", "[")):
        return True  # a message stands above the records
    return (
        first[0] == "{" and first.rstrip().endswith("}") and (bool(rest) or suffix in (".jsonl", ".ndjson"))
    )


def _parse_lines(text: str, request: Request) -> Iterator[Table | Absent]:
    last = text[text.rfind("\n") + 1 :]
    cut = last.lstrip().startswith("{") and not _is_json(last)
    records = _records(text, len(text) - len(last) * cut)
    if len(text) < LONG:
        items = tables_in(huggingface.curve_records([r for batch in records for r in batch]), request)
    else:
        items = [Table(from_records(records))]
    for item in items:
        if cut and isinstance(item, Table):
            item.notes = (CUT_SHORT,)
        yield item


def _is_json(text: str) -> bool:
    try:
        _decode(text)
    except json.JSONDecodeError:
        return False
    return True


def _records(text: str, end: int) -> Iterator[list[dict[str, Any]]]:
    position, line = 0, 0
    for whole in batches(text):
        batch = whole[: max(end - position, 0)]
        try:
            records = _LINES.decode_lines(batch)
        except msgspec.DecodeError:
            records = []
            for number, row in enumerate(batch.split("\n"), line + 1):
                try:
                    # DeiT and others print plain messages between the records.
                    records += [_decode(row)] if row.lstrip().startswith("{") else []
                except json.JSONDecodeError as error:
                    error.lineno = number
                    raise
        yield records
        position, line = position + len(whole), line + whole.count("\n")


def _up_to_the_cut(text: str) -> Any:
    """A document that ends inside its list of step records, closed after the last whole record."""
    if not re.search(r'"(step|epoch|iteration)"\s*:\s*\d', text[-5000:]) or _is_json(
        text[: text.find("\n") + 1]
    ):
        return None
    whole = text[: text.rfind("}") + 1]
    return next((_decode(whole + end) for end in ("]", "]}") if _is_json(whole + end)), None)
