"""Write the tables of settings.md from the definitions in lcreport/core/settings.py."""

import re
from pathlib import Path

import click

from lcreport.cli.options import setting_options
from lcreport.core.settings import ModelSettings, Settings

PAGE = Path(__file__).with_name("settings.md")
EXPLAINED_IN = {
    "archive.md#series": ["series"],
    "archive.md#sign-a-pdf": ["sign"],
    "archive.md#what-is-never-replaced": ["force"],
    "columns.md#column-roles": ["column"],
    "columns.md#metrics": ["higher_is_better", "directions"],
    "folders.md#a-runs-curves": ["metric"],
    "folders.md#seeds": ["separate_runs"],
    "folders.md#steps": ["keep_attempts"],
    "forecast.md#the-power-law": ["floor"],
    "gate.md#changes": ["baseline"],
    "gate.md#targets": ["target", "targets"],
    "gate.md#what-fails-it": ["fail_on"],
    "method.md#noise-and-tolerance": ["sigma", "tolerance"],
    "runs.md#decide-on-an-unfinished-run": ["budget"],
    "sources.md#--pattern": ["pattern"],
    "#change-the-look": ["accent", "css", "templates"],
}


def row(option: click.Option) -> str:
    name = f"`{option.name}`"
    for address, names in EXPLAINED_IN.items():
        if option.name in names:
            name = f"[{name}]({address})"
    takes = "true or false" if option.is_flag else "`" + option.metavar.replace("|", r"\|") + "`"
    if isinstance(getattr(Settings(), option.name), dict | tuple):
        takes += ", several"
    meaning = re.sub(r"  \[default: (.*)\]", r" By default, `\1`.", option.help)
    return f"| {name} | {takes} | {meaning} |"


def with_tables(page: str) -> str:
    rows = {"model": [], "report": []}
    for option in setting_options():
        rows["model" if option.name in ModelSettings.__struct_fields__ else "report"].append(row(option))
    for scope, lines in rows.items():
        mark = f"<!-- docs/write_settings.py writes this table: {scope} -->\n\n"
        before, after = page.split(mark)
        table = "\n".join(["| Setting | Takes | Meaning |", "|---|---|---|", *lines])
        page = before + mark + table + "\n\n" + after.partition("\n\n")[2]
    return page


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")
