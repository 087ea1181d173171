"""Scenes as markup, for the web or for print. A printed page is given the `drawings` of its PDF."""

from base64 import b64encode

from lcreport.charts import svg
from lcreport.charts.pdf import Drawings, mark_of
from lcreport.charts.scene import Scene
from lcreport.charts.thumbnails import small_curve
from lcreport.core.report import StoredReport
from lcreport.pages.bodies.parts import Panel
from lcreport.pages.cards import Card
from lcreport.pages.environment import Markup
from lcreport.wording.labels import hedged_verdict

_IN_DATA_URL = str.maketrans({"%": "%25", "#": "%23", "?": "%3F", "&": "%26", '"': "%22"})


def chart(card: Card, drawings: Drawings | None) -> Markup:
    if card.scene is None:
        return Markup()
    if drawings:
        return _image(card.scene, card.alt, drawings)
    if card.state == "pending":
        return Markup(svg.for_web(card.scene, {"aria-hidden": "true"}))
    frame, summary = card.scene.frame, f"{card.id}-summary"
    attributes = {"role": "group", "aria-labelledby": f"{card.id}-heading", "aria-describedby": summary}
    if card.scene.stops:
        attributes["data-frame"] = f"{frame.left:g} {frame.top:g} {frame.right:g} {frame.bottom:g}"
        attributes["data-stops"] = " ".join([f"{stop:.1f}" for stop in card.scene.stops])
    return Markup(svg.for_web(card.scene, attributes, (summary, card.alt)))


def panel(small: Panel, drawings: Drawings | None) -> Markup:
    if drawings:
        return _image(small.scene, small.alt, drawings)
    return Markup(svg.for_web(small.scene, {"role": "group", "aria-label": small.alt}))


def thumbnail(report: StoredReport, index: int, drawings: Drawings | None) -> Markup:
    model = report.models[index]
    if model.decisive is None or (scene := small_curve(curve := model.curves[model.decisive])) is None:
        return Markup()
    if drawings:
        return _image(scene, f"{curve.metric}: {hedged_verdict(curve, report.style.labels)}.", drawings)
    return Markup(svg.for_web(scene, {"aria-hidden": "true"}))


def _image(scene: Scene, alt: str, drawings: Drawings) -> Markup:
    """WeasyPrint places and tags a mark of the scene's shape. The drawing takes the mark's place afterwards."""
    number, left_out = drawings.add(scene)
    size = f"width='{scene.width:g}' height='{scene.height:g}'"
    mark = b64encode(mark_of(number)).decode()
    source = f"<image {size} preserveAspectRatio='none' href='data:image/x-portable-graymap;base64,{mark}'/>"
    if left_out:  # WeasyPrint finds fonts for them
        rest = Scene(scene.width, scene.height)
        rest.labels = left_out
        source += svg.for_print(rest).translate(_IN_DATA_URL)
    source = f"<svg xmlns='{svg.NAMESPACE}' viewBox='0 0 {scene.width:g} {scene.height:g}'>{source}</svg>"
    return Markup('<img alt="{}" src="data:image/svg+xml,{}">').format(alt, Markup(source))
