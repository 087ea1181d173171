"""Make one of every kind of chart and page, through the public interface only.

The scores come from formulas, so that they need no random generator and none lies on a rounding boundary.
"""

import io
import os
import re
from contextlib import redirect_stdout
from unittest.mock import patch

import numpy as np
import pypdf

import lcreport
from lcreport.cli import run

SIZES = np.array([200, 400, 800, 1600, 3200])
EPOCHS = np.arange(1, 31)

PROJECT = """
title = "Weekly review"
owner = "Applied ML"
data_version = "2026-12"

[[models]]
name = "Forest"
version = "v2"
task = "Churn"
sources = ["forest*.json"]
target = 0.86
cost_per_row = 0.4
currency = "EUR"
comment = "Deeper trees <this week> & more of them."

[[models]]
name = "Linear"
task = "Churn"
sources = ["linear.json"]
target = 0.8
target_label = "release bar"
decision = "Ship it"

[[models]]
name = "Network"
sources = ["network.json"]
"""

# One model for each state of a card other than "ready": empty, error and pending.
UNREADY = """
[[models]]
name = "Young"
sources = ["young.json"]

[[models]]
name = "Broken"
sources = ["broken.json"]

[[models]]
name = "Awaited"
sources = ["awaited.csv"]
"""


def wobble(count, phase):
    return np.sin(phase + 1.7 * np.arange(count) ** 2)


def folds(means, spread, phase):
    return np.asarray(means)[:, None] + spread * wobble(5 * len(means), phase).reshape(-1, 5)


def forest(shift=0.0, **about):
    """A wide gap that is closing, so more data helps."""
    train, val = 0.97 - 0.002 * np.log(SIZES), shift + 0.93 - 1.1 * SIZES**-0.3
    return lcreport.size_curve(
        SIZES, folds(train, 0.004, 1), folds(val, 0.012, 2), name="Forest", metric="accuracy", **about
    )


def linear(shift=0.0, **about):
    """Curves that have met and flattened."""
    train, val = shift + 0.815 + 5 / SIZES, shift + 0.813 - 7 / SIZES
    return lcreport.size_curve(
        SIZES, folds(train, 0.003, 3), folds(val, 0.006, 4), name="Linear", metric="accuracy", **about
    )


def network(lost_after=np.inf):
    """A log that overfits, or turns to NaN after the given epoch."""
    train = 0.2 + np.exp(-EPOCHS / 6) + 0.004 * wobble(len(EPOCHS), 5)
    val = train + 0.1 + (EPOCHS / 33) ** 2 + 0.01 * wobble(len(EPOCHS), 6)
    train, val = (np.where(lost_after < EPOCHS, np.nan, side) for side in (train, val))
    return lcreport.iteration_curve(train, val, name="Network", metric="loss")


def tuning(values, parameter):
    train, val = folds([0.76, 0.85, 0.95, 0.99], 0.004, 7), folds([0.74, 0.81, 0.835, 0.79], 0.01, 8)
    return lcreport.parameter_curve(values, train, val, parameter=parameter, name="Forest", metric="accuracy")


def command(*arguments):
    with patch.dict(os.environ, COLUMNS="100"), redirect_stdout(io.StringIO()) as out:
        code = run([str(argument) for argument in arguments])
    return f"{out.getvalue()}[exit code {code}]\n"


def chart_files(folder):
    """The charts that `--charts` writes."""

    def chart(name, curves, pattern="*.svg", **settings):
        lcreport.build(curves, charts=str(folder / name), **settings).write(folder / name / "report.json")
        (path,) = (folder / name).glob(pattern)
        return f"charts/{name}.svg", path.read_text("utf-8")

    before = folder / "before.json"
    lcreport.build(forest(-0.03), date="2026-12-28").write(before)
    yield chart("size-band-sd", forest())
    yield chart("size-band-se", forest(), band="se")
    yield chart("size-target-on-axis", forest(target=0.86))
    yield chart("size-target-off-axis", linear(target=0.99))
    yield chart("size-baseline", forest(), baseline=before, date="2027-01-04")
    yield chart("iteration", network(), target=0.5)
    yield chart("iteration-diverged", network(lost_after=20))
    yield chart("parameter-numeric", tuning([0.01, 0.1, 1, 10], "C"))
    yield chart("parameter-categorical", tuning(["stump", "shallow", "deep", "full"], "trees"))
    yield chart("comparison", [forest(), linear()], pattern="[!fl]*.svg", target=0.82)


def write_reviews(folder):
    """Three weekly reviews in `archive`. The last has a card of every state, and is written in every format."""
    archive = folder / "archive"
    for date, shift in (("2026-12-21", -0.05), ("2026-12-28", -0.03), ("2027-01-04", 0.0)):
        forest(shift).save(folder / "forest.json")
        linear(-shift).save(folder / "linear.json")
        network().save(folder / "network.json")
        (folder / "lcreport.toml").write_text(PROJECT)
        if shift:
            command("build", folder, "--date", date, "-o", archive / f"{date}.json")

    tuning([2, 4, 8, 16], "depth").save(folder / "forest-depth.json")
    young = lcreport.size_curve([100], [[0.91, 0.83]], [[0.72, 0.64]], name="Young", metric="accuracy")
    young.save(folder / "young.json")
    (folder / "broken.json").write_text("")
    (folder / "lcreport.toml").write_text(PROJECT + UNREADY)
    review = [folder, "--date", date, "--baseline", archive]
    outputs = [archive / f"{date}.json", *(folder / f"report.{suffix}" for suffix in ("html", "md", "pdf"))]
    command("build", *review, *(part for path in outputs for part in ("-o", path)))
    command("site", archive, "-o", folder / "site")
    return review


def pages(folder):
    review = write_reviews(folder)

    def read(pattern):
        return max(folder.glob(pattern)).read_text("utf-8")  # of several reviews, the latest

    report, model = read("report.html"), read("site/models/forest*/index.html")
    yield "pages/report.html", report
    yield "pages/report.md", read("report.md")
    yield "pages/report.pdf.txt", pdf_text(folder / "report.pdf")
    yield "pages/check.txt", command("check", *review)
    yield "pages/check.md", command("check", *review, "--markdown")
    yield "pages/data.csv", read("site/reviews/*/data.csv")
    yield "pages/site-index.html", without_repeats(read("site/index.html"), report)
    yield "pages/site-model.html", without_repeats(model, report)
    yield "pages/site-review.html", without_repeats(read("site/reviews/*/index.html"), report)

    history = inline_charts(model[model.index('id="history"') :])[0]
    yield "charts/history.svg", standing_alone(history, model)
    thumbnails = inline_charts(report[: report.index("<article")])
    yield "charts/thumbnail-size.svg", standing_alone(thumbnails[0], report)
    yield "charts/thumbnail-iteration.svg", standing_alone(thumbnails[-1], report)


def pdf_text(path):
    numbered = enumerate(pypdf.PdfReader(path).pages, 1)
    return "".join(f"[page {number}]\n{page.extract_text()}\n" for number, page in numbered)


def inline_charts(page):
    return re.findall(r"<svg.*?</svg>", page, re.S)


def standing_alone(chart, page):
    """A chart that exists only inside a page, with the page's colours and pens."""
    rules = "\n".join(re.findall(r"^(?::root|path\.|text[.{]).*", page, re.M))
    start, rest = chart.split(">", 1)
    look = 'font-family="sans-serif" font-size="11" style="background:var(--paper)"'
    return f'{start} xmlns="http://www.w3.org/2000/svg" {look}><style>\n{rules}\n</style>{rest}'


def without_repeats(page, report):
    """Empty the blocks that the report has too, so that a change to one of them is reviewed once."""

    def shortened(block):
        return f"<{block[1]}><!-- as in report.html --></{block[1]}>" if block[0] in report else block[0]

    return re.sub(r"<(style|script|svg|table)\b.*?</\1>", shortened, page, flags=re.S)
