"""A static site that is made from saved reports alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lcreport.outputs.site.editions import collect_editions
from lcreport.outputs.site.folder import SiteFolder, Written, locked
from lcreport.outputs.site.pages import site_files
from lcreport.pages.theme import Theme


class SiteBuilt(NamedTuple):
    written: Written
    errors: list[str]  # reports that could not be read, or placed
    doubts: list[str]  # reports that fail their own checks, and are published with a warning


def build_site(saved: Sequence[Path], folder: Path, theme: Theme, *, force: bool = False) -> SiteBuilt:
    found = collect_editions(saved)
    with locked(folder):
        site = SiteFolder(folder, found.paths, force=force)
        if found.unreadable:
            written = site.add(site_files(found, theme, ()))
        else:
            written = site.replace(site_files(found, theme, site.published))
    return SiteBuilt(written, [*found.unreadable, *found.questions], found.doubts)
