"""The card of a search."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from lcreport.analysis.search.ranges import Range
from lcreport.charts.search import grid_chart, grid_of, ranked_chart
from lcreport.charts.search_panels import runs_panel, setting_panel
from lcreport.charts.thumbnails import skeleton
from lcreport.core.search import BestTrial, SearchReading
from lcreport.pages.bodies.parts import Body, CardCurves, Panel, Paragraph
from lcreport.pages.downloads import Download, download
from lcreport.pages.tables import DataTable
from lcreport.wording import search as words
from lcreport.wording.numbers import Digits, digits_of
from lcreport.wording.text import shortened, shortened_apart

MOST_RANKS = 8
MOST_COLUMNS = 4  # settings in the table; the download has all
MOST_PANELS = 11


def search_body(card: CardCurves[SearchReading]) -> Body:
    search, best = card.curve, card.curve.best
    digits = digits_of(search)
    names = [parameter.name for parameter in search.parameters] or search.setting_names
    ranges = [Range(name, search.trials) for name in names]
    if grid := grid_of(search, ranges):
        scene = grid_chart(search, *grid, digits)
    else:
        scene = ranked_chart(search, best, digits) if best else skeleton()
    rows = {"Unranked": words.unranked(search)}
    if best:
        rows = {
            "Metrics": words.other_metrics([other for other in card.others if not other.counts]),
            "Settings": words.what_matters(search),
            "Outlook": words.outlook(search, digits),
        } | rows
    return Body(
        scene,
        digits,
        words.facts(search),
        words.read_box(search),
        _ranking(search, best, names, digits) if best else None,
        [Paragraph(label, "", text) for label, text in rows.items() if text],
        list(_panels(search, best, ranges)) if best else [],
    )


def trial_numbers(searches: Sequence[SearchReading]) -> Download:
    """Every trial, with all its settings and its score in each metric."""
    search = searches[0]
    names = search.setting_names
    scores = [{tuple(t.params.items()): t.value for t in one.trials if t.score} for one in searches]
    rows = (
        (
            *(
                str(value) if value is None else value
                for value in (trial.params.get(name, "") for name in names)
            ),
            trial.state,
            *(by_trial.get(tuple(trial.params.items())) for by_trial in scores),
        )
        for trial in (*search.ranked, *(trial for trial in search.trials if trial.state != "complete"))
    )
    found = download([*names, "state", *(one.metric for one in searches)], rows)
    return found._replace(label="Download every trial (CSV)")


def _ranking(search: SearchReading, best: BestTrial, names: Sequence[str], digits: Digits) -> DataTable:
    ranked = search.ranked
    top, shown = ranked[:MOST_RANKS], names[:MOST_COLUMNS]
    has_spread = any(trial.score and trial.score.val.sd is not None for trial in top)
    rows = [
        (
            f"{rank} tie" if trial.params in best.ties else str(rank),
            *(
                shortened(words.setting_text(trial.params[name]), 18) if name in trial.params else "–"
                for name in shown
            ),
            digits.stat(trial.score.val if trial.score else None),
        )
        for rank, trial in enumerate(top, 1)
    ]
    heads = shortened_apart([words.name_text(name) for name in shown], 16)
    caption = f"The best {len(top)} of {len(ranked):,}." if len(ranked) > len(top) else ""
    return DataTable(
        ["Rank", *heads, "Score ± SD" if has_spread else "Score"], rows, 0, is_summary=True, caption=caption
    )


def _panels(search: SearchReading, best: BestTrial, ranges: Sequence[Range]) -> Iterator[Panel]:
    shares = {parameter.name: words.share_text(parameter) for parameter in search.parameters}
    for tried in ranges[:MOST_PANELS]:
        share = shares.get(tried.name, "")
        alt = f"{search.metric} against {words.name_text(tried.name)}"
        alt += f", which explains {share} of the differences." if share else "."
        if tried.name in best.params:
            alt += f" The best trial has {words.setting_text(best.params[tried.name])}."
        yield Panel(setting_panel(search, best, tried, share), alt)
    drawn = takewhile(lambda trial: trial.line and len(trial.line.x) > 1, search.ranked)
    if lines := [trial.line for trial in drawn if trial.line][:3]:
        yield Panel(runs_panel(search, lines), f"{search.metric} of the best runs, by {search.x_name}.")
