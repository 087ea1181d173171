"""Runs that saved only their final scores are the trials of a search."""

import json

import pytest

import lcreport

GRID = [{"lr": lr, "depth": depth} for lr in (0.01, 0.1, 1.0) for depth in (2, 4, 8)]
SCORES = [0.61, 0.64, 0.62, 0.8, 0.9, 0.82, 0.5, 0.55, 0.52]


def sweep(folder, files):
    for number, (config, score) in enumerate(zip(GRID, SCORES, strict=True)):
        for name, content in files(config, score).items():
            path = folder / "sweep" / f"run{number}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
    (model,) = lcreport.build(folder / "sweep").models
    assert model.problems == ()
    return model.lead_curve


def log(score):
    return f"epoch,val_accuracy\n1,{score / 2}\n2,{score}\n"


@pytest.mark.parametrize(
    "files",
    [
        lambda config, score: {"config.json": config, "results.json": {"val_accuracy": score}},
        lambda config, score: {"config.json": config, "results.json": {"accuracy": score, "seconds": 3.5}},
        lambda config, score: {"config.json": config, "metrics.json": {"test": {"accuracy": score}}},
        lambda config, score: {"results.json": {"config": config, "best_val_acc": score}},
        lambda config, score: {"results.json": config | {"val_acc": score}},
        lambda config, score: {
            "config.json": config,
            "all_results.json": {"eval_accuracy": score},
            "eval_results.json": {"eval_accuracy": score},
        },
        lambda config, score: {
            "config.json": config,
            "log.csv": log(score),
            "results.json": {"test_acc": 0.1},
        },
    ],
)
def test_each_run_is_one_trial(tmp_path, files):
    search = sweep(tmp_path, files)
    assert len(search.trials) == len(GRID)
    assert (search.best.params, search.best.y) == ({"lr": 0.1, "depth": 4}, pytest.approx(0.9))


def test_a_search_names_the_run_that_broke(tmp_path):
    def files(config, score):
        last = "nan" if score == 0.5 else 1 - score
        return {"config.json": config, "log.csv": f"epoch,loss,val_loss\n1,2,2\n2,1,1\n3,{last},{last}\n"}

    notes = {note.code: note.text for note in sweep(tmp_path, files).notes}
    assert "run6/log.csv" in notes["runs_broken"]
