"""Time lcreport against tbparse with matplotlib on freshly drawn TensorBoard folders, and print a Markdown table.

    python benchmarks/event_speed.py [--rounds 3] [--seed N]

Both read every scalar and check every checksum. Times are of the whole process: the median of its processor time
over the rounds, in which the two take turns.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

import lcreport

FOLDERS = [(1, 100), (1, 50_000), (20, 100), (10, 5_000)]  # runs, and the steps of each
VALIDATIONS = 50  # in a run
TARGET = 8


def write_run(rng, folder, steps):
    """Loss and accuracy on both sides, and the learning rate."""
    t = np.linspace(0, 1, steps)
    loss = 0.3 + 2 * np.exp(-rng.uniform(3, 9) * t) + rng.normal(0, 0.02, steps)
    val = loss + 0.05 + rng.uniform(0, 0.5) * t**2
    training = {"loss/train": loss, "accuracy/train": np.exp(-loss / 2), "lr": 1e-3 * (1.01 - t)}
    validation = {"loss/val": val, "accuracy/val": np.exp(-val / 2)}
    folder.mkdir(parents=True)
    with (folder / "events.out.tfevents.1700000000.host").open("wb") as file:
        writer = RecordWriter(file)
        writer.write(Event(file_version="brain.Event:2").SerializeToString())
        for step in range(steps):
            validates = (step + 1) % (steps // VALIDATIONS) == 0
            for tag, values in (training | validation if validates else training).items():
                summary = {"value": [{"tag": tag, "simple_value": values[step]}]}
                writer.write(Event(step=step, wall_time=1.7e9 + step, summary=summary).SerializeToString())


def seconds(command):
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    compileall.compile_dir(Path(lcreport.__file__).parent, quiet=2)
    print("| Runs | Steps | tbparse | lcreport | Ratio | Target |\n|" + "--:|" * 6)
    for runs, steps in FOLDERS:
        with tempfile.TemporaryDirectory() as scratch:
            folder, page = Path(scratch, "runs"), Path(scratch, "report.html")
            for number in range(runs):
                write_run(rng, folder / f"net-{chr(ord('a') + number)}", steps)
            commands = (
                [
                    sys.executable,
                    Path(__file__).with_name("tbparse_report.py"),
                    folder,
                    page.with_stem("rival"),
                ],
                [Path(sys.executable).with_name("lcreport"), "build", folder, "-o", page],
            )
            rounds = [[seconds(command) for command in commands] for _ in range(options.rounds)]
        rival, ours = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"| {runs} | {steps:,} | {rival:.2f} s | {ours:.2f} s | {rival / ours:.1f}× | {TARGET}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
