import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from support import folds, sized

import lcreport
from lcreport.analysis.model.changes import verdict_is_news
from lcreport.analysis.stats.student import t_multiplier, welch_freedom
from lcreport.core.results import Verdict


@pytest.fixture
def against(tmp_path):
    def build(then, now):
        lcreport.build(then, date="2027-01-01").write(tmp_path / "then.json")
        return lcreport.build(now, date="2027-01-08", baseline=tmp_path / "then.json")

    return build


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 8, 30, 199])
@pytest.mark.parametrize("sigma", [1, 2, 3])
def test_t_matches_scipy(sigma, freedom):
    assert t_multiplier(sigma, freedom) == pytest.approx(
        stats.t.ppf(stats.norm.cdf(sigma), freedom), rel=1e-7
    )


def test_degrees_of_freedom():
    assert (welch_freedom(1, 5, 1, 5), welch_freedom(1, 5, 0, 5), welch_freedom(0, 5, 0, 3)) == (8, 4, 6)


@pytest.mark.parametrize(
    ("level", "sd", "status"),
    [(0.83, 0.004, "better"), (0.77, 0.004, "worse"), (0.792, 0.0001, "same"), (0.77, 0.03, "same")],
)
def test_a_change_must_clear_both_tolerance_and_noise(against, level, sd, status):
    other_folds = lcreport.size_curve(
        [100, 200], None, folds([0.7, level], sd)[:, ::-1], name="m", metric="accuracy"
    )
    (model,) = against(sized(0.8, sd=sd, name="m"), other_folds).models
    assert (model.change.status, model.change.value) == (status, pytest.approx(level - 0.8, abs=1e-6))
    assert model.change.noise == pytest.approx(t_multiplier(2.0, 8) * sd * math.sqrt(2 / 5))


def test_a_falling_error_is_better(against):
    then, now = (sized(np.full(8, level), name="m", metric="rmse") for level in (50, 40))
    assert against(then, now).models[0].change.status == "better"


def test_new_gone_and_incomparable(against):
    then = [sized(name="kept"), sized(name="dropped"), sized(name="percent")]
    report = against(then, [sized(name="kept", metric="f1"), sized(name="added"), sized(85, name="percent")])
    assert [model.change.status for model in report.models] == ["incomparable", "new", "incomparable"]
    assert report.models[0].change.value is None
    assert report.baseline.gone == ("dropped",)


def test_a_changed_target_and_size_are_stated_and_last_time_is_drawn(against, tmp_path):
    report = against(sized(0.84, name="m", target=0.8, sizes=[100, 200, 400]), sized(name="m", target=0.9))
    report.write(tmp_path / "now.html")
    page = (tmp_path / "now.html").read_text()
    assert "Target was 0.800; last time it had 400 rows" in page
    assert '<path class="before"' in page


def test_a_flip_between_tentative_verdicts_is_not_news(against):
    (model,) = against(sized(name="m"), sized(name="m")).models
    before = replace(model.change.before, verdict=Verdict.STILL_LEARNING, firm=False)
    assert not verdict_is_news(before, replace(model.curves[0], firm=False))
    assert verdict_is_news(before, replace(model.curves[0], firm=True))


def test_a_folder_gives_its_latest_earlier_report(tmp_path):
    for date, suffix in (
        ("2027-01-01", "json"),
        ("2027-01-08", "pdf"),
        ("2027-01-15", "json"),
        ("2027-01-22", "json"),
    ):
        lcreport.build(sized(name="m"), date=date).write(tmp_path / f"{date}.{suffix}")
    (tmp_path / "other.json").write_text('{"format": 3}')
    assert (
        str(lcreport.build(sized(name="m"), date="2027-01-15", baseline=tmp_path).baseline.date)
        == "2027-01-08"
    )
    assert lcreport.build(sized(name="m"), date="2027-01-01", baseline=tmp_path).baseline is None


def test_a_week_without_a_score_does_not_hide_a_drop(tmp_path):
    weeks = [sized(0.85, name="m"), lcreport.size_curve([], None, [], name="m"), sized(0.6, name="m")]
    for day, curve in enumerate(weeks, 1):
        report = lcreport.build(curve, date=f"2027-01-0{day}", baseline=tmp_path)
        report.write(tmp_path / f"{day}.json")
    change = report.models[0].change
    assert (change.status, str(change.before.date)) == ("worse", "2027-01-01")
