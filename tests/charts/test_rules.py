import numpy as np
import pytest
from support import FIVE, SAMPLE, sized

import lcreport
from lcreport.charts.palette import DARK, INKS, LIGHT, PENS, colours, contrast
from lcreport.charts.scene import Box
from lcreport.pages.cards import model_cards
from lcreport.pages.comparison import comparison_cards

MARKS = [
    "train",
    "val",
    "target",
    "forecast",
    "before",
    "event",
    "bracket",
    *(f"rank-{n}" for n in range(1, 7)),
]


def card_of(curve, **settings):
    return model_cards(lcreport.build(curve, **settings).data, 0)[0]


def texts(card):
    return [label.text for label in card.scene.labels]


@pytest.mark.parametrize("theme", [LIGHT, DARK])
@pytest.mark.parametrize("ground", ["paper", "wash"])
def test_contrast(theme, ground):
    assert min(contrast(theme[PENS[role].stroke], theme[ground]) for role in MARKS) >= 3
    assert min(contrast(theme[ink], theme[ground]) for ink in (*INKS.values(), "accent", "val")) >= 4.5


@pytest.mark.parametrize("accent", ["#ffff00", "#000033", "#808080"])
@pytest.mark.parametrize("dark", [False, True])
def test_any_accent_stays_readable(accent, dark):
    theme = colours(accent, dark=dark)
    assert contrast(theme["accent"], theme["paper"]) >= 4.5


@pytest.mark.parametrize("roles", [MARKS[:6], ["target", *MARKS[7:]]])
def test_lines_that_share_a_chart_differ_in_their_dashes(roles):
    assert len({PENS[role].dash for role in roles}) == len(roles)


def test_a_far_target_becomes_a_caret_and_a_near_one_a_rule():
    report = lcreport.build(FIVE, metric="r2", target=0.86).data
    scenes = {model.name: model_cards(report, index)[0].scene for index, model in enumerate(report.models)}
    assert [name for name, scene in scenes.items() if "caret" in scene.lines] == ["Logistic regression"]
    assert [name for name, scene in scenes.items() if "target" not in scene.lines] == ["Logistic regression"]


def test_a_wild_first_point_is_marked_off_scale():
    card = card_of(sized(np.array([-80, 0.5, 0.6, 0.65, 0.7, 0.72, 0.73, 0.74]), 0.8, metric="r2"))
    assert "−80, off scale" in texts(card)
    assert "0.6" in texts(card)


def test_x_labels_both_ends_and_turns_logarithmic():
    linear, doubling = texts(card_of(sized())), texts(card_of(sized(sizes=[16 * 2**n for n in range(8)])))
    assert {"400", "3,200", "Training rows"} <= set(linear)
    assert "3,000" not in linear
    assert {"16", "2,048", "Training rows, log scale"} <= set(doubling)


def test_the_legend_says_which_band():
    assert "±1 SD, 5 folds" in texts(card_of(sized()))
    assert "±1 SE, 5 folds" in texts(card_of(sized(), band="se"))


def test_a_logs_table_includes_its_best_row_and_both_ends():
    steps = np.arange(1000)
    table = card_of(lcreport.iteration_curve(1 / (steps + 1), 1 + (steps - 123) ** 2 / 1e6)).table.at_most(16)
    assert len(table.rows) == 16
    assert [table.rows[at][0] for at in (0, table.best, -1)] == ["0", "123", "999"]


def test_forty_models_give_six_patterns_and_a_field():
    report = lcreport.build([sized(0.5 + n / 100, name=f"Model {n}") for n in range(40)]).data
    (card,) = comparison_cards(report)
    assert len(card.table.rows) == 40
    assert {"Model 39", "Model 34", "34 others"} <= set(texts(card))


def test_a_range_with_zero_and_tiny_values_is_spread_evenly():
    stops = card_of(
        lcreport.parameter_curve([0, 1e-6, 1e-4, 0.01, 1, 100], None, [1, 2, 3, 2, 1, 0])
    ).scene.stops
    assert np.diff(stops) == pytest.approx(stops[1] - stops[0])


def test_long_category_names_are_numbered():
    card = card_of(
        lcreport.parameter_curve([f"HistGradientBoosting {n}" for n in "abcd"], None, [1, 2, 3, 2])
    )
    assert {"1", "4"} <= set(texts(card))
    assert card.table.rows[3][0] == "4. HistGradientBoosting d"


def test_the_targets_label_moves_along_to_hide_no_point():
    card = card_of(SAMPLE / "curves" / "digit-naive-bayes.json", target=0.95)
    (box,) = [label.box for label in card.scene.labels if label.text == "Target 0.950"]
    dots = [dot for role in ("train-dot", "val-dot") for (dot,) in card.scene.lines[role]]
    assert [(x, y) for x, y in dots if box.holds(Box(x, y, x, y))] == []
