import datetime
from pathlib import Path

import numpy as np
import pytest

from lcreport import SettingsError
from lcreport.core.settings import parse_settings


@pytest.mark.parametrize(
    ("key", "given", "meant"),
    [
        ("target", ".86", 0.86),
        ("target", "86 %", 0.86),
        ("target", "−50", -50),
        ("target", np.float32(0.5), 0.5),
        ("forecast_at", "12,800", (12_800,)),
        ("forecast_at", np.array([1e4, 2e4]), (1e4, 2e4)),
        ("fail_on", "Missed, too-close", ("missed", "too_close")),
        ("paper", "A4", "a4"),
        ("accent", "#0AF", "#00aaff"),
        ("date", datetime.datetime(2027, 1, 4, 9), datetime.date(2027, 1, 4)),
        ("baseline", Path("last.json"), "last.json"),
    ],
)
def test_values_as_people_give_them(key, given, meant):
    assert getattr(parse_settings({key: given}), key) == meant


@pytest.mark.parametrize(
    ("key", "given", "message"),
    [
        ("target", "0,86", "target is '0,86'. Expected a number."),
        ("target", ("0.95", "0.5"), "The targets 0.95 and 0.5 name no metric"),
        ("lower_is_better", "maybe", "Give true or false"),
        ("sigma", 0, "sigma is 0. Expected a number > 0"),
        ("fail_on", "all", "Choose among missed"),
        ("date", "4/1/2027", "YYYY-MM-DD"),
    ],
)
def test_a_wrong_value_is_named_with_its_remedy(key, given, message):
    with pytest.raises(SettingsError, match=message):
        parse_settings({key: given})


@pytest.mark.parametrize("lower", [True, False])
def test_the_direction_can_be_given_either_way_but_not_both(lower):
    assert parse_settings({"lower_is_better": lower}).higher_is_better is not lower
    with pytest.raises(SettingsError, match="disagree"):
        parse_settings({"lower_is_better": lower, "higher_is_better": lower})
