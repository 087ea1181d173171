"""How the models that share a metric compare."""

from collections.abc import Sequence

from lcreport.analysis.model.comparison import leaves_out_other_tasks, ranked_level
from lcreport.analysis.stats.differences import Difference
from lcreport.base.english import counted, listed
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.readings import SizeReading
from lcreport.core.report import Comparison
from lcreport.core.results import Measure
from lcreport.core.training import IterationReading
from lcreport.wording.evidence import amount, size_text, with_noise
from lcreport.wording.numbers import Digits, digits_of
from lcreport.wording.text import sentences, shortened

MOST_CROSSOVERS = 4
_OTHER_TASKS = (
    "Runs that seem to be on another task are left out; give models one task to rank them together."
)


def ranked_score(curve: Reading) -> str:
    digits = digits_of(curve)
    if curve.is_unfinished and (expected := ranked_level(curve, 1.0)):
        return f"{digits(expected.value)}, forecast"
    return with_noise(curve.level, digits) if curve.level else "–"


def behind(apart: Difference | None, digits: Digits) -> str:
    if apart is None:
        return "–"
    return digits.signed(apart.value) + (
        f" ± {digits(apart.noise)}" if apart.noise and digits.shows(apart.noise) else ""
    )


def ranking(
    comparison: Comparison, models: Sequence[Model], differences: Sequence[Difference | None]
) -> tuple[str, str]:
    """Who leads, and who overtakes whom. `differences` are each standing's from the first."""

    def name(index: int) -> str:
        return shortened(models[index].name, 60)

    leaders = [name(standing.model) for standing in comparison.standings if standing.rank == 1]
    first, second = (models[standing.model].curves[standing.curve] for standing in comparison.standings[:2])
    margin = differences[1]
    if len(leaders) == 1 and margin:
        by = with_noise(Measure(abs(margin.value), margin.noise), digits_of(first))
        headline = f"{leaders[0]} leads {shortened(second.name, 60)} by {by}"
        headline += ", beyond noise and tolerance." if margin.firm else ", but another seed could undo that."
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
    sizes = {level.size for curve in curves.values() if (level := ranked_level(curve, 1.0))}
    return headline, sentences(
        *crossings[:MOST_CROSSOVERS],
        f"The JSON report lists {counted(more, 'more crossover')}." if more > 0 else None,
        "Each is ranked at its own largest size, and those differ." if len(sizes) > 1 else None,
        *_basis([curve for curve in curves.values() if isinstance(curve, IterationReading)]),
        _OTHER_TASKS if leaves_out_other_tasks(comparison, models) else None,
    )


def _basis(runs: Sequence[IterationReading]) -> list[str]:
    if not runs:
        return []
    averaged = ", averaged over its seeds" if any(run.seeds > 1 for run in runs) else ""
    text = [f"Each is ranked by its best validation value{averaged}."]
    if any(run.is_unfinished for run in runs):
        text.append("An unfinished run is ranked by its forecast.")
    return text
