"""A run as a whole: its metrics, its seeds, its schedule and its budget."""

import numpy as np
import pytest

import lcreport

EPOCHS = np.arange(60)
T = EPOCHS / 59
LOSS = 0.4 + 1.9 * np.exp(-8 * T)
ACCURACY = 0.9 - 0.8 * np.exp(-8 * T)
COSINE = (1 + np.cos(np.pi * T)) / 2


def noise(sd, seed=0, count=60):
    return np.random.default_rng(seed).normal(0, sd, count)


@pytest.fixture
def judge(tmp_path):
    """The model of a log with these columns."""

    def judged(columns, **settings):
        count = len(next(iter(columns.values())))
        rows = zip(*({"epoch": np.arange(count)} | columns).values(), strict=True)
        lines = [",".join({"epoch": None} | columns), *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "log.csv").write_text("\n".join(lines) + "\n")
        (model,) = lcreport.build(tmp_path / "log.csv", **settings).models
        return model

    return judged


def seeds(*values, name="Net", **about):
    return [
        lcreport.iteration_curve(None, value, name=name, seed=seed, **about)
        for seed, value in enumerate(values)
    ]


def test_a_broken_loss_shows_whatever_leads_and_meets_no_target(judge):
    lost = T > 0.6
    columns = {
        "loss": LOSS,
        "val_loss": np.where(lost, np.nan, LOSS),
        "val_acc": np.where(lost, 0.1, ACCURACY),
    }
    model = judge(columns, metric="accuracy", target=0.5)
    assert (model.lead_curve.metric, model.lead_curve.verdict) == ("Accuracy", "diverged")
    assert (model.target_status, model.next_step) == ("missed", "fix_training")
    assert (model.lead_curve.divergence.metric, model.lead_curve.divergence.x) == ("Loss", 36)


def test_a_validation_loss_that_overflows_beside_a_sound_lead_is_a_note(judge):
    model = judge(
        {"loss": LOSS, "val_loss": np.where(T > 0.6, np.nan, LOSS), "val_acc": ACCURACY}, metric="acc"
    )
    assert [curve.verdict for curve in model.curves] == ["plateaued", "inconclusive"]
    assert "loss_lost" in [note.code for note in model.lead_curve.notes]


def test_a_score_that_slides_back_to_nothing_has_diverged(judge):
    slide = np.clip((T - 0.3) / 0.5, 0, 1)
    loss = LOSS + 1.7 * slide
    model = judge({"loss": loss, "val_loss": loss, "val_acc": ACCURACY * (1 - slide) + 0.1 * slide})
    assert (model.lead_curve.verdict, model.lead_curve.divergence.cause) == ("diverged", "collapsed")


@pytest.mark.parametrize(
    ("columns", "verdict", "notes"),
    [
        ({"loss": np.where(T > 0.3, 0, LOSS)}, "diverged", []),
        ({"loss": np.round(np.exp(-20 * T), 3)}, "plateaued", []),
        ({"loss": np.where(T > 0, 0, LOSS), "val_loss": LOSS}, "plateaued", ["training_loss_zero"]),
    ],
)
def test_a_loss_of_exactly_zero_is_broken_only_where_nothing_explains_it(judge, columns, verdict, notes):
    curve = judge(columns).lead_curve
    assert (curve.verdict, [note.code for note in curve.notes]) == (verdict, notes)


@pytest.mark.parametrize(
    "columns",
    [
        {"loss": 2.303 + noise(0.001), "val_loss": 2.303 + noise(0.001, 1)},
        {"loss": 2.3026 + np.exp(-20 * T), "val_loss": 2.3026 + np.exp(-20 * T)},
        {
            "loss": 4.61 + 9 * np.exp(-9 * T),
            "val_loss": 4.61 + 9 * np.exp(-9 * T),
            "val_acc": 0.01 + noise(5e-4),
        },
        {"loss": 0.325 + 0.4 * np.exp(-30 * T), "val_acc": np.full(60, 0.9)},
        {"loss": 7.4 - 0.01 * T},
    ],
    ids=["flat", "falls to ln 10", "100 classes", "the commoner class", "next to no progress"],
)
def test_a_run_at_chance_or_at_its_start_never_learnt(judge, columns):
    model = judge(columns)
    assert (model.lead_curve.verdict, model.next_step) == ("never_learnt", "fix_training")


@pytest.mark.parametrize(
    "columns",
    [
        {"loss": 20 * LOSS, "val_loss": 20 * LOSS, "val_acc": np.zeros(60)},
        {"loss": 1.2 - 0.8 * T, "val_loss": 1.2 + 0.1 * T, "val_acc": 0.52 + noise(0.004)},
        {"loss": 1.85 - 0.15 * T, "val_loss": 1.8 + noise(0.01), "val_acc": 0.39 + noise(0.004)},
        {"loss": 0.05 + noise(1e-4), "val_loss": 0.06 + noise(1e-4), "val_acc": 0.98 + noise(0.001)},
        {"epoch": EPOCHS + 200, "loss": 1.5 + noise(0.001)},
        {"loss": np.exp(noise(0.8))},
    ],
    ids=[
        "accuracy of a regression",
        "a hard fine-tune",
        "a weak model",
        "learnt at once",
        "resumed",
        "batches",
    ],
)
def test_a_sound_run_that_looks_flat_is_not_broken(judge, columns):
    assert judge(columns).next_step != "fix_training"


def test_repeated_swings_are_unstable_and_one_spike_is_not(judge):
    assert judge({"val_loss": np.where(EPOCHS % 7 > 4, 2.6, LOSS)}).lead_curve.verdict == "unstable"
    assert judge({"val_loss": np.where(EPOCHS == 40, 26, LOSS)}).lead_curve.verdict == "plateaued"


def test_too_noisy_is_not_flat(judge):
    model = judge({"val_loss": (1 + 0.3 * np.exp(-9 * T[::4])) * np.exp(noise(0.15, 3, 15))})
    assert (model.lead_curve.verdict, model.need) == ("inconclusive", "steadier_validation")


@pytest.mark.parametrize(
    ("extra", "verdict", "stretch"),
    [
        (np.where(T > 0.72, np.exp(-25 * np.abs(T - 0.72)) - 0.001, 0), "plateaued", "before_setback"),
        (np.where(T > 0.72, 1 - T, 0), "still_improving", "recovery"),
        (0.2 * (T < 0.78), "plateaued", "after_stair"),
    ],
)
def test_a_spike_or_a_stair_is_no_firm_improvement(judge, extra, verdict, stretch):
    curve = judge({"val_loss": 0.4 + np.exp(-20 * T) + extra}).lead_curve
    assert (curve.verdict, curve.evidence.stretch) == (verdict, stretch)
    assert not curve.firm or verdict == "plateaued"


def test_a_curve_that_has_long_been_falling_again_is_not_told_to_stop(judge):
    second_descent = np.interp(EPOCHS, [0, 8, 24, 59], [2, 0.8, 1.3, 0.85])
    model = judge({"loss": LOSS, "val_loss": second_descent})
    assert model.lead_curve.verdict == "still_improving"


def test_a_spent_schedule_is_not_underfitting(judge):
    rate = 0.1 ** np.floor(2.99 * T)
    loss = 1 + 3 * (1 + np.cumsum(rate)) ** -0.5
    columns = {"loss": loss, "val_loss": loss + 0.05}
    assert judge(columns, target=1).next_step == "add_capacity"
    assert judge(columns | {"lr": rate}, target=1).next_step == "train_longer"
    settled = 2 + np.exp(-40 * T)
    assert judge({"loss": settled, "val_loss": settled, "lr": COSINE}, target=1).next_step == "add_capacity"


def test_a_rise_after_a_warm_restart_is_no_turn(judge):
    rate = (1 + np.cos(np.pi * (EPOCHS % 27) / 27)) / 2
    loss = 2 - T + 0.5 * rate
    curve = judge({"loss": loss, "val_loss": loss, "lr": rate}).lead_curve
    assert (curve.verdict, curve.cycle_end) == ("still_improving", 53)


def test_a_score_that_still_gains_is_not_given_up_for_the_best_loss(judge):
    columns = {"loss": 2 - 1.9 * T, "val_loss": 0.6 + (T - 0.3) ** 2, "val_acc": 0.5 + 0.3 * T}
    model = judge(columns)
    offer = model.lead_curve.trade_off
    assert (model.lead_curve.verdict, model.next_step) == ("overfitting", "regularise")
    assert (offer.metric, offer.best.x) == ("Accuracy", 59)
    assert (offer.cost, offer.own_cost) == pytest.approx((0.3 * 41 / 59, 0.49), abs=1e-3)


def test_the_loss_speaks_for_training_where_the_lead_has_no_training_side(judge):
    curve = judge(
        {"loss": 2 - 1.9 * T, "val_loss": LOSS, "val_f1": 0.8 - (T - 0.4) ** 2 / 2}, metric="f1"
    ).lead_curve
    assert (curve.verdict, curve.evidence.train_metric) == ("overfitting", "Loss")


def test_what_is_only_shown_is_thinned_and_keeps_its_best(judge):
    t = np.linspace(0, 1, 5000)
    accuracy = 0.9 - 0.8 * np.exp(-8 * t) + noise(0.01, count=5000)
    loss, shown = judge({"val_loss": np.exp(-3 * t), "val_acc": accuracy, "lr": 1 - t}).curves
    assert len(loss.val.x) == 5000
    assert max(len(shown.val.x), len(loss.schedule.x)) <= 1000
    assert (shown.judged, shown.best.y) == (False, accuracy.max())


def test_seeds_score_the_mean_of_their_best_values():
    runs = [LOSS + noise(0.01, seed) for seed in range(4)]
    (model,) = lcreport.build(seeds(*runs)).models
    assert model.lead_curve.seeds == 4
    assert model.lead_curve.level.value == pytest.approx(np.mean([run.min() for run in runs]))


@pytest.mark.parametrize("broken", [np.where(T > 0.5, np.nan, LOSS), np.where(T > 0.5, 240, LOSS)])
def test_a_seed_that_broke_is_named_and_left_out_of_the_score(broken):
    (model,) = lcreport.build(seeds(LOSS, broken, LOSS + 0.01, target=0.5)).models
    curve = model.lead_curve
    assert (curve.verdict, curve.broken_seeds, model.target_status) == ("diverged", ("1",), "missed")
    assert curve.seed_scores == pytest.approx((LOSS[-1], LOSS[-1] + 0.01))


def test_a_seed_given_twice_is_refused():
    with pytest.raises(lcreport.InputError, match="seed 0"):
        lcreport.build([*seeds(LOSS), *seeds(LOSS + 1)])


def change(tmp_path, before, after, **settings):
    lcreport.build(before, date="2027-01-04").write(tmp_path / "before.json")
    return (
        lcreport.build(after, date="2027-01-11", baseline=tmp_path / "before.json", **settings)
        .models[0]
        .change
    )


@pytest.mark.parametrize(
    ("factor", "settings", "expected"),
    [
        (1.01, {}, ("same", True)),
        (1.08, {}, ("worse", False)),
        (1.3, {}, ("worse", True)),
        (1.08, {"tolerance": 0.01}, ("worse", True)),
    ],
)
def test_one_run_against_one_is_firm_only_beyond_what_seeds_do(tmp_path, factor, settings, expected):
    found = change(tmp_path, seeds(LOSS), seeds(LOSS * factor), **settings)
    assert (found.status, found.firm) == expected


def test_seeds_that_agree_make_a_small_change_firm(tmp_path):
    found = change(tmp_path, seeds(*(LOSS + 1e-4 * n for n in range(5))), seeds(LOSS * 1.01))
    assert (found.status, found.firm) == ("worse", True)


def test_an_unfinished_run_is_compared_at_equal_steps(tmp_path):
    slow = 0.4 + 2 * np.exp(-3 * T)
    assert change(tmp_path, seeds(slow), seeds(slow[:25], budget=59)).status == "same"
    assert change(tmp_path, seeds(slow), seeds(slow[:25] + 2, budget=59)).status == "worse"


POWER = 0.3 + 2 * (1 + np.arange(100)) ** -0.5


@pytest.mark.parametrize(
    ("target", "expected"),
    [(0.9, ("met", "none")), (0.55, ("open", "keep_running")), (0.01, ("missed", "stop_run"))],
)
def test_an_unfinished_run_misses_only_when_its_hopeful_forecast_does(target, expected):
    (model,) = lcreport.build(lcreport.iteration_curve(None, POWER[:40], budget=99, target=target)).models
    assert (model.target_status, model.next_step) == expected
    end = model.lead_curve.forecast.at[-1]
    assert end.x == 99 and end.low <= POWER[-1] <= end.high


@pytest.mark.parametrize(("budget", "unfinished"), [(99, False), (100, False), (102, True), (None, False)])
def test_epochs_that_count_from_zero_end_one_short_of_their_budget(budget, unfinished):
    assert lcreport.iteration_curve(None, POWER, budget=budget).is_unfinished is unfinished


def test_a_finished_run_trains_longer_only_where_twice_the_steps_would_matter():
    def step(tolerance):
        return lcreport.build(lcreport.iteration_curve(None, 1 + POWER, tolerance=tolerance)).models[0]

    assert step(0.005).next_step == "train_longer"
    gain = step(0.005).lead_curve.forecast_gain
    modest = step(1.2 * gain)
    assert (modest.lead_curve.verdict, modest.next_step) == ("still_improving", "measure_more")


def test_forecast_gives_what_the_report_holds_and_refuses_the_past():
    curve = lcreport.iteration_curve(None, POWER[:40], budget=99, learning_rate=np.linspace(1, 0.6, 40))
    assert lcreport.forecast(curve, at=99) == curve.forecast.at[-1]
    assert curve.schedule.y[-1] == 0.6
    with pytest.raises(lcreport.InputError, match="from 39"):
        lcreport.forecast(curve, at=20)
    with pytest.raises(lcreport.InputError, match="learning_rate has 3 values"):
        lcreport.iteration_curve(None, POWER, learning_rate=[1, 2, 3])


HISTORY = {"loss": LOSS, "val_loss": LOSS, "accuracy": ACCURACY - 0.2, "val_accuracy": ACCURACY - 0.2}


def test_a_target_given_with_a_curve_reaches_its_metric_or_is_refused():
    curve = lcreport.iteration_curve(HISTORY, target={"accuracy": 0.9})
    assert (curve.metric, curve.target_status) == ("Accuracy", "missed")
    assert lcreport.size_curve([1, 2], None, [0.7, 0.8], metric="acc", target={"accuracy": 0.9}).target == 0.9
    for about, message in [
        ({"target": 0.9}, "could be meant"),
        ({"target": {"f1": 0.9}}, "reaches no curve"),
        ({"sigma": 5}, "does not take 'sigma'"),
    ]:
        with pytest.raises(lcreport.SettingsError, match=message):
            lcreport.iteration_curve(HISTORY, **about)


def test_a_metric_chosen_in_python_hides_no_broken_loss():
    history = HISTORY | {"loss": np.where(T > 0.5, 0, LOSS), "val_loss": np.where(T > 0.5, 9, LOSS)}
    assert lcreport.iteration_curve(history, metric="accuracy").verdict == "diverged"


def test_training_that_slowly_ends_worse_than_it_began_has_diverged(judge):
    assert judge({"loss": LOSS + 3 * np.maximum(0, T - 0.3) / 0.7}).lead_curve.verdict == "diverged"


@pytest.mark.parametrize(
    ("target", "expected"), [(0.55, ("missed", "stop_run")), (None, (None, "stop_early"))]
)
def test_an_unfinished_run_that_has_overfitted_does_not_keep_running(target, expected):
    curve = lcreport.iteration_curve(2 - 1.9 * T, 0.565 + (T - 0.5) ** 2, budget=200, target=target)
    (model,) = lcreport.build(curve).models
    assert (model.target_status, model.next_step) == expected


def test_a_smooth_run_does_not_meet_its_target_by_a_hair():
    assert lcreport.iteration_curve(None, LOSS, target=LOSS[-1] + 1e-4).target_status == "too_close"


@pytest.mark.parametrize("about", [{"metric": "f1", "target": 0.85}, {"target": {"f1": 0.85, "recall": 0.1}}])
def test_a_table_given_in_python_keeps_its_segments_and_metrics(about):
    table = {
        "size": [100, 200] * 2,
        "segment": ["all", "all", "north", "north"],
        "val_f1": [0.8, 0.9, 0.3, 0.4],
        "val_recall": [0.5, 0.5, 0.2, 0.2],
    }
    (model,) = lcreport.build(lcreport.size_curve(table, **about)).models
    assert (len(model.curves), model.target_status) == (4, "missed")


@pytest.mark.parametrize(
    "columns",
    [
        {"loss": 2.35 - T, "acc": 0.1 + 0.5 * T, "val_loss": 2.33 + 0.5 * T, "val_acc": 0.07 + noise(0.005)},
        {"loss": 0.7 - 0.6 * T, "acc": 0.5 + 0.5 * T, "val_loss": 0.695 + T, "val_acc": 0.5 + noise(0.01)},
        {
            "loss": np.where(T, 45 + noise(8), 1e4),
            "val_loss": 45 + noise(8, 1),
            "val_acc": 0.1 + noise(0.008),
        },
    ],
    ids=["shuffled labels", "two shuffled classes", "far too high a rate"],
)
def test_validation_at_chance_never_learnt_whatever_training_did(judge, columns):
    assert judge(columns).lead_curve.verdict == "never_learnt"


def test_a_modest_score_that_climbed_and_then_froze_is_sound(judge):
    climbed = np.minimum(T[::3] / 0.7, 1) ** 0.5
    columns = {"loss": 2.3 - 0.8 * climbed, "val_loss": 2.3 - 0.8 * climbed, "val_acc": 0.17 + 0.3 * climbed}
    assert judge(columns).lead_curve.verdict == "plateaued"


def test_a_seed_far_behind_the_others_broke_unless_it_is_only_younger():
    (model,) = lcreport.build(seeds(LOSS, 1.6 + LOSS / 4, LOSS + 0.002)).models
    assert (model.lead_curve.verdict, model.lead_curve.broken_seeds) == ("unstable", ("1",))
    slow = 0.05 + 2 * np.exp(-4 * T)
    (model,) = lcreport.build(seeds(slow, slow[:10], slow + 0.002)).models
    assert model.lead_curve.broken_seeds == ()


def test_a_wild_spread_does_not_swamp_the_seed_noise_that_is_known(tmp_path):
    found = change(tmp_path, seeds(*(LOSS + 1e-3 * n for n in range(3))), seeds(LOSS, 1.6 + LOSS / 4))
    assert (found.status, found.firm) == ("worse", True)


def test_a_run_that_peaked_before_its_rate_fell_was_not_stopped_by_the_schedule(judge):
    loss = 0.5 + 2 * np.maximum(0, 0.5 - T) ** 1.5 + 0.001 * (T > 0.55)
    assert not judge({"loss": loss, "val_loss": loss, "lr": COSINE}).lead_curve.schedule_spent
