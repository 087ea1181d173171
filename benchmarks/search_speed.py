"""Time the report of a freshly drawn search, with a folder, a config.json and a log for each run.

    python benchmarks/search_speed.py [--runs 1000] [--epochs 50] [--rounds 3] [--keep FOLDER]

Times are of the whole process: the median of its processor time over the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LIMITS = {"html": 5, "pdf": 8}  # seconds, for 1,000 runs


def write_run(rng, folder, epochs):
    """Five settings vary. The highest learning rates diverge."""
    config = {
        "lr": float(10 ** rng.uniform(-5, 0)),
        "weight_decay": float(10 ** rng.uniform(-6, -1)),
        "dropout": float(rng.uniform(0, 0.5)),
        "width": int(rng.choice([32, 64, 128, 256])),
        "optimizer": str(rng.choice(["adam", "sgd"])),
        "epochs": epochs,
        "seed": 0,
    }
    floor = (
        0.2
        + 0.05 * (np.log10(config["lr"]) + 2.5) ** 2
        + 4 / config["width"]
        + (config["dropout"] - 0.2) ** 2
    )
    steps = np.arange(1, epochs + 1)
    train = floor + 2 * np.exp(-6 * steps / epochs) + rng.normal(0, 0.005, epochs)
    val = train + 0.05 + rng.normal(0, 0.01, epochs)
    if config["lr"] > 0.3:
        train[epochs // 3 :] = val[epochs // 3 :] = np.nan
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    rows = np.column_stack([steps, train, np.exp(-train / 2), val, np.exp(-val / 2)])
    header = "epoch,train_loss,train_accuracy,val_loss,val_accuracy"
    np.savetxt(folder / "metrics.csv", rows, "%.5g", ",", header=header, comments="")


def seconds(command):
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--epochs", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a new folder for the runs and reports")
    options = parser.parse_args()
    rng, is_slow = np.random.default_rng(), False
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for number in range(options.runs):
            write_run(rng, folder / "search" / f"trial{number}", options.epochs)
        for suffix, limit in LIMITS.items():
            command = [
                sys.executable,
                "-m",
                "lcreport",
                "build",
                folder / "search",
                "-o",
                folder / f"report.{suffix}",
            ]
            taken = statistics.median(seconds(command) for _ in range(options.rounds))
            print(f"{suffix}: {taken:.1f} s (limit {limit} s)")
            is_slow |= taken >= limit
    return is_slow


if __name__ == "__main__":
    raise SystemExit(int(main()))
