"""What is asked of the process that sets a part of a PDF, and what it answers."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple


class Attached(NamedTuple):
    name: str
    data: bytes
    relationship: str
    description: str
    date: datetime.datetime


class Seam(NamedTuple):
    """A place where one part may end and the next begin, between the elements with these ids."""

    before: str
    after: str


class Job(NamedTuple):
    html: str
    attached: Sequence[Attached] = ()
    seams: Sequence[Seam] | None = None  # the part ends at one of these; None sets all of the HTML
    blank_pages: int = 0  # at the start, which are left out
    is_part: bool = False  # so its links may lead to other parts
    is_tagged: bool = True


class Extent(NamedTuple):
    """The first answer, as soon as the pages are laid out."""

    pages: int  # 0 if no page begins at a seam; then there is no second answer
    seam: Seam | None  # where the next part begins


class Bookmark(NamedTuple):
    level: int
    label: str
    page: int  # within the part, from 0
    x: float  # in points from the bottom left
    y: float
    is_closed: bool


class Part(NamedTuple):
    """The second answer, once the pages are painted."""

    pdf: bytes
    bookmarks: list[Bookmark]
    elsewhere: set[str]  # the targets of links that lead out of this part
    lacking: set[str]  # the characters that no font has
