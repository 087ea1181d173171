"""Seeded random curves of every kind, scale and length must give a sound chart and an honest card."""

import math
import re
from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from support import SIZES, sized

import lcreport
from lcreport.charts.palette import PENS
from lcreport.charts.scene import Box
from lcreport.charts.svg import for_file
from lcreport.pages import summary
from lcreport.pages.cards import all_cards, model_cards
from lcreport.pages.comparison import comparison_cards

SIZE_SEEDS = range(40)
LINES = (
    "train",
    "val",
    "train-band",
    "val-band",
    "train-dot",
    "val-dot",
    "train-raw",
    "val-raw",
    "target",
    "forecast",
)

# Random curves have metrics whose direction nobody can know, which is asked about.
pytestmark = pytest.mark.filterwarnings("ignore:.*Is a higher or a lower")


def random_values(rng, count):
    t = np.linspace(0.02, 1, count)
    shape = rng.choice(["rising", "falling", "flat", "constant", "wild", "peak", "decades"])
    val = {
        "rising": 1 - 0.1 / np.sqrt(t),
        "falling": 0.3 + 0.1 / np.sqrt(t),
        "flat": np.full(count, 0.7),
        "constant": np.full(count, rng.choice([0.0, 1.0])),
        "wild": np.where(t == t[0], -500.0, 0.8 + 0.05 * t),
        "peak": 0.8 - (t - 0.5) ** 2,
        "decades": 10 ** (-4 * t),
    }[shape]
    noise = 0 if shape == "constant" else rng.choice([0, 0.001, 0.01, 0.1]) * np.abs(val)[:, None]
    train = (
        val
        + (shape != "constant") * rng.choice([0, 0.005, 0.2, -0.05]) * rng.choice([1, 0.2 / t[0]]) * t[0] / t
    )
    scale = rng.choice([-1, 1, 1]) * rng.choice([1, 1, 10.0 ** rng.integers(-6, 10)])
    width = rng.choice([1, 2, 5])
    train, val = (scale * (side[:, None] + noise * rng.normal(size=(count, width))) for side in (train, val))
    target = rng.choice([None, val[-1].mean(), val[-1].mean() + scale * rng.normal(0, 0.2), scale * 1000])
    return (
        None if rng.random() < 0.15 else train,
        val,
        {"target": target, "metric": rng.choice(["score", "error", "m"])},
    )


def random_curve(rng, kind, name):
    count = int(rng.choice([2, 3, 5, 8, 30, 500]))
    train, val, about = random_values(rng, count)
    spaced = [
        np.arange(1, count + 1) * rng.choice([1, 137, 10**7]),
        np.cumsum(np.geomspace(1, 1e6, count).round()),
    ]
    x = spaced[rng.integers(2)]
    if kind == "size":
        return lcreport.size_curve(x, train, val, name=name, **about)
    if kind == "parameter":
        values = [x * 1e-5, [f"option number {at}" for at in range(count)]][rng.integers(2)]
        return lcreport.parameter_curve(values, train, val, name=name, **about)
    if rng.random() < 0.2:
        val[rng.integers(count) :] = np.nan
    return lcreport.iteration_curve(
        None if train is None else train[:, 0], val[:, 0], steps=x, name=name, **about
    )


def random_report(kind, seed):
    rng = np.random.default_rng(seed)
    return lcreport.build([random_curve(rng, kind, f"Model {number}") for number in range(8)])


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("kind", ["size", "iteration", "parameter"])
def test_charts_are_finite_framed_and_legible(kind, seed):
    report = random_report(kind, seed).data
    for card in (*all_cards(report), *comparison_cards(report)):
        scene = card.scene
        markup = for_file(scene, card.name, card.alt)
        ElementTree.fromstring(markup)
        words = " ".join(
            [markup, *(say.text for say in card.says), *(" ".join(row) for row in card.table.rows)]
        )
        assert not re.search(r"\b(nan|inf|None)\b(?!:| needed)", words), card.name

        picture = Box(0, 0, scene.width, scene.height)
        for role, lines in scene.lines.items():
            for x, y in (point for line in lines for point in line):
                room = scene.frame if role in LINES and y < scene.frame.bottom + 10 else picture
                assert room.left - 0.01 <= x <= room.right + 0.01, (card.name, role)
                assert room.top - 0.01 <= y <= room.bottom + 0.01, (card.name, role)
        assert not [label.text for label in scene.labels if not picture.holds(label.box)], card.name
        assert not [(a.text, b.text) for a, b in combinations(scene.labels, 2) if a.box.overlaps(b.box)], (
            card.name
        )

        ticks = [label.text for label in scene.labels if label.anchor == "end" and label.role == "tick"]
        assert len(set(ticks)) == len(ticks) >= 2, card.name
        assert not scene.stops or len(scene.stops) == len(card.table.rows) + len(card.table.forecasts)


def hungry_curve(seed):
    """A curve a little short of its target and still rising, which `random_curve` all but never draws."""
    rng = np.random.default_rng(seed)
    val = 0.95 - 2 * np.array(SIZES) ** -rng.uniform(0.3, 0.5)
    return sized(val, 0.99, name="Hungry", target=val[-1] + rng.uniform(0.01, 0.1))


def claims_about(curve):
    """Phrases of a size card, each with whether the curve's figures allow it."""
    gap, closed, gain = curve.evidence.gap, curve.evidence.gap_closed, curve.evidence.val_gain

    def clears(measure, sign=1, floor=0.0):
        noise = curve.tolerance if measure.noise is None else max(measure.noise, 1e-6 * curve.tolerance)
        return sign * measure.value > max(noise, floor) * (1 + 1e-6)

    real = gap is not None and clears(gap, 1, curve.tolerance)
    reversed_gap = gap is not None and clears(gap, -1, curve.tolerance)
    margin = math.nan if curve.target is None else curve.sign * (curve.level.value - curve.target)
    forecast = curve.forecast
    reachable = forecast is not None and forecast.rows_to_target.value is not None
    return {
        "trails training": real,
        "gap is closing": real and clears(closed),
        "not measurably closing": real and not clears(closed),
        "better than training": reversed_gap,
        "have met": gap is not None and not real and not reversed_gap,
        "flattened": not clears(gain),
        "Validation is flat": not clears(gain),
        "still improving": clears(gain),
        "gets worse": clears(gain, -1, curve.tolerance),
        "meets the": margin >= -1e-5 * curve.tolerance,
        "misses the": margin < 0,
        "short of the target": margin < 0,
        "noise (±": gain.noise is not None or (gap is not None and gap.noise is not None),
        "The target takes": reachable,
        "data alone is not expected": real and not reachable,
        "so more data is not expected": not reachable and curve.verdict != "still_learning",
        "No size within": margin < 0 and not reachable,
        "Collect data": forecast is not None and forecast.more_data == "helps",
        "None needed": curve.target_status == "met",
    }


@cache
def size_cards(seed):
    """Each card with its curve and all that it says."""
    report = lcreport.build([random_report("size", seed), hungry_curve(seed)])
    curves = {model.name: model.curves[0] for model in report.models}
    return [
        (card, curves[card.name], " ".join(f"{say.headline} {say.text}" for say in (card.lead, *card.says)))
        for card in all_cards(report.data)
    ]


@pytest.mark.parametrize("seed", SIZE_SEEDS)
def test_a_size_card_says_only_what_its_figures_bear_out(seed):
    for card, curve, said in size_cards(seed):
        unfounded = [claim for claim, holds in claims_about(curve).items() if claim in said and not holds]
        assert unfounded == [], card.name
        assert not ("Collect data" in said and ("No size within" in said or "flattened" in said))
        assert ("tentative" in card.chip) == (not curve.firm and curve.verdict != "inconclusive")
        labels = [label.text for label in card.scene.labels]
        assert (curve.evidence.gap is not None) <= any(text.startswith("Gap") for text in labels)
        assert (curve.target is not None) == any(text.startswith("Target ") for text in labels)


def test_every_phrase_that_is_checked_is_still_said():
    """A reworded phrase would go unchecked. Reword it in `claims_about` too."""
    cards = [card for seed in SIZE_SEEDS for card in size_cards(seed)]
    phrases = {phrase for _, curve, _ in cards for phrase in claims_about(curve)}
    assert [phrase for phrase in phrases if not any(phrase in said for _, _, said in cards)] == []


def test_every_role_that_must_stay_in_the_frame_exists():
    assert set(LINES) <= PENS.keys()


def figures(text):
    return set(re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e−?\d+)?", text))


def reviewed_twice(seed, folder):
    """Models of up to three curves, against a last review in which they were a little different."""
    for date in ("2027-01-04", "2027-01-11"):
        rng, curves = np.random.default_rng(seed), []
        for number in range(8):
            for kind in rng.permutation(["size", "iteration", "parameter"])[: rng.integers(1, 4)]:
                curve = random_curve(rng, kind, f"Model {number}")
                factor = rng.choice([1, 0.9, 1.01])
                curves.append(
                    curve
                    if date.endswith("11")
                    else lcreport.Curve(curve.measured.scaled(train=1, val=factor))
                )
        report = lcreport.build(curves, date=date, baseline=folder)
        report.write(folder / f"{date}.json")
    return report.data


@pytest.mark.parametrize("seed", range(20))
def test_every_figure_of_a_row_stands_on_the_card_that_it_links_to(seed, tmp_path):
    report = reviewed_twice(seed, tmp_path)
    for row in summary.rows(report):
        card = model_cards(report, row.index)[0]
        assert card.id == f"m{row.index}"
        on_card = " ".join([*card.facts, *(f"{say.headline} {say.text}" for say in (card.lead, *card.says))])
        cells = (row.validation, row.target, row.change, row.verdict, row.step)
        in_row = " ".join(f"{cell.text} {cell.detail}" for cell in cells)
        assert figures(in_row) <= figures(on_card), (in_row, on_card)
