"""A static site that is a pure function of saved reports."""

from collections.abc import Sequence
from pathlib import Path

from lcreport.outputs.site.folder import Written, update_folder
from lcreport.outputs.site.pages import site_files
from lcreport.outputs.site.reviews import collect_reviews
from lcreport.pages.theme import Theme


def build_site(saved: Sequence[Path], folder: Path, theme: Theme) -> tuple[Written, list[str]]:
    """What was written, and the errors of the inputs that could not be read."""
    reviews, inputs, errors = collect_reviews(saved)
    return update_folder(folder, site_files(reviews, theme), inputs, prune=not errors), errors
