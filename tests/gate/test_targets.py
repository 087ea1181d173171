"""Every target counts, each in its own metric and in every segment."""

import pypdf
import pytest
from weeks import MODEL, judged, rows, save, week, write

import lcreport


def test_a_second_target_counts_and_is_named(cli):
    save(rows(0.95), rows(0.50, "recall"))
    assert cli("check", "now.csv", "--target", "accuracy=0.9", "--target", "recall=0.4").code == 0
    result = judged(cli, "now.csv", "--target", "accuracy=0.9", "--target", "recall=0.9")
    assert (result.code, result.model["target_status"]) == (1, "missed")
    assert result.model["curves"][result.model["lead"]]["metric"] == "Accuracy"
    assert "misses its target in Recall" in result.out


@pytest.mark.parametrize(
    "project",
    [
        MODEL + "targets = { accuracy = 0.9, Recall = 0.9 }\n",
        MODEL + 'targets = { recall = "90%" }\n',
        "[defaults]\ntargets = { recall = 0.9 }\n" + MODEL + "targets = { accuracy = 0.9 }\n",
        '[defaults]\nmetric = "accuracy"\ntarget = 0.9\n' + MODEL + "targets = { recall = 0.9 }\n",
        '[defaults]\nmetric = "recall"\n' + MODEL + "target = 0.9\n",
    ],
)
def test_targets_from_the_project_file(cli, project):
    save(rows(0.95), rows(0.50, "recall"))
    write("lcreport.toml", project)
    result = judged(cli)
    assert (result.code, result.model["target_status"]) == (1, "missed")


def test_the_command_line_wins_metric_by_metric(cli):
    save(rows(0.95), rows(0.50, "recall"))
    write("lcreport.toml", MODEL + "targets = { accuracy = 0.9, recall = 0.9 }\n")
    assert [curve["target"] for curve in judged(cli, "--target", "recall=0.4").model["curves"]] == [0.9, 0.4]


def test_targets_in_python(cli):
    save(rows(0.95), rows(0.50, "recall"))
    for keyword in ("target", "targets"):
        assert lcreport.build("now.csv", **{keyword: {"recall": 0.9}}).models[0].target_status == "missed"


def test_targets_in_the_file_all_count(cli):
    save(rows(0.95, more=",0.9"), rows(0.50, "recall", more=",0.9"), more=",target")
    assert cli("check", "now.csv").code == 1


def test_a_bare_target_among_several_metrics_gives_the_line_to_write(cli):
    save(rows(0.155, "log_loss"), rows(0.92, "roc_auc"))
    assert cli("check", "now.csv", "--target", 0.95).code == 2
    write("lcreport.toml", MODEL + "target = 0.95\n")
    result = judged(cli)
    assert (result.code, result.model["target_status"]) == (2, None)
    assert "targets = { roc_auc = 0.95 }" in result.err
    write("lcreport.toml", MODEL + result.err[result.err.index("targets = {") :].strip().rstrip("."))
    assert judged(cli).model["target_status"] in ("met", "missed")


@pytest.mark.parametrize(
    "project",
    [
        '[defaults]\nmetric = "acuracy"\ntarget = 0.95\n',
        "[defaults]\ntargets = { acuracy = 0.95 }\n",
        MODEL + "targets = { accuracy = 0.4, recal = 0.9 }\n",
        MODEL + 'metric = "recall"\ntarget = 0.9\n',
    ],
)
def test_a_target_that_reaches_no_curve_fails(cli, project):
    save(rows(0.50))
    write("lcreport.toml", project)
    result = cli("check")
    assert (result.code, "reaches no curve" in result.err) == (2, True)


def test_a_target_that_no_validation_tests_fails(cli):
    write("log.csv", "epoch,loss\n" + "".join(f"{epoch},{1 / (epoch + 1)}\n" for epoch in range(20)))
    assert (cli("check", "log.csv").code, cli("check", "log.csv", "--target", 0.5).code) == (0, 1)


def test_a_bare_target_on_a_log_is_the_losss_unless_a_score_would_miss_it(cli):
    lines = (f"{e},{0.2 + 1 / (e + 1)},{0.3 + 1 / (e + 1)},{0.8 - 0.5 / (e + 1)}\n" for e in range(20))
    write("log.csv", "epoch,loss,val_loss,val_accuracy\n" + "".join(lines))
    result = judged(cli, "log.csv", "--target", 0.5)
    assert {curve["metric"]: curve["target"] for curve in result.model["curves"]} == {
        "Loss": 0.5,
        "Accuracy": None,
    }
    result = cli("check", "log.csv", "--target", 0.9)
    assert (result.code, "--target accuracy=0.9" in result.err) == (2, True)
    assert cli("check", "log.csv", "--target", "accuracy=0.9").code == 1


def test_a_guessed_direction_decides_no_target(cli):
    save(rows(0.9), rows(40, "zorp", spread=0.1))
    result = judged(cli, "now.csv", "--target", "zorp=30")
    assert (result.code, result.model["target_status"]) == (2, None)
    for answer, code in (("--higher-is-better", 0), ("--lower-is-better", 1), ("--directions=zorp=lower", 1)):
        assert cli("check", "now.csv", "--target", "zorp=30", answer).code == code


def test_segments_belong_to_their_model(cli):
    levels = {"all": 0.93, "north": 0.95, "south": 0.78}
    save(*(rows(level, more=f",{name}") for name, level in levels.items()), more=",segment")
    result = judged(cli, "now.csv", "--target", 0.9)
    statuses = {curve["segment"]: curve["target_status"] for curve in result.model["curves"]}
    assert statuses == {None: "met", "north": "met", "south": "missed"}
    assert (result.code, result.model["curves"][result.model["lead"]]["segment"]) == (1, None)
    assert "misses its target in Accuracy for south" in result.out


def test_three_metrics_in_eight_segments_take_one_row_and_two_pages(cli):
    names = ["all", "north", "south", "east", "west", "online", "stores", "new", "returning"]
    metrics = ("accuracy", "recall", "roc_auc")
    save(
        *(
            rows(0.93 - 0.01 * at, metric, more=f",{name}")
            for metric in metrics
            for at, name in enumerate(names)
        ),
        more=",segment",
    )
    assert cli("build", "now.csv", "--target", "recall=0.9", "-o", "r.pdf").code == 0
    first, *others = (page.extract_text() for page in pypdf.PdfReader("r.pdf").pages)
    assert first.count("Churn") <= 2  # its row, and the sentence that says who needs a decision
    assert sum("returning" in page and "Segment" in page for page in others) <= 2


def test_repeats_of_the_same_folds_are_no_new_evidence(cli):
    save(rows(0.90, spread=0.02, more=",0"), path="once.csv", more=",repeat")
    save(
        *(rows(0.90, spread=0.02, seed=n, more=f",{n}") for n in range(10)), path="often.csv", more=",repeat"
    )
    few, many = (judged(cli, path, "--target", 0.89) for path in ("once.csv", "often.csv"))
    assert many.model["curves"][0]["level"]["noise"] > 0.8 * few.model["curves"][0]["level"]["noise"]
    assert (many.model["target_status"], "validation rows" in many.out) == ("too_close", True)


def waiver(condition="missed", more=""):
    granted = f'until = {week(1)}\nby = "Model risk"\nreason = "Labels are late"\n'
    return f'[[models.waivers]]\ncondition = "{condition}"\n{granted}{more}'


def test_a_waiver_holds_until_its_date_and_is_printed(cli):
    save(rows(0.80))
    write("lcreport.toml", MODEL + "target = 0.9\n" + waiver())
    results = [cli("check", "--date", week(number), "--markdown") for number in range(3)]
    assert [result.code for result in results] == [0, 0, 1]
    assert all(words in results[0].out for words in ("Labels are late", "Model risk", "11 January 2027"))
    assert "expired on 11 January 2027" in results[2].out


@pytest.mark.parametrize(
    ("granted", "code"),
    [
        (waiver(more='metric = "recall"\n'), 0),
        (waiver(more='metric = "accuracy"\n'), 1),
        (waiver(more='segment = "South"\n'), 0),
        (waiver(more='segment = "north"\n'), 1),
        (waiver(more='segment = "all"\n'), 1),
        (waiver("worse"), 1),
    ],
)
def test_a_waiver_covers_only_what_it_names(cli, granted, code):
    save(
        rows(0.95, more=","),
        rows(0.95, "recall", more=","),
        rows(0.6, "recall", more=",south"),
        more=",segment",
    )
    write("lcreport.toml", MODEL + "targets = { accuracy = 0.9, recall = 0.9 }\n" + granted)
    assert cli("check", "--date", week(0)).code == code


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('[[models.waivers]]\ncondition = "missed"\nuntil = 2027-03-01\n', "it lacks by and reason"),
        (waiver("mised"), "Choose among missed"),
        (waiver(more='metrik = "recall"\n'), "Did you mean 'metric'?"),
        ('accepted = "next week"\n', "YYYY-MM-DD"),
        ('reference = "yes"\n', "true or false"),
        ('rival = "Niave"\n', "Its rival 'Niave' is no other model"),
        ('[[models]]\nname = "Other"\nformerly = ["churn"]\n', "two models are called"),
    ],
)
def test_a_wrong_line_about_a_model_is_named(cli, lines, message):
    save(rows(0.80))
    write("lcreport.toml", MODEL + lines)
    result = cli("check")
    assert (result.code, message in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("level", "status", "code"), [(25_000, "better", 0), (28_050, "same", 1), (31_000, "worse", 1)]
)
def test_a_model_is_held_against_its_rival(cli, level, status, code):
    save(rows(level, "rmse", spread=5000), rows(28_000, "rmse", "Naive", spread=5000, seed=1))
    naive = '[[models]]\nname = "Naive"\nsources = ["now.csv"]\nreference = true\ntarget = 100\n'
    write("lcreport.toml", MODEL + 'rival = "naive"\n' + naive)
    result = judged(cli)
    assert (result.code, result.model["versus"]["status"]) == (0, status)
    assert (result.models["Naive"]["next_step"], result.models["Naive"]["target_status"]) == (None, None)
    assert cli("check", "--fail-on", "rival").code == code


def test_a_default_target_goes_to_the_metric_that_a_model_names(cli):
    save(rows(0.2, "log_loss"), rows(0.95, "roc_auc"))
    write("lcreport.toml", "[defaults]\ntarget = 0.9\n" + MODEL + 'metric = "roc_auc"\n')
    assert [curve["target"] for curve in judged(cli).model["curves"]] == [0.9, None]


def test_a_pending_model_does_not_excuse_a_mistyped_metric(cli):
    save(rows(0.5))
    late = '[[models]]\nname = "Late"\nsources = ["late.csv"]\n' + waiver("pending")
    write("lcreport.toml", '[defaults]\nmetric = "acuracy"\ntarget = 0.95\n' + MODEL + late)
    result = judged(cli, "--date", week(0))
    assert (result.code, "reaches no curve" in result.err) == (2, True)
