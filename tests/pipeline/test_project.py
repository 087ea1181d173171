import shutil
from pathlib import Path

import pytest
from support import CASES, FIVE, logged, sized

import lcreport
from lcreport import readers


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "review"
    shutil.copytree(CASES / "six-models", folder / "curves")
    shutil.copy(FIVE, folder)

    def build(text, **settings):
        (folder / "lcreport.toml").write_text(text, encoding="utf-8")
        return lcreport.build(folder, **settings)

    build.folder = folder
    return build


def test_a_declared_model_takes_all_its_curves_and_keeps_its_reading(project):
    logged("overfitting").save(project.folder / "logs" / "run.json")
    report = project("""
        title = "Week 1"
        [[models]]
        name = "Digits"
        version = 3
        sources = ["curves/*svc.json", "logs/*.json"]
        target = 0.5
        target_label = "release bar"
        decision = "Ship it"
    """)
    (model,) = report.models
    assert (report.title, model.version, model.decision, model.next_step) == (
        "Week 1",
        "3",
        "Ship it",
        "stop_early",
    )
    assert [(curve.kind, curve.target) for curve in model.curves] == [("size", 0.5), ("iteration", None)]
    assert [source.name for source in report.sources] == ["curves/digits_svc.json", "logs/run.json"]


def test_missing_files_give_a_pending_model(project):
    (model,) = project('[[models]]\nname = "Late"\nsources = "late/*.csv"').models
    assert (model.state, model.curves, model.missing) == ("pending", (), ("No file matches late/*.csv.",))


def test_models_take_their_own_part_of_a_shared_file(project):
    entries = [
        f'[[models]]\nname = "{name}"\nsources = "five-verdicts.csv"' for name in ("linear svm", "Absent")
    ]
    report = project("\n".join(entries))
    assert [(model.state, len(model.curves)) for model in report.models] == [("ready", 1), ("pending", 0)]
    with pytest.warns(UserWarning, match="curves of 5 models"):
        project(entries[1] + '\n[[models]]\nname = "x"\nsources = "curves/*nb*"')


def test_settings_alone_apply_to_the_folder(project):
    assert len(project('title = "All"').models) == 11


def test_a_default_target_stays_in_its_metric_and_the_command_line_wins(project):
    text = """
        sources = ["curves/digits_nb.json"]
        [defaults]
        metric = "accuracy"
        target = 0.7
        sigma = 3
        [[models]]
        name = "Tree"
        sources = "curves/digits_tree.json"
        target = 0.6
        [[models]]
        name = "Errors"
        metric = "rmse"
        sources = "errors.json"
    """
    sized(50, metric="score").save(project.folder / "errors.json")
    assert [model.curves[0].target for model in project(text).models] == [0.6, None, 0.7]
    overridden = project(text, target=0.9, sigma=1).models
    assert [(model.curves[0].target, model.rules.sigma) for model in overridden] == [
        (0.9, 1),
        (None, 1),
        (0.9, 1),
    ]


def test_models_of_different_tasks_are_not_compared(project):
    entries = [
        f'[[models]]\nname = "{n}"\ntask = "{n == "nb"}"\nsources = "curves/*{n}.json"'
        for n in ("nb", "svc", "tree")
    ]
    (comparison,) = project("\n".join(entries)).comparisons
    assert len(comparison.standings) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "x"', "'titel' is not known here. Did you mean 'title'?"),
        ('[[models]]\nname = "a"\ntraget = 1', r"model 1 \(a\): 'traget'.*'target'"),
        ("[defaults]\nsigma = -1", "sigma is -1"),
        ("target = nan", "finite"),
        ('labels = { hihg_bias = "x" }', "high_bias"),
        ('[[models]]\nname = "a"\n[[models]]\nname = "a"', "two models"),
        ('[[models]]\nsources = "a"', "no name"),
        ("title = ", "line 1|end of document"),
    ],
)
def test_mistakes_are_named(project, text, message):
    with pytest.raises(lcreport.SettingsError, match=message):
        project(text)


def test_paths_in_the_file_are_relative_to_it_and_are_not_stored(project, tmp_path):
    (project.folder / "own.css").write_text("h1 { color: teal }")
    project('css = "own.css"\nsources = "five-verdicts.csv"').write(
        tmp_path / "out.html", tmp_path / "out.json"
    )
    assert "color: teal" in (tmp_path / "out.html").read_text()
    assert not any(str(tmp_path) in Path(out).read_text() for out in tmp_path.glob("out.*"))


def test_models_that_share_a_file_read_it_once_and_keep_their_own_targets(project, monkeypatch):
    reads, read = [], readers.read
    monkeypatch.setattr(readers, "read", lambda *given, **more: reads.append(given) or read(*given, **more))
    rows = (f"{name},{size},{0.9 - 9 / size}\n" for name in "AB" for size in (100, 200, 400))
    (project.folder / "all.csv").write_text("model,train_size,val_accuracy\n" + "".join(rows))
    report = project("""
        models = [
            { name = "B", sources = ["all.csv"], targets = { accuracy = 0.5 } },
            { name = "A", sources = ["all.csv"], targets = { accuracy = 0.95 } },
        ]
    """)
    assert [(model.name, model.target_status) for model in report.models] == [("B", "met"), ("A", "missed")]
    assert len(reads) == 1
