"""Columns whose role their name alone does not give, and the remedies where nothing does."""

import re

import numpy as np
import pytest

from lcreport.core.metrics import identify


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def options_in(message):
    """The --column options that a message spells out."""
    return {role: name for role, name in re.findall(r"--column (\w+)=(\w+)", message) if name != "NAME"}


@pytest.mark.parametrize(
    ("header", "x_name"),
    [
        ("tokens,val_loss", "token"),
        ("num_input_tokens_seen,val_loss", "token"),
        ("frame,eval_reward", "frame"),
    ],
)
def test_an_amount_that_rises_evenly_is_the_step(curve, header, x_name):
    log = curve(table(header, [(500_000 * n, 1 / n) for n in range(1, 9)]))
    assert (log.kind, log.x_name, log.val.x[-1]) == ("iteration", x_name, 4_000_000)


def test_tokens_beside_steps_are_not_the_axis(curve):
    log = curve(table("step,tokens,val_loss", [(n, 4096 * n, 1 / n) for n in range(1, 9)]))
    assert (log.x_name, log.val.x[-1]) == ("step", 8)


@pytest.mark.parametrize(
    ("name", "x_name", "last"),
    [
        ("n_parameters", "parameters", 27),
        ("Params (M)", "parameters", 27e6),
        ("model_size", "parameters", 27),
        ("train_tokens", "tokens", 27),
        ("FLOPs", "compute", 27),
        ("n_frames", "rows", 27),
    ],
)
def test_an_amount_that_grows_by_factors_is_a_size(curve, name, x_name, last):
    sized = curve(table(f"{name},val_loss", [(3**n, 1 / (n + 2)) for n in range(4)]))
    assert (sized.kind, sized.x_name, sized.points[-1].x) == ("size", x_name, last)


def test_a_family_of_named_sizes_is_one_curve_unless_only_come_across(curve, search):
    content = "model,params,val_loss\nsmall,70M,3.1\nbase,160M,2.8\nlarge,410M,2.5"
    assert [point.x for point in curve(content).points] == [70e6, 160e6, 410e6]
    assert search({"ridge.csv": content}).curves == []


def test_the_remedy_turns_even_tokens_into_sizes(curve):
    content = table("tokens,val_loss", [(n * 10**9, 1 / n) for n in range(1, 5)])
    assert "--column size=" in curve(content).notes[0].text
    assert curve(content, column={"size": "tokens"}).x_name == "tokens"


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("penalty", "l2"),
        ("criterion", "log_loss"),
        ("loss", "mse"),
        ("metric", "euclidean"),
        ("fitted_by", "mae"),
    ],
)
def test_a_settings_value_is_not_the_metric(curve, column, value):
    assert curve(f"size,val_score,{column}\n10,.7,{value}\n20,.8,{value}").metric == "score"


def test_settings_that_are_called_like_metrics_tell_models_apart(found):
    rows = [(loss, size, 0.5) for loss in ("mse", "mae") for size in (10, 20)]
    for header in ("criterion,size,val_score", "metric,size,val_accuracy"):
        assert [curve.name for curve in found(table(header, rows)).curves] == ["mse", "mae"]


@pytest.mark.parametrize(
    "content",
    [
        "metric,size,val\naccuracy,10,.9\nAccuracy,20,.8\nacc,40,.5",
        "split,size,accuracy\nval,10,.9\nValidation,20,.8\nVAL,40,.5",
        [{"size": 10, "val_acc": 0.9}, {"size": 20, "val_accuracy": 0.8}, {"size": 40, "Val_Accuracy": 0.5}],
    ],
)
def test_a_metric_spelt_two_ways_is_one(curve, content):
    assert [point.val.mean for point in curve(content).points] == [0.9, 0.8, 0.5]


@pytest.mark.parametrize("column", ["size", "rank", "epochs", "n_params"])
def test_conditions_are_not_dropped_as_repeats(found, column):
    rows = [(n, level, seed, 0.5) for n in (200, 400, 800) for seed in range(3) for level in (16, 8, 4)]
    curves = found(table(f"n_train,{column},seed,acc", rows)).curves
    assert [(curve.name, curve.points[-1].folds) for curve in curves] == [
        (f"{column} {level}", 3) for level in (16, 8, 4)
    ]


def test_unequal_test_sets_are_no_conditions(curve):
    rows = [(n, 90 + fold % 2, 0.5 + fold / 100) for n in (200, 400, 800) for fold in range(5)]
    assert curve(table("n_train,n_test,acc", rows)).points[-1].folds == 5


def test_the_files_name_gives_the_metric_of_a_column_per_model(found):
    content = table(",AlphaNet,BetaNet", [(n, 1.5 / (n + 1), 2.5 / (n + 1)) for n in range(10)])
    curves = found(content, "losses.csv").curves
    assert [(c.name, c.metric, c.train.y[-1]) for c in curves] == [
        ("AlphaNet", "losses", 0.15),
        ("BetaNet", "losses", 0.25),
    ]


def test_the_two_lists_of_gradient_boosting_are_a_log(curve):
    log = curve({"train_score": [-0.7, -0.5, -0.4], "validation_score": [-0.7, -0.6, -0.65]})
    assert log.val.y.tolist() == [-0.7, -0.6, -0.65]


def test_the_remedy_for_lists_with_no_axis_works(curve, error):
    content = {"train_scores": [0.7, 0.8, 0.9], "test_scores": [0.6, 0.7, 0.65]}
    log = curve(content, column=options_in(error(content)))
    assert (log.val.x.tolist(), log.val.y.tolist()) == ([0, 1, 2], [0.6, 0.7, 0.65])


def test_stable_baselines_and_ray_tune_are_read_against_timesteps(found):
    headers = [
        "time/iterations,rollout/ep_len_mean,rollout/ep_rew_mean,time/fps,time/total_timesteps",
        "training_iteration,episode_len_mean,episode_reward_mean,iterations_since_restore,timesteps_total",
    ]
    for header in headers:
        (log,) = found(table(header, [(n, 9 * n, 2.5 * n, n, 2048 * n) for n in range(1, 6)])).curves
        rewards = log.val or log.train
        assert (rewards.x[-1], rewards.y[-1]) == (10240, 12.5)


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("trial,param_C,param_gamma,mean_test_score", {}),
        ("trial,param_C,param_gamma,mean_test_score", {"param": "param_C"}),
        ("trial,param_C,max_depth,mean_test_score", {}),
        ("iteration,lr,dropout,val_loss", {}),
        ("trial,config/lr,config/width,mean_accuracy", {}),
    ],
)
def test_a_random_search_is_no_curve_in_one_setting(curve, header, column):
    rows = [(n, *row) for n, row in enumerate(np.random.default_rng(0).random((20, 3)).round(4).tolist())]
    search = curve(table(header, rows), column=column)
    assert (search.kind, len(search.trials), len(search.setting_names)) == ("search", 20, 2)


def test_naming_one_setting_of_a_grid_gives_its_curves(found):
    content = table("param_C,param_gamma,val", [(c, gamma, 0.5) for c in (1, 2, 3) for gamma in (5, 6)])
    curves = found(content, column={"param": "param_C"}).curves
    assert [(c.name, c.parameter, len(c.points)) for c in curves] == [
        ("param_gamma 5", "C", 3),
        ("param_gamma 6", "C", 3),
    ]


@pytest.mark.parametrize("content", ["0.9,0.8\n0.5,0.6\n0.3,0.7\n", "0,0.9,0.8\n1,0.5,0.6\n2,0.3,0.7\n"])
def test_the_remedy_for_a_file_with_no_header_works(curve, error, content):
    log = curve(content, "losses.csv", column=options_in(error(content, "losses.csv")))
    assert (log.val.x.tolist(), log.val.y.tolist(), log.train.y[-1]) == ([0, 1, 2], [0.8, 0.6, 0.7], 0.3)
    assert identify(log.metric).name == "Loss"


def test_a_run_that_has_logged_once_keeps_its_step(curve):
    assert curve("epoch,step,train_loss,val_loss\n0,229,,0.03\n0,229,0.08,\n").val.x.tolist() == [229]


def test_model_sizes_with_thousands_marks(curve):
    assert curve("params;val_loss\n5.100.000;0,92\n22.900.000;0,72\n").points[-1].x == 22_900_000


def test_a_model_in_a_column_is_not_lost_to_a_bad_cell(error):
    assert "line 3" in error("epoch,vgg,vit,unet\n1,.9,.8,.7\n2,.8,.7,.6x\n3,.7,.6,.5\n", "losses.csv")


def test_a_condition_tried_at_one_size_is_no_repeat(found):
    tried = [(size, "no") for size in (10, 20, 40, 80, 160, 320)] + [(320, "yes")]
    curves = found(
        table("n_train,augment,seed,acc", [(*row, seed, 0.5) for row in tried for seed in (0, 1)])
    ).curves
    assert [(curve.name, len(curve.points)) for curve in curves] == [("no", 6), ("yes", 1)]


def test_the_epochs_that_each_fold_took_are_no_conditions(curve):
    rows = [(n, 5 + fold % 2, 0.5 + fold / 100) for n in (200, 400, 800) for fold in range(5)]
    assert curve(table("n_train,epochs,acc", rows)).points[-1].folds == 5


def test_the_norm_of_the_parameters_is_no_parameter(curve):
    assert (
        curve(table("step,param_norm,loss", [(n, 9 + n / 7, 1 / n) for n in range(1, 9)])).kind == "iteration"
    )


def test_a_distance_among_a_models_settings_is_not_its_metric(curve):
    assert (
        curve({"params": {"metric": "euclidean"}, "sizes": [1, 2], "test_scores": [0.5, 0.6]}).metric
        == "scores"
    )
