"""Read a search: its winner and ties, the settings that matter, and whether more trials would pay."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.advice import Advice, Weight, measure
from lcreport.analysis.search.importance import importances
from lcreport.analysis.search.levels import level_of_score
from lcreport.analysis.search.ranges import Range
from lcreport.analysis.stats.differences import fold_difference
from lcreport.analysis.stats.noise import beyond, measured, target_status
from lcreport.analysis.stats.smoothing import extremes
from lcreport.core.curves import fields_of
from lcreport.core.results import BROKEN_VERDICTS, Need, NextStep, Verdict
from lcreport.core.search import (
    LINE_POINTS,
    LINES_KEPT,
    BestTrial,
    Outlook,
    SearchCurve,
    SearchedParameter,
    SearchReading,
    Trial,
)
from lcreport.core.settings import Rules

MATTERS_FROM = 0.1  # of the variation
FURTHEST_TIE = 3  # times the noise of a typical trial
LEAST_FOR_OUTLOOK = 10  # complete trials
CLEARLY = (
    2  # tolerances that the last doubling must have gained, as each doubling gains less than the one before
)


def read_searches(curves: Sequence[SearchCurve], rules: Rules) -> list[SearchReading]:
    """The leading metric picks the winner, so that no two targets are met by different trials."""
    leads = {curve.segment: curve for curve in reversed(curves) if curve.leads}
    return [_read(curve, leads.get(curve.segment, curve), rules.sigma) for curve in curves]


def advise_search(search: SearchReading, sigma: float) -> Advice:
    if search.verdict in BROKEN_VERDICTS:
        return Advice(NextStep.FIX_TRAINING, Weight.BROKEN)
    if search.best is None and search.count("unfinished"):
        return Advice(NextStep.KEEP_RUNNING, Weight.TRAINING)
    if search.direction_is_guessed:
        return measure(Need.DIRECTION)
    if search.verdict is Verdict.BEST_AT_EDGE:
        return measure(Need.WIDER_SEARCH)
    if search.target_status == "too_close":
        return measure(Need.SEEDS)
    if search.more_trials == "likely" or (search.leads and search.verdict is Verdict.INCONCLUSIVE):
        return measure(Need.TRIALS)
    return measure(Need.SIZE_CURVE) if search.target_status == "missed" else Advice(NextStep.NONE)


def _read(curve: SearchCurve, lead: SearchCurve, sigma: float) -> SearchReading:
    ranked = curve.ranked
    fields: dict[str, Any] = fields_of(
        replace(curve, trials=_with_few_lines(curve.trials, ranked)), SearchCurve
    )
    winner = next(iter(lead.ranked), None)
    top = next((trial for trial in ranked if winner and trial.params == winner.params), None)
    if top is None or top.score is None:
        return _without_winner(curve, fields)
    level = measured(top.value, sigma, top.score.level_se())
    best = BestTrial(params=top.params, y=top.value, trial=curve.trials.index(top))
    fields |= {"level": level, "target_status": target_status(curve, level)}
    if curve is not lead:
        return SearchReading(**fields, verdict=Verdict.INCONCLUSIVE, best=best)

    ties = _ties(ranked, sigma, curve.tolerance)
    # Broken and pruned trials count as tried: there is nothing to gain by widening towards them.
    ranges = [Range(name, curve.trials) for name in curve.setting_names]
    parameters = _parameters(curve, ranges, ranked, ties)
    if len(ranked) < 2:
        verdict = Verdict.INCONCLUSIVE
    elif len(ties) == len(ranked) - 1:
        verdict = Verdict.NO_CLEAR_BEST
    else:
        verdict = Verdict.BEST_AT_EDGE if any(one.widen for one in parameters) else Verdict.BEST_INSIDE
    gain = doubling_gain([trial.value for trial in ranked]) if len(ranked) >= LEAST_FOR_OUTLOOK else None
    return SearchReading(
        **fields,
        verdict=verdict,
        firm=gain is not None and not curve.direction_is_guessed and not curve.count("unfinished"),
        best=replace(best, ties=tuple(trial.params for trial in ties)),
        parameters=parameters,
        doubling_gain=gain,
        more_trials="none_left"
        if _is_exhausted(curve, ranges)
        else _outlook(gain, max(curve.tolerance, top.score.level_se() or 0.0)),
    )


def _ties(ranked: Sequence[Trial], sigma: float, tolerance: float) -> list[Trial]:
    """Those that cannot be told from the best. A poor trial does not tie just because its seeds disagree wildly."""
    best, *others = levels = [level_of_score(trial.score) for trial in ranked if trial.score]
    errors = [level.se for level in levels if level.se is not None]
    furthest = max(tolerance, FURTHEST_TIE * sigma * float(np.median(errors or [0.0])))
    ties = []
    for trial, level in zip(ranked[1:], others, strict=True):
        if (
            beyond(abs(best.value - level.value), furthest)
            or fold_difference(best, level, sigma, tolerance).clear
        ):
            break  # what scores worse than a trial that is clearly behind does not tie either
        ties.append(trial)
    return ties


def _without_winner(curve: SearchCurve, fields: dict[str, Any]) -> SearchReading:
    all_broke = 0 < curve.count("broken") == len(curve.trials)
    status = "missed" if all_broke else "open" if curve.count("unfinished") else None
    fields["target_status"] = None if curve.target is None else status
    return SearchReading(
        **fields, verdict=Verdict.DIVERGED if all_broke else Verdict.INCONCLUSIVE, firm=all_broke
    )


def _with_few_lines(trials: Sequence[Trial], ranked: Sequence[Trial]) -> tuple[Trial, ...]:
    """A report keeps the course of the best few runs, in few points."""
    kept = {id(trial) for trial in ranked[:LINES_KEPT]}

    def thinned(trial: Trial) -> Trial:
        if trial.line is None or id(trial) not in kept:
            return replace(trial, line=None)
        line = trial.line.finite()
        return replace(
            trial, line=extremes(line, LINE_POINTS // 2 - 1) if len(line.x) > LINE_POINTS else line
        )

    return tuple(map(thinned, trials))


def _parameters(
    curve: SearchCurve, ranges: Sequence[Range], ranked: Sequence[Trial], ties: Sequence[Trial]
) -> tuple[SearchedParameter, ...]:
    shares = importances(ranked, ranges, curve.sign)
    found = []
    for position, tried in enumerate(ranges):
        share = shares[position] if shares else None
        end = tried.open_end(ranked[0].params.get(tried.name))
        # Where a value further in does as well, the score has levelled off.
        has_levelled = any(tried.open_end(tie.params.get(tried.name)) != end for tie in ties)
        pays = not has_levelled and (share is None or share >= MATTERS_FROM)
        found.append(
            SearchedParameter(
                name=tried.name, importance=share, at_edge=bool(end), widen=end if pays else None
            )
        )
    return tuple(sorted(found, key=lambda parameter: -(parameter.importance or 0.0)))


def doubling_gain(scores: Sequence[float]) -> float:
    """How far the best of a random half falls short of the best of all, on average. `scores` are best first."""
    count, half = len(scores), len(scores) // 2
    # The chance that none of the best k is in the half is Π (count − half − i) / (count − i), over i < k.
    before = np.arange(count - 1)
    all_missed = np.cumprod(np.maximum(count - half - before, 0) / (count - before))
    return float(all_missed @ np.abs(np.diff(scores)))


def _is_exhausted(curve: SearchCurve, ranges: Sequence[Range]) -> bool:
    """Every combination was tried, and no setting has room between its values."""
    combinations = math.prod(len(tried.levels) for tried in ranges)
    ended = len(curve.trials) - curve.count("unfinished")
    return ended >= combinations and not any(tried.has_gaps for tried in ranges)


def _outlook(gain: float | None, tolerance: float) -> Outlook:
    if gain is None:
        return "unclear"
    if beyond(gain, CLEARLY * tolerance):
        return "likely"
    return "unclear" if beyond(gain, tolerance) else "unlikely"
