"""The commands that work on saved reports."""

from pathlib import Path
from typing import Any

import click

from lcreport.base.english import counted
from lcreport.cli import FAILED, FAULT
from lcreport.cli.options import PATH, given_settings, setting_options
from lcreport.cli.printing import complain, say
from lcreport.wording.text import one_line


@click.command()
@click.argument("saved", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", "folder", required=True, type=PATH, metavar="DIR", help="The site's folder.")
def site(saved: tuple[Path, ...], folder: Path, **options: Any) -> int:
    """Build a static site from saved reports: JSON or PDF files, or folders of them."""
    from lcreport.outputs.site import build_site
    from lcreport.pages.theme import load_theme

    settings = given_settings(options)
    written, errors, doubts = build_site(saved, folder, load_theme(settings), force=settings.force)
    say(
        f"{one_line(str(folder))}: {counted(written.changed, 'file')} written, "
        f"{written.unchanged:,} unchanged, {written.removed:,} removed"
    )
    for error in (*errors, *doubts):
        complain(error)
    return FAULT if errors else FAILED if doubts else 0


@click.command()
@click.argument("file", type=PATH)
@click.option("--sources", type=PATH, metavar="DIR", help="Also check the original files in this folder.")
@click.option(
    "--templates", type=PATH, metavar="DIR", help="The custom templates that the PDF was made with."
)
@click.option(
    "--trust",
    multiple=True,
    type=PATH,
    metavar="CERT",
    help="Require a signature that this certificate vouches for.",
)
def verify(file: Path, sources: Path | None, templates: Path | None, trust: tuple[Path, ...]) -> int:
    """Check that an archived .pdf or .json report is consistent, and exit 1 if it is not."""
    from lcreport.outputs import verify as verification

    found = verification.verify(file, sources, templates, trust)
    say("\n".join(found.lines()))
    return FAILED if found.failed else 0


site.params += setting_options(("logo", "css", "templates", "force"))
