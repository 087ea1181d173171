"""The parameter chart: lines over numbers, bars over categories, and the best values marked."""

from collections.abc import Sequence

from lcreport.charts.folds import Sides
from lcreport.charts.plot import TICK_SPACE, Chart, Plot, join_target
from lcreport.charts.scales import is_geometric
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.readings import BestValue, ParameterReading
from lcreport.wording.parameter import value_text
from lcreport.wording.text import one_line

NARROWEST_PLOT = 350
SIDE_OFFSET = {"train": -9, "val": 0}


def parameter_chart(curve: ParameterReading, best: BestValue, band: str) -> Chart:
    values = [point.x for point in curve.points]
    numbers = [value for value in values if not isinstance(value, str)]
    sides = Sides(curve, band)
    ranked = sorted(range(len(values)), key=lambda position: -curve.sign * curve.points[position].val.mean)
    window = sides.window(ranked[: max(2, len(ranked) * 3 // 4)])
    legend = sides.legend() if numbers else _category_legend(sides)
    legend += [*join_target(window, curve), ("ring", "As good as the best")]
    plot = Plot(window, curve.metric, legend)

    title = fitted(curve.parameter, 190)
    if numbers and numbers[0] <= 0 and is_geometric([number for number in numbers if number > 0]):
        # Neither scale holds both 0 and 1e-6, so the values stand evenly, in their order.
        xs = _slots(
            plot, [value_text(number) for number in numbers], f"{title}, in order", values.index(best.x)
        )
        sides.draw(plot, xs)
    elif numbers:
        x = plot.x_axis((numbers[0], numbers[-1]), title, value_text, log=is_geometric(numbers))
        xs = [x(number) for number in numbers]
        sides.draw(plot, xs)
    else:
        names = [str(value) for value in values]
        if are_numbered(names):
            names, title = (
                [str(number) for number in range(1, len(names) + 1)],
                f"{title}, as numbered in the table",
            )
        xs = _slots(plot, names, title, values.index(best.x))
        _bars(plot, sides, xs)
    plot.scene.stops = xs
    plot.target(curve)
    for place, point in zip(xs, curve.points, strict=True):
        if point.x in best.within_one_se and plot.shows(plot.y(point.val.mean)):
            plot.scene.rings["ring"].append((place, plot.y(point.val.mean), 5))
    plot.label_point(f"Best {plot.digits(best.y)}", xs[values.index(best.x)], plot.y(best.y))
    return plot.chart()


def _category_legend(sides: Sides) -> list[tuple[str, str]]:
    """Categories have no order, so no line joins them: the sides differ by the shape of their mark."""
    shapes = {"train": "train-square", "val": "val-dot"}
    return [(shapes.get(role, role), text) for role, text in sides.legend("val-bar")]


def are_numbered(names: Sequence[str]) -> bool:
    """Whether categories' names are too wide for the axis, so that numbers stand for them."""
    return max(map(room_for, names)) + TICK_SPACE + 3 > NARROWEST_PLOT / len(names)


def _slots(plot: Plot, names: list[str], title: str, best: int) -> list[float]:
    frame = plot.frame
    slot = (frame.right - frame.left - 16) / len(names)
    xs = [frame.left + 10 + slot * (position + 0.5) for position in range(len(names))]
    plot.x_labels([(xs[at], one_line(names[at])) for at in (best, *range(len(names)))], title, frame.right)
    return xs


def _bars(plot: Plot, sides: Sides, xs: Sequence[float]) -> None:
    for role, spreads in sides.spreads.items():
        for spread in spreads:
            x, y = xs[spread.position] + SIDE_OFFSET[role], plot.y(spread.mean)
            if plot.shows(y):
                plot.bar(f"{role}-bar", x, plot.y(spread.low), plot.y(spread.high))
                plot.scene.dots("val-dot" if role == "val" else "train-square", [(x, y)])
    sides.mark_off_scale(plot, xs)
