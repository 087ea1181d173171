"""JSON and JSON Lines, whatever the file is called."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jiter

from lcreport.base.errors import InputError
from lcreport.core import codec
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.readers.files.opened import CUT_SHORT, HEAD_BYTES, OpenFile, batches, refuse_merge_markers
from lcreport.readers.formats import catboost, final_scores, huggingface, python_text
from lcreport.readers.found import Damaged, NoCurve, Unreadable
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.documents import tables_in
from lcreport.readers.tables.records import Record, table_of
from lcreport.readers.tables.table import Table
from lcreport.store import soundness

LONG = 2**20  # characters, from which records are read in batches


class _BadJson(ValueError):
    def __init__(self, error: ValueError, first_line: int = 1) -> None:
        """The parser's messages read 'trailing comma at line 2 column 3'."""
        self.cause, _, place = str(error).partition(" at line ")
        self.line = first_line + int(place.split()[0]) - 1 if place else None
        self.ends_early = self.cause.startswith("EOF")


def parse(source: OpenFile) -> Iterator[Table | Log | MeasuredCurve | Absent]:
    keys = Counter(re.findall(r'"([^"\n]{1,80})"\s*:', source.opening))
    if source.request.searching and source.is_long and not _looks_like_curve(keys, source.request):
        raise NoCurve("its first keys name no score")
    text = source.text()
    text = text if "\n" in text else text.replace("\r", "\n")
    refuse_merge_markers(text, is_curve=lambda: _looks_like_curve(keys, source.request))
    try:
        if _is_lines(text, source.suffix):
            items, is_cut = _in_lines(text, source.request)
        elif len(text) > LONG and (table := _long_trainer_state(text)):
            items, is_cut = [table], False
        else:
            data, is_cut = _document(text)
            items = list(items_in(data, source.request))
    except _BadJson as error:
        if "recursion" in error.cause:
            raise NoCurve("its values are nested too deeply. Save a flatter file.") from None
        fault = Unreadable if _looks_like_curve(keys, source.request) else Damaged
        cause = "it ends too early" if error.ends_early else error.cause
        raise fault(f"it is not valid JSON ({cause}). Save it again with json.dump.", error.line) from None
    for item in items:
        if is_cut and isinstance(item, Table | Log):
            item.notes += (CUT_SHORT,)
        yield item


def items_in(data: Any, request: Request) -> Iterator[Table | Log | MeasuredCurve | Absent]:
    """What decoded JSON holds."""
    if isinstance(data, dict) and "lcreport_curves" in data:
        yield from _saved_curves(data)
    elif isinstance(data, dict) and {"format", "models"} <= data.keys() and isinstance(data["format"], int):
        raise NoCurve("it is a report that lcreport wrote. Give it as an input of its own.")
    elif isinstance(data, list) and len(data) > 1 and all(type(value) is float for value in data):
        yield Table({"1": data})  # named by its place, as the column of a file without a header is
    elif catboost.matches(data):
        yield catboost.log_of(data)
    elif huggingface.matches(data):
        yield huggingface.table_in(data)
    else:
        yield from tables_in(data, request) or filter(None, [final_scores.log_in(data, request)])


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


def _looks_like_curve(keys: Counter[str], request: Request) -> bool:
    if keys.keys() & {"log_history", "lcreport_curves", "learn_metrics"}:
        return True
    # A vocabulary has 'loss' and 'step' among its thousands of keys, but each only once.
    names = [key for key, count in keys.most_common(500) if count > 1 or len(keys) < 500]
    meanings = [request.heading(name) for name in names]
    measures = [meaning for meaning in meanings if meaning.role == "measure"]
    has_axis = any(meaning.role in ("size", "step", "param") for meaning in meanings)
    return any(has_axis or measure.split or measure.name == "loss" for measure in measures)


def _document(text: str) -> tuple[Any, bool]:
    """The data, and whether it is a list of steps that was cut and is read up to its last whole record."""
    try:
        data = jiter.from_json(text.encode())
        # json.dump(str(history)), and json.dump(frame.to_json()), save the data inside a string.
        return _document(data) if isinstance(data, str) else (data, False)
    except _BadJson:
        raise
    except ValueError as error:
        bad = _BadJson(error)
    if bad.cause == "trailing characters":  # json.dump, called again and again on one file
        with suppress(ValueError):
            return jiter.from_json(("[" + re.sub(r"\}\s*\{", "},{", text) + "]").encode()), False
    if "'" in text and (data := python_text.data_in(text)):
        return data, False
    has_steps = re.search(r'"(step|epoch|iteration)"\s*:\s*\d[^{]*\}', text[-5000:])
    if not bad.ends_early or not has_steps:
        raise bad
    return jiter.from_json(text[: text.rfind("}") + 1].encode(), partial_mode=True), True


def _long_trainer_state(text: str) -> Table | None:
    """Hugging Face's state, a batch of records at a time. None unless it is whole and its records are flat."""
    opening = re.search(r'"log_history"\s*:\s*\[', text[:HEAD_BYTES])
    end = text.find("]", opening.end()) if opening else -1
    if not opening or end < 0:
        return None

    def history(start: int) -> Iterator[list[Record]]:
        while start < end:
            stop = text.find("},", start + LONG, end) + 1 or end
            records = jiter.from_json(f"[{text[start:stop]}]".encode())
            if not huggingface.matches({"log_history": records}):
                raise ValueError
            yield records
            start = stop + 1

    try:
        state = jiter.from_json((text[: opening.end()] + text[end:]).encode())
        is_state = isinstance(state, dict) and state.get("log_history") == []
        return huggingface.table_of_state(state, history(opening.end())) if is_state else None
    except ValueError:
        return None


def _is_lines(text: str, suffix: str) -> bool:
    first, _, rest = text[:HEAD_BYTES].strip().partition("\n")
    if first.startswith(('"{', '"[', "{'")) and not rest:
        return False
    if not first.startswith(("{", "[")):
        return True  # a message stands above the records
    return (
        first[0] == "{" and first.rstrip().endswith("}") and (bool(rest) or suffix in (".jsonl", ".ndjson"))
    )


def _in_lines(text: str, request: Request) -> tuple[list[Table | Log | MeasuredCurve | Absent], bool]:
    """What JSON Lines hold, and whether the last line was cut."""
    last = text[text.rfind("\n") + 1 :]
    try:
        list(_records(last))
        is_cut = False
    except _BadJson:
        text, is_cut = text.removesuffix(last), True
    if len(text) < LONG:
        return list(items_in([record for batch in _records(text) for record in batch], request)), is_cut
    return [table_of(map(huggingface.without_summaries, _records(text)))], is_cut


def _records(text: str) -> Iterator[list[Record]]:
    """A batch at a time. Lines that are no record are passed over: DeiT and others print messages among them."""
    number = 0
    for batch in batches(text):
        records = []
        for line in batch.encode().removesuffix(b"\n").split(b"\n"):
            number += 1
            if line.lstrip().startswith(b"{"):
                try:
                    records.append(jiter.from_json(line))
                except ValueError as error:
                    if not isinstance(printed := python_text.data_in(line.decode()), dict):
                        raise _BadJson(error, number) from None
                    records.append(printed)
        yield records
