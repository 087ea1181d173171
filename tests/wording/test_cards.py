import re

import numpy as np
import pytest
from support import CASES, SIZES, folds, logged, sized

import lcreport
from lcreport.pages.cards import model_cards
from lcreport.wording.overview import headline, standing
from lcreport.wording.text import shortened_apart

GROWING = 0.95 - 4 / np.sqrt(SIZES)


def said(curve, **settings):
    card = model_cards(lcreport.build(curve, **settings).data, 0)[0]
    return {say.label: f"{say.headline} {say.text}" for say in (card.lead, *card.says)}


@pytest.mark.parametrize(("target", "has_upper_end"), [(0.882, True), (0.93, False)])
def test_rows_and_cost_to_the_target_are_a_range_or_a_least_figure(target, has_upper_end):
    curve = sized(GROWING, 0.96, sd=0.001, target=target)
    assert (curve.forecast.rows_to_target.high is not None) == has_upper_end
    text = " ".join(said(curve, cost_per_row=2, currency="EUR").values())
    figure = r"about [\d,]+ {} \([\d,]+ to [\d,]+\)" if has_upper_end else r"at least [\d,]+ {}\."
    assert re.search("takes " + figure.format("rows"), text)
    assert re.search("costs " + figure.format("EUR"), text)


def test_an_unreachable_target_and_a_far_forecast_are_marked():
    text = said(sized(0.7, target=0.99), forecast_at=[64_000, 10**6])["Forecast"]
    assert "No size within 32×" in text
    assert re.search(r"64,000 rows gives [^;]*as a hypothesis", text)
    assert "No forecast at 1,000,000" in text


def test_the_pinned_power_law_of_the_worked_table_stands_with_the_data():
    card = model_cards(lcreport.build(CASES / "variance-limited.csv", target=0.1, floor=0.09).data, 0)[0]
    assert re.fullmatch(r"Fitted curve: error = 0.090+ \(pinned\) \+ [\d.]+ / size\^0.68", card.table.caption)


def test_a_curve_of_model_sizes_never_speaks_of_rows():
    table = {"parameters": [10**6 * 2**n for n in range(6)], "val_loss": [2 + 2 / 1.3**n for n in range(6)]}
    cards = said(table)
    assert cards["Next step"].startswith("Add capacity. Grow the model towards 130,000,000 parameters")
    assert not re.search("rows|data", " ".join(cards.values()))


def test_shares_are_forecast_as_multiples():
    cards = said(sized(GROWING, 0.96, target=0.9, sizes=[size / 3200 for size in SIZES]))
    assert "50% of the data" in cards["Trend"]
    assert "4× gives" in cards["Forecast"]
    assert not re.search(r"\d rows", " ".join(cards.values()))


def test_fit_times_give_the_cost_of_training():
    seconds = np.repeat(10 * (np.array(SIZES)[:, None] / 3200) ** 2, 5, axis=1)
    curve = lcreport.size_curve(SIZES, folds(GROWING + 0.02), folds(GROWING), seconds)
    assert "One fit on 13,000 rows would take about 3 minutes" in said(curve)["Forecast"]


def test_validation_above_training_is_not_called_met():
    assert said(sized(0.85, 0.8))["Reading"].strip() == "Validation is flat and better than training."


def test_validation_below_the_training_loss_is_explained():
    train = 0.5 + np.exp(-np.arange(60) / 3)
    assert "dropout" in said(lcreport.iteration_curve(train, train - 0.1))["Reading"]


def test_one_point_is_no_failure():
    assert "One point has been measured" in said(sized(np.array([0.8]), sizes=[100]))["Reading"]


@pytest.mark.parametrize(
    ("curves", "sentence"),
    [
        (
            [sized(target=0.8, name="A"), sized(target=0.7, name="B"), sized(target=0.99, name="C")],
            "1 of 3 models needs a decision: C. Targets, by model: 2 met, 1 missed.",
        ),
        (
            [sized(target=0.99, name="A"), logged("diverged", name="B")],
            "2 of 2 models need a decision: B and A. Targets, by model: 1 missed.",
        ),
        ([sized()], "No model needs a decision. No target was tested."),
    ],
)
def test_the_first_sentence(curves, sentence):
    report = lcreport.build(curves).data
    assert f"{headline(report)} {standing(report)}" == sentence


@pytest.mark.parametrize(("parameter", "setting"), [("depth", "depth = 2"), (None, "2")])
def test_the_best_value_is_named_only_where_the_parameter_is(parameter, setting):
    scores = folds([0.7, 0.9, 0.8])
    curve = lcreport.parameter_curve([1, 2, 3], scores, scores, parameter=parameter)
    assert said(curve)["Reading"].startswith(f"The best value is {setting}.")


@pytest.mark.parametrize(("unit", "span"), [("epoch", "epochs 0 to 59"), ("batch", "batches 0 to 59")])
def test_a_logs_span_is_in_the_plural(unit, span):
    assert span in model_cards(lcreport.build(logged("flat", x_name=unit)).data, 0)[0].facts


@pytest.mark.parametrize("most", [20, 32, 60])
def test_long_names_that_differ_anywhere_stay_apart(most):
    names = [
        f"{'resnet50_imagenet_' * 3}lr{rate}_{'augmented_' * 5}{tail}" for rate in (1, 2, 30) for tail in "ab"
    ]
    short = shortened_apart([*names, names[0], "plain"], most)
    assert (len(set(short)), short[0], short[-1]) == (7, short[-2], "plain")
    assert max(map(len, short)) <= most
