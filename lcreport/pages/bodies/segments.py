"""The card that one metric's segments share: one chart and one table, worst first."""

from collections.abc import Sequence
from typing import Any

from lcreport.charts.segments import segments_chart
from lcreport.core.kinds import Reading
from lcreport.pages.bodies.parts import Body, CardCurves
from lcreport.pages.tables import DataTable
from lcreport.wording import labels, segments
from lcreport.wording.changes import signed_change
from lcreport.wording.evidence import with_noise
from lcreport.wording.numbers import Digits, digits_of
from lcreport.wording.text import shortened_apart


def segments_body(card: CardCurves[Any]) -> Body:
    curves: list[Reading] = sorted([card.curve, *card.others], key=_standing)
    digits = digits_of(card.curve)
    scene = segments_chart(curves).scene if any(curve.level for curve in curves) else None
    return Body(
        scene, digits, segments.facts(curves), segments.read_box(curves, digits), _table(curves, digits)
    )


def _standing(curve: Reading) -> tuple[bool, float]:
    return curve.level is None, curve.sign * curve.level.value if curve.level else 0.0


def _table(curves: Sequence[Reading], digits: Digits) -> DataTable:
    columns = {
        "Segment": shortened_apart([segments.name_of(curve) for curve in curves], 40),
        "Validation ± noise": [with_noise(curve.level, digits) if curve.level else "–" for curve in curves],
        "Target": [labels.TARGET_STATUS.get(curve.target_status or "", "") for curve in curves],
        "Change": [signed_change(curve, digits) for curve in curves],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    whole = next((row for row, curve in enumerate(curves) if curve.segment is None), None)
    return DataTable(list(columns), list(zip(*columns.values(), strict=True)), whole, is_summary=True)
