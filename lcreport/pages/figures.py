"""Scenes as markup, for the web or for print."""

from lcreport.charts import svg
from lcreport.charts.scene import Scene
from lcreport.charts.thumbnails import small_curve
from lcreport.core.report import StoredReport
from lcreport.pages.bodies.parts import Panel
from lcreport.pages.cards import Card
from lcreport.pages.environment import Markup
from lcreport.wording.labels import hedged_verdict

_IN_DATA_URL = {"%": "%25", "#": "%23", "?": "%3F", "&": "%26", '"': "%22"}


def chart(card: Card, printed: bool) -> Markup:
    if card.scene is None:
        return Markup()
    if printed:
        return _image(card.scene, card.alt)
    if card.state == "pending":
        return Markup(svg.for_web(card.scene, {"aria-hidden": "true"}))
    frame, summary = card.scene.frame, f"{card.id}-summary"
    attributes = {"role": "group", "aria-labelledby": f"{card.id}-heading", "aria-describedby": summary}
    if card.scene.stops:
        attributes["data-frame"] = f"{frame.left:g} {frame.top:g} {frame.right:g} {frame.bottom:g}"
        attributes["data-stops"] = " ".join([f"{stop:.1f}" for stop in card.scene.stops])
    return Markup(svg.for_web(card.scene, attributes, (summary, card.alt)))


def panel(small: Panel, printed: bool) -> Markup:
    if printed:
        return _image(small.scene, small.alt)
    return Markup(svg.for_web(small.scene, {"role": "group", "aria-label": small.alt}))


def thumbnail(report: StoredReport, index: int, printed: bool) -> Markup:
    model = report.models[index]
    if model.decisive is None or (scene := small_curve(curve := model.curves[model.decisive])) is None:
        return Markup()
    if printed:
        return _image(scene, f"{curve.metric}: {hedged_verdict(curve, report.style.labels)}.")
    return Markup(svg.for_web(scene, {"aria-hidden": "true"}))


def _image(scene: Scene, alt: str) -> Markup:
    """WeasyPrint parses an image with a C parser, and inline SVG with one in Python."""
    source = svg.for_print(scene)
    for character, code in _IN_DATA_URL.items():  # many times quicker than `str.translate`
        source = source.replace(character, code)
    return Markup('<img alt="{}" src="data:image/svg+xml,{}">').format(alt, Markup(source))
