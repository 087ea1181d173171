"""Set a long report in parts, as a relay.

A process lays out a stretch, keeps the pages that are full, and says where they end. While it paints them,
the next process lays out what follows. So pages break where they would in one piece, and the parts depend
on the content alone, however many processes there are.
"""

from collections import deque
from collections.abc import Iterator, Sequence

from lcreport.base.progress import progress
from lcreport.outputs.pdf.cutting import Manuscript
from lcreport.outputs.pdf.jobs import Attached, Extent, Part
from lcreport.outputs.pdf.setters import Setter


def parts_of(
    manuscript: Manuscript, attached: Sequence[Attached], setters: Sequence[Setter]
) -> Iterator[Part]:
    """The parts in order, and last of all the headers and footers of every page."""
    idle, painting = deque(setters), deque[Setter]()
    seam, pages, is_laid_out = None, 0, False
    with progress("Setting the PDF") as advance:
        while True:
            painted = [] if idle else [painting[0].answer()]
            setter = (idle or painting).popleft()
            painting.append(setter)
            if is_laid_out:
                setter.give(manuscript.margins(pages))
                yield from painted
                break
            size = manuscript.part_size
            own = attached if seam is None else ()
            setter.give(manuscript.part(seam, size)._replace(attached=own))
            yield from painted  # it is merged while the others work
            extent: Extent = setter.answer()
            while not extent.pages:  # no page began at a seam
                size *= 2
                setter.give(manuscript.part(seam, size)._replace(attached=own))
                extent = setter.answer()
            seam, pages, is_laid_out = extent.seam, pages + extent.pages, extent.seam is None
            advance()
        painting.pop()
        for other in painting:
            yield other.answer()
        setter.answer()  # the extent of the margins, which is known
        yield setter.answer()
