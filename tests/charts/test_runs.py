import numpy as np
import pytest
from support import logged

import lcreport
from lcreport.pages.cards import model_cards
from lcreport.pages.comparison import comparison_cards

T = np.linspace(0, 1, 200)
NOT_LINES = {"grid", "axis", "zone", "backing", "caret"}


def card_of(curves, printed=False, **settings):
    return model_cards(lcreport.build(curves, **settings).data, 0, printed=printed)[0]


def texts(scene):
    return [label.text for label in scene.labels]


def random_run(seed):
    """A steep opening, a slow tail that may turn, a gap, noise and a target."""
    rng = np.random.default_rng(seed)
    val = 1 + 10 ** rng.uniform(0, 3) * np.exp(-60 * T) + rng.uniform(-0.3, 0.3) * (T - 0.3) * (T > 0.3)
    train = val - rng.uniform(0, 0.6) * T
    noise = 1 + rng.choice([0, 0.002, 0.03]) * rng.normal(size=(2, len(T)))
    budget = 400 if rng.random() < 0.3 else None
    return lcreport.iteration_curve(
        train * noise[0], val * noise[1], target=rng.uniform(0.8, 1.2), budget=budget
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_cited_change_is_visible_and_no_label_covers_a_line(seed):
    curve = random_run(seed)
    scene = card_of(curve).scene
    if curve.verdict in ("still_improving", "overfitting", "getting_worse"):
        (bracket,) = scene.lines["bracket"]
        assert abs(bracket[0][1] - bracket[-1][1]) >= 9
    lines = [line for role in scene.lines.keys() - NOT_LINES - {"bracket"} for line in scene.lines[role]]
    inside = [label for label in scene.labels if label.y < scene.frame.bottom]
    assert [label.text for label in inside if any(map(label.box.is_crossed_by, lines))] == []
    assert "zone" in scene.lines


def test_training_far_from_a_close_view_leaves_the_legend_for_a_small_chart():
    card = card_of(lcreport.iteration_curve(0.2 - 0.1 * T, 1.05 - 0.05 * T))
    assert "Training" not in texts(card.scene)
    assert texts(card.panels[0].scene)[0] == "Loss, whole run"
    assert {"small-train", "small-val"} <= card.panels[0].scene.lines.keys()


def test_a_hypothetical_early_stop_is_no_event():
    curve = logged("overfitting")
    assert curve.early_stop is not None
    assert "event" not in card_of(curve).scene.lines


def test_other_metrics_and_the_learning_rate_are_small_charts():
    log = {"epoch": range(200), "val_loss": 2 - T, "val_accuracy": 0.5 + 0.3 * T, "lr": 1 - T}
    titles = [texts(panel.scene)[0] for panel in card_of(log).panels]
    assert titles == ["Accuracy", "Learning rate"]


def test_seeds_have_a_band_on_the_card_and_in_the_comparison():
    curves = [
        lcreport.iteration_curve(None, level + seed / 50 + np.exp(-5 * T), name=name, seed=seed)
        for name, level in (("a", 1.0), ("b", 1.2))
        for seed in range(3)
    ]
    assert "±1 SD, 3 seeds" in texts(card_of(curves).scene)
    (card,) = comparison_cards(lcreport.build(curves).data)
    assert {"rank-1-band", "rank-2-band"} <= card.scene.lines.keys()
    assert card.table.rows[1][-1].startswith("+0.200 ± 0.04")


def test_a_single_spike_survives_thinning():
    values = 1 + np.exp(-np.arange(1_000_000) / 1e4) + np.random.default_rng(0).normal(0, 0.01, 1_000_000)
    values[612_345] = 7.5
    scene = card_of(lcreport.iteration_curve(values)).scene
    assert sum(map(len, scene.lines["train-raw"])) < 400
    assert "7.5, off scale" in texts(scene)


def test_a_blow_up_leaves_the_run_before_it_readable():
    train = np.concatenate([0.4 + np.exp(-np.arange(70) / 15), np.geomspace(1, 1e16, 25), np.full(5, np.nan)])
    scene = card_of(lcreport.iteration_curve(train, train[:70] + 0.05, val_steps=range(70))).scene
    assert "1e16, off scale" in texts(scene)
    assert np.ptp([y for _, y in scene.lines["val"][0]]) > 40


@pytest.mark.parametrize("printed", [False, True])
def test_a_thinned_table_says_so_and_holds_the_steps_that_the_text_names(printed):
    steps = np.arange(1000)
    curve = lcreport.iteration_curve(1 / (steps + 1), 1 + (steps - 123) ** 2 / 1e6)
    table = card_of(curve, printed).table
    assert table.full_caption() == f"{len(table.rows)} of 1,000 rows."
    named = {0, curve.best.x, curve.onset, curve.early_stop.x, 999}
    assert named <= {float(row[0]) for row in table.rows}
