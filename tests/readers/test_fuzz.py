"""Any input gives clean curves or our own error. FUZZ_EXAMPLES=20000 makes a long, unseeded run."""

import io
import json
import math
import os
import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from lcreport.arrange.inputs import curves_in, curves_of_object
from lcreport.core import codec
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.readers.arrays import size_curve

LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(
    max_examples=LONG_RUN or 60,
    derandomize=not LONG_RUN,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

HEADINGS = """
    train_size n frac train_pct epoch step epochs iteration val_steps param_value param_C max_depth lr parameter
    model name fold seed split metric tag value target n_folds fit_time higher_is_better train val loss val_loss
    train_score val_score val_std val_sem train_box_loss val_box_loss test_acc val_loss_step val_1 val_2
    validation_0 validation_1 rmse svm_f1 rf_f1 odd n_birds points status error log_history columns data 0 1 2
"""
LIKELY = st.sampled_from(["train_size", "epoch", "loss", "val_loss", "train_score", "val_score"])
NAMES = LIKELY | st.sampled_from([*HEADINGS.split(), "", "net - loss", "net - loss__MIN", "Wall time"])
WORDS = st.sampled_from(
    ["", "train", "val", "loss", "a", "NA", "nan", "ready", "1,5", "1.000", "5%", "[1, 2]", "1 ± 2"]
)
FIGURES = st.integers(0, 4) | st.sampled_from(
    [0.5, -1, 10, 100, 1000, 1e308, -1e308, 10**400, math.nan, math.inf]
)
CELLS = st.one_of(FIGURES, FIGURES, FIGURES, WORDS, st.none(), st.booleans())
DOCUMENTS = st.recursive(
    CELLS | st.lists(FIGURES, max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=5),
    max_leaves=20,
)
OPTIONS = st.builds(
    ModelSettings,
    metric=st.sampled_from([None, "rmse", "odd"]),
    keep_attempts=st.booleans(),
    column=st.dictionaries(
        st.sampled_from(["size", "step", "param", "train", "val", "model", "split"]), NAMES, max_size=1
    ),
)


@st.composite
def tables(draw):
    header = draw(st.lists(NAMES, min_size=2, max_size=6))
    rows = draw(st.integers(0, 6))
    kinds = st.sampled_from(
        [FIGURES, FIGURES, st.integers(1, 3), WORDS, CELLS, st.lists(FIGURES, max_size=2)]
    )
    return {name: draw(st.lists(draw(kinds), min_size=rows, max_size=rows)) for name in header}


def assert_clean(found):
    assert found.curves or found.absent
    codec.encode([found.curves, found.absent])
    for curve in found.curves:
        if isinstance(curve, IterationCurve):
            for series in filter(None, (curve.train, curve.val)):
                assert len(series.x) and np.isfinite(series.x).all() and (np.diff(series.x) > 0).all()
                assert not np.isinf(series.y).any()
        else:
            assert len({point.x for point in curve.points}) == len(curve.points)
            stats = [stat for point in curve.points for stat in (point.train, point.val) if stat]
            assert all(math.isfinite(stat.mean + (stat.sd or 0)) for stat in stats)


def check(name, data, options):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        for given_path in (path, Path(folder)):
            found = curves_in([given_path], options)
            assert_clean(found)
            assert not any(folder in absent.message for absent in found.absent)


@fuzz
@given(
    tables(),
    st.sampled_from(",;\t "),
    st.sampled_from(["log.csv", "val_loss.csv", "metrics/loss.tsv"]),
    OPTIONS,
)
def test_delimited_text(table, delimiter, name, options):
    rows = [table, *zip(*table.values(), strict=True)]
    check(name, "\n".join(delimiter.join(map(str, row)) for row in rows).encode(), options)


@fuzz
@given(tables(), st.booleans(), OPTIONS)
def test_json_tables(table, as_lines, options):
    records = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    check(
        "log.json", ("\n".join(map(json.dumps, records)) if as_lines else json.dumps(table)).encode(), options
    )


@fuzz
@given(DOCUMENTS, OPTIONS)
def test_any_document(document, options):
    check("log.json", json.dumps(document).encode(), options)
    assert_clean(curves_of_object(document, options))


def samples():
    frame = pd.DataFrame({"train_size": [10, 20], "train_score": [0.9, 0.8], "val_score": [0.5, 0.6]})
    files = {name: io.BytesIO() for name in ("a.npz", "a.xlsx", "a.parquet")}
    np.savez(files["a.npz"], **frame)
    frame.to_excel(files["a.xlsx"])
    frame.to_parquet(files["a.parquet"])
    event = Event(wall_time=1, step=1)
    event.summary.value.add(tag="loss", simple_value=1)
    events = io.BytesIO()
    for _ in range(30):
        RecordWriter(events).write(event.SerializeToString())
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("""
            PRAGMA page_size = 512;
            CREATE TABLE runs (run_uuid, name, lifecycle_stage, start_time);
            CREATE TABLE tags (key, value, run_uuid);
            CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);
            INSERT INTO runs VALUES ('a', 'net', 'active', 1);
            INSERT INTO metrics VALUES ('loss', 3, 2, 'a', 1, 0), ('loss', 2, 1, 'a', 0, 0);
        """)
        stored = database.serialize()
    meta = {"learn_metrics": [{"name": "RMSE"}], "test_metrics": [{"name": "RMSE"}], "test_sets": ["test"]}
    rounds = [{"iteration": n, "learn": [n], "test": [n]} for n in range(3)]
    return {name: file.getvalue() for name, file in files.items()} | {
        "a.csv": ("A title\n" + frame.to_csv(quoting=1)).encode(),
        "b.csv": frame.to_csv(sep=";", decimal=",").encode("utf-16"),
        "events.out.tfevents.1": events.getvalue(),
        "mlflow.db": stored,
        f"{'a' * 32}/metrics/loss": b"1700000000001 2.5 0\n1700000000002 1.5 1\n",
        "catboost_training.json": json.dumps({"meta": meta, "iterations": rounds}).encode(),
        "saved.json": codec.encode({"lcreport_curves": 1, "curves": [size_curve([1, 2], None, [1, 2])]}),
    }


SAMPLES = samples()


@pytest.mark.parametrize("name", SAMPLES)
@settings(fuzz, max_examples=LONG_RUN // 5 or 25)
@given(st.data())
def test_damaged_files(name, data):
    content = bytearray(SAMPLES[name])
    positions = st.integers(0, len(content) - 1)
    for position, byte in data.draw(st.lists(st.tuples(positions, st.integers(0, 255)), max_size=3)):
        content[position] = byte
    check(name, content[: data.draw(st.none() | positions)], ModelSettings())
