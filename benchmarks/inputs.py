"""Random inputs in each family of formats, for timing."""

import datetime
import json
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
from search_speed import write_run

import lcreport

SIZES = np.arange(400, 3201, 400)
METRICS = ("accuracy", "f1", "roc_auc", "precision", "recall", "mcc", "iou", "dice", "r2")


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
    elif path.suffix == ".log":
        line = "2026-01-05 10:00:00 INFO step {}/{steps} | loss: {:.4f} | val_loss: {:.4f}\n"
        path.write_text("".join(line.format(*row, steps=steps) for row in table.itertuples(index=False)))
    elif path.suffix == ".db":
        _write_mlflow(path, table)
    else:
        _write_events(path, table)


def write_runs(rng, folder: Path, runs: int) -> None:
    for number in range(runs):
        (folder / f"run-{number}").mkdir(parents=True)
        write_log(rng, folder / f"run-{number}" / "history.csv", 100)
        (folder / f"run-{number}" / "model.pt").write_bytes(b"\0" * 1000)


def write_metrics(rng, path: Path, models: int, metrics: int = 4, segments: int = 5) -> None:
    names = ["all", *(f"Region {number}" for number in range(1, segments))]
    tables = [
        size_table(rng, models).assign(metric=metric, segment=name)
        for metric in METRICS[:metrics]
        for name in names
    ]
    table = pd.concat(tables)
    table[["train_score", "val_score"]] = table[["train_score", "val_score"]].clip(0, 1)
    table.to_csv(path, index=False)


def write_segments(rng, path: Path, segments: int) -> None:
    write_metrics(rng, path, 1, 2, segments)


def write_project(rng, folder: Path, models: int) -> None:
    (folder / "curves").mkdir(parents=True)
    entries = ['[defaults]\nmetric = "r2"\n']
    for number, (name, rows) in enumerate(size_table(rng, models).groupby("model")):
        rows.drop(columns="model").to_csv(folder / "curves" / f"m{number}.csv", index=False)
        entries.append(f'[[models]]\nname = "{name}"\nsources = ["curves/m{number}.*"]\ntarget = 0.8\n')
    (folder / "lcreport.toml").write_text("\n".join(entries))


def write_wide_log(rng, path: Path, steps: int) -> None:
    """A loss and nine scores, on both sides at every step."""
    table = log_table(rng, steps)
    for metric in METRICS:
        for side, loss in (("train", table.loss), ("val", table.val_loss)):
            table[f"{side}_{metric}"] = np.exp(-loss * rng.uniform(0.3, 0.6)) + rng.normal(0, 0.005, steps)
    table.round(6).to_csv(path, index=False)


def write_wide_runs(rng, folder: Path, runs: int) -> None:
    for number in range(runs):
        (folder / f"net-{number}").mkdir(parents=True)
        write_wide_log(rng, folder / f"net-{number}" / "history.csv", 100)


def write_seeds(rng, folder: Path, seeds: int) -> None:
    for seed in range(seeds):
        (folder / f"net-seed{seed}").mkdir(parents=True)
        write_log(rng, folder / f"net-seed{seed}" / "history.csv", 1000)


def write_search(rng, folder: Path, runs: int) -> None:
    for number in range(runs):
        write_run(rng, folder / f"trial{number}", 50)


def write_trials(rng, path: Path, trials: int) -> None:
    """As scikit-learn's cv_results_."""
    c, gamma = rng.uniform(-3, 3, (2, trials))
    table = pd.DataFrame({"param_C": 10**c, "param_gamma": 10**gamma})
    table["param_degree"] = rng.integers(2, 6, trials)
    for fold in range(5):
        table[f"split{fold}_test_score"] = (
            0.9 - 0.02 * (c - 1) ** 2 - 0.01 * gamma**2 + rng.normal(0, 0.01, trials)
        )
    table.to_csv(path, index=False)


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
