"""How the models that share a metric compare."""

from collections.abc import Sequence

from lcreport.base.english import counted, listed
from lcreport.core.model import Model
from lcreport.core.readings import SizeReading
from lcreport.core.report import Comparison
from lcreport.wording.evidence import amount, size_text
from lcreport.wording.text import sentences, shortened

MOST_CROSSOVERS = 4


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
