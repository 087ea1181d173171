"""Many configurations become one model, and its reading says what won and what to do."""

import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest

import lcreport
from lcreport.analysis.search.ranges import Range
from lcreport.analysis.search.reading import doubling_gain
from lcreport.core.search import Trial

GRID = [{"lr": lr, "decay": decay} for lr in (0.001, 0.01, 0.1, 1.0) for decay in (0, 0.01, 0.1)]


def bowl(config):
    return 0.2 + 0.1 * (math.log10(config["lr"]) + 1) ** 2 + config.get("decay", 0) / 2


def write_run(folder, config, level, epochs=12, lost_from=99):
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    rows = ["epoch,train_loss,val_loss"]
    for epoch in range(1, epochs + 1):
        loss = math.nan if epoch >= lost_from else level + 2 / epoch**2 - 2 / 144
        rows.append(f"{epoch},{0.9 * loss:.6f},{loss:.6f}")
    (folder / "metrics.csv").write_text("\n".join(rows) + "\n")


def write_sweep(folder, configs=GRID, score=bowl, **keywords):
    for number, config in enumerate(configs):
        write_run(folder / f"t{number}", config, score(config), **keywords)
    return folder


def only(source, **settings):
    (model,) = lcreport.build(source, **settings).models
    assert model.problems == ()
    return model


def test_a_sweep_is_one_search_that_keeps_few_lines(tmp_path):
    model = only(write_sweep(tmp_path / "sweep"))
    search = model.lead_curve
    assert (model.name, search.verdict) == ("sweep", "best_inside")
    assert (search.best.params, search.best.y) == ({"lr": 0.1, "decay": 0}, pytest.approx(0.2))
    assert [(p.name, p.at_edge) for p in search.parameters] == [("lr", False), ("decay", False)]
    assert search.parameters[0].importance > 0.9
    assert sum(trial.line is not None for trial in search.trials) == 3
    assert len(lcreport.build(tmp_path / "sweep", separate_runs=True).models) == len(GRID)


def test_a_best_at_the_edge_is_widened_unless_runs_broke_beyond_it(tmp_path):
    sweep = write_sweep(tmp_path / "sweep", GRID[:9])
    model = only(sweep)
    assert (model.need, model.lead_curve.parameters[0].widen) == ("wider_search", "higher")
    write_run(sweep / "hot", {"lr": 1.0, "decay": 0}, 0.01, lost_from=12)
    search = only(sweep).lead_curve
    assert (search.count("broken"), search.best.params["lr"], search.verdict) == (1, 0.1, "best_inside")


def test_broken_runs_fail_the_gate_only_if_none_is_sound(cli, tmp_path):
    sweep = write_sweep(tmp_path / "sweep", lost_from=5)
    assert cli("check", sweep).code == 1
    assert cli("build", sweep, "-o", "broken.html").code == 0
    write_run(sweep / "sound", {"lr": 1e-4, "decay": 0}, 0.5)
    result = cli("check", sweep)
    assert result.code == 0 and "12 broke" in result.out


def test_runs_that_did_not_end_are_not_ranked(cli, tmp_path):
    sweep = write_sweep(tmp_path / "sweep", [config | {"epochs": 12} for config in GRID])
    write_run(sweep / "going", {"lr": 0.05, "decay": 0, "epochs": 12}, 0.01, epochs=8)
    write_run(sweep / "empty", {"lr": 0.07, "decay": 0, "epochs": 12}, 0.01)
    (sweep / "empty" / "metrics.csv").write_text("")
    model = only(sweep)
    assert (model.lead_curve.count("unfinished"), model.lead_curve.best.params["lr"]) == (2, 0.1)
    assert cli("check", sweep).code == 0


def test_a_run_cut_short_without_a_plan_is_pruned(tmp_path):
    sweep = write_sweep(tmp_path / "sweep")
    write_run(sweep / "cut", {"lr": 0.05, "decay": 0}, 0.01, epochs=6)
    search = only(sweep).lead_curve
    assert (search.count("pruned"), search.best.params["lr"]) == (1, 0.1)


def test_steps_that_follow_the_batch_size_are_no_pruning(tmp_path):
    for number, (batch, lr) in enumerate(itertools.product((16, 32, 64), (0.01, 0.1))):
        write_run(tmp_path / "s" / f"t{number}", {"lr": lr, "batch_size": batch}, 0.2 + lr, 768 // batch)
    assert only(tmp_path / "s").lead_curve.count("complete") == 6


def test_data_sizes_and_model_sizes_are_size_curves(tmp_path):
    for rows, seed in itertools.product((100, 400, 1600), range(3)):
        config = {"train_size": rows, "seed": seed}
        write_run(tmp_path / "data" / f"n{rows}" / f"seed{seed}", config, 5 / rows**0.5 + seed / 500)
    curve = only(tmp_path / "data").lead_curve
    assert [(point.x, point.folds) for point in curve.points] == [(100, 3), (400, 3), (1600, 3)]
    family = [{"n_params": 1000 * width**2, "width": width} for width in (8, 16, 32, 64, 128, 256)]
    curve = only(write_sweep(tmp_path / "family", family, lambda c: 3 / c["width"] ** 0.5)).lead_curve
    assert (curve.kind, curve.x_name, curve.points[0].x) == ("size", "parameters", 64000)


def test_folders_that_vary_other_settings_or_hold_other_problems_stay_apart(tmp_path):
    rates = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
    for name in ("adam", "sgd"):
        write_sweep(tmp_path / "a" / name, [{"lr": lr, "optimizer": name, "width": 8} for lr in rates])
    write_sweep(
        tmp_path / "a" / "widths", [{"lr": 0.1, "optimizer": "adam", "width": 9 + w} for w in range(6)]
    )
    found = {model.name: model.lead_curve.kind for model in lcreport.build(tmp_path / "a").models}
    assert found == {"a": "search", "widths": "parameter"}
    for name in ("mnist", "cifar"):
        write_sweep(tmp_path / "b" / name, [config | {"dataset": name} for config in GRID])
    assert {model.name for model in lcreport.build(tmp_path / "b").models} == {"mnist", "cifar"}


def test_the_seeds_of_one_trial_stay_in_their_own_search(tmp_path):
    for name in ("one", "two"):
        sweep = write_sweep(tmp_path / "all" / name, [config | {"seed": 0} for config in GRID])
        write_run(sweep / "t99", GRID[6] | {"seed": 1}, 0.21)
    searches = [model.lead_curve for model in lcreport.build(tmp_path / "all").models]
    assert [(len(search.trials), search.best.y) for search in searches] == [(12, pytest.approx(0.205))] * 2


def long_table(label):
    return pd.DataFrame(
        {label: f"m{n}" if label == "model" else n, "learning_rate": c["lr"], "weight_decay": c["decay"]}
        | {"epoch": epoch, "val_loss": bowl(c) + 1 / epoch}
        for n, c in enumerate(GRID)
        for epoch in range(1, 9)
    )


def test_a_tables_runs_are_a_search_unless_it_names_them_as_models():
    assert only(long_table("trial")).lead_curve.best.params == {"weight_decay": 0, "lr": 0.1}
    assert len(lcreport.build(long_table("model")).models) == len(GRID)


def test_a_plain_table_of_trials_is_a_search_for_each_dataset(tmp_path):
    rows = [
        {
            "Name": f"{dataset}-{n}",
            "dataset": dataset,
            "lr": c["lr"],
            "dropout": c["decay"],
            "val_loss": bowl(c),
        }
        for dataset in ("mnist", "cifar")
        for n, c in enumerate(GRID)
    ]
    frame = pd.DataFrame(rows)
    frame[:12].to_csv(tmp_path / "export.csv", index=False, sep=";", decimal=",")
    assert only(tmp_path / "export.csv").lead_curve.best.params == {"lr": 0.1, "dropout": 0}
    for table in (frame, frame.drop(columns="Name")):
        found = {model.name: len(model.lead_curve.trials) for model in lcreport.build(table).models}
        assert found == {"mnist": 12, "cifar": 12}


def test_a_search_is_not_named_by_the_time_of_its_folder(tmp_path):
    write_sweep(tmp_path / "net" / "2027-01-04" / "10-00-00")
    assert only(tmp_path / "net").name == "net"


def test_a_poor_trial_does_not_tie_because_its_folds_disagree():
    folds = [[0.90, 0.91, 0.92], [0.895, 0.91, 0.91], [0.80, 0.81, 0.82], [0.1, 0.9, 0.8]]
    frame = pd.DataFrame(folds, columns=[f"split{fold}_test_score" for fold in range(3)])
    search = only(frame.assign(param_a=[1, 1, 2, 2], param_b=[1, 2, 1, 2])).lead_curve
    assert search.best.ties == ({"a": 1, "b": 2},)


def test_a_trial_does_not_tie_where_a_better_one_is_clearly_behind():
    folds = [[0.94, 0.941], [0.88, 0.881], [0.6, 0.95], [0.5, 0.96]]
    frame = pd.DataFrame(folds, columns=["split0_test_score", "split1_test_score"])
    assert only(frame.assign(param_a=[1, 1, 2, 2], param_b=[1, 2, 1, 2])).lead_curve.best.ties == ()


def test_a_project_gives_few_runs_to_one_model_and_keeps_declared_ones_apart(tmp_path):
    write_sweep(tmp_path / "runs", GRID[2:5])
    project = tmp_path / "lcreport.toml"
    project.write_text('[[models]]\nname = "Net"\nsources = ["runs"]\n')
    assert only(project).lead_curve.kind == "search"
    project.write_text("".join(f'[[models]]\nname = "t{n}"\nsources = ["runs"]\n' for n in range(3)))
    assert [model.lead_curve.kind for model in lcreport.build(project).models] == ["iteration"] * 3


def test_inspect_shows_what_a_report_would_hold(cli, tmp_path):
    assert "12 trials of lr and decay" in cli("inspect", write_sweep(tmp_path / "sweep")).out
    rows = (f"{config['lr']},{config['decay']},{bowl(config)}\n" for config in GRID)
    (tmp_path / "trials.csv").write_text("lr,dropout,val_loss\n" + "".join(rows))
    printed = cli("inspect", "trials.csv").out
    assert printed.count("parameter") == 2 and "Left out" not in printed


def test_runs_with_one_final_value_are_trials(tmp_path):
    for number, config in enumerate(GRID):
        write_run(tmp_path / "s" / f"t{number}", config, 0)
        (tmp_path / "s" / f"t{number}" / "metrics.csv").write_text(f"epoch,val_loss\n1,{bowl(config)}\n")
    assert only(tmp_path / "s").lead_curve.best.params == {"lr": 0.1, "decay": 0}


def test_targets_changes_and_saved_reports_work(cli, tmp_path):
    write_sweep(tmp_path / "old" / "sweep")
    write_sweep(tmp_path / "new" / "sweep", score=lambda config: bowl(config) + 0.1)
    assert [cli("check", "old/sweep", "--target", target).code for target in (0.25, 0.15)] == [0, 1]
    assert cli("build", "old/sweep", "--date", "2027-01-04", "-o", "old.json", "-o", "old.csv").code == 0
    assert cli("verify", "old.json").code == 0
    assert only("old.json", target=0.25).target_status == "met"
    model = only("new/sweep", baseline="old.json", date="2027-01-11")
    assert (model.change.status, model.change.firm, model.next_step) == ("worse", True, "find_cause")


def test_every_target_is_read_at_the_one_winning_trial():
    frame = pd.DataFrame(
        {"param_C": [1, 1, 2, 2], "param_gamma": [1, 2, 1, 2]}
        | {"mean_test_precision": [0.95, 0.5, 0.6, 0.7], "mean_test_recall": [0.5, 0.95, 0.6, 0.7]}
    )
    assert only(frame, targets={"precision": 0.9, "recall": 0.9}).target_status == "missed"


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_searches(tmp_path):
    from sklearn.datasets import load_diabetes
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401
    from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
    from sklearn.tree import DecisionTreeRegressor

    tree, data = DecisionTreeRegressor(random_state=0), load_diabetes(return_X_y=True)
    grid = {"max_depth": [1, 2, None], "min_samples_leaf": [-1, 1, 30], "splitter": ["best", "random"]}
    fitted = GridSearchCV(
        tree, grid, scoring=["r2", "neg_mean_absolute_error"], refit="neg_mean_absolute_error"
    )
    search = only(fitted.fit(*data)).lead_curve
    assert (search.metric, search.best.params, search.count("broken")) == ("MAE", fitted.best_params_, 6)
    assert search.best.y == pytest.approx(-fitted.best_score_)
    pd.DataFrame(fitted.cv_results_).to_csv(tmp_path / "cv_results.csv")
    for source in (fitted.cv_results_, tmp_path / "cv_results.csv"):
        saved = only(source, metric="mae").lead_curve
        assert [trial.params for trial in saved.trials] == fitted.cv_results_["params"]

    grid["min_samples_leaf"] = [1, 5, 30]
    halving = HalvingGridSearchCV(tree, grid, random_state=0).fit(*data)
    search = only(halving).lead_curve
    assert (search.best.params, len(search.trials)) == (halving.best_params_, 18)
    assert search.count("complete") == halving.n_candidates_[-1]


@pytest.mark.filterwarnings("ignore")
def test_optunas_study_database_and_data_frame(tmp_path):
    optuna = pytest.importorskip("optuna")

    def objective(trial):
        score = trial.suggest_float("x", 0, 1) + trial.suggest_int("layers", 1, 3)
        score += trial.suggest_categorical("unit", ["relu", "tanh"]) == "tanh"
        trial.report(score + 100 * (trial.number == 1), 0)
        if trial.number == 1:
            raise optuna.TrialPruned
        return math.nan if trial.number == 2 else score

    path = tmp_path / "study.db"
    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(storage=f"sqlite:///{path}", direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=9)
    study.ask()
    for source, settings in ((study, {}), (path, {}), (study.trials_dataframe(), {"higher_is_better": True})):
        search = only(source, **settings).lead_curve
        assert (search.best.params, search.best.y) == (study.best_params, study.best_value)
        assert [search.count(state) for state in ("pruned", "broken", "unfinished")] == [1, 1, 1]
    assert only(study.trials_dataframe()).lead_curve.direction_is_guessed


def test_importance_is_a_share_of_the_variance_whatever_one_dreadful_trial_scores():
    x = np.random.default_rng(0).random((60, 3))
    frame = pd.DataFrame(x, columns=["param_a", "param_b", "param_c"]).assign(
        val_loss=1 + 2 * x[:, 0] + x[:, 1]
    )
    shares = [parameter.importance for parameter in only(frame).lead_curve.parameters]
    assert shares == pytest.approx([0.8, 0.2, 0], abs=0.07)
    frame.loc[0, "val_loss"] = 1e9
    assert only(frame).lead_curve.parameters[0].name == "a"


@pytest.mark.parametrize(
    ("name", "values", "ends"),
    [
        ("decay", [0, 1e-4, 1e-2], [None, "higher"]),
        ("layers", [1, 2, 4], [None, "higher"]),
        ("C", [1, 10, 100], ["lower", "higher"]),
        ("subsample", [0.5, 0.8, 1.0], ["lower", None]),
        ("max_depth", [2, None, 8], ["lower", None]),
    ],
)
def test_a_natural_bound_is_no_edge(name, values, ends):
    tried = Range(name, [Trial(params={name: value}, state="complete") for value in values])
    assert [tried.open_end(values[0]), tried.open_end(values[-1])] == ends


def test_the_doubling_gain_is_the_mean_over_all_halves():
    scores = [9, 7, 6.5, 4, 3, 1, 0]
    halves = [9 - max(half) for half in itertools.combinations(scores, 3)]
    assert doubling_gain(scores) == pytest.approx(np.mean(halves))
