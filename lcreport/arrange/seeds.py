"""Make one model of the runs that differ only in their seed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace as changed

from msgspec.structs import replace

from lcreport.arrange.copies import home
from lcreport.arrange.identity import Candidate
from lcreport.core.curves import Note, Setting
from lcreport.core.metrics import metric_key
from lcreport.core.runs import mean_series
from lcreport.core.training import IterationCurve, SeedRun
from lcreport.readers.files import names
from lcreport.readers.phrases import listed

_MOST_NOTED = 3  # different notes of one code, from different seeds


def with_seeds_joined(candidates: list[Candidate], *, one_model: bool) -> list[Candidate]:
    """Each group of seeds takes the place of its first run."""
    groups: dict[object, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        groups[_family(candidate, one_model) if candidate.is_run else candidate].append(candidate)
    order = {candidate: index for index, candidate in enumerate(candidates)}
    models = [seeds for group in groups.values() for seeds in _sets_of_seeds(group, one_model)]
    models.sort(key=lambda seeds: order[seeds[0]])
    # A model's first seed has the name that the model keeps when more follow, unless another model has it.
    claims = Counter(
        (_without_seed(seeds[0]).title, seeds[0].key.segment) for seeds in models if seeds[0].is_run
    )
    joined = []
    for first, *others in models:
        if others:
            joined.append(_joined([first, *others]))
        elif first.is_run and claims[_without_seed(first).title, first.key.segment] == 1:
            joined.append(_without_seed(first))
        else:
            joined.append(first)
    return joined


def kept_apart(candidates: list[Candidate]) -> list[Candidate]:
    """Runs of one file that only their seeds tell apart show them in their names."""
    alike = Counter((c.title, c.key.segment, c.origin.sources) for c in candidates if c.is_run)
    return [changed(c, shows_seed=alike[c.title, c.key.segment, c.origin.sources] > 1) for c in candidates]


def _unseeded(candidate: Candidate) -> tuple[tuple[str, ...], str, str, str | None]:
    """Its path, stated name and variant without a word such as seed3, and that seed."""
    trail, in_path = names.trail_without_seed(candidate.trail)
    if candidate.key.seed not in (None, in_path) and not names.trail_without_seed(_given_parts(candidate))[1]:
        trail, in_path = (
            candidate.trail,
            None,
        )  # a folder above the input does not overrule the run's own record
    model, in_model = names.without_seed(candidate.key.model)
    variant, in_variant = names.without_seed(candidate.key.variant)
    return trail, model, variant, in_variant or in_model or in_path


def _given_parts(candidate: Candidate) -> tuple[str, ...]:
    """The end of its path, from the folder that was searched or from the file's own name on."""
    origin = candidate.origin
    if origin.place and origin.searched_depth is not None:
        return candidate.trail[-max(len(origin.place.parts) - origin.searched_depth + 1, 1) :]
    return candidate.trail[-2 if names.is_generic(candidate.trail[-1]) else -1 :]


def _without_seed(candidate: Candidate) -> Candidate:
    trail, model, variant, seed = _unseeded(candidate)
    if seed is None:
        return candidate
    is_file = candidate.origin.is_file and bool(names.without_seed(candidate.trail[-1])[0])
    key = replace(candidate.key, model=model, variant=variant)
    return Candidate(key, candidate.curves, changed(candidate.origin, is_file=is_file), trail)


def _seed(candidate: Candidate) -> str | None:
    """A seed in the name comes first, as a configuration may hold only the default that a command overrode."""
    return _unseeded(candidate)[3] or candidate.key.seed


def _settings(candidate: Candidate) -> dict[str, Setting]:
    return {
        key: names.without_seed(value)[0] if isinstance(value, str) else value
        for key, value in candidate.key.hyperparameters.items()
    }


def _family(candidate: Candidate, one_model: bool) -> object:
    """What runs share if they may be seeds of one model."""
    trail, model, variant, named_seed = _unseeded(candidate)
    first, origin = candidate.curves[0], candidate.origin
    shared = (
        variant,
        candidate.key.segment,
        frozenset(_settings(candidate).items()),
        getattr(first, "x_name", ""),
    )
    if named_seed is None and candidate.key.seed is None:
        return candidate
    if one_model:
        return shared, model if origin.is_file and not origin.detail else ""
    if named_seed is not None:
        # A tracker's run has a folder of its own, named by an id, and folders below a seed's may be named by the time.
        return shared, model, trail[:-1] if origin.detail else tuple(map(names.without_time, trail))
    is_named_in_a_file = origin.is_file and model and not origin.detail
    if not candidate.key.hyperparameters or is_named_in_a_file or not origin.place:
        return shared, model, trail
    folder = home(origin.folder)
    is_own_folder = not origin.is_file or names.is_generic(candidate.trail[-1])
    return shared, folder.parent if folder and is_own_folder else origin.folder


def _sets_of_seeds(group: list[Candidate], one_model: bool) -> Iterator[list[Candidate]]:
    """Two runs with one seed differ in something that no record shows. Then only their names can group them."""
    if len(group) == 1:
        yield group
        return
    by_name: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in group:
        by_name[re.sub(r"\d+", "", _without_seed(candidate).stem)].append(candidate)
    names_group_them = not one_model and all(len(members) > 1 for members in by_name.values())
    if _have_own_seeds(group) and not names_group_them:
        yield group
        return
    for members in by_name.values():
        if _have_own_seeds(members):
            yield members
            continue
        same_name: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in members:
            same_name[_without_seed(candidate).title].append(candidate)
        for runs in same_name.values():
            yield from [runs] if _have_own_seeds(runs) else ([run] for run in runs)


def _have_own_seeds(runs: Sequence[Candidate]) -> bool:
    return len({(_seed(run), run.key.seed) for run in runs}) == len(runs)


def _joined(runs: list[Candidate]) -> Candidate:
    first = runs[0]
    labels = [str(_seed(run)) for run in runs]
    if len(set(labels)) == 1:  # a folder above them all, such as sweep_seed0, tells no run from another
        labels = [str(run.key.seed or _seed(run)) for run in runs]
    elif len(set(labels)) < len(labels):
        labels = [f"{_seed(run)}/{run.key.seed}" for run in runs]
    by_metric: dict[str, list[tuple[str, IterationCurve]]] = defaultdict(list)
    # A seed that broke may have lost a metric, so the fullest run gives the order.
    fullest = max(runs, key=lambda run: sum(1 + bool(getattr(curve, "val", None)) for curve in run.curves))
    by_metric.update({metric_key(curve.metric): [] for curve in fullest.curves})
    for label, run in zip(labels, runs, strict=True):
        for curve in run.curves:
            if isinstance(curve, IterationCurve):
                by_metric[metric_key(curve.metric)].append((label, curve))
    settings = {k: v for k, v in first.key.hyperparameters.items() if _settings(first)[k] == v}
    notes: tuple[Note, ...] = ()
    if _unseeded(first)[3] is None and len({run.title for run in runs}) > 1:
        text = f"{listed(run.title for run in runs)} differ only in their seed, by their settings, "
        text += "and are one model. --separate-runs keeps them apart."
        notes = (Note("seeds_joined", text),)
    curves = [mean_curve(seeds, labels, notes) for seeds in by_metric.values()]
    schedule = next((c.schedule for c in curves if c.schedule), None)
    curves = [
        replace(curve, hyperparameters=settings, leads=position == 0, schedule=None if position else schedule)
        for position, curve in enumerate(curves)
    ]
    trails, models, variants, _ = zip(*map(_unseeded, runs), strict=True)
    trail = names.common_trail(trails)
    origin = changed(
        first.origin,
        sources=tuple(dict.fromkeys(source for run in runs for source in run.origin.sources)),
        is_file=first.origin.is_file and len(trail) == len(trails[0]),
        detail="",
    )
    model = names.common_name(models)
    if not model and first.origin.detail and names.model_name(trail, is_file=origin.is_file).isdigit():
        model = models[0]  # the folder of an MLflow experiment is only a number
    key = replace(first.key, model=model, variant=variants[0], hyperparameters=settings, seed=None)
    return Candidate(key, curves, origin, trail)


def mean_curve(
    seeds: list[tuple[str, IterationCurve]], labels: Sequence[str] = (), notes: tuple[Note, ...] = ()
) -> IterationCurve:
    """One metric's curve from each seed's. `labels` are all the seeds, of which some may lack the metric."""
    curves = [curve for _, curve in seeds]
    longest = max(curves, key=lambda curve: (curve.val is not None, _end(curve)))
    scored = {label for label, curve in seeds if curve.val or not longest.val}
    if missing := [label for label in labels if label not in scored]:
        notes += (Note("seeds_missing", f"This metric has no value for seed {listed(missing)}."),)
    unfinished = [c for c in curves if c.budget is not None and c.budget > _end(c) and not c.stopped_early]
    lost = [curve.gradients_lost_at for curve in curves if curve.gradients_lost_at is not None]
    return replace(
        longest,
        train=mean_series([curve.train for curve in curves]),
        val=mean_series([curve.val for curve in curves]),
        seeds=len(seeds),
        runs=tuple(SeedRun(label, curve.train, curve.val) for label, curve in seeds)
        if len(seeds) > 1
        else (),
        restarts=(),
        checkpoint=None,
        budget=max((c.budget for c in unfinished if c.budget is not None), default=None),
        stopped_early=not unfinished and any(curve.stopped_early for curve in curves),
        gradients_lost_at=min(lost, default=None),
        notes=(*notes, *_notes(seeds)),
    )


def _end(curve: IterationCurve) -> float:
    return max(float(side.x[-1]) for side in (curve.train, curve.val) if side)


def _notes(seeds: list[tuple[str, IterationCurve]]) -> Iterator[Note]:
    """Each seed's notes. One that does not hold for all says which seeds it is about."""
    owners: dict[Note, list[str]] = defaultdict(list)
    for label, curve in seeds:
        for note in curve.notes:
            owners[note].append(label)
    # Seeds log nearly the same things, so the fullest list of what is not shown stands for all.
    if lists := [note for note in owners if note.code == "series_left_out"]:
        yield max(lists, key=lambda note: len(note.text))
    given: Counter[str] = Counter()
    for note, labels in owners.items():
        given[note.code] += 1
        if given[note.code] <= _MOST_NOTED and note not in lists:
            yield (
                note if len(labels) == len(seeds) else Note(note.code, f"Seed {listed(labels)}: {note.text}")
            )
