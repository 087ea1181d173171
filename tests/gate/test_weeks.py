"""Week after week, a drop fails the gate until it is fixed or accepted, and nothing else does."""

import re
import shutil
from pathlib import Path

import pytest
from weeks import MODEL, judged, review, rows, save, week, write


def codes(cli, levels, *words):
    found = []
    for number, level in enumerate(levels):
        save(rows(level, seed=number))
        found.append(review(cli, number, *words).code)
    return found


def test_a_steady_model_passes(cli):
    for number in range(12):
        save(rows(0.93, seed=number), rows(0.2, "log_loss", seed=number))
        assert review(cli, number, "now.csv").code == 0


@pytest.mark.parametrize("words", [(), ("--metric", "roc_auc")])
def test_a_second_metric_that_got_worse_counts(cli, words):
    for number, loss in enumerate((0.155, 0.436)):
        save(rows(0.92, "roc_auc"), rows(loss, "log_loss"))
        result = review(cli, number, "now.csv", *words)
    assert (result.code, result.model["change"]["status"]) == (1, "worse")
    assert [curve["change"]["status"] for curve in result.model["curves"]] == ["same", "worse"]
    assert "is worse in Log loss" in result.out


def test_a_segment_that_got_worse_counts(cli):
    for number, south in enumerate((0.9, 0.8)):
        save(rows(0.92, more=",all"), rows(south, more=",south"), more=",segment")
        result = review(cli, number, "now.csv")
    assert (result.code, "is worse in Accuracy for south" in result.out) == (1, True)


def test_the_same_folds_are_compared_fold_by_fold(cli):
    for number, rmse in enumerate((28_000, 31_600)):
        save(rows(rmse, "rmse", spread=5000, seed=number)[:: 1 if number else -1])
        result = review(cli, number, "now.csv")
    assert (result.code, result.model["change"]["paired"]) == (1, True)


def test_a_regression_is_not_cured_by_data(cli):
    assert codes(cli, (0.974, 0.939), "now.csv", "--target", 0.96) == [0, 1]
    assert review(cli, 1, "now.csv", "--target", 0.96).model["next_step"] == "find_cause"


def test_a_regression_stays_open_until_it_is_fixed(cli):
    assert codes(cli, (0.95, 0.90, 0.90), "now.csv") == [0, 1, 1]
    model = review(cli, 3, "now.csv").model
    assert (model["change"]["status"], model["regression"]["since"]) == ("same", str(week(1)))
    assert model["regression"]["value"] == pytest.approx(-0.05, abs=0.002)
    save(rows(0.93))
    assert review(cli, 4, "now.csv").code == 1
    save(rows(0.95))
    result = review(cli, 5, "now.csv")
    assert (result.code, result.model["regression"]) == (0, None)


@pytest.mark.parametrize(("accepted", "expected"), [(3, [0, 1, 1, 0, 0, 1]), (1, [0, 0, 0, 0, 0, 1])])
def test_an_accepted_level_holds_from_its_date_and_only_once(cli, accepted, expected):
    write("lcreport.toml", MODEL + f"accepted = {week(accepted)}\n")
    assert codes(cli, (0.95, 0.90, 0.90, 0.90, 0.90, 0.85)) == expected


def test_a_level_can_be_accepted_after_its_review(cli):
    write("lcreport.toml", MODEL)
    assert codes(cli, (0.95, 0.90)) == [0, 1]
    write("lcreport.toml", MODEL + f"accepted = {week(1)}\n")
    assert [review(cli, number).code for number in (2, 3)] == [0, 0]


def test_a_clear_gain_raises_the_accepted_level(cli):
    assert codes(cli, (0.80, 0.86, 0.82, 0.82), "now.csv") == [0, 0, 1, 1]


def test_a_slow_slide_adds_up(cli):
    assert codes(cli, [0.96 - 0.004 * number for number in range(6)], "now.csv") == [0, 0, 0, 1, 1, 1]


def test_a_leap_to_near_perfect_is_questioned_and_sets_no_level(cli):
    assert codes(cli, (0.839, 0.993), "now.csv", "--target", 0.82) == [0, 0]
    result = review(cli, 1, "now.csv", "--target", 0.82, "--fail-on", "too_good")
    assert (result.code, result.model["next_step"], "leak" in result.out) == (1, "find_cause", True)
    save(rows(0.839))
    assert [review(cli, number, "now.csv").code for number in (2, 3)] == [0, 0]


def test_a_repair_is_no_leap(cli):
    assert codes(cli, (0.99, 0.60, 0.99), "now.csv") == [0, 1, 0]
    assert review(cli, 2, "now.csv", "--target", 0.9).model["next_step"] == "none"


def test_a_rename_keeps_its_history_or_is_noticed(cli):
    save(rows(0.95, name="Churn GBM"))
    review(cli, 0, "now.csv")
    save(rows(0.70))
    result = review(cli, 1, "now.csv")
    assert (result.code, "is new while Churn GBM is gone" in result.out) == (1, True)
    write("lcreport.toml", MODEL + 'formerly = ["Churn GBM"]\n')
    result = review(cli, 1)
    assert (result.model["change"]["status"], result.report["baseline"]["gone"]) == ("worse", [])


def test_a_rename_that_is_declared_late_still_finds_its_accepted_level(cli):
    save(rows(0.95, name="Churn GBM"))
    review(cli, 0, "now.csv")
    save(rows(0.70))
    review(cli, 1, "now.csv")
    write("lcreport.toml", MODEL + 'formerly = ["Churn GBM"]\n')
    assert [review(cli, number).code for number in (2, 3)] == [1, 1]


@pytest.mark.parametrize("name", ["churn gbm", "CHURN  GBM", "ChurnGBM"])
def test_letter_case_and_spacing_never_matter(cli, name):
    for number, curve in enumerate((rows(0.95, name="Churn GBM"), rows(0.70, name=name))):
        save(curve)
        result = review(cli, number, "now.csv")
    assert result.model["change"]["status"] == "worse"


def test_weeks_away_hide_no_drop(cli):
    for number, others in enumerate(([rows(0.96)], [], [], [rows(0.90)])):
        save(rows(0.8, name="Fraud"), *others)
        result = review(cli, number, "now.csv")
        assert result.code == (number == 3)
    assert result.models["Churn"]["change"]["before"]["date"] == str(week(0))


def test_a_pending_week_hides_no_drop(cli):
    write("lcreport.toml", MODEL)
    assert codes(cli, [0.96]) == [0]
    Path("now.csv").unlink()
    assert review(cli, 1).model["state"] == "pending"
    save(rows(0.90))
    assert review(cli, 2).model["change"]["status"] == "worse"


@pytest.mark.parametrize("now", [[rows(0.7, "f1")], [rows(70.0)], [rows(0.5, "recall")]])
def test_a_model_that_lost_its_metric_is_uncompared(cli, now):
    save(rows(0.95), rows(0.5, "recall"))
    review(cli, 0, "now.csv")
    save(*now)
    result = review(cli, 1, "now.csv")
    assert (result.code, "no comparable score in Accuracy" in result.out) == (1, True)
    assert cli("build", f"archive/{week(1)}.json").code == 0
    assert "no comparable score in Accuracy" in Path("report.html").read_text()
    write("lcreport.toml", MODEL + f"accepted = {week(1)}\n")
    assert review(cli, 1).code == 0
    write("lcreport.toml", MODEL)
    assert review(cli, 2).code == 0


def test_a_metric_that_comes_back_is_compared_with_its_past(cli):
    for number, curve in enumerate((rows(0.95), rows(0.7, "f1"), rows(0.7, "f1"))):
        save(curve)
        review(cli, number, "now.csv")
    save(rows(0.7, "f1"), rows(0.85))
    assert review(cli, 3, "now.csv").model["change"]["status"] == "worse"


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("stale", ["a-old.csv", "z-old.csv"])
def test_last_weeks_file_left_in_the_folder_hides_no_drop(cli, declared, stale):
    if declared:
        write("lcreport.toml", MODEL.replace("now.csv", "curves"))
    words = () if declared else ("curves",)
    save(rows(0.95), path="curves/now.csv")
    review(cli, 0, *words)
    shutil.move("curves/now.csv", f"curves/{stale}")
    save(rows(0.70, seed=1), path="curves/now.csv")
    for number in (1, 2):
        result = review(cli, number, *words)
        assert (result.code, "is worse in Accuracy" in result.out) == (1, True)


def test_a_guessed_direction_decides_no_change(cli):
    for number, level in enumerate((40, 40, 30)):
        save(rows(level, "zorp", spread=0.1, seed=number))
        assert review(cli, number, "now.csv").code == (2 if level == 30 else 0)
    assert review(cli, 2, "now.csv", "--higher-is-better").code == 1
    assert review(cli, 2, "now.csv", "--lower-is-better").code == 0


@pytest.mark.parametrize("content", ["", "<<<<<<< HEAD\n{}\n", '{"format": 2, "id": "ab'])
def test_a_baseline_that_cannot_be_read_is_not_absent(cli, content):
    save(rows(0.70))
    write(f"archive/{week(0)}.json", content)
    for baseline in ("archive", f"archive/{week(0)}.json"):
        assert cli("check", "now.csv", "--date", week(1), "--baseline", baseline).code == 2


def test_every_output_says_when_nothing_was_compared(cli):
    save(rows(0.70))
    Path("archive").mkdir()
    result = judged(cli, "now.csv", "--baseline", "archive", "-o", "r.md", "-o", "r.html")
    assert (result.report["baseline"], result.report["baseline_was_asked"]) == (None, True)
    texts = (result.out, Path("r.md").read_text(), Path("r.html").read_text())
    assert all("nothing was compared" in text for text in texts)


def test_teams_that_share_an_archive_stay_apart(cli):
    for series, level, number in (("vision", 0.97, 1), ("fraud", 0.81, 0)):
        save(rows(level, name="Baseline"))
        cli("build", "now.csv", "--series", series, "--date", week(number), "-o", f"archive/{series}.json")
    result = review(cli, 2, "now.csv", "--series", "Fraud")
    assert (result.code, result.report["baseline"]["date"]) == (0, str(week(0)))
    assert cli("check", "now.csv", "--series", "fraud", "--baseline", "archive/vision.json").code == 2


def with_last_scores(lines, scores):
    """The rows of a curve, with other validation scores at its largest size."""
    changed = [f"{line.rpartition(',')[0]},{score}" for line, score in zip(lines[-5:], scores, strict=True)]
    return lines[:-5] + changed


@pytest.mark.parametrize(
    ("metric", "level", "target", "scores"),
    [("rmse", 55, 60, [55, 54, 49_000, 56, 55]), ("accuracy", 0.93, 0.9, [0.93, 0.1, 0.93, 0.1, 0.93])],
)
def test_a_collapse_does_not_hide_in_the_noise_that_it_makes(cli, metric, level, target, scores):
    save(rows(level, metric))
    review(cli, 0, "now.csv")
    save(with_last_scores(rows(level, metric), scores))
    model = review(cli, 1, "now.csv", "--target", target).model
    assert (model["target_status"], model["change"]["status"], model["next_step"]) == (
        "missed",
        "worse",
        "find_cause",
    )


@pytest.mark.parametrize(
    ("scores", "code"),
    [(["nan"] * 5, 1), ([""] * 5, 1), ([0.93, "", "", "nan", 0.93], 1), ([0.93] * 4 + [""], 0)],
)
def test_fits_that_failed_at_the_largest_size_fail_the_gate(cli, scores, code):
    save(with_last_scores(rows(0.93), scores))
    result = judged(cli, "now.csv", "--target", 0.8)
    assert (result.code, "See why those fits failed" in result.out) == (code, bool(code))


def test_blank_scores_without_training_are_left_out(cli):
    write(
        "now.csv", "train_size,fold,val_accuracy\n100,0,\n100,1,\n200,0,.85\n200,1,.86\n400,0,.9\n400,1,.9\n"
    )
    result = judged(cli, "now.csv")
    assert (result.code, [note["code"] for note in result.model["curves"][0]["notes"]]) == (
        0,
        ["point_dropped"],
    )


def test_results_that_were_appended_to_last_weeks_are_asked_about(cli):
    save(rows(0.93, spread=0.02), rows(0.93, spread=0.02)[-1:])
    assert cli("check", "now.csv", "--target", 0.9).code == 0
    save(rows(0.93), rows(0.66))
    result = cli("check", "now.csv", "--target", 0.9)
    assert (result.code, "gives Accuracy twice" in result.err) == (2, True)


def test_a_leap_shows_in_the_models_change_beside_a_steady_metric(cli):
    for number, level in enumerate((0.839, 0.993)):
        save(rows(0.9), rows(level, "roc_auc"))
        result = review(cli, number, "now.csv")
    assert result.model["change"]["too_good"]
    assert re.search(r"Better \+0.15\d ROC AUC", result.out)


def test_a_direction_does_not_turn_round_another_metric(cli):
    for number, accuracy in enumerate((0.95, 0.70)):
        save(rows(accuracy), rows(0.15, "log_loss"))
        result = review(cli, number, "now.csv", "--target", "log_loss=0.2", "--lower-is-better")
    assert (result.code, "is worse in Accuracy" in result.out) == (1, True)


@pytest.mark.parametrize(("line", "code"), [('metric = "rmse"\n', 1), ("", 2)])
def test_a_tolerance_does_not_blind_another_metric(cli, line, code):
    write("lcreport.toml", "[defaults]\ntolerance = 500\n" + MODEL + line)
    for number, r2 in enumerate((0.95, 0.50)):
        save(rows(r2, "r2"), rows(28_000, "rmse"))
        result = review(cli, number)
    assert result.code == code


def test_an_edited_report_is_no_baseline(cli):
    save(rows(0.95))
    review(cli, 0, "now.csv")
    path = Path(f"archive/{week(0)}.json")
    path.write_text(path.read_text().replace("Learning curve review", "Edited"))
    assert [
        cli("check", "now.csv", "--baseline", baseline, "--date", week(1)).code
        for baseline in (path, "archive")
    ] == [2, 2]


def test_a_rename_after_a_pending_week_is_noticed(cli):
    write("lcreport.toml", MODEL)
    assert codes(cli, [0.95]) == [0]
    Path("now.csv").unlink()
    review(cli, 1)
    save(rows(0.70, name="Retention"))
    assert "is new while Churn is gone" in review(cli, 2, "now.csv").out


def test_to_drop_a_segment_does_not_close_its_regression(cli):
    for number, south in enumerate((0.9, 0.7)):
        save(rows(0.92, more=",all"), rows(south, more=",south"), more=",segment")
        review(cli, number, "now.csv")
    save(rows(0.92))
    write("lcreport.toml", MODEL + f"accepted = {week(4)}\n")
    assert [review(cli, number).code for number in range(2, 6)] == [1, 1, 0, 0]


def test_a_week_under_another_lead_does_not_close_a_runs_regression(cli):
    found = []
    for number, (floor, words) in enumerate(
        ((0.3, ()), (0.9, ()), (0.9, ("--metric", "accuracy")), (0.9, ()))
    ):
        lines = (f"{e},{floor + 2**-e},{floor + 0.01 + 2**-e},{0.9 - 0.5 * 2**-e}\n" for e in range(30))
        write("net.csv", "epoch,loss,val_loss,val_accuracy\n" + "".join(lines))
        found.append(review(cli, number, "net.csv", *words).code)
    assert found == [0, 1, 0, 1]


def test_two_steady_curves_in_dated_files_pass(cli):
    write("lcreport.toml", MODEL.replace('"now.csv"', '"curves"'))
    for number in range(3):
        shutil.rmtree("curves", ignore_errors=True)
        for part, level in (("a", 0.9), ("b", 0.8)):
            save(rows(level, seed=number), path=f"curves/{part}-{number}.csv")
        assert review(cli, number).code == 0


def test_a_saved_review_keeps_its_series_and_verifies_under_another_date(cli):
    assert codes(cli, (0.95, 0.70), "now.csv", "--series", "fraud") == [0, 1]
    saved = f"archive/{week(1)}.json"
    assert judged(cli, saved, "--date", week(1), "--baseline", "archive").code == 1
    assert judged(cli, saved, "--date", week(5)).model["regression"]["since"] == str(week(1))


def test_names_that_differ_in_their_numbers_are_two_models(cli):
    save(rows(0.9, name="mlp_1_28"), rows(0.8, name="mlp_12_8"))
    assert list(judged(cli, "now.csv").models) == ["mlp_1_28", "mlp_12_8"]
