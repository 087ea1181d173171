"""What the card of one metric's segments says."""

from collections.abc import Sequence

from msgspec.structs import replace

from lcreport.base.english import counted, listed
from lcreport.core.kinds import Reading
from lcreport.wording.evidence import ReadBox, direction, tolerance, with_noise
from lcreport.wording.numbers import Digits
from lcreport.wording.text import shortened


def name_of(curve: Reading) -> str:
    return curve.segment or "Overall"


def facts(curves: Sequence[Reading]) -> list[str]:
    count = sum(curve.segment is not None for curve in curves)
    return [direction(replace(curves[0], segment=None)), counted(count, "segment"), tolerance(curves[0])]


def read_box(curves: Sequence[Reading], digits: Digits) -> ReadBox:
    """`curves` stand worst first."""
    parts = [curve for curve in curves if curve.segment is not None]
    scored = [(shortened(name_of(curve), 40), curve.level) for curve in parts if curve.level]
    missed = [shortened(name_of(curve), 40) for curve in parts if curve.target_status == "missed"]
    if not scored:
        headline = "No segment has a score yet."
    elif missed:
        verb = "misses" if len(missed) == 1 else "miss"
        headline = (
            f"{len(missed):,} of {counted(len(parts), 'segment')} {verb} the target: {listed(missed, 4)}."
        )
    elif all(curve.target_status == "met" for curve in parts):
        headline = "Every segment shown meets the target."
    else:
        headline = f"The weakest score is in {scored[0][0]}."
    spread = None
    if len(scored) > 1:
        ends = [f"{with_noise(level, digits)} in {name}" for name, level in (scored[0], scored[-1])]
        spread = f"Validation runs from {ends[0]} to {ends[1]}."
    return ReadBox(headline, spread or "")
