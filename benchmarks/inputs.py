"""Random inputs in each family of formats, for timing."""

import datetime
import json
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd

import lcreport

SIZES = np.arange(400, 3201, 400)


def size_scores(rng):
    """Training and validation, 8 sizes × 5 folds."""
    level, gap, noise = rng.uniform((0.65, 0, 0.003), (0.9, 0.09, 0.02))
    shortfall = rng.uniform(0.02, 0.2) * (SIZES[:, None] / 400) ** -rng.uniform(0.3, 1.5)
    return level + gap + rng.normal(0, noise / 3, (8, 5)), level - shortfall + rng.normal(0, noise, (8, 5))


def size_table(rng, models):
    rows = [
        (f"Model {number}", size, fold, *scores[:, at, fold].round(6))
        for number in range(models)
        for scores in [np.array(size_scores(rng))]
        for at, size in enumerate(SIZES)
        for fold in range(5)
    ]
    return pd.DataFrame(rows, columns=["model", "train_size", "fold", "train_score", "val_score"])


def log_table(rng, steps):
    t = np.linspace(0, 1, steps)
    loss = 0.3 + 2 * np.exp(-rng.uniform(3, 9) * t)
    noise = rng.normal(0, 0.02, (2, steps))
    val = loss + 0.05 + rng.uniform(0, 0.5) * t**2
    return pd.DataFrame({"step": np.arange(steps), "loss": loss + noise[0], "val_loss": val + noise[1]})


def write_sizes(rng, path: Path, models: int) -> None:
    table = size_table(rng, models)
    arrays = {
        name: {
            "train_sizes": SIZES,
            **{f"{side}s": rows[side].to_numpy().reshape(8, 5) for side in table.columns[3:]},
        }
        for name, rows in table.groupby("model")
    }
    if path.suffix == ".json":
        path.write_text(json.dumps(arrays, default=np.ndarray.tolist))
    elif path.suffix == ".npz":
        path.mkdir()
        for name, model in arrays.items():
            np.savez(path / name, **model)
    else:
        writers = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
        writers[path.suffix](path, index=False)


def write_log(rng, path: Path, steps: int) -> None:
    table = log_table(rng, steps)
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True)
    elif path.suffix == ".json":
        history = table.rename(columns={"val_loss": "eval_loss"}).to_dict("records")
        path.write_text(json.dumps({"global_step": steps, "log_history": history}))
    elif path.suffix == ".db":
        _write_mlflow(path, table)
    else:
        _write_events(path, table)


def write_runs(rng, folder: Path, runs: int) -> None:
    for number in range(runs):
        (folder / f"run-{number}").mkdir(parents=True)
        write_log(rng, folder / f"run-{number}" / "history.csv", 100)
        (folder / f"run-{number}" / "model.pt").write_bytes(b"\0" * 1000)


def write_weeks(rng, folder: Path, weeks: int, models: int = 50) -> None:
    for week in range(weeks):
        date = datetime.date(2026, 1, 5) + datetime.timedelta(weeks=week)
        report = lcreport.build(size_table(rng, models), metric="r2", target=0.8, date=date)
        report.write(folder / f"{date}.json")


def _write_mlflow(path, table):
    long = table.melt("step", var_name="key").assign(run_uuid="a", is_nan=0, timestamp=lambda rows: rows.step)
    run = pd.DataFrame(
        [{"run_uuid": "a", "name": "run", "lifecycle_stage": "active", "experiment_id": 0, "start_time": 0}]
    )
    with sqlite3.connect(path) as database:
        long.to_sql("metrics", database)
        run.to_sql("runs", database)
        database.execute("create table tags (key, value, run_uuid)")


def _write_events(folder, table):
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    folder.mkdir()
    with (folder / "events.out.tfevents.1.host").open("wb") as file:
        writer = RecordWriter(file)
        for step, *values in table.itertuples(index=False):
            for tag, value in zip(table.columns[1:], values, strict=True):
                event = Event(
                    step=step, wall_time=step, summary={"value": [{"tag": tag, "simple_value": value}]}
                )
                writer.write(event.SerializeToString())
