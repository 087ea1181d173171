"""Files that could be misread in silence: each is read rightly, or refused with its cause."""

import pytest

LOG = "epoch,loss,val_loss\n0,1.2113,1.3512\n1,0.9113,1.0243\n2,0.7312,0.8841\n3,0.6105,0.7926\n"


def means(curve):
    return [point.val.mean for point in curve.points]


def test_a_point_between_semicolons_needs_proof(curve, error):
    content = "epoch;loss;val_loss\n1;2.303;2.281\n2;1.912;1.954\n"
    assert "decimals or thousands" in error(content)
    assert curve(content + "3;0.955;1.601\n").val.y[0] == 2.281
    assert curve(content + "3;955,5;1.601\n").val.y[0] == 2281


@pytest.mark.parametrize(
    ("cell", "cut"), [("0", True), ("0.", True), ("0.7", True), ("0.75", False), ("0.7512", False)]
)
def test_a_log_cut_inside_its_last_number(curve, cell, cut):
    found = curve(f"{LOG}4,0.5521,{cell}")
    assert (len(found.val.x), [note.code for note in found.notes]) == ((4, ["cut_short"]) if cut else (5, []))


@pytest.mark.parametrize("cell", ["84.0 ± 0.9%", "84.0% ± 0.9", "84.0% (0.9%)", "0.84 (0.009)"])
def test_a_mean_and_its_spread_share_a_scale(curve, cell):
    point = curve(f"size,val_accuracy\n100,{cell}\n200,{cell}\n").points[0]
    assert (point.val.mean, point.val.sd) == (0.84, 0.009)


def test_percent_on_some_values_only_is_refused(error):
    assert "line 3" in error("size,val_accuracy\n100,75%\n200,80\n")
    assert "Write % on both" in error("size,val_mean,val_std\n100,75%,1.2\n200,80%,0.9\n")


@pytest.mark.parametrize("name", ["Training size (thousands)", "Training size (k)", "rows in thousands"])
def test_sizes_in_thousands(curve, name):
    found = curve(f"{name},train acc,val acc\n0.5,.9,.7\n1,.9,.8\n2,.9,.85\n")
    assert [point.x for point in found.points] == [500, 1000, 2000]


def test_tables_side_by_side(found):
    content = "size,train,val,,size,train,val\n100,.9,.7,,150,1,.6\n200,.9,.8,,300,1,.75\n"
    titled = found("Ridge,,,,Forest,,\n" + content).curves
    assert {curve.name: means(curve) for curve in titled} == {"Ridge": [0.7, 0.8], "Forest": [0.6, 0.75]}
    assert [curve.points[0].x for curve in found(content).curves] == [100, 150]


@pytest.mark.parametrize("blank", ["0", "-1"])
def test_skipped_validation_is_no_best_value(curve, blank):
    values = ["1.3", blank, "0.9", blank, "0.7", blank]
    found = curve("epoch,loss,val_loss\n" + "".join(f"{n},{1 / (n + 1)},{v}\n" for n, v in enumerate(values)))
    assert found.val.y.tolist() == [1.3, 0.9, 0.7]


def test_runs_at_several_learning_rates_are_no_restarts(found):
    rows = [f"{rate},{epoch},{rate + 1 / epoch}\n" for rate in (0.1, 0.01) for epoch in range(1, 6)]
    assert [len(curve.train.x) for curve in found("lr,epoch,train_loss\n" + "".join(rows)).curves] == [5, 5]


def test_lightgbms_cross_validation(curve):
    found = curve({"valid l2-mean": [3, 2, 1.5], "valid l2-stdv": [0.1, 0.1, 0.1]}, "cv.json")
    assert found.val.y.tolist() == [3, 2, 1.5]


def test_a_chart_exported_against_time_says_so(curve):
    found = curve("Relative Time (Process),run - loss,run - loss__MIN\n1.5,2,2\n3.1,1,1\n4.4,.5,.5\n")
    assert [note.code for note in found.notes] == ["axis_as_steps"]


def test_bootstrap_draws_are_folds(curve):
    rows = [f"{size},{draw},0.{size + draw}\n" for size in (10, 20, 40) for draw in range(3)]
    assert curve("size,bootstrap,val_score\n" + "".join(rows)).points[0].folds == 3
