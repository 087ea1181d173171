"""A whole report as one page."""

from typing import Any

from lcreport.charts.pdf import Drawings
from lcreport.core.report import StoredReport
from lcreport.pages import closing, figures, summary
from lcreport.pages.cards import all_cards
from lcreport.pages.comparison import comparison_cards
from lcreport.pages.environment import render
from lcreport.pages.tables import BRIEF_ROWS
from lcreport.pages.theme import Theme
from lcreport.wording import gate, overview
from lcreport.wording.numbers import long_date
from lcreport.wording.text import one_line, shortened, shortened_apart


def review_page(
    report: StoredReport,
    theme: Theme,
    *,
    drawings: Drawings | None = None,
    template: str = "report.html.j2",
    **extra: Any,
) -> str:
    """With `drawings` the page is for print, and its charts are added to them."""
    return render_page(
        template,
        report,
        theme,
        drawings=drawings,
        cards=all_cards(report, printed=drawings is not None),
        comparisons=comparison_cards(report),
        method=closing.method(report),
        provenance=closing.provenance(report),
        exclusions=closing.exclusions(report),
        **first_page(report, drawings),
        **extra,
    )


def first_page(report: StoredReport, drawings: Drawings | None = None) -> dict[str, Any]:
    return {
        "headline": overview.headline(report),
        "standing": overview.standing(report),
        "short_names": shortened_apart([one_line(model.name) for model in report.models], 60),
        "since": overview.since(report),
        "rows": summary.rows(report),
        "absences": summary.absences(report),
        "waivers": gate.waivers(report),
        "thumbnail": lambda index: figures.thumbnail(report, index, drawings),
    }


def render_page(
    template: str, report: StoredReport, theme: Theme, *, drawings: Drawings | None = None, **context: Any
) -> str:
    """Render with what every page may use."""
    return render(
        template,
        theme,
        report=report,
        printed=drawings is not None,
        chart=lambda card: figures.chart(card, drawings),
        panel=lambda small: figures.panel(small, drawings),
        brief_rows=BRIEF_ROWS,
        long_date=long_date,
        short=lambda text, most: shortened(one_line(text), most),
        **context,
    )
