"""Time the reading of console logs of a million lines: python benchmarks/console_speed.py"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lcreport.core.settings import ModelSettings
from lcreport.readers import read

LINES = 1_000_000
draw = random.Random(0).random


def plain(step: int) -> str:
    side = "train" if step % 100 else "val"
    return f"step:{step}/{LINES} {side}_loss:{3 + draw():.4f} train_time:{step * 160}ms step_avg:161.00ms"


def logger(step: int) -> str:
    epoch, batch = divmod(step, 1000)
    return (
        f"2024-03-01 10:{step // 60 % 60:02}:{step % 60:02},{batch:03} - INFO - Epoch [{epoch + 1}/1000], "
        f"Step [{batch + 1}/1000], Loss: {draw()}, Acc: {100 * draw():.2f}%, lr: {draw() / 1000:.2e}"
    )


def bar(step: int) -> str:
    epoch, batch = divmod(step, 1000)
    return (
        f"Epoch {epoch}: {batch // 10:3}%|{'█' * (batch // 100):10}| {batch + 1}/1000 "
        f"[00:{step % 60:02}<00:02, {20 * draw():.2f}it/s, loss={draw():.3}]"
    )


def measure(line: Callable[[int], str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.log")
        path.write_text("".join(f"{line(step)}\n" for step in range(LINES)), encoding="utf-8")
        start = time.process_time()
        found = read([path], ModelSettings())
        seconds = time.process_time() - start
        assert not found.absent, found.absent
        print(f"{line.__name__:8}{path.stat().st_size >> 20:4} MB{seconds:6.1f} s of processor time")


if __name__ == "__main__":
    for kind in (plain, logger, bar):
        measure(kind)
