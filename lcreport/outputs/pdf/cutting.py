"""Cut a report's HTML between cards, table rows or list items, such that each stretch is a page of its own.

The finished HTML is cut, so a custom template runs once, and whatever it prints is in exactly one part.
"""

import math
import re
from bisect import bisect_left
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from lcreport.outputs.pdf.jobs import Job, Seam
from lcreport.outputs.pdf.typesetting import ADDED_ID

# The work of setting HTML is measured in tags. A card has about 150.
LONGEST_WHOLE = 6_000  # below this, starting other processes takes longer than they save
LARGEST_PART = 8_000  # which bounds a process's memory
SEAM_COST = 400  # each part loads its fonts and styles, and lays out a card of the next
CARDS_PER_ROUND = 6  # they end with a page, whether a page holds one, two or three

_PIECE = re.compile(r"<(article|tr|li|thead|colgroup)(?=[\s>])([^>]*)>.*?</\1>", re.DOTALL)
_ID = re.compile(r"""\sid\s*=\s*["']?([^"'\s]*)""")
_STYLES = re.compile(r"""<style\b.*?</style>|\sstyle=(?:"[^"]*"|'[^']*')""", re.DOTALL)
_OUR_RUNNING_TITLE = "string-set: title attr(data-running)"
# These would go wrong in parts: numbered cards would start again at 1, and text before <main> would recur.
_ACROSS_PAGES = re.compile(
    r"counter-(?:increment|reset|set)|target-(?:counter|text)|string-set|running\(|footnote"
    r"|position\s*:\s*fixed|[{;\s\"']page\s*:(?!\s*first)|:\s*(?:recto|verso)|break-\w+\s*:\s*(?:left|right)"
    r"|:nth|:blank|:before|:after",
    re.IGNORECASE,
)
_NEVER_LEFT_OPEN = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"),
    "p",  # the next block closes it
}
_MARGIN_BOXES = [
    *(f"{side}-{place}" for side in ("top", "bottom") for place in ("left", "center", "right")),
    *(f"{side}-{place}-corner" for side in ("top", "bottom") for place in ("left", "right")),
    *(f"{side}-{place}" for side in ("left", "right") for place in ("top", "middle", "bottom")),
]
_EMPTY_MARGINS = "@page{" + "".join(f"@{box}{{content:none!important}}" for box in _MARGIN_BOXES) + "}"
_ONLY_MARGINS = (
    "@page{background:none!important;border-color:transparent!important}"
    "html,body{background:none!important}body{visibility:hidden!important}"
)
_BLANK_PAGE = '<lcreport-page style="display:block;height:1px;break-after:page"></lcreport-page>'


class Stretch(NamedTuple):
    """The HTML from one seam to the next."""

    seam: Seam | None  # at its start; the first has none
    opening: str  # the tags that are open there, with a table's head
    is_card: bool
    html: str


class Manuscript:
    """A long report's HTML, from which a part can be taken at any seam."""

    def __init__(self, head: str, stretches: list[Stretch], body_tag: str) -> None:
        self._head, self._stretches, self._body_tag = head, stretches, body_tag
        self._positions = {stretch.seam: position for position, stretch in enumerate(stretches)}
        self._tags_before = [0, *accumulate(stretch.html.count("<") for stretch in stretches)]
        # Small parts waste work at their seams, and large ones keep a core waiting at the start and the end.
        self.part_size = min(math.isqrt(self._tags_before[-1] * SEAM_COST), LARGEST_PART)

    def part(self, seam: Seam | None, size: int) -> Job:
        """About `size` tags from the seam on, without headers and footers."""
        start, end = self._positions[seam], self._end(seam, size)
        stretches = self._stretches[start:end]
        body = "".join(stretch.html for stretch in stretches)
        if seam:  # a blank page takes what the styles have for the first page
            body = self._body_tag + _BLANK_PAGE + stretches[0].opening + body
        is_last = end >= len(self._stretches)
        return Job(
            f"{self._head}<style>{_EMPTY_MARGINS}</style></head>{body}",
            seams=None if is_last else [stretch.seam for stretch in stretches[1:] if stretch.seam],
            blank_pages=1 if seam else 0,
            is_part=True,
        )

    def expected_end(self, seam: Seam | None, size: int) -> Seam | None:
        """A part of cards is likely to end before its last. How many rows or items fill a page is not known."""
        start, end = self._positions[seam], self._end(seam, size)
        if end < len(self._stretches) and all(stretch.is_card for stretch in self._stretches[start:end]):
            return self._stretches[end - 1].seam
        return None

    def margins(self, pages: int) -> Job:
        """Pages with nothing but the headers and footers, which need the number of pages."""
        html = f"{self._head}<style>{_ONLY_MARGINS}</style></head>{self._body_tag}{_BLANK_PAGE * pages}"
        return Job(html, is_tagged=False)

    def _end(self, seam: Seam | None, size: int) -> int:
        start = self._positions[seam]
        end = bisect_left(self._tags_before, self._tags_before[start] + size)
        if end >= len(self._stretches):
            return end
        if self._stretches[start].is_card:  # one more shows whether the last page is full
            return start + CARDS_PER_ROUND * max(1, (end - start) // CARDS_PER_ROUND) + 1
        cards = [at for at, stretch in enumerate(self._stretches[start:end], start) if stretch.is_card]
        if cards and size == self.part_size:  # stop soon after the summary, since no other part can start yet
            return min(end, cards[0] + 3)
        return end


def manuscript_of(page: str) -> Manuscript | None:
    """None if the page is best set in one piece: it is short, or custom styles tie its pages together."""
    if page.count("<") <= LONGEST_WHOLE:
        return None
    head, _, body = page.partition("</head>")
    styles = "".join(_STYLES.findall(page)).replace(_OUR_RUNNING_TITLE, "")
    if _ACROSS_PAGES.search(styles) or "<style" in body or " rowspan=" in body:
        return None
    open_tags = _OpenTags()
    stretches = _stretches(body, open_tags)
    seams = [stretch.seam for stretch in stretches if stretch.seam]
    if not seams or len({seam.after for seam in seams}) < len(seams):  # an id that recurs marks no place
        return None
    return Manuscript(head, stretches, open_tags.body_tag)


def _stretches(body: str, open_tags: "_OpenTags") -> list[Stretch]:
    """Only what lies between the pieces is parsed, since a piece closes all that it opens."""
    starts: list[tuple[Seam | None, str, bool]] = [(None, "", False)]
    texts: list[list[str]] = [[]]
    previous_id, done = None, 0
    for number, match in enumerate(_PIECE.finditer(body)):
        piece, tag = match[0], match[1]
        if f"<{tag}>" in piece[1:] or f"<{tag} " in piece[1:]:  # it holds another, so this is not its end
            continue
        between, done = body[done : match.start()], match.end()
        texts[-1].append(between)
        if between.strip():
            open_tags.feed(between)
            previous_id = None
        if tag in ("thead", "colgroup"):
            open_tags.repeat(piece)
            previous_id = None
        else:
            own_id = _ID.search(match[2])
            piece_id = unescape(own_id[1]) if own_id else f"{ADDED_ID}{number}"
            if not own_id:
                piece = piece.replace(f"<{tag}", f'<{tag} id="{piece_id}"', 1)
            if previous_id and open_tags.can_reopen():
                starts.append((Seam(previous_id, piece_id), open_tags.opening(), tag == "article"))
                texts.append([])
            previous_id = piece_id
        texts[-1].append(piece)
    texts[-1].append(body[done:])
    return [Stretch(*start, "".join(text)) for start, text in zip(starts, texts, strict=True)]


class _OpenTags(HTMLParser):
    """Follows which elements are open, and what it takes to open them again."""

    def __init__(self) -> None:
        super().__init__()
        self.body_tag = "<body>"
        self._names: list[str] = []
        self._texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        text = self.get_starttag_text() or ""
        if tag == "body":
            self.body_tag = text
        elif tag not in _NEVER_LEFT_OPEN:
            self._names.append(tag)
            self._texts.append(text)

    def handle_endtag(self, tag: str) -> None:
        while tag in self._names:
            self._texts.pop()
            if self._names.pop() == tag:
                break

    def repeat(self, html: str) -> None:
        """Have this follow the innermost element's tag, whenever that is opened again."""
        if self._texts:
            self._texts[-1] += html

    def can_reopen(self) -> bool:
        """A numbered list would start again at 1, and a cell or an item would lose its place."""
        return not {"ol", "li", "td", "th"}.intersection(self._names)

    def opening(self) -> str:
        return "".join(self._texts)
