import pytest

from lcreport.wording.numbers import Digits, about, brief, compact, readout_digits, tick_digits


@pytest.mark.parametrize(
    ("step", "value", "tick", "readout"),
    [
        (0.1, 0.8, "0.8", "0.800"),
        (0.05, 0.85, "0.85", "0.8500"),
        (5, -55, "−55", "−55.00"),
        (1e-5, 5e-5, "5e−5", "5.00e−5"),
        (2e8, 1.2e9, "1.2e9", "1.200e9"),
        (2e-5, 0.99992, "0.99992", "0.999920"),
    ],
)
def test_digits_follow_the_step(step, value, tick, readout):
    ticks = tick_digits(step, abs(value))
    assert (ticks(value), readout_digits(ticks, step)(value)) == (tick, readout)


def test_zero_has_no_sign():
    assert [Digits(2).signed(value) for value in (-0.001, 0.001, 0.02, -0.02)] == [
        "0.00",
        "0.00",
        "+0.02",
        "−0.02",
    ]


def test_a_target_is_never_rounded_into_another():
    assert (Digits(3).exact(0.86), Digits(3).exact(0.99995)) == ("0.860", "0.99995")


def test_loose_numbers():
    assert (brief(0.012345), brief(12345.6), brief(5e-5), about(8_960)) == (
        "0.0123",
        "12,346",
        "5e−5",
        "9,000",
    )
    assert [compact(value) for value in (3_200, 50_000, 203_650, 1_500_000)] == [
        "3,200",
        "50k",
        "203,650",
        "1.5M",
    ]
