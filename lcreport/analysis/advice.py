"""What one curve, taken alone, says should be done."""

from enum import IntEnum
from typing import NamedTuple

from lcreport.core.results import Need, NextStep


class Weight(IntEnum):
    """Of a model's curves, the one whose advice comes first here gives the next step."""

    BROKEN = 0  # before all else, a regression included
    DESPITE_TARGETS = 1  # holds even where every target is met
    TRAINING = 2  # settle the training before judging data or capacity
    SIZES = 3
    OTHER = 4


class Advice(NamedTuple):
    step: NextStep
    weight: Weight = Weight.OTHER
    need: Need | None = None


def measure(need: Need, weight: Weight = Weight.OTHER) -> Advice:
    return Advice(NextStep.MEASURE_MORE, weight, need)
