"""Time every feature as a whole process, on freshly drawn inputs, and print Markdown tables.

    python benchmarks/speed.py [--only WORD] [--rounds 3] [--seed N] [--rival SCRIPT]

Times are the median of the rounds. The rival and lcreport take turns, so that both meet the same load.
"""

import argparse
import compileall
import os
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
import numpy as np
import pypdf

import lcreport

LCREPORT = str(Path(sys.executable).with_name("lcreport"))
JUDGED = ("--metric", "r2", "--target", "0.8")
TARGETS = {"html": {1: 3, 20: 6, 200: 15}, "pdf": {1: 1.1, 20: 1.5, 200: 2}}
ARRAYS = """
import numpy as np, lcreport
x, noise = np.arange(1, 9) * 400, np.random.default_rng().normal(0, 0.01, ({models}, 2, 8, 5))
curves = [lcreport.size_curve(x, 0.9 + a, 0.85 - 2 / x[:, None] ** 0.5 + b, metric="r2") for a, b in noise]
"""
# Linux counts a parent's memory towards its child's peak, so a small process starts and measures each command.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), status)
"""


def run(command):
    """Seconds and peak megabytes."""
    shutil.rmtree("site", ignore_errors=True)
    result = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)], capture_output=True, text=True
    )
    seconds, memory, status = result.stdout.split()
    if os.waitstatus_to_exitcode(int(status)) not in (0, "check" in command):
        raise SystemExit(f"{command} failed:\n{result.stderr}")
    return float(seconds), float(memory)


def medians(rounds, *commands):
    results = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*results, strict=True)
    ]


def against_rival(rng, options):
    print("| Output | Models | matplotlib | lcreport | Ratio | Target | Memory | Size |\n|---|" + "--:|" * 7)
    for output, targets in TARGETS.items():
        for models, target in targets.items():
            inputs.write_sizes(rng, Path("curves.csv"), models)
            out = Path(f"ours.{output}")
            ours = [LCREPORT, "build", "curves.csv", *JUDGED, "-o", out]
            theirs = [sys.executable, options.rival, "curves.csv", f"theirs.{output}"]
            (rival, _), (seconds, memory) = medians(options.rounds, theirs, ours)
            unit, count = ("page", len(pypdf.PdfReader(out).pages)) if output == "pdf" else ("model", models)
            print(
                f"| {output.upper()} | {models} | {rival:.2f} s | {seconds:.2f} s | {rival / seconds:.1f}× | {target}× "
                f"| {memory:.0f} MB | {out.stat().st_size / count / 1000:.1f} kB a {unit} |",
                flush=True,
            )


def features(rng):
    """Each feature's name, unit, small and large count, and a function that prepares it and gives its command."""

    def building(write, suffix, output="out.html"):
        def prepare(count):
            path = Path(f"input-{secrets.token_hex(4)}{suffix}")
            write(rng, path, count)
            return [LCREPORT, "build", path, "-o", output]

        return prepare

    def on_sizes(*arguments):
        return lambda count: [
            LCREPORT,
            arguments[0],
            building(inputs.write_sizes, ".csv")(count)[2],
            *JUDGED,
            *arguments[1:],
        ]

    def on_saved(saved, *arguments):
        def prepare(count):
            run(on_sizes("build", "-o", saved)(count))
            return on_sizes("build", "--baseline", saved)(count) if not arguments else [LCREPORT, *arguments]

        return prepare

    def site(count):
        return [LCREPORT, "site", building(inputs.write_weeks, "")(count)[2], "-o", "site"]

    def pdf_archive(count):
        command = on_saved("old.pdf")(50)
        folder = Path(tempfile.mkdtemp(dir="."))
        for week in range(count):
            shutil.copy("old.pdf", folder / f"{week}.pdf")
        return [*command, "--baseline", folder, "--date", "2100-01-01"]

    def python(code):
        return lambda count: [sys.executable, "-c", ARRAYS.format(models=count) + code]

    yield "HTML", "models", (200, 2000), on_sizes("build")
    yield "JSON", "models", (1, 200), on_sizes("build", "-o", "out.json")
    yield "Markdown", "models", (1, 200), on_sizes("build", "-o", "out.md")
    yield "HTML and `--charts`", "models", (1, 200), on_sizes("build", "--charts", "charts")
    yield "HTML with `--baseline`", "models", (1, 200), on_saved("last.json")
    yield "`--baseline` among PDFs of 50 models", "weeks", (2, 52), pdf_archive
    yield "HTML from a PDF", "models", (1, 50), on_saved("old.pdf", "build", "old.pdf")
    yield "`check`", "models", (1, 200), on_sizes("check")
    yield "`site`, 50 models", "weeks", (2, 52), site
    yield "`verify` JSON", "models", (1, 200), on_saved("old.json", "verify", "old.json")
    yield "`verify` PDF", "models", (1, 50), on_saved("old.pdf", "verify", "old.pdf")
    for suffix in (".json", ".npz", ".xlsx", ".parquet"):
        yield f"Size curves in {suffix}", "models", (1, 200), building(inputs.write_sizes, suffix)
    logs = {
        "CSV": ".csv",
        "JSON Lines": ".jsonl",
        "Hugging Face state": ".json",
        "MLflow database": ".db",
        "TensorBoard": "",
    }
    for name, suffix in logs.items():
        yield f"Log in {name}", "steps", (100_000, 1_000_000), building(inputs.write_log, suffix)
    yield "Log to PDF", "steps", (100_000, 1_000_000), building(inputs.write_log, ".csv", "out.pdf")
    yield "Folder of logs", "runs", (10, 1000), building(inputs.write_runs, "")
    yield (
        "Python: `forecast`",
        "curves",
        (1, 2000),
        python("[lcreport.forecast(c, at=12_800) for c in curves]"),
    )
    yield "Python: HTML", "models", (1, 200), python("lcreport.build(curves).write('out.html')")
    yield "Python: PDF", "models", (1, 50), python("lcreport.build(curves).write('out.pdf')")
    yield "Python: notebook display", "curves", (1, 200), python("[c._repr_html_() for c in curves]")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="'rival', or a word in a feature's name")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument(
        "--rival", type=os.path.abspath, default=Path(__file__).resolve().with_name("matplotlib_report.py")
    )
    options = parser.parse_args()
    # pip compiles what it installs, as it did for the rival, but not an editable install.
    compileall.compile_dir(Path(lcreport.__file__).parent, quiet=1)
    rng = np.random.default_rng(options.seed)
    print(f"Seed {options.seed}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if options.only in ("", "rival"):
            against_rival(rng, options)
        print("\n| Feature | Small | Time | Memory | Large | Time | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
        for name, unit, counts, prepare in features(rng):
            if options.only.lower() in name.lower():
                timed = ((count, *medians(options.rounds, prepare(count))[0]) for count in counts)
                cells = [
                    f"{n:,} {unit[: -1 if n == 1 else None]} | {s:.2f} s | {mb:.0f} MB" for n, s, mb in timed
                ]
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
