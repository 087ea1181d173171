"""What a search's card says."""

from collections.abc import Sequence

from lcreport.base.english import counted, listed
from lcreport.core.curves import Setting
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep, Verdict
from lcreport.core.search import SearchedParameter, SearchReading, TrialState, as_number
from lcreport.wording.evidence import ReadBox, direction, tolerance
from lcreport.wording.next_step import SIZE_CURVE, Step
from lcreport.wording.numbers import Digits, brief, digits_of
from lcreport.wording.text import capitalised, one_line, sentences, shortened

MOST_NAMED = 6  # settings in one sentence
_STATES: dict[TrialState, str] = {"broken": "broke", "pruned": "cut short", "unfinished": "unfinished"}
_ENDS = {"lower": "bottom", "higher": "top"}


def setting_text(value: Setting, figures: int = 3) -> str:
    number = as_number(value)
    return shortened(one_line(str(value)), 40) if number is None else brief(number, figures)


def name_text(name: str) -> str:
    return shortened(one_line(name), 40)


def share_text(parameter: SearchedParameter) -> str:
    return "" if parameter.importance is None else f"{parameter.importance:.0%}"


def facts(search: SearchReading) -> list[str]:
    size = f"{counted(len(search.trials), 'trial')} of {counted(len(search.setting_names), 'setting')}"
    return [direction(search), size, tolerance(search)]


def winner(search: SearchReading) -> str:
    """The best settings, those that matter most first."""
    params = search.best.params if search.best else {}
    names = [parameter.name for parameter in search.parameters if parameter.name in params] or list(params)
    return listed([f"{name_text(name)} = {setting_text(params[name])}" for name in names], MOST_NAMED)


def read_box(search: SearchReading) -> ReadBox:
    if search.best is None:
        return ReadBox(
            "Every trial broke." if search.verdict is Verdict.DIVERGED else "No trial has finished.", ""
        )
    if search.verdict is Verdict.NO_CLEAR_BEST:
        return ReadBox(
            "No choice of settings stands out.",
            sentences(f"All tie with the best, {winner(search)}.", _caution(search)),
        )
    ties = len(search.best.ties)
    company = (
        f"{counted(ties, 'other trial')} {'ties' if ties == 1 else 'tie'} with it."
        if ties
        else "No other trial ties with it."
    )
    start = "Best"
    if search.direction_is_guessed:
        start = f"Best, if {'higher' if search.sign > 0 else 'lower'} is better"
    return ReadBox(
        f"{start}: {winner(search)}.", sentences(company, _caution(search)) if search.leads else ""
    )


def other_metrics(others: Sequence[SearchReading]) -> str:
    scores = [f"{other.metric} {digits_of(other)(other.best.y)}" for other in others if other.best]
    return f"The same trial has {listed(scores)}." if scores else ""


def _caution(search: SearchReading) -> str | None:
    return "Its score is optimistic, as the best of many is partly luck." if len(search.ranked) > 1 else None


def what_matters(search: SearchReading) -> str:
    known = [parameter for parameter in search.parameters if parameter.importance is not None]
    if not known:
        return "Too few trials finished to tell which settings matter."
    first, *others = known
    rest = listed([f"{name_text(other.name)} {share_text(other)}" for other in others], MOST_NAMED)
    text = f"{name_text(first.name)} explains {share_text(first)} of the differences in score"
    level = [name_text(one.name) for one in search.parameters if one.at_edge and not one.widen]
    return sentences(
        f"{text}; {rest}." if rest else f"{text}.",
        f"The best {listed(level, 4)} {'is' if len(level) == 1 else 'are'} at an end of the range, "
        "with little sign of gain beyond it."
        if level
        else None,
    )


def outlook(search: SearchReading, digits: Digits) -> str:
    gain = search.doubling_gain
    if search.more_trials == "none_left":
        return "Every combination of these values has been tried."
    if gain is None:
        return "Too few trials finished to tell whether more would pay."
    verdict = {"likely": "are likely to", "unlikely": "are unlikely to", "unclear": "may or may not"}
    loss = f"about {digits(gain)} worse" if digits.shows(gain) else "as well"
    return f"More trials {verdict[search.more_trials]} pay: half as many would have scored {loss}."


def unranked(search: SearchReading) -> str:
    parts = [f"{count:,} {words}" for state, words in _STATES.items() if (count := search.count(state))]
    trials = f"{listed(parts)}, of {counted(len(search.trials), 'trial')}." if parts else None
    lost = sum(trial.broken_seeds for trial in search.trials)
    own = search.trials[search.best.trial].broken_seeds if search.best else 0
    whose = f", {own} of them in the best" if own else ""
    return sentences(trials, f"{counted(lost, 'seed')} broke in ranked trials{whose}." if lost else None)


def search_step(model: Model, search: SearchReading, digits: Digits) -> Step:
    if model.next_step is NextStep.FIX_TRAINING:
        return Step(
            "Every trial broke",
            "Every trial failed, diverged or never learnt. Get one run to train before searching again.",
        )
    if model.next_step is NextStep.KEEP_RUNNING:
        return Step("No trial has finished", "No trial has finished, so none can be ranked yet.")
    if model.need is Need.DIRECTION:
        return Step(
            "Is higher or lower better?",
            f"Nothing says whether a higher or a lower {search.metric} is better, and the winner depends on it. "
            "Add --higher-is-better or --lower-is-better.",
        )
    if model.need is Need.WIDER_SEARCH:
        return _widen(search)
    if model.need is Need.SEEDS:
        return Step(
            "Repeat the best trial",
            "The best trial is too close to the target to call. Repeat it with more seeds or folds.",
        )
    if model.need is Need.TRIALS and search.more_trials == "likely":
        return Step(
            "Better settings are likely",
            "Few trials come near the best one, so better settings are probably still to be found close to it.",
        )
    if model.need is Need.TRIALS:
        return Step("Too few have finished", "Too few trials have finished to compare their settings.")
    if model.need is Need.SIZE_CURVE:
        return Step(SIZE_CURVE.brief, f"The best trial misses the target. {SIZE_CURVE.full}")
    if search.verdict is Verdict.NO_CLEAR_BEST:
        return Step("Any of these settings will do", "The trials score alike, so take the cheapest settings.")
    reason = (
        "More trials are unlikely to do better."
        if search.more_trials in ("unlikely", "none_left")
        else "Nothing shows that more trials would do better."
    )
    settings = winner(search) if len(search.parameters) <= 3 else "the settings of the best trial"
    return Step("Use the best settings", f"Use {settings}. {reason}")


def _widen(search: SearchReading) -> Step:
    open_ended = [(name_text(one.name), one.widen) for one in search.parameters if one.widen]
    tries = listed([f"{way} {name}" for name, way in open_ended], 3)
    where = (
        f"the {_ENDS[open_ended[0][1]]} of the range" if len(open_ended) == 1 else "the ends of the ranges"
    )
    return Step(
        capitalised(f"try {tries}"),
        f"Try {tries}. The best trial lies at {where} tried, so a better one may lie beyond.",
    )
