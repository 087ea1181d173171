"""Hyperparameters and budgets, from the files beside a log and from its counters."""

import pytest


def log(steps, x_name="epoch"):
    return f"{x_name},loss,val_loss\n" + "".join(
        f"{x},{9 / (n + 1)},{10 / (n + 1)}\n" for n, x in enumerate(steps)
    )


LOG = log(range(5))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.json", {"optim": {"lr": 0.001}, "layers": [64, 32], "name": "x", "start_time": 1}),
        (
            "hparams.yaml",
            "optim: {lr: 1e-3}\nlayers: !!python/tuple [64, 32]\nact: !!python/name:torch.relu ''\n",
        ),
        ("args.yaml", "optim:\n  lr: 0.001\nlayers: [64, 32]\nsave_dir: runs\ndata: /data/coco.yaml\n"),
        ("config.toml", "layers = [64, 32]\nrun_id = 'a1'\n[optim]\nlr = 0.001\n"),
        (".hydra/config.yaml", "optim: {lr: 0.001}\nlayers: [64, 32]\nwandb: {entity: me}\napi_key: abc\n"),
        (
            "config.yaml",
            "optim: {value: {lr: 0.001}}\nlayers: {desc: null, value: [64, 32]}\n_wandb: {value: 1}\n",
        ),
    ],
)
@pytest.mark.parametrize("place", ["net/metrics.csv", "net/logs/history.csv"])
def test_every_kind_of_configuration_gives_the_same_settings(arrange, name, content, place):
    (curve,) = arrange({place: LOG, f"net/{name}": content}).curves
    assert curve.hyperparameters == {"optim.lr": 0.001, "layers": "[64, 32]"}


def test_a_configuration_among_several_models_describes_only_the_one_it_is_named_for(arrange):
    files = {"a.csv": LOG, "b.csv": log(range(4)), "config.json": {"epochs": 90}, "b_config.json": {"lr": 1}}
    assert [(c.hyperparameters, c.budget) for c in arrange(files).curves] == [({}, None), ({"lr": 1}, None)]


def test_nothing_above_the_given_folder_is_read(arrange):
    assert (
        arrange({"logs/history.csv": LOG, "config.json": {"lr": 1}}, "logs").curves[0].hyperparameters == {}
    )


@pytest.mark.parametrize(
    "content", ["a: [1", "[" * 8000, "[" * 90_000, "a: 2027-13-45", b"\x00\x01\x02"], ids=range(5)
)
def test_a_broken_configuration_is_noted_and_the_log_still_read(arrange, content):
    (curve,) = arrange({"net/log.csv": LOG, "net/config.yaml": content}).curves
    assert [note.code for note in curve.notes] == ["configuration_unreadable"]


def test_aliases_do_not_multiply_the_settings(arrange):
    levels = [f"l{n}: &l{n} {{{', '.join(f'k{k}: *l{n - 1}' for k in range(40))}}}" for n in range(1, 9)]
    files = {"net/log.csv": LOG, "net/config.yaml": "\n".join(["l0: &l0 {a: 1}", *levels])}
    assert 0 < len(arrange(files).curves[0].hyperparameters) <= 500


@pytest.mark.parametrize(
    ("content", "settings", "budget"),
    [
        (log(range(120)), {"epochs": 300}, 299),
        (log(range(1, 121)), {"trainer": {"max_epochs": 300}, "scheduler": {"epochs": 130}}, 300),
        (log(range(299)), {"epochs": 300}, 299),
        (log(range(300)), {"epochs": 300}, 299),
        (log(range(301)), {"epochs": 300}, 300),
        (log(range(35, 100)), {"epochs": 100}, 99),
        (log(range(50)), {"epochs": 20}, None),
        (log(range(50, 501, 50), "step"), {"max_steps": 1020}, 1020),
        (log(range(50, 1001, 50), "step"), {"max_steps": 1020}, 1000),
        (log(range(0, 1000, 50), "step"), {"max_steps": 1000}, 950),
        (log(range(50, 501, 50), "step"), {"max_steps": -1, "epochs": 3}, None),
        ("epoch,step,loss\n0,99,3\n1,199,2\n2,249,1\n", {"max_epochs": 10}, 995),
        ("epoch,step,loss\n0,99,3\n1,199,2\n2,299,1\n", {"max_epochs": 3}, 299),
        ("epoch,step,loss\n0.5,100,3\n1,200,2\n", {"num_train_epochs": 3}, 600),
        (log(["0/3250", "125/3250"], "step"), {}, 3250),
        (log(["1/10", "2/10"]), {}, 10),
    ],
    ids=range(16),
)
def test_the_budget_is_in_the_logs_own_numbering(arrange, content, settings, budget):
    assert arrange({"net/log.csv": content, "net/config.json": settings}).curves[0].budget == budget


@pytest.mark.parametrize(
    ("settings", "stopped"),
    [({"patience": 3}, True), ({"patience": 9}, False), ({"scheduler": {"patience": 3}}, False)],
)
def test_a_run_whose_patience_ran_out_stopped_early(arrange, settings, stopped):
    content = "epoch,val_loss\n1,5\n2,2\n3,3\n4,3\n5,4\n"
    files = {"net/log.csv": content, "net/config.json": settings | {"epochs": 100}}
    assert arrange(files).curves[0].stopped_early is stopped


def test_the_monitored_metric_leads(arrange):
    files = {
        "net/log.csv": "epoch,val_loss,val_f1\n1,2,.5\n2,1,.6\n",
        "net/config.json": {"monitor": "val_f1"},
    }
    assert [curve.metric for curve in arrange(files).curves] == ["f1", "loss"]


def test_a_setting_that_tells_runs_apart_is_a_hyperparameter(curves):
    found = curves("lr,epoch,loss\n0.1,1,2\n0.1,2,1\n0.01,1,3\n0.01,2,2\n")
    assert [curve.hyperparameters for curve in found] == [{"lr": 0.1}, {"lr": 0.01}]


def test_a_column_with_one_value_is_a_hyperparameter(curves):
    (curve,) = curves("epoch,loss,batch_size,n_parameters\n1,2,64,1500000\n2,1,64,1500000\n")
    assert (curve.hyperparameters, curve.notes) == ({"batch_size": 64, "n_parameters": 1_500_000}, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_configuration_in_any_usual_encoding(arrange, encoding):
    files = {"net/log.csv": LOG, "net/config.toml": 'data = "Forêt"\n'.encode(encoding)}
    assert arrange(files).curves[0].hyperparameters == {"data": "Forêt"}
