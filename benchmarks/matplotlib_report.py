"""The script that a team would write instead: a chart and a table per model, with pandas and matplotlib.

    python benchmarks/matplotlib_report.py CURVES.csv OUT.html|OUT.pdf

It judges nothing, and is written to be quick: no pyplot, no automatic layout, SVG text left as text.
"""

import io
import sys
from html import escape
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

SIDES = {"train_score": "Training", "val_score": "Validation", "gap": "Gap"}
HEADER = ["Rows", *SIDES.values(), "Folds"]


def models(path):
    scores = pd.read_csv(path).assign(gap=lambda rows: rows.train_score - rows.val_score)
    stats = scores.groupby(["model", "train_size"])[list(SIDES)].agg(["mean", "std", "count"])
    for name, rows in stats.groupby(level="model"):
        yield name, rows.index.get_level_values(1).to_numpy(), rows.to_numpy().reshape(len(rows), 3, 3)


def draw(axes, sizes, stats):
    for side, (label, dashes) in enumerate((("Training", "--"), ("Validation", "-"))):
        mean, sd, _ = stats[:, side].T
        axes.plot(sizes, mean, dashes, marker="o", color=f"C{side}", label=label)
        axes.fill_between(sizes, mean - sd, mean + sd, color=f"C{side}", alpha=0.2)
    axes.set_xlabel("Training rows")
    axes.set_ylabel("Score")
    axes.grid(axis="y")
    axes.legend(loc="lower right")


def cells(sizes, stats):
    return [
        [f"{size:,}", *(f"{mean:.3f} ± {sd:.3f}" for mean, sd, _ in row), f"{row[0, 2]:.0f}"]
        for size, row in zip(sizes, stats, strict=True)
    ]


def write_html(path, out):
    page = ["<!doctype html><meta charset=utf-8><title>Learning curves</title>"]
    matplotlib.rcParams["svg.fonttype"] = "none"
    for name, sizes, stats in models(path):
        figure, picture = Figure((7, 3.2)), io.StringIO()
        draw(figure.add_subplot(), sizes, stats)
        figure.savefig(picture, format="svg")
        table = "".join(f"<tr><td>{'<td>'.join(row)}" for row in (HEADER, *cells(sizes, stats)))
        page.append(
            f"<h2>{escape(name)}</h2><svg{picture.getvalue().partition('<svg')[2]}<table>{table}</table>"
        )
    Path(out).write_text("\n".join(page), encoding="utf-8")


def write_pdf(path, out):
    from matplotlib.backends.backend_pdf import PdfPages

    with PdfPages(out) as pages:
        for name, sizes, stats in models(path):
            figure = Figure((8.27, 11.69))
            chart, below = figure.subplots(2)
            chart.set_title(name)
            draw(chart, sizes, stats)
            below.set_axis_off()
            below.table(cells(sizes, stats), colLabels=HEADER, loc="upper center").auto_set_font_size(False)
            pages.savefig(figure)


if __name__ == "__main__":
    (write_pdf if sys.argv[2].endswith(".pdf") else write_html)(*sys.argv[1:])
