"""From inputs to named curves. This is all that the pipeline calls to read."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lcreport import readers
from lcreport.arrange.copies import without_copies
from lcreport.arrange.identity import Candidate, named, named_absent, trail_of
from lcreport.arrange.searches.folding import Folding, stub, with_families_folded, with_trials_shaped
from lcreport.arrange.seeds import kept_apart, with_seeds_joined
from lcreport.base import limits
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.runs import Key, Run
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.readers import Findings, InputContents
from lcreport.readers.found import Origin
from lcreport.readers.gather import TOO_MANY
from lcreport.readers.request import Request

__all__ = ["InputContents", "arranged", "curves_in", "curves_of_object", "still_absent"]


def curves_in(
    paths: Sequence[Path],
    settings: ModelSettings,
    *,
    root: Path | None = None,
    one_model: bool = False,
    folding: Folding | None = None,
) -> InputContents:
    """Read files, folders and "-". A bad input becomes an `Absent`, and the others are still read.

    Source names are relative to `root` where they lie under it. `one_model` says that a project file
    gave these paths to one model. Without `folding`, each configuration of a run stays a model of its own.
    """
    return arranged(readers.read(paths, settings, root=root), settings, one_model=one_model, folding=folding)


def curves_of_object(
    data: Any, settings: ModelSettings, name: str = "", *, folding: Folding | None = None
) -> InputContents:
    """Read a data frame, dicts and lists, a Keras History, or a booster's evaluation results."""
    return arranged(readers.read_object(data, settings, name), settings, folding=folding)


def arranged(
    found: Findings, settings: ModelSettings, *, one_model: bool = False, folding: Folding | None = None
) -> InputContents:
    request = Request(settings)
    trail = cache(trail_of)  # one file may hold thousands of curves
    candidates = [
        Candidate(Key(model=curve.name), [curve], origin, trail(origin))
        for curve, origin in with_trials_shaped(found.scores)
    ]
    candidates += [Candidate(run.key, _curves_of(run, request), origin) for run, origin in found.runs]
    candidates, copies = without_copies(candidates)
    if not settings.separate_runs:
        candidates = with_seeds_joined(candidates, one_model=one_model)
    if folding and not settings.separate_runs:
        stubs = [
            stub(run.key, _curves_of(run, request) if run.series else [], origin)
            for run, origin in found.stubs
        ]
        candidates = with_families_folded(candidates, stubs, settings, folding, one_model=one_model)
    curves = named(kept_apart(candidates))

    models = {curve.name for curve in curves}
    absent = [named_absent(gap, origin, models) for gap, origin in still_absent(found, curves)]
    if len(models) > limits.MODELS:
        curves, absent = [], [*absent, Absent("All inputs", "error", f"The inputs hold {TOO_MANY}")]
    origins = [*(candidate.origin for candidate in candidates), *(origin for _, origin in found.absent)]
    used = {source for origin in origins for source in origin.sources}
    return InputContents(
        curves,
        absent,
        sources=[file for name, file in found.files.items() if name in used],
        skipped=[pair for pair in dict([*found.skipped, *copies]).items() if pair[0] not in used],
        columns=found.columns,
    )


def _curves_of(run: Run, request: Request) -> Sequence[IterationCurve]:
    from lcreport.arrange.training import curves_of  # which a report without runs never needs

    return curves_of(run, request)


def still_absent(found: Findings, curves: Sequence[MeasuredCurve]) -> list[tuple[Absent, Origin]]:
    """A run that is no curve is no error once it counts as a trial, and nor is a folder of such runs."""
    folded = {source for curve in curves if not isinstance(curve, IterationCurve) for source in curve.sources}
    trials = [origin for _, origin in found.stubs if folded.issuperset(origin.sources)]
    sources = {source for origin in trials for source in origin.sources}
    folders = {part for origin in trials if origin.place for part in origin.place.parts}
    return [
        (gap, origin)
        for gap, origin in found.absent
        if (sources.isdisjoint(origin.sources) if origin.sources else origin.fallback not in folders)
    ]
