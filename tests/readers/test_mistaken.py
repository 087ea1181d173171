"""Names, numbers and sources that are easily taken for something else."""

import hashlib
import json

import pytest

import lcreport
from lcreport.arrange.inputs import curves_in
from lcreport.arrange.orient import orient
from lcreport.base.errors import Question
from lcreport.core.metrics import identify
from lcreport.core.settings import ModelSettings


def log(last=0.4):
    return f"epoch,loss,val_loss\n1,0.9,1.0\n2,0.6,0.7\n3,0.3,{last}\n"


def built(path):
    out = path.with_name("out.json")
    lcreport.build(path).write(out)
    return json.loads(out.read_text())


def test_sources_of_one_name_outside_a_project_keep_a_hash_each(write):
    texts = {"a": log(0.4), "b": log(0.5)}
    models = "".join(
        f"[[models]]\nname = '{name}'\nsources = ['{write(f'{name}/log.csv', text)}']\n"
        for name, text in texts.items()
    )
    report = built(write("review/lcreport.toml", models))
    hashes = {source["name"]: source["sha256"] for source in report["sources"]}
    for model in report["models"]:
        (name,) = model["curves"][0]["sources"]
        assert hashes[name] == hashlib.sha256(texts[model["name"]].encode()).hexdigest()


@pytest.mark.parametrize(
    ("rest", "problems"), [("", 1), ("[[models]]\nname = 'digits_new'\nsources = ['*new.csv']\n", 0)]
)
@pytest.mark.filterwarnings("ignore:Digits")
def test_a_matched_file_that_no_model_takes_is_a_problem(write, rest, problems):
    write("digits.csv", log(0.4))
    write("digits_new.csv", log(0.9))
    model = built(write("lcreport.toml", "[[models]]\nname = 'Digits'\nsources = ['digits*']\n" + rest))[
        "models"
    ][0]
    assert ["digits_new.csv" in problem for problem in model["problems"]] == [True] * problems


def test_a_projects_own_scratch_folder_holds_models(write, monkeypatch):
    path = write("scratch/resnet/log.csv", log())
    monkeypatch.chdir(path.parents[2])
    assert [curve.name for curve in curves_in([path.parent], ModelSettings()).curves] == ["resnet"]


def test_sizes_in_billions(curve):
    read = curve("n_params,val_loss\n125M,3.0\n1.3B,2.6\n6.7b,2.3\n1T,2.0\n")
    assert [point.x for point in read.points] == [125e6, 1.3e9, 6.7e9, 1e12]


@pytest.mark.parametrize(("end", "is_broken"), [("nan", True), ("0.0", False), ("90.0", False)])
def test_a_policys_loss_breaks_the_run_only_by_ending_in_nan(write, end, is_broken):
    rows = "".join(f"{step},{min(step, 12) + step % 2},{0.5 if step < 27 else end}\n" for step in range(30))
    (model,) = built(write("ppo.csv", "step,reward,policy_loss\n" + rows))["models"]
    assert (model["curves"][model["lead"]]["verdict"] == "diverged") is is_broken


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test_error.tsv", "iter\tERR:top=10\n0\t0.2\n1\t0.3\n2\t0.4\n"),
        ("evals.json", {"learn": {"ERR": [0.2, 0.4, 0.5]}, "validation": {"ERR": [0.2, 0.3, 0.4]}}),
    ],
)
def test_catboosts_err_is_no_error(curve, name, content):
    assert identify(curve(content, name).metric).higher_is_better


def accuracy(curve, best, target):
    read = curve(f"train_size,val_accuracy\n100,{best * 0.8}\n200,{best * 0.9}\n400,{best}\n")
    return orient(read, ModelSettings(target=target)).target


@pytest.mark.parametrize(("best", "target", "meant"), [(0.87, 80, 0.8), (0.87, 25, 0.25), (87, 0.9, 90)])
def test_a_plain_scale_is_not_asked_about(curve, best, target, meant):
    assert accuracy(curve, best, target) == meant


@pytest.mark.parametrize(("best", "target"), [(1.5, 0.9), (2.5, 0.9), (5, 0.9), (0.87, 2)])
def test_a_guessed_scale_never_decides_a_target(curve, best, target):
    with pytest.raises(Question):
        accuracy(curve, best, target)


def test_a_seed_in_the_folder_above_all_runs_labels_none_of_them(write):
    rows = "".join(f"{seed},{epoch},{seed / epoch}\n" for seed in (7, 8) for epoch in (1, 2, 3))
    path = write("sweep_seed0/log.csv", "seed,epoch,loss\n" + rows)
    (curve,) = curves_in([path.parent], ModelSettings()).curves
    assert [run.seed for run in curve.runs] == ["7", "8"]


def test_names_in_chinese(curve):
    lines = [
        f"轮次 {epoch}/9 | 平均训练损失: 0.{9 - epoch} | 验证集损失: 1.{9 - epoch}\n" for epoch in (1, 2, 3)
    ]
    read = curve("".join(lines), "train.log")
    assert (read.metric, read.train.y.tolist(), read.val.y.tolist()) == (
        "loss",
        [0.8, 0.7, 0.6],
        [1.8, 1.7, 1.6],
    )


RECORDS = "".join(json.dumps({"epoch": n, "loss": 1 / n}) + "\n" for n in (1, 2, 4))
TABLE = "epoch,loss\n1,1\n2,0.5\n4,0.25\n"


@pytest.mark.parametrize(
    ("table", "records", "runs"),
    [
        ("a", "b", 2),
        ("base/seed0", "net/seed0", 2),
        ("net/seed0", "net/seed1", 2),
        ("net", "net/logs", 1),
        ("logs/net", "runs/net", 1),
    ],
)
def test_equal_values_are_a_copy_only_in_the_same_place(search, table, records, runs):
    found = search({f"{table}/metrics.csv": TABLE, f"{records}/metrics.jsonl": RECORDS})
    assert sum(curve.seeds for curve in found.curves) == runs


def test_runs_with_different_settings_are_no_copies(search):
    files = {"net/metrics.csv": TABLE, "net/config.json": {"lr": 0.1}}
    files |= {"net/again/metrics.jsonl": RECORDS, "net/again/config.json": {"lr": 0.2}}
    assert len(search(files).sources) == 2


def test_a_floor_of_zero_is_kept_from_a_saved_report(write):
    path = write("net.csv", "train_size,val_rmse\n100,0.9\n200,0.7\n400,0.6\n800,0.55\n")
    lcreport.build(path, floor=0).write(saved := path.with_name("saved.json"))
    assert built(saved)["models"][0]["rules"]["floor"] == 0
