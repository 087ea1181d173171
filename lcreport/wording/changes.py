"""What changed since the baseline, and how the models compare."""

from collections.abc import Mapping, Sequence

from lcreport.analysis.model.changes import basis_of, verdict_is_news
from lcreport.base.english import counted, listed
from lcreport.core.readings import Reading, SizeReading
from lcreport.core.report import Before, Change, Comparison, Model
from lcreport.wording.evidence import amount, size_text, tolerance
from lcreport.wording.labels import CHANGES, KINDS, verdict_label
from lcreport.wording.numbers import Digits, brief, long_date, whole
from lcreport.wording.text import capitalised, sentences, shortened

MOST_CROSSOVERS = 4


def since_baseline(
    change: Change, lead: Reading, labels: Mapping[str, str], digits: Digits
) -> tuple[str, str]:
    """A headline and its figures."""
    before, headline = change.before, CHANGES[change.status] + "."
    if before is None:
        return headline, "The baseline has no score for this model."
    if change.value is None:
        then = f"{before.metric} in percent" if before.percent else before.metric
        if before.kind != basis_of(lead):
            then += f" from a {KINDS.get(before.kind, 'training-only log')}"
        elif before.metric == lead.metric and before.higher_is_better != lead.higher_is_better:
            then += ", in the other direction"
        return headline, f"The baseline measured {then} ({brief(before.level.value, 4)})."
    noise = "" if change.noise is None else f"noise {digits.noise(change.noise)}, "
    moved = f"From {digits(before.level.value)} on {long_date(before.date)}, a change of {digits.signed(change.value)}"
    figures = f"{moved} ({noise}{tolerance(lead)})."
    others = [capitalised(text) + "." for text in other_changes(before, lead, labels, digits)]
    return headline, sentences(figures, *others)


def other_changes(before: Before, lead: Reading, labels: Mapping[str, str], digits: Digits) -> list[str]:
    """What else differs: a score means something else under another target or training size."""
    found = []
    if before.target != lead.target:
        found.append("target added" if before.target is None else f"target was {digits.exact(before.target)}")
    if isinstance(lead, SizeReading) and before.size not in (None, lead.points[-1].x):
        shares = lead.sizes_are_shares and (before.size or 0) <= 1
        found.append(
            f"size was {amount(lead, before.size or 0) if shares else whole(before.size or 0) + ' rows'}"
        )
    if verdict_is_news(before, lead):
        hedge = "" if before.firm else " (tentative)"
        found.append(f"verdict was {verdict_label(before.verdict, labels)}{hedge}")
    return found


def ranking(comparison: Comparison, models: Sequence[Model]) -> tuple[str, str]:
    """Who leads, and who overtakes whom."""

    def name(index: int) -> str:
        return shortened(models[index].name, 60)

    leaders = [name(standing.model) for standing in comparison.standings if standing.rank == 1]
    if len(leaders) == 1:
        headline = f"{leaders[0]} leads, beyond noise and tolerance."
    elif len(leaders) == len(comparison.standings):
        headline = "All are tied: none trails the best beyond noise and tolerance."
    else:
        headline = f"{listed(leaders, 5)} tie for first place, inside noise or tolerance."
    curves = {
        standing.model: models[standing.model].curves[standing.curve] for standing in comparison.standings
    }
    crossings = [
        f"{name(crossover.overtaker)} overtakes {name(crossover.overtaken)} between "
        f"{size_text(curve, crossover.after)} and {amount(curve, crossover.by)}."
        for crossover in comparison.crossovers
        if isinstance(curve := curves[crossover.overtaker], SizeReading)
    ]
    more = len(crossings) - MOST_CROSSOVERS
    sizes = {curve.points[-1].x for curve in curves.values() if isinstance(curve, SizeReading)}
    return headline, sentences(
        *crossings[:MOST_CROSSOVERS],
        f"The JSON report lists {counted(more, 'more crossover')}." if more > 0 else None,
        "Each is ranked at its own largest size, and those differ." if len(sizes) > 1 else None,
        None if sizes else "Each is ranked by its best validation value.",
    )
