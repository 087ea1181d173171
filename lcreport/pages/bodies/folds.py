"""The cards of size and parameter curves."""

from lcreport.charts.parameter import parameter_chart
from lcreport.charts.size import size_chart
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.pages import tables
from lcreport.pages.bodies.parts import Body, CardCurves, Paragraph
from lcreport.pages.bodies.segments import segments_body
from lcreport.wording import forecast, parameter, size


def size_body(card: CardCurves[SizeReading]) -> Body:
    curve = card.curve
    if card.others or curve.evidence is None:
        return segments_body(card)
    scene, digits = size_chart(curve, card.band, card.before)
    paragraphs = [Paragraph("Forecast", *forecast.paragraph(curve, card.model.rules, digits))]
    if parts := size.error_parts(curve):
        paragraphs.append(Paragraph("Error split", "", parts))
    read = size.read_box(curve, curve.evidence, digits)
    return Body(scene, digits, size.facts(curve), read, tables.size_table(curve, digits), paragraphs)


def parameter_body(card: CardCurves[ParameterReading]) -> Body:
    curve = card.curve
    if card.others or curve.best is None:
        return segments_body(card)
    scene, digits = parameter_chart(curve, curve.best, card.band)
    read = parameter.read_box(curve, curve.best, digits)
    return Body(scene, digits, parameter.facts(curve), read, tables.parameter_table(curve, digits))
