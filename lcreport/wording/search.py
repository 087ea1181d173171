"""What a search's card says."""

from collections.abc import Sequence

from lcreport.base.english import counted, listed
from lcreport.core.curves import Setting
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep, Verdict
from lcreport.core.search import SearchedParameter, SearchReading, as_number
from lcreport.wording.evidence import ReadBox, direction, tolerance
from lcreport.wording.next_step import SIZE_CURVE, Step
from lcreport.wording.numbers import Digits, brief, digits_of
from lcreport.wording.text import capitalised, one_line, sentences, shortened

MOST_NAMED = 6  # settings in one sentence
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


def winner(search: SearchReading, most: int = MOST_NAMED) -> str:
    """The best settings, those that matter most first."""
    params = search.best.params if search.best else {}
    names = [parameter.name for parameter in search.parameters if parameter.name in params] or list(params)
    return listed([f"{name_text(name)} = {setting_text(params[name])}" for name in names], most)


def read_box(search: SearchReading) -> ReadBox:
    if search.best is None:
        return ReadBox(
            "Every trial broke." if search.verdict is Verdict.DIVERGED else "No trial has finished.", ""
        )
    if search.verdict is Verdict.NO_CLEAR_BEST:
        return ReadBox("No choice of settings stands out.", f"All tie with the best, {winner(search)}.")
    ties = len(search.best.ties)
    company = (
        f"{counted(ties, 'other trial')} {'ties' if ties == 1 else 'tie'} with it."
        if ties
        else "No other trial ties with it."
    )
    start = "Best"
    if search.direction_is_guessed:
        start = f"Best, if {'higher' if search.sign > 0 else 'lower'} is better"
    return ReadBox(f"{start}: {winner(search)}.", company if search.leads else "")


def other_metrics(others: Sequence[SearchReading]) -> str:
    scores = [f"{other.metric} {digits_of(other)(other.best.y)}" for other in others if other.best]
    return f"The same trial has {listed(scores)}." if scores else ""


def caution(search: SearchReading) -> str:
    if len(search.ranked) < 2:
        return ""
    return f"The best of {len(search.ranked):,} is partly luck, so its score is optimistic. Confirm it on fresh data."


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
    states = {"broken": "broke", "pruned": "cut short", "unfinished": "unfinished"}
    counts = {
        "broken": search.count("broken"),
        "pruned": search.count("pruned"),
        "unfinished": search.count("unfinished"),
    }
    parts = [f"{count:,} {states[state]}" for state, count in counts.items() if count]
    lost = sum(trial.broken_seeds for trial in search.trials)
    own = search.trials[search.best.trial].broken_seeds if search.best else 0
    seeds = f"{counted(lost, 'seed')} of ranked trials broke" + (
        f", {own} of them the best trial’s." if own else "."
    )
    return sentences(
        f"Of {counted(len(search.trials), 'trial')}: {listed(parts)}." if parts else None,
        seeds if lost else None,
    )


def search_step(model: Model, search: SearchReading, digits: Digits) -> Step:
    if model.next_step is NextStep.FIX_TRAINING:
        return Step(
            "Every trial broke",
            "Every trial failed, diverged or never learnt. Get one run to train before searching again.",
        )
    if model.next_step is NextStep.KEEP_RUNNING:
        return Step("No trial has finished", "No trial has finished, so none can be ranked yet.")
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
        "More trials are unlikely to beat them."
        if search.more_trials in ("unlikely", "none_left")
        else "Nothing shows that more trials would beat them."
    )
    return Step("Use the best settings", f"Use the best settings found. {reason}")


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
