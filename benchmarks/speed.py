"""Time every feature as a whole process, on freshly drawn inputs, and print Markdown tables.

    python benchmarks/speed.py [--only rival|features|WORD] [--rounds 3] [--seed N] [--rival SCRIPT] [--cpu]

Times are the median of the rounds. The rival and lcreport take turns, so that both meet the same load.
event_speed.py times the rival for TensorBoard folders.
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
TARGETS = {"html": {1: 3.5, 20: 6, 200: 17}, "pdf": {1: 1.2, 20: 1.5, 200: 2.5}}
ARRAYS = """
import numpy as np, lcreport
x, noise = np.arange(1, 9) * 400, np.random.default_rng().normal(0, 0.01, ({models}, 2, 8, 5))
curves = [lcreport.size_curve(x, 0.9 + a, 0.85 - 2 / x[:, None] ** 0.5 + b, metric="r2") for a, b in noise]
"""
FRAME = """
import pandas as pd
rows = [
    (f"Model {number}", size, fold, 0.9 + a[at, fold], 0.85 - 2 / size**0.5 + b[at, fold])
    for number, (a, b) in enumerate(noise) for at, size in enumerate(x) for fold in range(5)
]
frame = pd.DataFrame(rows, columns=["model", "train_size", "fold", "train_r2", "val_r2"])
lcreport.build(frame).write("written/out.html")
"""
# Linux counts a parent's memory towards its child's peak, so a small process starts and measures each command.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, status)
"""
WRITTEN = Path("written")


def run(command, cpu=False):
    """Seconds, and the peak megabytes of the largest process."""
    shutil.rmtree(WRITTEN, ignore_errors=True)
    WRITTEN.mkdir()
    result = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)], capture_output=True, text=True
    )
    clock, processor, memory, status = result.stdout.split()
    if os.waitstatus_to_exitcode(int(status)) not in (0, "check" in command):
        raise SystemExit(f"{command} failed:\n{result.stderr}")
    return float(processor if cpu else clock), float(memory)


def medians(options, *commands):
    results = [[run(command, options.cpu) for command in commands] for _ in range(options.rounds)]
    return [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*results, strict=True)
    ]


def against_rival(rng, options):
    print("| Output | Models | matplotlib | lcreport | Ratio | Target | Memory | Size |\n|---|" + "--:|" * 7)
    for output, targets in TARGETS.items():
        for models, target in targets.items():
            inputs.write_sizes(rng, Path("curves.csv"), models)
            out = WRITTEN / f"ours.{output}"
            ours = [LCREPORT, "build", "curves.csv", *JUDGED, "-o", out]
            theirs = [sys.executable, options.rival, "curves.csv", f"theirs.{output}"]
            (rival, _), (seconds, memory) = medians(options, theirs, ours)
            unit, count = ("page", len(pypdf.PdfReader(out).pages)) if output == "pdf" else ("model", models)
            print(
                f"| {output.upper()} | {models} | {rival:.2f} s | {seconds:.2f} s | {rival / seconds:.2f}× | {target}× "
                f"| {memory:.0f} MB | {out.stat().st_size / count / 1000:.1f} kB a {unit} |",
                flush=True,
            )


def features(rng):
    """Each feature's name, unit, small and large count, and a function that prepares it and gives its command."""
    page = ("-o", WRITTEN / "out.html")

    def fresh(suffix=""):
        return Path(f"input-{secrets.token_hex(4)}{suffix}")

    def on(write, suffix, command="build", *arguments):
        def prepare(count):
            write(rng, path := fresh(suffix), count)
            return [LCREPORT, command, path, *arguments]

        return prepare

    def building(write, suffix, output="out.html"):
        return on(write, suffix, "build", "-o", WRITTEN / output)

    def on_sizes(command, *arguments):
        return on(inputs.write_sizes, ".csv", command, *JUDGED, *arguments)

    def saved(suffix, count):
        run(on_sizes("build", "-o", path := fresh(suffix))(count))
        return path

    def on_saved(suffix, command, *arguments):
        return lambda count: [LCREPORT, command, saved(suffix, count), *arguments]

    def with_baseline(write, command, *arguments):
        def prepare(count):
            run(on(write, ".csv", "build", "--date", "2026-01-05", "-o", last := fresh(".json"))(count))
            return on(write, ".csv", command, "--baseline", last, *arguments)(count)

        return prepare

    def with_past(weeks):
        inputs.write_weeks(rng, folder := fresh(), weeks)
        return on_sizes("check", "--baseline", folder, "--date", "2027-01-04")(50)

    def with_pdfs(weeks):
        last, folder = saved(".pdf", 20), fresh()
        folder.mkdir()
        for week in range(weeks):
            shutil.copy(last, folder / f"{week}.pdf")
        return on_sizes("build", *page, "--baseline", folder, "--date", "2100-01-01")(20)

    def python(code):
        return lambda count: [sys.executable, "-c", ARRAYS.format(models=count) + code]

    yield "HTML", "models", (200, 2000), on_sizes("build", *page)
    yield "JSON", "models", (1, 200), on_sizes("build", "-o", WRITTEN / "out.json")
    yield "Markdown", "models", (1, 200), on_sizes("build", "-o", WRITTEN / "out.md")
    yield "HTML and `--charts`", "models", (1, 200), on_sizes("build", *page, "--charts", WRITTEN / "charts")
    yield "4 metrics × 5 segments", "models", (1, 50), building(inputs.write_metrics, ".csv")
    yield "One model in 2 metrics", "segments", (50, 500), building(inputs.write_segments, ".csv")
    yield "Project file, a file for each model", "models", (200, 2000), building(inputs.write_project, "")
    yield "`check`", "models", (1, 200), on_sizes("check")
    yield "HTML with `--baseline`", "models", (200, 2000), with_baseline(inputs.write_sizes, "build", *page)
    yield (
        "`check --baseline` of one model",
        "segments",
        (50, 500),
        with_baseline(inputs.write_segments, "check"),
    )
    yield "`check` of 50 models against an archive", "weeks", (2, 52), with_past
    yield "`--baseline` among PDFs of 20 models", "weeks", (2, 52), with_pdfs
    yield "HTML from a PDF", "models", (1, 20), on_saved(".pdf", "build", *page)
    yield "`site`, 50 models", "weeks", (2, 52), on(inputs.write_weeks, "", "site", "-o", WRITTEN / "site")
    yield "`verify` JSON", "models", (1, 200), on_saved(".json", "verify")
    yield "`verify` PDF", "models", (1, 20), on_saved(".pdf", "verify")
    yield "`inspect` a folder of logs", "runs", (10, 500), on(inputs.write_runs, "", "inspect")
    for suffix in (".json", ".npz", ".xlsx", ".parquet"):
        yield f"Size curves in {suffix}", "models", (1, 200), building(inputs.write_sizes, suffix)
    logs = {
        "CSV": ".csv",
        "JSON Lines": ".jsonl",
        "Hugging Face state": ".json",
        "MLflow database": ".db",
        "TensorBoard": "",
        "console output": ".log",
    }
    steps = (2_000, 200_000)
    for name, suffix in logs.items():
        yield f"Log in {name}", "steps", steps, building(inputs.write_log, suffix)
    yield "Log to JSON", "steps", steps, building(inputs.write_log, ".csv", "out.json")
    yield "Log to PDF", "steps", steps, building(inputs.write_log, ".csv", "out.pdf")
    for output in ("HTML", "JSON", "PDF"):
        prepare = building(inputs.write_wide_log, ".csv", f"out.{output.lower()}")
        yield f"Log of 10 metrics to {output}", "steps", steps, prepare
    yield "Folder of logs", "runs", (60, 500), building(inputs.write_runs, "")
    yield "Folder of logs of 10 metrics", "runs", (6, 60), building(inputs.write_wide_runs, "")
    yield "One model's runs", "seeds", (5, 200), building(inputs.write_seeds, "")
    yield "Search, a folder for each run", "runs", (20, 1000), building(inputs.write_search, "")
    yield "Search in `cv_results_`", "trials", (50, 5000), building(inputs.write_trials, ".csv")
    yield (
        "Python: `forecast`",
        "curves",
        (1, 2000),
        python("[lcreport.forecast(c, at=12_800) for c in curves]"),
    )
    yield "Python: HTML", "models", (1, 200), python("lcreport.build(curves).write('written/out.html')")
    yield "Python: PDF", "models", (1, 20), python("lcreport.build(curves).write('written/out.pdf')")
    yield "Python: a data frame", "models", (1, 200), python(FRAME)
    yield "Python: notebook display", "curves", (1, 200), python("[c._repr_html_() for c in curves]")


def every_feature(rng, options):
    print("\n| Feature | Small | Time | Large | Time | Memory | Written |\n|---|" + "--:|" * 6)
    for name, unit, counts, prepare in features(rng):
        if options.only in ("", "features") or options.only.lower() in name.lower():
            cells = []
            for count in counts:
                [(seconds, memory)] = medians(options, prepare(count))
                cells += [f"{count:,} {unit[:-1] if count == 1 else unit}", f"{seconds:.2f} s"]
            written = sum(path.stat().st_size for path in WRITTEN.rglob("*") if path.is_file())
            cells += [f"{memory:.0f} MB", f"{written / 1e6:.2f} MB" if written else ""]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="'rival', 'features', or a word in a feature's name")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a machine that is busy")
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
        if options.only != "rival":
            every_feature(rng, options)


if __name__ == "__main__":
    main()
