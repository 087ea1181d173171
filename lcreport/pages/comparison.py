"""A card for each group of models that share a metric."""

from collections import Counter

from lcreport.analysis.model.comparison import behind_best
from lcreport.base.english import counted
from lcreport.charts.comparison import comparison_chart
from lcreport.core.report import Comparison, StoredReport
from lcreport.pages.bodies.parts import Paragraph
from lcreport.pages.cards import Card
from lcreport.pages.tables import DataTable
from lcreport.wording.evidence import direction
from lcreport.wording.labels import KINDS
from lcreport.wording.numbers import digits_of
from lcreport.wording.ranking import behind, ranked_score, ranking
from lcreport.wording.text import sentences, shortened_apart

MOST_MODELS = 40


def comparison_cards(report: StoredReport) -> list[Card]:
    return [_card(report, comparison, f"c{number}") for number, comparison in enumerate(report.comparisons)]


def _card(report: StoredReport, comparison: Comparison, card_id: str) -> Card:
    standings = comparison.standings[:MOST_MODELS]
    curves = [report.models[standing.model].curves[standing.curve] for standing in standings]
    first = curves[0]
    sharing = Counter(standing.rank for standing in comparison.standings)
    names = shortened_apart([curve.name for curve in curves], 48)
    differences = behind_best(comparison, report.models)
    rows = [
        (
            name,
            f"={standing.rank}" if sharing[standing.rank] > 1 else str(standing.rank),
            ranked_score(curve),
            behind(apart, digits_of(curve)),
        )
        for name, standing, curve, apart in zip(names, standings, curves, differences, strict=False)
    ]
    count = len(comparison.standings)
    name = f"{comparison.task}: {comparison.metric}" if comparison.task else comparison.metric
    headline, text = ranking(comparison, report.models, differences)
    return Card(
        id=card_id,
        name=name,
        kind=f"{KINDS[first.kind]}s compared",
        facts=[
            direction(first),
            f"the best {MOST_MODELS} of {count:,} models" if count > MOST_MODELS else counted(count, "model"),
        ],
        scene=comparison_chart(curves, report.style.band).scene,
        alt=sentences(f"Validation {name} of {count} models.", headline, text),
        table=DataTable(["Model", "Rank", "Validation", "Against best"], rows),
        says=[Paragraph("Ranking", headline, text)],
    )
