import re

import numpy as np
import pytest
from support import CASES, SIZES, folds, logged, sized

import lcreport
from lcreport.pages.cards import model_cards
from lcreport.wording.overview import headline

GROWING = 0.95 - 4 / np.sqrt(SIZES)


def said(curve, **settings):
    card = model_cards(lcreport.build(curve, **settings).data, 0)[0]
    return {say.label: f"{say.headline} {say.text}" for say in card.says}


def test_rows_and_cost_to_the_target_are_ranges():
    text = said(sized(GROWING, 0.96, target=0.9), cost_per_row=2, currency="EUR")["Forecast"]
    assert re.search(r"About [\d,]+ rows \([\d,]+ to [^)]+\) should reach the target", text)
    assert re.search(r"would cost about [\d,]+ EUR \([\d,]+ to [^)]+\)", text)


def test_an_unreachable_target_and_a_far_forecast_are_marked():
    text = said(sized(0.7, target=0.99), forecast_at=[64_000, 10**6])["Forecast"]
    assert "No size within 32×" in text
    assert re.search(r"With 64,000 rows \(20×\), [^W]*as a hypothesis", text)
    assert "No forecast at 1,000,000" in text


def test_the_pinned_power_law_of_the_worked_table():
    text = said(CASES / "variance-limited.csv", target=0.1, floor=0.09)["Forecast"]
    assert "pinned floor 0.09" in text
    assert "α = 0.68" in text


def test_shares_are_forecast_as_multiples():
    cards = said(sized(GROWING, 0.96, target=0.9, sizes=[size / 3200 for size in SIZES]))
    assert "100% of the data" in cards["Reading"]
    assert "With 4× the data" in cards["Forecast"]
    assert not re.search(r"\d rows", " ".join(cards.values()))


def test_fit_times_give_the_cost_of_training():
    seconds = np.repeat(10 * (np.array(SIZES)[:, None] / 3200) ** 2, 5, axis=1)
    curve = lcreport.size_curve(SIZES, folds(GROWING + 0.02), folds(GROWING), seconds)
    assert "One fit on 13,000 rows would take about 3 minutes" in said(curve)["Forecast"]


def test_validation_above_training_is_not_called_met():
    assert "better than training" in (text := said(sized(0.85, 0.8))["Reading"])
    assert "have met" not in text


def test_validation_below_the_training_loss_is_explained():
    train = 0.5 + np.exp(-np.arange(60) / 3)
    assert "dropout" in said(lcreport.iteration_curve(train, train - 0.1))["Reading"]


def test_early_stopping_is_replayed():
    curve = lcreport.iteration_curve(
        None, [1, 0.9, 0.8, 0.7, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8], steps=range(1, 11)
    )
    text = said(curve, patience=3)["Best"]
    assert all(part in text for part in ("at epoch 4", "optimistic", "ended at epoch 7", "saved 30%"))


def test_one_point_is_no_failure():
    assert "One point has been measured" in said(sized(np.array([0.8]), sizes=[100]))["Reading"]


@pytest.mark.parametrize(
    ("curves", "sentence"),
    [
        (
            [sized(target=0.8), sized(target=0.7), sized(target=0.99)],
            "2 of 3 meet their target, 1 needs a decision.",
        ),
        ([sized(target=0.8), logged("diverged")], "1 of 1 with a target meets it, 1 needs a decision."),
        ([sized()], "1 model without a target, none needs a decision."),
    ],
)
def test_the_first_sentence(curves, sentence):
    assert headline(lcreport.build(curves).data) == sentence


@pytest.mark.parametrize(("parameter", "setting"), [("depth", "depth = 2"), (None, "2")])
def test_the_best_value_is_named_only_where_the_parameter_is(parameter, setting):
    scores = folds([0.7, 0.9, 0.8])
    curve = lcreport.parameter_curve([1, 2, 3], scores, scores, parameter=parameter)
    assert said(curve)["Reading"].startswith(f"The best value is {setting}.")


@pytest.mark.parametrize(("unit", "span"), [("epoch", "epochs 0 to 59"), ("batch", "batches 0 to 59")])
def test_a_logs_span_is_in_the_plural(unit, span):
    assert span in model_cards(lcreport.build(logged("flat", x_name=unit)).data, 0)[0].facts
