"""The script that a team would write instead for TensorBoard folders, with tbparse and matplotlib.

    python benchmarks/tbparse_report.py FOLDER OUT.html

It draws a figure per run with a panel per metric, and judges nothing. It is written to be quick: no pyplot,
no automatic layout, SVG text left as text.
"""

import io
import sys
from html import escape
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from tbparse import SummaryReader


def chart(rows):
    metrics = rows.groupby(rows.tag.str.partition("/")[0])
    figure = Figure(figsize=(4 * len(metrics), 3))
    for axes, (metric, values) in zip(
        figure.subplots(1, len(metrics), squeeze=False)[0], metrics, strict=True
    ):
        for tag, line in values.groupby("tag"):
            axes.plot(line.step, line.value, label=tag)
        axes.set(xlabel="Step", title=metric)
        axes.legend(loc="upper right")
    svg = io.StringIO()
    figure.savefig(svg, format="svg")
    return svg.getvalue()


def main(folder, output):
    matplotlib.rcParams["svg.fonttype"] = "none"
    scalars = SummaryReader(folder, extra_columns={"dir_name"}).scalars
    page = ["<!doctype html><meta charset=utf-8><title>Training runs</title>"]
    for run, rows in scalars.groupby("dir_name"):
        page += [f"<h2>{escape(run)}</h2>", chart(rows)]
    Path(output).write_text("\n".join(page), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
