"""Weekly reviews of size curves in a scratch folder, through the command line."""

import datetime
import json
from pathlib import Path

import numpy as np

HEADER = "model,metric,train_size,fold,train_score,val_score"
DIFFICULTY = (-1.3, -0.6, 0.1, 0.5, 1.3)
MODEL = '[[models]]\nname = "Churn"\nsources = ["now.csv"]\n'


def week(number):
    return datetime.date(2027, 1, 4) + datetime.timedelta(weeks=number)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def rows(level, metric="accuracy", name="Churn", *, spread=0.002, seed=0, more=""):
    """A size curve that ends near `level`. A fold is as hard in one call as in the next."""
    way = -1 if metric in ("log_loss", "rmse") else 1
    jitter = np.random.default_rng(seed).normal(0, 0.0005 * level, (4, 5, 2))
    return [
        f"{name},{metric},{size},{fold},{level * (1 + way * 0.004) + jitter[at, fold, 0]:.5f},"
        f"{level * (1 - way * behind) + spread * hard + jitter[at, fold, 1]:.5f}{more}"
        for at, (size, behind) in enumerate(((200, 0.06), (400, 0.02), (800, 0.004), (1600, 0.0)))
        for fold, hard in enumerate(DIFFICULTY)
    ]


def save(*curves, path="now.csv", more=""):
    write(path, "\n".join([HEADER + more, *(row for curve in curves for row in curve)]) + "\n")


def judged(cli, *words, out="out.json"):
    """The result of `check`, with the report that it wrote and its models by name."""
    Path(out).unlink(missing_ok=True)
    result = cli("check", *words, "-o", out)
    if Path(out).exists():
        result.report = json.loads(Path(out).read_text(encoding="utf-8"))
        result.models = {model["name"]: model for model in result.report["models"]}
        result.model = result.report["models"][0]
        assert cli("verify", out).code == 0
    return result


def review(cli, number, *words):
    Path("archive").mkdir(exist_ok=True)
    return judged(
        cli, *words, "--date", week(number), "--baseline", "archive", out=f"archive/{week(number)}.json"
    )
