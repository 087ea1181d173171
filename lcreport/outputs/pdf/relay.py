"""Set a long report in parts, several at a time.

A process lays out a stretch, keeps the pages that are full, and says where they end. The next part begins
there, so pages break where they would in one piece. Other processes do not wait for that: they start where
the part is expected to end. If it ends elsewhere, their work is thrown away. So the parts depend on the
content alone, however many processes there are.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lcreport.base.progress import progress
from lcreport.outputs.pdf.cutting import Manuscript
from lcreport.outputs.pdf.jobs import Attached, Extent, Part, Seam
from lcreport.outputs.pdf.setters import Setter


class _Leg(NamedTuple):
    setter: Setter
    start: Seam | None
    size: int


class Relay:
    def __init__(
        self, manuscript: Manuscript, attached: Sequence[Attached], setters: Sequence[Setter]
    ) -> None:
        self._manuscript, self._attached = manuscript, attached
        self._idle = deque(setters)
        self._underway: deque[_Leg] = deque()
        self._margins: Setter | None = None

    def parts(self) -> Iterator[Part]:
        """In order. The processes have their next work before a part is handed over to be merged."""
        self._begin(None, self._manuscript.part_size)
        pages = 0
        with progress("Setting the PDF") as advance:
            while self._underway:
                leg = self._underway.popleft()
                extent: Extent = leg.setter.answer()
                if self._underway and self._underway[0].start != extent.seam:
                    self._discard()
                if not extent.pages:  # no page began at a seam
                    self._idle.append(leg.setter)
                    self._begin(leg.start, 2 * leg.size)
                    continue
                pages += extent.pages
                self._employ_idle(extent.seam, pages)
                part = leg.setter.answer()
                self._idle.append(leg.setter)
                self._employ_idle(extent.seam, pages)
                yield part
                advance()

    def margins(self) -> Part:
        """The headers and footers of every page, once all parts have been taken."""
        assert self._margins is not None
        self._margins.answer()  # their extent, which is known
        part: Part = self._margins.answer()
        return part

    def _employ_idle(self, reached: Seam | None, pages: int) -> None:
        """`reached` is where the parts that are certain end, and None at the end of the report."""
        if reached is None:
            if self._idle and self._margins is None:
                self._margins = self._idle.popleft()
                self._margins.give(self._manuscript.margins(pages))
            return
        while self._idle:
            start: Seam | None = reached
            if self._underway:
                start = self._manuscript.expected_end(self._underway[-1].start, self._underway[-1].size)
            if start is None:
                return
            self._begin(start, self._manuscript.part_size)

    def _begin(self, start: Seam | None, size: int) -> None:
        setter, job = self._idle.popleft(), self._manuscript.part(start, size)
        setter.give(job if start else job._replace(attached=self._attached))
        self._underway.append(_Leg(setter, start, size))

    def _discard(self) -> None:
        while self._underway:
            setter = self._underway.popleft().setter
            if setter.answer().pages:
                setter.answer()
            self._idle.append(setter)
