"""Join the parts of a PDF, with their tags, links and bookmarks, and lay the headers and footers over them."""

import io
from typing import Any

import pikepdf

from lcreport.base.errors import OutputError
from lcreport.outputs.pdf.jobs import Part

_SUBSET_TAG_LENGTH = 6


class Merger:
    """The first part is the file that grows, since it has the metadata and the attachments."""

    def __init__(self, first: Part) -> None:
        self.pdf: Any = pikepdf.open(io.BytesIO(first.pdf))
        tags = self.pdf.Root.StructTreeRoot
        self._document, self._owners = tags.K[0], tags.ParentTree.Nums
        self._pages = [page.obj for page in self.pdf.pages]
        self._bookmarks = list(first.bookmarks)
        self._targets: dict[bytes, Any] = {}
        self._stand_ins: dict[bytes, Any] = {}
        self._note_targets(_targets_in(self.pdf), first)

    def add(self, part: Part) -> None:
        self._bookmarks += [mark._replace(page=mark.page + len(self._pages)) for mark in part.bookmarks]
        with pikepdf.open(io.BytesIO(part.pdf)) as opened:
            source: Any = opened
            self._rename_fonts(source)
            offset = len(self._owners) // 2
            for page in source.pages:
                page.obj.StructParents += offset
                for link in page.obj.get("/Annots", []):
                    link.StructParent += offset
                self.pdf.pages.append(page)
                self._pages.append(self.pdf.copy_foreign(page.obj))
            # The same colour profile serves all parts.
            self._pages[-1].Resources.ColorSpace = self._pages[0].Resources.ColorSpace
            self._add_tags(self.pdf.copy_foreign(source.Root.StructTreeRoot), offset)
            self._note_targets(self.pdf.copy_foreign(source.make_indirect(_targets_in(source))), part)

    def complete(self, margins: Part) -> None:
        self._lay_over(margins)
        self._write_targets()
        self._write_bookmarks()

    def _add_tags(self, tags: Any, offset: int) -> None:
        """The parent tree numbers the pages and links from 0, and leads from each to its tags."""
        for element in tags.K[0].K:
            element.P = self._document
            self._document.K.append(element)
        entries = list(tags.ParentTree.Nums)
        for key, owners in zip(entries[::2], entries[1::2], strict=True):
            self._owners.extend([key + offset, owners])

    def _note_targets(self, names: Any, part: Part) -> None:
        entries = list(names)
        for name, place in zip(entries[::2], entries[1::2], strict=True):
            known = self._stand_ins if str(name) in part.elsewhere else self._targets
            known.setdefault(bytes(name), place)

    def _write_targets(self) -> None:
        targets = self._stand_ins | self._targets
        names = [entry for name in sorted(targets) for entry in (pikepdf.String(name), targets[name])]
        self.pdf.Root.Names.Dests = pikepdf.Dictionary(Names=names)

    def _write_bookmarks(self) -> None:
        with self.pdf.open_outline() as outline:
            outline.root.clear()
            ancestors = [(0, outline.root)]  # each one's level, and its children
            for mark in self._bookmarks:
                while ancestors[-1][0] >= mark.level:
                    ancestors.pop()
                place = pikepdf.Array([self._pages[mark.page], pikepdf.Name.XYZ, mark.x, mark.y, 0])
                item = pikepdf.OutlineItem(mark.label, place)
                item.is_closed = mark.is_closed
                ancestors[-1][1].append(item)
                ancestors.append((mark.level, item.children))

    def _lay_over(self, margins: Part) -> None:
        """As artifacts, which a screen reader passes over."""
        with pikepdf.open(io.BytesIO(margins.pdf)) as opened:
            source: Any = opened
            if len(source.pages) != len(self._pages):
                raise OutputError("The PDF cannot be made: a stylesheet gives its footers other page breaks.")
            self._rename_fonts(source)
            resources = self.pdf.copy_foreign(source.pages[0].Resources)
            resources.ColorSpace = self._pages[0].Resources.ColorSpace
            for number, (page, margin) in enumerate(zip(self._pages, source.pages, strict=True), 1):
                name = f"/Margins{number}"
                page.Resources.XObject[name] = self.pdf.make_stream(
                    margin.Contents.read_bytes(),
                    Type=pikepdf.Name.XObject,
                    Subtype=pikepdf.Name.Form,
                    BBox=list(page.MediaBox),
                    Resources=resources,
                )
                overlay = f"q /Artifact <</Type /Pagination>> BDC {name} Do EMC Q\n"
                page.Contents.write(b"q\n" + page.Contents.read_bytes() + b"\nQ\n" + overlay.encode())

    def _rename_fonts(self, source: Any) -> None:
        """Each part holds other letters of the same fonts, and a printer takes fonts of one name for one font."""
        tag = _subset_tag(len(self._pages))
        for font in source.pages[0].Resources.Font.values():
            name = pikepdf.Name("/" + tag + str(font.BaseFont)[1 + _SUBSET_TAG_LENGTH :])
            font.BaseFont = name
            for descendant in font.get("/DescendantFonts", []):
                descendant.BaseFont = descendant.FontDescriptor.FontName = name


def _targets_in(pdf: Any) -> Any:
    """A name, then its place, and so forth."""
    return pdf.Root.get("/Names", {}).get("/Dests", {}).get("/Names", pikepdf.Array())


def _subset_tag(number: int) -> str:
    """Six capitals: 0 is AAAAAA, and 1 is BAAAAA."""
    return "".join(chr(ord("A") + number // 26**place % 26) for place in range(_SUBSET_TAG_LENGTH))
