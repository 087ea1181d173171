"""The cards of size and parameter curves."""

from lcreport.charts.parameter import parameter_chart
from lcreport.charts.size import size_chart
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.core.results import NextStep
from lcreport.pages import tables
from lcreport.pages.bodies.parts import Body, CardCurves, Paragraph
from lcreport.pages.bodies.segments import segments_body
from lcreport.wording import forecast, parameter, size
from lcreport.wording.evidence import ReadBox
from lcreport.wording.numbers import digits_of


def size_body(card: CardCurves[SizeReading]) -> Body:
    curve = card.curve
    if card.others or curve.evidence is None:
        return segments_body(card)
    model, evidence, digits = card.model, curve.evidence, digits_of(curve)
    scene, readouts = size_chart(curve, card.band, card.before)
    step_gives_rows = model.next_step is NextStep.COLLECT_DATA and curve is model.curve_at(model.decisive)
    # A drop is not cured by data, so no purchase is priced beside one.
    with_rows = not step_gives_rows and model.next_step is not NextStep.FIND_CAUSE
    figures = {"Gap": size.gap(curve, evidence, digits), "Trend": size.trend(curve, evidence, digits)}
    paragraphs = [Paragraph(label, "", text) for label, text in figures.items() if text]
    paragraphs.append(
        Paragraph("Forecast", *forecast.paragraph(curve, model.rules, digits, with_rows=with_rows))
    )
    if parts := size.error_parts(curve):
        paragraphs.append(Paragraph("Error", "", parts))
    table = tables.size_table(curve, readouts, forecast.power_law(curve, model.rules, readouts))
    return Body(
        scene, digits, size.facts(curve), ReadBox(size.headline(curve, evidence), ""), table, paragraphs
    )


def parameter_body(card: CardCurves[ParameterReading]) -> Body:
    curve = card.curve
    if card.others or curve.best is None:
        return segments_body(card)
    scene, digits = parameter_chart(curve, curve.best, card.band)
    read = parameter.read_box(curve, curve.best)
    return Body(scene, digits, parameter.facts(curve), read, tables.parameter_table(curve, digits))
