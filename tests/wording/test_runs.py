import numpy as np
import pytest
from msgspec.structs import replace
from support import logged

import lcreport
from lcreport.api.curves import Curve
from lcreport.pages.cards import model_cards

T = np.linspace(0, 1, 60)


def said(curves, **settings):
    card = model_cards(lcreport.build(curves, **settings).data, 0)[0]
    return {say.label: f"{say.headline} {say.text}".strip() for say in (card.lead, *card.says)}


def test_early_stopping_at_no_cost_says_what_it_saves():
    curve = lcreport.iteration_curve(None, [1, 0.9, 0.8, 0.7, *[0.8] * 6], steps=range(1, 11))
    card = said(curve, patience=3)
    assert card["Best"] == "Epoch 4 (last 0.800); real results may be a little worse."
    assert (
        card["Early stop"]
        == "Stopping after 3 epochs without improvement would have ended at epoch 7 and saved 30% at no cost."
    )


def test_early_stopping_that_would_have_cost_something_says_that_first():
    curve = lcreport.iteration_curve(None, [2, *[1] * 10, *[0.6] * 10])
    assert (
        said(curve, patience=3)["Early stop"]
        == "Stopping after 3 epochs without improvement would have cost 0.400 at epoch 4."
    )


def test_trees_that_stopped_early_are_told_neither_to_stop_nor_to_add_dropout():
    card = said(Curve(replace(logged("overfitting").measured, learner="trees", stopped_early=True)))
    assert card["Next step"].startswith("Regularise. It already stopped early")
    assert "shallower trees" in card["Next step"]
    assert "Early stop" not in card


def test_a_disagreement_gives_what_each_checkpoint_costs():
    log = {"epoch": range(60), "loss": 2 - T, "val_loss": 0.6 + (T - 0.3) ** 2, "val_acc": 0.5 + 0.3 * T}
    assert said(log)["Trade-off"] == (
        "Accuracy is best at epoch 59. Keeping that costs 0.490 in loss; keeping epoch 18 costs 0.21 in accuracy."
    )


def test_a_broken_seed_is_named():
    losses = [2 - T, np.where(T > 0.5, np.nan, 2 - T), 2.1 - T]
    card = said(
        [lcreport.iteration_curve(None, loss, name="Net", seed=seed) for seed, loss in enumerate(losses)]
    )
    assert card["Reading"] == "Seed 1 (of 3) broke down. Validation loss is NaN or infinite from epoch 30 on."


@pytest.mark.parametrize("target", [None, 0.55, 0.01])
def test_an_unfinished_run_is_never_said_to_have_ended(target):
    curve = lcreport.iteration_curve(None, 0.3 + 2 * (1 + np.arange(40)) ** -0.5, budget=99, target=target)
    card = said(curve)
    assert "by epoch 99 (90% range" in card["Forecast"]
    assert not [text for text in card.values() if "ended" in text or "last" in text]


def test_a_target_that_only_an_earlier_checkpoint_meets_says_so():
    curve = lcreport.iteration_curve(2 - T, 0.6 + (T - 0.3) ** 2, target=0.7)
    assert "The target is met only if epoch 18 is restored." in said(curve)["Next step"]
