"""The commands that review models. Each imports what it needs, since start-up is most of a small run."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lcreport.base.version import VERSION
from lcreport.cli import FAILED, FAULT
from lcreport.cli.archive import site, verify
from lcreport.cli.inspecting import inspect
from lcreport.cli.options import PATH, given_settings, setting_options
from lcreport.cli.printing import complain, say
from lcreport.core.settings import Gate
from lcreport.wording.text import one_line

if TYPE_CHECKING:
    from lcreport.pipeline import Built

SUMMARY_ROWS = 20

_inputs = click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT]...")
_outputs = click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=PATH,
    metavar="OUT",
    help="A .html, .pdf, .json, .md or .csv file.",
)
_verbose = click.option("-v", "--verbose", is_flag=True, help="List the files that were passed over.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="lcreport")
def commands() -> None:
    """Say what learning curves show, and what to do next."""


@commands.command()
@_inputs
@_outputs
@_verbose
def build(inputs: tuple[Path, ...], outputs: tuple[Path, ...], verbose: bool, **options: Any) -> int:
    """Write a report, by default report.html.

    An INPUT is a file or a folder of curves, - for standard input, a saved report, or an lcreport.toml.
    Without one, the lcreport.toml in the current folder is used.
    """
    from lcreport.outputs.terminal import overview_text

    outputs = outputs or (Path("report.html"),)
    built = _build(inputs, outputs, verbose, options)
    # A project's gate is for `check`: the report must still be built in a bad week.
    failures = _gate(built, built.settings.fail_on) if options["fail_on"] else None
    _write(built, outputs, failures)
    say(overview_text(built.report, failures, SUMMARY_ROWS))
    say(f"\nWrote {one_line(', '.join(map(str, outputs)))}")
    return _exit_code(built, failures)


@commands.command()
@_inputs
@_outputs
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request or a job summary.")
@_verbose
def check(
    inputs: tuple[Path, ...], outputs: tuple[Path, ...], markdown: bool, verbose: bool, **options: Any
) -> int:
    """Print the reading, and exit 1 if the gate fails.

    By default it fails on missed, diverged, pending, worse and uncompared. --fail-on chooses among those,
    too_close, too_good, rival, gone and none.
    """
    from lcreport.analysis.model.gate import DEFAULT_GATE
    from lcreport.outputs.markdown import markdown_of
    from lcreport.outputs.terminal import gate_result, overview_text, readings_text

    built = _build(inputs, outputs, verbose, options)
    failures = _gate(built, built.settings.fail_on or DEFAULT_GATE)
    _write(built, outputs, failures)
    if markdown:
        say(markdown_of(built.report, failures).rstrip())
    else:
        say(overview_text(built.report, failures))
        say("\n" + readings_text(built.report, min(shutil.get_terminal_size().columns, 110)))
        say("\n" + gate_result(failures))
    return _exit_code(built, failures)


build.params += setting_options()
check.params += setting_options()
commands.add_command(inspect)
commands.add_command(site)
commands.add_command(verify)


def _build(
    inputs: tuple[Path, ...], outputs: tuple[Path, ...], verbose: bool, options: dict[str, Any]
) -> "Built":
    from lcreport import pipeline
    from lcreport.outputs.write import check_suffixes

    check_suffixes(outputs)
    built = pipeline.build(inputs, given_settings(options))
    for name, reason in built.skipped if verbose else ():
        say(one_line(f"skipped {name}: {reason}"), err=True)
    if built.settings.baseline and not built.report.baseline:
        complain(
            f"The baseline folder holds no report of this series from before {built.report.date}.", "note"
        )
    return built


def _write(built: "Built", outputs: tuple[Path, ...], failures: list[str] | None) -> None:
    from lcreport.outputs.write import write_report

    write_report(built.report, outputs, built.settings, built.inputs, built.files, failures, built.json)


def _gate(built: "Built", fail_on: tuple[Gate, ...]) -> list[str]:
    from lcreport.analysis.model.gate import failures
    from lcreport.wording.gate import failure

    return [failure(failed) for failed in failures(built.report, fail_on)] + [
        f"{model.name} has an input that could not be read, or a question to answer."
        for model in built.report.models
        if model.problems
    ]


def _exit_code(built: "Built", failures: list[str] | None) -> int:
    for problem in built.problems:
        complain(one_line(problem))
    return FAULT if built.problems else FAILED if failures else 0
