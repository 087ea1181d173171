"""Time `lcreport site` on a year of two series of 50 models, with a correction, a rename and a missed week.

Run `python benchmarks/site_year.py FOLDER`. The archive and the site stay in that folder.
"""

import datetime
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import lcreport

SERIES = ("fraud", "churn")
WEEKS, MODELS = 52, 50
SIZES = np.array([400, 800, 1200, 1600, 2000, 2400, 2800, 3200])
START = datetime.date(2026, 1, 5)
CORRECTED_WEEK, RENAMED_WEEK, MISSED_WEEK, ABSENT_WEEK = 20, 30, 40, 12


def curve(series: str, week: int, number: int, slip: float) -> lcreport.Curve:
    """Model 1 slides, model 2 is renamed, and model 4 changes its metric."""
    own = np.random.default_rng([SERIES.index(series), number])
    level = own.uniform(0.75, 0.93) - slip - (0.0008 * week if number == 1 else 0)
    noise = np.random.default_rng([week, number]).normal(0, 0.002, (len(SIZES), 5))
    val = level - 0.05 * np.exp(-SIZES[:, None] / 500) + own.normal(0, 0.003, 5) + noise
    name = "Gradient boosting" if number == 2 and week < RENAMED_WEEK else f"Model {number}"
    metric = "f1" if number == 4 and week > 35 else "accuracy"
    return lcreport.size_curve(SIZES, level + 0.006 + noise / 4, val, name=name, metric=metric, target=0.78)


def archive_review(folder: Path, series: str, week: int, slip: float = 0.0, suffix: str = "") -> None:
    numbers = [number for number in range(1, MODELS + 1) if (number, week) != (3, ABSENT_WEEK)]
    inputs: list[object] = [curve(series, week, number, slip if number == 1 else 0) for number in numbers]
    if week >= RENAMED_WEEK:
        inputs.pop(1).save(folder / "renamed.json")
        project = '[[models]]\nname = "Model 2"\nformerly = ["Gradient boosting"]\nsources = ["renamed.json"]'
        (folder / "lcreport.toml").write_text(project)
        inputs.append(folder / "lcreport.toml")
    date = START + datetime.timedelta(weeks=week)
    title = f"{series.title()} models"
    report = lcreport.build(
        inputs, series=series, title=title, date=date, baseline=folder / "archive" / series
    )
    report.write(folder / "archive" / series / f"{date}{suffix}.json")


def main(folder: Path) -> None:
    if not (folder / "archive").exists():
        for series in SERIES:
            (folder / "archive" / series).mkdir(parents=True)
            for week in range(WEEKS):
                if (series, week) != ("fraud", MISSED_WEEK):
                    archive_review(
                        folder, series, week, 0.04 if (series, week) == ("fraud", CORRECTED_WEEK) else 0
                    )
        archive_review(folder, "fraud", CORRECTED_WEEK, suffix="-corrected")
    shutil.rmtree(folder / "site", ignore_errors=True)
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "lcreport", "site", folder / "archive", "-o", folder / "site"], check=True
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{time.perf_counter() - start:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
