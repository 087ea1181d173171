"""Runs that differ only in their seed are one model."""

import numpy as np
import pytest

from lcreport.core.runs import mean_series
from lcreport.core.values import Series


def log(shift, epochs=2):
    return "epoch,loss,val_loss\n" + "".join(
        f"{e},{shift + 4 - e},{shift + 5 - e}\n" for e in range(1, epochs + 1)
    )


def models(found):
    return {curve.name: curve.seeds for curve in found.curves}


def configured(**runs):
    files = {f"{name}/config.json": settings for name, settings in runs.items()}
    return files | {f"{name}/metrics.csv": log(n) for n, name in enumerate(runs)}


@pytest.mark.parametrize(
    "form",
    [
        "wide/seed{}/metrics.csv",
        "wide/seed_{}.csv",
        "wide_seed{}.csv",
        "wide-seed-{}/log.csv",
        "seed={}/wide/history.csv",
        "Seed{}_wide.csv",
        "wide/seed{0}/version_{0}/metrics.csv",
        "wide/seed{0}/2027-01-04_10-15-0{0}/metrics.csv",
    ],
)
def test_a_seed_in_the_name(arrange, form):
    files = {form.format(n): log(2 * n) for n in (0, 1)}
    (curve,) = arrange(files).curves
    assert (curve.name, curve.seeds, curve.val.y.tolist()) == ("wide", 2, [5, 4])
    assert [(run.seed, run.val.y[-1]) for run in curve.runs] == [("0", 3), ("1", 5)]
    assert set(curve.sources) == set(files)
    assert len(models(arrange(files, separate_runs=True))) == 2


@pytest.mark.parametrize(
    "content",
    [
        "seed,epoch,val_loss\n7,1,4\n7,2,2\n8,1,6\n8,2,4\n",
        "epoch,random_state,val_loss\n1,7,4\n1,8,6\n2,7,2\n2,8,4\n",
        "epoch,val_loss_seed7,val_loss_seed8\n1,4,6\n2,2,4\n",
        {"seed_7": {"val_loss": [4, 2], "loss": [1, 1]}, "seed_8": {"val_loss": [6, 4], "loss": [1, 1]}},
    ],
)
def test_seeds_in_one_file(curves, content):
    (curve,) = curves(content)
    assert (curve.name, [run.seed for run in curve.runs], curve.val.y.tolist()) == ("net", ["7", "8"], [5, 3])
    assert [c.name for c in curves(content, separate_runs=True)] == ["net, seed 7", "net, seed 8"]


def test_models_keep_their_own_seeds(arrange):
    files = {f"{name}/seed{n}/metrics.csv": log(n) for name in ("base", "wide") for n in range(3)}
    assert models(arrange(files)) == {"base": 3, "wide": 3}


def test_a_seed_in_the_configuration(arrange):
    found = arrange(
        configured(
            net_a={"seed": 1, "lr": 0.1, "output_dir": "a"},
            net_b={"seed": 2, "lr": 0.1, "output_dir": "b"},
            fast={"seed": 3, "lr": 0.5},
        )
    )
    assert models(found) == {"fast": 1, "net": 2}
    assert found.curves[1].hyperparameters == {"lr": 0.1}
    assert found.curves[1].notes[0].text.startswith("net_a and net_b differ only in their seed")


def test_other_settings_keep_named_seeds_apart(arrange):
    assert len(models(arrange(configured(seed1={"lr": 0.1}, seed2={"lr": 0.2})))) == 2


def test_models_that_share_seeds_and_settings_are_told_by_their_names(arrange):
    runs = {f"{name}_{n}": {"seed": n, "lr": 0.1} for name in ("resnet", "vit") for n in (1, 2)}
    assert models(arrange(configured(**runs))) == {"resnet": 2, "vit": 2}


@pytest.mark.parametrize(
    "settings", [({"seed": 1, "lr": 0.1},) * 2, ({"seed": 1}, {"seed": 2}), ({"lr": 0.1},) * 2]
)
def test_runs_are_not_joined_without_evidence(arrange, settings):
    assert models(arrange(configured(resnet=settings[0], vit=settings[1]))) == {"resnet": 1, "vit": 1}


def test_a_project_file_joins_seeds_wherever_they_lie(arrange):
    files = {"monday/seed1/log.csv": log(0), "tuesday/seed2/log.csv": log(1)}
    assert list(models(arrange(files)).values()) == [1, 1]
    assert list(models(arrange(files, one_model=True)).values()) == [2]


def test_a_seed_that_broke_stays_among_the_runs_and_out_of_the_mean(arrange):
    files = {
        "net/seed1.csv": log(0),
        "net/seed2.csv": log(2),
        "net/seed3.csv": "epoch,loss,val_loss\n1,9,9\n2,nan,nan\n",
    }
    (curve,) = arrange(files).curves
    assert (curve.val.y.tolist(), np.isnan(curve.runs[2].val.y[-1])) == ([5, 4], True)


def test_a_seed_that_cannot_be_read_is_its_models_error(arrange):
    found = arrange({"net/seed1/log.csv": log(0), "net/seed2/log.csv": log(1), "net/seed3/log.csv": ""})
    assert [(gap.name, gap.state) for gap in found.absent] == [("net", "error")]


def test_a_note_says_which_seed_it_is_about(arrange):
    (curve,) = arrange({"net/seed1.csv": log(0, 3), "net/seed2.csv": log(1, 3) + "2,3,4\n3,2,3\n"}).curves
    assert curve.notes[0].text.startswith("Seed 2: The log goes back to epoch 2")


def series(x, y):
    return Series(np.array(x, dtype=float), np.array(y, dtype=float))


def test_steps_need_not_line_up():
    assert mean_series([series([0, 10, 20], [8, 4, 2]), series([0, 20], [4, 0])]) == series(
        [0, 10, 20], [6, 3, 1]
    )


def test_the_mean_goes_as_far_as_half_of_the_seeds():
    runs = [series(range(length), [1] * length) for length in (2, 4, 9)]
    assert mean_series(runs).x.tolist() == [0, 1, 2, 3]


def test_the_mean_does_not_jump_where_a_seed_ends():
    runs = [series([0, 1], [9, 8]), series([0, 1, 2], [5, 4, 3]), *[series(range(4), [5, 4, 3, 2])] * 2]
    assert mean_series(runs).y.tolist() == [6, 5, 4, 3]


@pytest.mark.parametrize("name", ["wide/seed3/metrics.csv", "wide_seed3.csv", "wide/seed3.csv"])
def test_a_first_seed_already_has_its_models_name(arrange, name):
    assert models(arrange({name: log(0)})) == {"wide": 1}


def test_groups_of_seeds_without_a_name_in_common_are_told_by_their_settings(arrange):
    runs = {
        name: {"seed": n, "lr": [0.1, 0.2][n // 2]} for n, name in enumerate(["ant", "bee", "cat", "dog"])
    }
    assert models(arrange(configured(**runs))) == {"project (lr 0.1)": 2, "project (lr 0.2)": 2}


def test_models_that_share_a_projects_source_keep_their_own_seeds(arrange):
    files = {f"{name}/seed{n}/metrics.csv": log(n) for name in ("base", "wide") for n in range(2)}
    assert models(arrange(files, one_model=True)) == {"base": 2, "wide": 2}


def test_a_folder_above_the_input_does_not_overrule_a_runs_own_seed(arrange):
    files = {"work_seed0/net.csv": "seed,epoch,val_loss\n7,1,4\n7,2,2\n8,1,6\n8,2,4\n"}
    assert [run.seed for run in arrange(files, "work_seed0/net.csv").curves[0].runs] == ["7", "8"]
    runs = configured(**{f"work_seed0/runs/net_{n}": {"seed": n, "lr": 0.1} for n in (1, 2)})
    assert models(arrange(runs, "work_seed0/runs")) == {"net": 2}


def test_a_number_is_a_setting_even_under_the_name_of_a_place(arrange):
    assert len(models(arrange(configured(seed1={"drop_path": 0.1}, seed2={"drop_path": 0.2})))) == 2


def test_what_is_not_shown_is_listed_once_for_all_seeds(arrange):
    files = {
        "net/seed0/log.csv": "epoch,loss,time\n1,0.9,5\n2,0.5,9\n",
        "net/seed1/log.csv": "epoch,loss,time,mem\n1,0.8,5,3\n2,0.4,9,4\n",
    }
    (curve,) = arrange(files).curves
    assert [note.text for note in curve.notes] == ["Also logged, and not shown: time and mem."]
