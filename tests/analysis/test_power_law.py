import pytest
from size_curves import SIZES, curve_of, folds, worked_table

from lcreport.analysis.forecast.power_law import fit_power_law
from lcreport.core.settings import Rules

ERRORS = 0.05 + 3 * SIZES**-0.5


def test_a_pinned_floor_gives_the_worked_numbers():
    law = fit_power_law(worked_table("variance-limited"), Rules(floor=0.09))
    assert (law.floor, law.pinned, law.exponent) == (0.09, True, pytest.approx(0.678, abs=5e-4))
    errors = [law.floor + law.scale * rows**-law.exponent for rows in (32_000, 64_000, 85_900)]
    assert errors == pytest.approx([0.1095, 0.1022, 0.1], abs=5e-5)


@pytest.mark.parametrize(
    ("val", "metric", "ceiling", "floor"),
    [(ERRORS, "error", None, 0.05), (1 - ERRORS, "accuracy", 1, 0.05), (30 - ERRORS, "psnr", 29.95, 0)],
)
def test_the_sweep_recovers_a_law(val, metric, ceiling, floor):
    law = fit_power_law(curve_of(val, metric=metric, tolerance=0.01), Rules())
    assert (law.ceiling, law.floor) == pytest.approx((ceiling, floor), abs=0.002)
    assert (law.scale, law.exponent) == pytest.approx((3, 0.5), rel=0.05)


@pytest.mark.parametrize(
    ("val", "metric", "floor"),
    [(1 - ERRORS, "accuracy", 0.95), (1 - ERRORS, "accuracy", 0.05), (-ERRORS, "neg_rmse", -0.05)],
)
def test_a_floor_is_read_in_the_one_way_that_is_possible(val, metric, floor):
    law = fit_power_law(curve_of(val, metric=metric), Rules(floor=floor))
    assert (law.floor, law.scale, law.exponent) == pytest.approx((0.05, 3, 0.5))


@pytest.mark.parametrize(
    ("val", "floor"),
    [
        (ERRORS, None),  # an accuracy that falls
        ([0.8] * 5, None),
        (folds([0.79, 0.795, 0.798, 0.799, 0.8], 0.05), None),  # flat inside its noise
        ([0.5, 0.9, 0.5, 0.9, 0.6], None),
        ([0.7, 0.9, 1, 1, 1], None),  # no error is left to decay
        (1 - ERRORS, 0.85),  # a limit already passed
        (1 - ERRORS, 1.5),
    ],
)
def test_no_law_where_none_fits(val, floor):
    assert fit_power_law(curve_of(val), Rules(floor=floor)) is None
