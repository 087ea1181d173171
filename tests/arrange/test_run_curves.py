"""A run's curves: every metric, their order, and the repairs of their numbering."""

import numpy as np
import pandas as pd
import pytest

import lcreport
from lcreport.core.metrics import identify

RUN = "0123456789abcdef" * 2


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def metrics(curves):
    return [identify(curve.metric).name for curve in curves]


def notes(curve):
    return {note.code: note.text for note in curve.notes}


def tracked(**series):
    """An MLflow run from lists of step and value, in the order of writing."""
    return {
        f"mlruns/0/{RUN}/metrics/{name}": "".join(
            f"{1700000000000 + i} {value} {step}\n" for i, (step, value) in enumerate(points)
        )
        for name, points in series.items()
    }


WHOLE = table(
    epoch=[1, 2, 3],
    val_accuracy=[0.5, 0.6, 0.7],
    accuracy=[0.6, 0.7, 0.8],
    loss=[3, 2, 1],
    val_loss=[4, 3, 2.5],
    sharpness=[0.1, 0.3, 0.2],
    lr=[0.1, 0.05, 0.01],
    grad_norm=[1.5, 1.2, 1.1],
    seconds=[9.1, 9.2, 9.3],
)


@pytest.mark.parametrize("asked", [None, "accuracy", "f1"])
def test_every_metric_is_kept_whichever_is_asked_for(curves, asked):
    found = curves(WHOLE, metric=asked)
    assert metrics(found) == ["Loss", "Accuracy", "sharpness"]
    assert [curve.is_loss for curve in found] == [True, False, False]
    assert found[1].logged_as == ("val_accuracy", "accuracy")
    assert found[0].schedule.y.tolist() == [0.1, 0.05, 0.01]
    assert notes(found[0]) == {"series_left_out": "Also logged, and not shown: grad_norm and seconds."}


@pytest.mark.parametrize(("column", "last"), [("val_accuracy", 0.7), ("grad_norm", 1.1), ("sharpness", 0.2)])
def test_a_columns_exact_name_leads(tmp_path, column, last):
    (tmp_path / "net.csv").write_text(WHOLE)
    lead = lcreport.build(tmp_path / "net.csv", metric=column).models[0].lead_curve
    assert (lead.val or lead.train).y[-1] == last


def test_a_wrong_name_lists_the_right_ones(tmp_path):
    (tmp_path / "net.csv").write_text(WHOLE)
    with pytest.raises(ValueError, match="Loss, Accuracy, sharpness"):
        lcreport.build(tmp_path / "net.csv", metric="recall")


def test_a_score_per_class_does_not_bury_the_rest(curves):
    content = table(epoch=[1, 2], val_loss=[2, 1], **{f"val_recall_c{n}": [0.1, 0.2] for n in range(90)})
    assert len(curves(content)) == 40
    assert "val_recall_c39" in notes(curves(content)[0])["series_left_out"]
    assert curves(content, metric="val_recall_c80")[-1].logged_as == ("val_recall_c80",)


def test_the_validation_score_leads_where_only_training_has_a_loss(curves):
    first, second = curves(table(epoch=[1, 2], loss=[2, 1], acc=[0.5, 0.7], val_acc=[0.4, 0.6]))
    assert (first.train.y[-1], first.val.y[-1], first.train_metric) == (0.7, 0.6, None)
    assert (second.is_loss, second.val) == (True, None)


def yolo(strict, loose, **more):
    losses = {f"{side}/{part}_loss": [3, 1, 2] for side in ("train", "val") for part in ("box", "cls")}
    return table(
        epoch=[1, 2, 3], **losses | {"metrics/mAP50(B)": loose, "metrics/mAP50-95(B)": strict} | more
    )


def test_ultralytics_leads_with_its_fitness(curves):
    found = curves(yolo([0.1, 0.2, 0.3], [0.3, 0.4, 0.5]))
    assert metrics(found) == ["mAP50-95", "Loss", "mAP50", "box_loss", "cls_loss"]
    assert [curve.checkpoint for curve in found[:2]] == [3, None]
    assert found[1].val.y.tolist() == [6, 2, 4]


def test_no_checkpoint_is_claimed_where_versions_of_ultralytics_disagree(curves):
    assert curves(yolo([0.1, 0.299, 0.3], [0.3, 0.6, 0.5]))[0].checkpoint is None


def test_validation_losses_that_are_all_nan_are_noted_and_no_divergence(curves):
    lost = {"val/box_loss": ["nan"] * 3, "val/cls_loss": ["nan"] * 3}
    lead, loss, *_ = curves(yolo([0.1, 0.2, 0.3], [0.3, 0.4, 0.5], **lost))
    assert "NaN or infinite: val/box_loss and val/cls_loss" in notes(lead)["validation_not_finite"]
    assert (loss.is_loss, loss.val, loss.train.y.tolist()) == (True, None, [6, 2, 4])


def test_arrays_with_all_nan_validation_get_the_same_note():
    curve = lcreport.iteration_curve([3, 2, 1], [np.nan] * 3)
    assert (curve.val, "validation_not_finite" in notes(curve)) == (None, True)


def test_xgboost_is_judged_by_the_last_metric_of_its_last_set(curves):
    ends = (0.1, 0.5, 0.4)
    found = curves(
        {f"validation_{n}": {"logloss": [0.7, v], "auc": [0.5, 1 - v]} for n, v in enumerate(ends)}
    )
    assert metrics(found) == ["ROC AUC", "Log loss", "ROC AUC (set 1)", "Log loss (set 1)"]
    assert (found[1].train.y[-1], found[1].val.y[-1], found[1].is_loss, found[1].learner) == (
        0.1,
        0.4,
        True,
        "trees",
    )


@pytest.mark.parametrize(("rounds", "stopped"), [(24, True), (27, False)])
def test_a_booster_that_ends_a_patience_after_its_best_stopped_early(curves, rounds, stopped):
    val = [abs(n - 13) + 1 for n in range(rounds)]
    assert curves({"valid_0": {"l2": val}})[0].stopped_early is stopped


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("val_loss/dataloader_idx_0", "val_loss/dataloader_idx_1", "Loss (dataloader 1)"),
        ("val_loss", "test_loss", "Loss (test)"),
    ],
)
def test_a_further_validation_set_is_a_curve_of_its_own(curves, first, second, name):
    main, extra = curves(table(step=[1, 2], train_loss=[2, 1], **{second: [9, 8], first: [3, 2]}))
    assert (main.val.y[-1], extra.val.y[-1], extra.metric, extra.is_loss) == (2, 8, name, False)
    assert second in notes(main)["several_validation_sets"]


def test_the_reward_leads_and_a_policys_losses_are_not_judged_or_summed(curves):
    found = curves(table(step=[1, 2], policy_loss=[0, 1], critic_loss=[1, 9], episode_reward=[5, 15]))
    assert metrics(found) == ["Reward", "policy_loss", "critic_loss"]
    assert found[0].val.y.tolist() == [5, 15]
    assert not any(curve.is_loss for curve in found)


def test_preference_training_is_led_by_its_loss(curves):
    found = curves(
        [{"step": s, "loss": 1 / s, "rewards/chosen": s / 7, "rewards/margins": s / 3} for s in (1, 2)]
    )
    assert (metrics(found)[0], found[0].is_loss) == ("Loss", True)


@pytest.mark.parametrize(
    "names",
    [
        ("d_loss", "g_loss"),
        ("Loss_D", "Loss_G"),
        ("loss/discriminator", "loss/generator"),
        ("disc_loss", "gen_loss"),
    ],
)
def test_adversarial_losses_are_never_summed(curves, names):
    found = curves(table(epoch=[1, 2], **{names[0]: [1.4, 1.3], names[1]: [0.7, 1.1]}))
    assert [(curve.is_adversarial, curve.train.y[-1]) for curve in found] == [(True, 1.3), (True, 1.1)]


@pytest.mark.parametrize(("norms", "lost_at"), [([1, 2, "nan", "nan"], 3), ([1, "inf", 2, "inf"], None)])
def test_gradients_that_are_lost_for_good(curves, norms, lost_at):
    assert (
        curves(table(step=[1, 2, 3, 4], loss=[3, 2, 1, 1], grad_norm=norms))[0].gradients_lost_at == lost_at
    )


@pytest.mark.parametrize(
    ("first", "second"), [("{}", "fine_tune_{}"), ("{}", "{}_ft"), ("phase1_{}", "phase2_{}")]
)
def test_a_later_phase_continues_the_run(curves, first, second):
    phases = {first: {"loss": [5, 4, 3], "val_loss": [6, 5, 4]}, second: {"loss": [2, 1], "val_loss": [3, 2]}}
    (curve,) = curves({form.format(name): y for form, series in phases.items() for name, y in series.items()})
    assert (curve.val.x.tolist(), curve.val.y.tolist()) == ([0, 1, 2, 3, 4], [6, 5, 4, 3, 2])
    assert "phases_joined" in notes(curve)


def test_the_losses_of_a_models_stages_are_parts_and_not_phases(curves):
    assert curves(table(epoch=[1, 2], stage1_loss=[2, 1], stage2_loss=[4, 3]))[0].train.y.tolist() == [6, 4]


def test_validation_that_is_spaced_by_assumption_says_so(curves):
    (curve,) = curves({"epoch": list(range(1, 21)), "loss": [1.0] * 20, "val_loss": [2.0] * 10})
    assert curve.val.x.tolist() == list(range(2, 21, 2))
    assert "10 values beside 20 epochs" in notes(curve)["steps_assumed"]


def test_steps_that_start_again_in_each_epoch_are_shares_of_it(curves):
    (curve,) = curves("epoch,step,loss,val_loss\n1,5,8,\n1,10,6,\n1,,,7\n2,5,4,\n2,10,2,\n2,,,3\n")
    assert (curve.train.x.tolist(), curve.train.y[-1], curve.val.x.tolist()) == ([0.5, 1, 1.5, 2], 2, [1, 2])


@pytest.mark.parametrize(
    ("values", "steps"), [(range(9, 0, -1), list(range(1, 10))), ([9, 5, 1] * 3, [1, 2, 3])]
)
def test_a_batch_counter_is_counted_on_unless_the_values_start_again_too(curves, values, steps):
    assert curves(table(step=[1, 2, 3] * 3, loss=values))[0].train.x.tolist() == steps


def test_values_without_steps_are_counted(arrange):
    (curve,) = arrange(tracked(loss=[(0, 3), (0, 2), (0, 1)], val_loss=[(0, 4), (0, 2), (0, 3)])).curves
    assert (curve.val.x.tolist(), curve.val.y.tolist()) == ([0, 1, 2], [4, 2, 3])


@pytest.mark.parametrize("place", [3, 4])
def test_closing_values_without_a_step_abandon_nothing(arrange, place):
    loss = list(enumerate([5, 3, 2, 1]))
    loss.insert(place, (0, 1))
    (curve,) = arrange(tracked(loss=loss, val_loss=loss)).curves
    assert (curve.train.y.tolist(), curve.val.y.tolist(), curve.restarts) == ([5, 3, 2, 1], [5, 3, 2, 1], ())


def test_a_fresh_start_with_one_epoch_done_is_a_restart(curves):
    assert curves(table(epoch=[0, 1, 2, 0], loss=[5, 2, 1, 5.1]))[0].restarts == (0,)


def test_a_restart_cuts_every_metric_and_the_schedule(curves):
    loss, accuracy = curves(
        table(step=[1, 2, 3, 2], loss=[4, 3, 2, 3], acc=[0.1, 0.2, 0.3, 0.25], lr=[4, 3, 2, 3])
    )
    assert (accuracy.train.y.tolist(), loss.schedule.y.tolist()) == ([0.1, 0.25], [4, 3])
    assert "restarted" in notes(accuracy)


def test_segments_of_a_log_are_one_model(curves):
    found = curves(table(segment=["all", "all", "north", "north"], epoch=[1, 2, 1, 2], val_loss=[3, 2, 5, 4]))
    assert [(c.name, c.segment, c.val.y[-1]) for c in found] == [("net", None, 2), ("net", "north", 4)]


def test_a_copy_of_a_run_adds_the_metrics_that_only_it_holds(arrange):
    losses = {"loss": [2, 1], "val_loss": [3, 2]}
    files = {"net/log.csv": table(epoch=[0, 1], val_f1=[0.1, 0.2], **losses)}
    found = arrange(files | {"net/history.json": losses | {"val_acc": [0.5, 0.6]}})
    assert sorted(metrics(found.curves)) == ["Accuracy", "F1", "Loss"]
    assert {(curve.name, len(curve.sources)) for curve in found.curves} == {("net", 2)}


def test_a_column_that_is_named_as_training_joins_the_validation_loss(curves):
    (curve,) = curves(table(epoch=[1, 2], mine=[2.5, 1.5], val_loss=[3, 2]), column={"train": "mine"})
    assert (curve.train.y[-1], curve.val.y[-1], curve.is_loss) == (1.5, 2, True)


@pytest.mark.parametrize(
    "files",
    [
        {
            "loss.csv": {"train": [2, 1], "val": [3, 2]},
            "accuracy.csv": {"train": [0.2, 0.7], "val": [0.1, 0.6]},
        },
        {"loss.csv": {"loss": [2, 1], "val_loss": [3, 2]}, "acc.csv": {"val_acc": [0.1, 0.6]}},
        {
            "train_loss.csv": {"loss": [2, 1]},
            "val_loss.csv": {"loss": [3, 2]},
            "val_acc.csv": {"acc": [0.1, 0.6]},
        },
    ],
)
def test_a_file_per_metric_is_one_run(arrange, files):
    found = arrange({f"net/{name}": table(epoch=[1, 2], **columns) for name, columns in files.items()}).curves
    assert metrics(found) == ["Loss", "Accuracy"]
    assert [(c.name, c.val.y[-1]) for c in found] == [("net", 2), ("net", 0.6)]
