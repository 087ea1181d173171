"""`lcreport inspect`: how each input was read."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lcreport.base.english import counted
from lcreport.cli import FAULT
from lcreport.cli.options import given_settings, setting_options
from lcreport.cli.printing import complain, say
from lcreport.wording.text import one_line, shortened

if TYPE_CHECKING:
    from lcreport.arrange.inspection import Inspected

MOST_ROWS = 40  # of any one list, without --verbose
_LISTED_ABOVE = ("series_left_out", "columns_left_out")  # notes that repeat the list of columns
_READING_SETTINGS = ("metric", "column", "folds", "keep_attempts", "separate_runs")


@click.command(params=setting_options(_READING_SETTINGS))
@click.argument(
    "inputs", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False), metavar="INPUT..."
)
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
def inspect(inputs: tuple[Path, ...], verbose: bool, **options: Any) -> int:
    """Show what each file holds, the role of each column, and what was left out.

    An INPUT is a file or a folder of curves, or - for standard input. Nothing is judged or written.
    """
    from lcreport.pipeline.reading import inspected
    from lcreport.store.saved import is_saved_report

    for path in inputs:
        if path.suffix == ".toml" or is_saved_report(path):
            raise click.UsageError(f"{path} has no columns to show. Give the files that hold the curves.")
    found = inspected(inputs, given_settings(options))
    page = _Page(min(shutil.get_terminal_size().columns, 110), None if verbose else MOST_ROWS)
    sections = ["\n".join(page.section(item)) for item in found.inputs[: page.most]]
    sections += page.more(len(found.inputs), "input")
    if found.skipped:
        sections.append(
            "\n".join([click.style("Passed over", bold=True), *page.table(found.skipped, "file")])
        )
    say("\n\n".join(sections))
    for name in found.unseen:
        complain(f"No input has the column '{name}'.")
    failed = any(absent.state == "error" for item in found.inputs for absent in item.absent)
    return FAULT if failed or found.unseen else 0


class _Page:
    def __init__(self, width: int, most: int | None) -> None:
        self.width = width
        self.most = most

    def section(self, item: "Inspected") -> Iterator[str]:
        from lcreport.wording import inspection as words

        yield click.style(one_line(words.title_of(item)), bold=True)
        read = [(name, words.role_of(use)) for name, use in item.columns.items() if use.is_read is not False]
        yield from self.table(read, "column")
        unread = [
            (name, words.why_left_out(use)) for name, use in item.columns.items() if use.is_read is False
        ]
        if unread:
            yield "\n  Left out"
            yield from self.table(unread, "column", indent=4)
        models = [(name, list(curves)) for name, curves in groupby(item.curves, key=lambda curve: curve.name)]
        for name, curves in models[: self.most]:
            yield f"\n  Model {one_line(name)}"
            yield from self.table(
                [(words.subject_of(c), words.contents_of(c)) for c in curves], "curve", indent=4
            )
            notes = (note for curve in curves for note in curve.notes if note.code not in _LISTED_ABOVE)
            for text in dict.fromkeys(note.text for note in notes):
                yield self._wrapped("    Note: ", text)
        yield from self.more(len(models), "model", indent=2)
        for absent in item.absent:
            label = "  Pending: " if absent.state == "pending" else "  Error: "
            yield "\n" + self._wrapped(label, absent.message or absent.name)

    def table(self, rows: Sequence[tuple[str, str]], noun: str, indent: int = 2) -> Iterator[str]:
        """Two columns, of which the second wraps."""
        shown = [(one_line(name), text) for name, text in rows[: self.most]]
        if self.most:
            shown = [(shortened(name, self.width // 2), text) for name, text in shown]
        width = max((len(name) for name, _ in shown), default=0)
        for name, text in shown:
            yield self._wrapped(f"{' ' * indent}{name:<{width}}  ", text)
        yield from self.more(len(rows), noun, indent)

    def more(self, count: int, noun: str, indent: int = 0) -> list[str]:
        if self.most is None or count <= self.most:
            return []
        return [f"{' ' * indent}--verbose shows {counted(count - self.most, f'more {noun}')}."]

    def _wrapped(self, start: str, text: str) -> str:
        return textwrap.fill(
            one_line(text),
            max(self.width, len(start) + 30),
            initial_indent=start,
            subsequent_indent=" " * len(start),
            break_long_words=False,
            break_on_hyphens=False,
        )
