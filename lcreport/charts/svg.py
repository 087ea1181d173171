"""Draw a scene as SVG. On a web page, roles are classes that follow light and dark; elsewhere they are literal."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape

from svgwrite.base import BaseElement
from svgwrite.etree import etree
from svgwrite.params import Parameter

from lcreport.charts.palette import INKS, LIGHT, PENS, Pen
from lcreport.charts.scene import ANCHOR_SHARE, Box, Label, Scene
from lcreport.charts.typeface import FAMILY, SIZE, fitted, printed_width
from lcreport.wording.text import printable

NAMESPACE = "http://www.w3.org/2000/svg"
FILE_MARGIN = 10
_IN_ATTRIBUTES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#09;"}  # escaped besides &, < and >


class _Element(BaseElement):  # type: ignore[misc]
    """svgwrite's validator knows neither ARIA nor data attributes, so it is off."""

    _parameter = Parameter(debug=False)

    def __init__(self, name: str, attributes: dict[str, str], text: str | None = None) -> None:
        self.elementname, self.attribs, self.text = name, attributes, text
        self.elements: list[Any] = []

    def get_xml(self) -> Any:
        xml = super().get_xml()
        xml.text = self.text
        return xml


def for_web(scene: Scene, attributes: dict[str, str], description: tuple[str, str] | None = None) -> str:
    """`description` is an id and the sentence that the svg is described by.

    Most elements recur from card to card, so each is written once, with places for what varies.
    """
    values = {"viewBox": _view_box(scene), **attributes}
    start = _web_start(tuple(values)) % {
        name: escape(value, _IN_ATTRIBUTES) for name, value in values.items()
    }
    if description:
        start += _web_description() % (escape(description[0], _IN_ATTRIBUTES), escape(description[1]))
    paths = [_web_path(role) % outline for role, outline in _outlines(scene)]
    texts = [
        _web_text(label.text, label.role, label.anchor) % (round(label.x), round(label.y))
        for label in scene.labels
    ]
    return "".join([start, *paths, *texts, "</svg>"])


@cache
def _web_start(names: tuple[str, ...]) -> str:
    """The opening tag, with a place for the value of each attribute."""
    root = _Element("svg", {name: f"%({name})s" for name in names})
    return _markup(root).removesuffix(" />") + ">"


@cache
def _web_description() -> str:
    return _markup(_Element("desc", {"id": "%s"}, "%s"))


@cache
def _web_path(role: str) -> str:
    """A path with a place for its outline, which holds only numbers and letters."""
    return _markup(_Element("path", {"class": role, "d": "%s"}))


@lru_cache(maxsize=4096)
def _web_text(text: str, role: str, anchor: str) -> str:
    """A text with places for its x and y."""
    attributes = {"x": "%d", "y": "%d"}
    if classes := [name for name in (role, anchor) if name not in ("tick", "start")]:
        attributes["class"] = " ".join(classes)
    return _markup(_Element("text", attributes, text.replace("%", "%%")))


def for_print(scene: Scene) -> str:
    """WeasyPrint ignores CSS variables and the page's styles inside an SVG, so all is literal."""
    root = _Element(
        "svg",
        {"xmlns": NAMESPACE, "viewBox": _view_box(scene), "font-family": FAMILY, "font-size": str(SIZE)},
    )
    _paint(root, scene, anchored=False)
    return printable(_markup(root))


def for_file(scene: Scene, title: str, alt: str) -> str:
    """A chart that stands alone, with its own heading and background."""
    page = Box(-FILE_MARGIN, -FILE_MARGIN - 22, scene.width + FILE_MARGIN, scene.height + FILE_MARGIN)
    width, height = page.right - page.left, page.bottom - page.top
    root = _Element(
        "svg",
        {
            "xmlns": NAMESPACE,
            "viewBox": f"{page.left:g} {page.top:g} {width:g} {height:g}",
            "width": f"{1.5 * width:g}",
            "height": f"{1.5 * height:g}",
            "font-family": f"'{FAMILY}', Helvetica, Arial, sans-serif",
            "font-size": str(SIZE),
            "role": "group",
            "aria-labelledby": "title",
            "aria-describedby": "reading",
        },
    )
    root.add(_Element("title", {"id": "title"}, title))
    root.add(_Element("desc", {"id": "reading"}, alt))
    root.add(
        _Element(
            "path",
            {"fill": LIGHT["paper"], "d": f"M{page.left:g} {page.top:g}h{width:g}v{height:g}h{-width:g}z"},
        )
    )
    heading = {"x": "1", "y": "-10", "font-weight": "600", "fill": LIGHT["ink"]}
    root.add(_Element("text", heading, fitted(title, scene.width - 30)))
    _paint(root, scene, anchored=True)
    return printable(_markup(root)) + "\n"


def role_styles() -> str:
    """The CSS that gives the classes of `for_web` their look, in terms of the page's colour variables."""
    variables = {name: f"var(--{name})" for name in LIGHT}
    rules = {f"path.{role}": _properties(pen, variables) for role, pen in PENS.items()}
    rules |= {"text": {"fill": variables[INKS["tick"]]}, "text.note": {"fill": variables[INKS["note"]]}}
    rules |= {f"text.{anchor}": {"text-anchor": anchor} for anchor in ("middle", "end")}
    return "\n".join(
        f"{selector}{{{';'.join(f'{name}:{value}' for name, value in properties.items())}}}"
        for selector, properties in rules.items()
    )


def _paint(root: _Element, scene: Scene, *, anchored: bool) -> None:
    for role, outline in _outlines(scene):
        root.add(_Element("path", {**_LITERAL[role], "d": outline}))
    for label in scene.labels:
        root.add(_Element("text", {"fill": LIGHT[INKS[label.role]], **_place(label, anchored)}, label.text))


def _place(label: Label, anchored: bool) -> dict[str, str]:
    if anchored:
        return {"x": f"{label.x:.1f}", "y": f"{label.y:.1f}", "text-anchor": label.anchor}
    # WeasyPrint makes a form object of each anchored text, which is slow and large. Our font's widths are known.
    left = label.x - printed_width(label.text) * ANCHOR_SHARE[label.anchor]
    return {"x": f"{left:.1f}", "y": f"{label.y:.1f}"}


def _properties(pen: Pen, colours: Mapping[str, str]) -> dict[str, str]:
    properties = {
        "fill": colours[pen.fill] if pen.fill else "none",
        "fill-opacity": pen.fill_opacity,
        "stroke": pen.stroke and colours[pen.stroke],
        "stroke-width": pen.stroke and pen.width,
        "stroke-opacity": pen.stroke_opacity,
        "stroke-dasharray": pen.dash,
        "stroke-linecap": pen.cap,
        "stroke-linejoin": pen.stroke and "round",
    }
    return {name: str(value) for name, value in properties.items() if value}


_LITERAL = {role: _properties(pen, LIGHT) for role, pen in PENS.items()}
_DRAWING_ORDER = {role: place for place, role in enumerate(PENS)}


def _outlines(scene: Scene) -> list[tuple[str, str]]:
    """One path per role: few elements keep both the page small and the PDF quick."""
    outlines = []
    for role in sorted(scene.lines.keys() | scene.rings.keys(), key=_DRAWING_ORDER.__getitem__):
        lines = scene.lines.get(role, ())
        outline = _pattern(tuple(map(len, lines)), role) % tuple(
            chain.from_iterable(chain.from_iterable(lines))
        )
        for x, y, r in scene.rings.get(role, ()):
            outline += f"M{x - r:.1f} {y:.1f}a{r} {r} 0 0 0 {2 * r} 0a{r} {r} 0 0 0 {-2 * r} 0z"
        if outline:
            outlines.append((role, outline))
    return outlines


@lru_cache(maxsize=256)
def _pattern(lengths: tuple[int, ...], role: str) -> str:
    """Formatting all of a path's numbers in one call is several times quicker than one by one."""
    close = "z" if PENS[role].fill else ""
    return "".join(
        "M" + " ".join(["%.1f %.1f"] * points) + (close if points > 1 else "h.01") for points in lengths
    )


def _view_box(scene: Scene) -> str:
    return f"0 0 {scene.width:g} {scene.height:g}"


def _markup(root: _Element) -> str:
    return str(etree.tostring(root.get_xml(), encoding="unicode"))
