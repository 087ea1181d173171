"""A search's main chart: its grid where it has two settings on one, and else its trials in order of rank."""

from collections.abc import Sequence

from lcreport.analysis.search.ranges import Range
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.charts.plot import WIDTH, Plot, join_target
from lcreport.charts.scales import Window, suits_log
from lcreport.charts.scene import Box, Scene, label_at
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.search import BestTrial, SearchReading, Trial
from lcreport.wording.numbers import Digits, brief, whole
from lcreport.wording.search import name_text, setting_text

MOST_DOTS = 120
MOST_ROWS, MOST_COLUMNS = 12, 40
LEAST_FILLED = 0.7  # of a grid's cells
GRID_TOP = 20


def score_window(search: SearchReading) -> Window:
    """The better half is always shown. Scores so poor that they would flatten it are left off."""
    values = [trial.value for trial in search.ranked]
    better = values[: max(2, len(values) // 2)]
    return Window(better, values, search.tolerance, log=suits_log(values, search.sign, 4))


def cross(scene: Scene, x: float, y: float, reach: float = 2.5) -> None:
    """The mark of a trial that broke."""
    scene.line("bracket", (x - reach, y - reach), (x + reach, y + reach))
    scene.line("bracket", (x - reach, y + reach), (x + reach, y - reach))


def ranked_chart(search: SearchReading, best: BestTrial, digits: Digits) -> Scene:
    ranked = search.ranked
    window = score_window(search)
    legend = [("val-dot", "Trial"), ("ring", "Best, or ties with it"), *join_target(window, search)]
    plot = Plot(window, search.metric, legend, taller=-40)
    x = plot.x_axis((1, len(ranked)), "Trials, best first", whole, whole_steps=True)
    points = [(x(rank), plot.y(trial.value)) for rank, trial in enumerate(ranked, 1)]
    shown = [at for at in spaced_by_rank(len(ranked), MOST_DOTS) if plot.shows(points[at][1])]
    plot.scene.dots("val-dot", [points[at] for at in shown])
    plot.scene.obstacles += [[(across, down + shift) for across, down in points] for shift in (-4, 4)]
    winners = [best.params, *best.ties]
    plot.scene.rings["ring"] += [(*points[at], 4.5) for at in shown if ranked[at].params in winners]
    plot.target(search)
    plot.mark_off_scale([(x(rank), trial.value) for rank, trial in enumerate(ranked, 1)])
    plot.label_point(f"Best {digits(best.y)}", *points[ranked.index(search.trials[best.trial])])
    return plot.chart().scene


def grid_of(search: SearchReading, ranges: Sequence[Range]) -> tuple[Range, Range] | None:
    """The settings of the rows and of the columns, where the trials fill most of a grid that fits."""
    if len(ranges) != 2 or any(len(trial.params) != 2 for trial in search.trials):
        return None
    rows, columns = sorted(ranges, key=lambda tried: len(tried.levels))
    if (
        len(columns.levels) <= MOST_ROWS and len(columns.levels) > 7
    ):  # as rows, they leave room for the scores
        rows, columns = columns, rows
    fits = len(rows.levels) <= MOST_ROWS and len(columns.levels) <= MOST_COLUMNS
    is_filled = len(search.trials) >= LEAST_FILLED * len(rows.levels) * len(columns.levels)
    return (rows, columns) if fits and is_filled else None


def grid_chart(search: SearchReading, rows: Range, columns: Range, digits: Digits) -> Scene:
    """Each cell holds its score or, where there is no room for that, a circle that grows with its rank."""
    row_names = [fitted(setting_text(level), 105) for level in rows.levels]
    left = max(map(room_for, row_names)) + 9
    width = (WIDTH - 2 - left) / len(columns.levels)
    height = min(34, max(17, 150 / len(rows.levels)))
    bottom = GRID_TOP + height * len(rows.levels)
    scene = Scene(WIDTH, bottom + 55)
    scene.frame = Box(left, GRID_TOP, WIDTH - 2, bottom)
    scene.labels.append(label_at(fitted(name_text(rows.name), 200), 1, 10.5))
    scene.labels.append(label_at(fitted(search.metric, 200), WIDTH - 2, 10.5, "end"))
    for row, name in enumerate(row_names):
        scene.labels.append(label_at(name, left - 5, bottom - height * (row + 0.5) + 4, "end"))
    for row in range(len(row_names) + 1):
        scene.line("grid", (left, bottom - height * row), (WIDTH - 2, bottom - height * row))
    _column_labels(scene, columns, width)

    def cell(trial: Trial) -> Box:
        x = left + width * columns.levels.index(trial.params[columns.name])
        y = bottom - height * rows.levels.index(trial.params[rows.name])
        return Box(x, y - height, x + width, y)

    ranked = search.ranked
    texts = [digits(trial.value) for trial in ranked]
    texts = [
        text if room_for(text) + 4 < width else brief(t.value, 2)
        for text, t in zip(texts, ranked, strict=True)
    ]
    has_room = all(room_for(text) + 4 < width for text in texts) and len(columns.levels) <= MOST_ROWS
    for rank, (trial, text) in enumerate(zip(ranked, texts, strict=True)):
        x, y = _centre(cell(trial))
        if has_room:
            scene.labels.append(
                label_at(text, x, y + 4, "middle", "note" if rank < len(ranked) / 3 else "tick")
            )
        else:
            largest = min(width, height) / 2 - 1
            scene.rings["hollow"].append((x, y, 0.6 + (largest - 0.6) * (1 - rank / len(ranked)) ** 1.5))
        if search.best and trial.params in (search.best.params, *search.best.ties):
            scene.line("val-band", *cell(trial).corners())
        if search.best and trial.params == search.best.params:
            _outline(scene, cell(trial))
    for trial in search.trials:
        if trial.state != "complete":
            _unranked_mark(scene, trial.state == "broken", *_centre(cell(trial)))
    _grid_legend(scene, search, has_circles=not has_room)
    return scene


def _centre(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def _outline(scene: Scene, box: Box) -> None:
    scene.line("val", *box.corners(), *box.corners()[:2])


def _unranked_mark(scene: Scene, broke: bool, x: float, y: float) -> None:
    if broke:
        cross(scene, x, y)
    else:
        scene.line("bracket", (x - 3, y), (x + 3, y))


def _column_labels(scene: Scene, columns: Range, width: float) -> None:
    frame, end = scene.frame, -10.0
    for column, level in enumerate(columns.levels):
        x = frame.left + width * (column + 0.5)
        text = (
            setting_text(level)
            if level in columns.numbers
            else fitted(setting_text(level), max(width - 6, 40))
        )
        half = room_for(text) / 2
        if x - half > end + (12 if width < 20 else 3) and x + half < WIDTH - 1:
            end = x + half
            scene.line("axis", (x, frame.bottom), (x, frame.bottom + 3.5))
            scene.labels.append(label_at(text, x, frame.bottom + 16, "middle"))
    title = fitted(name_text(columns.name), 300)
    scene.labels.append(label_at(title, (frame.left + frame.right) / 2, frame.bottom + 31, "middle"))


def _grid_legend(scene: Scene, search: SearchReading, *, has_circles: bool) -> None:
    x, y = 2.0, scene.height - 5
    entries = {
        "Best": search.best is not None,
        "Ties with it": bool(search.best and search.best.ties),
        "Larger is better": has_circles,
        "Broke": search.count("broken") > 0,
        "Did not finish": search.count("pruned") + search.count("unfinished") > 0,
    }
    for text in filter(entries.__getitem__, entries):
        swatch = Box(x, y - 9, x + 12, y + 1)
        if text == "Best":
            _outline(scene, swatch)
        elif text == "Ties with it":
            scene.line("val-band", *swatch.corners())
        elif text == "Larger is better":
            scene.rings["hollow"].append((*_centre(swatch), 4))
        else:
            _unranked_mark(scene, text == "Broke", *_centre(swatch))
        scene.labels.append(label_at(text, x + 16, y))
        x += 28 + room_for(text)
