"""Read inputs as a report needs them: many configurations of one model are folded into one curve.

Folding has to know which runs broke. That is the analysis's rule, and it is handed to the arranging here.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lcreport.arrange import inputs
from lcreport.arrange.inputs import InputContents
from lcreport.arrange.searches.folding import Folding
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve

if TYPE_CHECKING:
    from lcreport.arrange.inspection import Inspection


def curves_in(
    paths: Sequence[Path],
    settings: ModelSettings,
    *,
    root: Path | None = None,
    one_model: bool = False,
    declared: Collection[str] = (),
) -> InputContents:
    folding = Folding(_broken_seeds, declared)
    return inputs.curves_in(paths, settings, root=root, one_model=one_model, folding=folding)


def curves_of_object(data: Any, settings: ModelSettings) -> InputContents:
    return inputs.curves_of_object(data, settings, folding=Folding(_broken_seeds))


def inspected(paths: Sequence[Path], settings: ModelSettings) -> "Inspection":
    from lcreport.arrange import inspection

    return inspection.inspected(paths, settings, Folding(_broken_seeds))


def _broken_seeds(curves: Sequence[IterationCurve]) -> set[str]:
    from lcreport.analysis.training.course import RunMetric
    from lcreport.analysis.training.health import fault_of, faults_of_seeds

    tracks = [RunMetric(curve) for curve in curves]
    if any(curve.runs for curve in curves):
        return set(faults_of_seeds(tracks))
    return {""} if fault_of(tracks) else set()
