"""Any console output or tracker's file gives clean curves or our own error."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.test_fuzz import LONG_RUN, check, fuzz
from readers.writers import evaluations, monitor, ray_trial, trackio_database, wandb_file

from lcreport.core.settings import ModelSettings

WORDS = st.sampled_from(
    [
        "epoch",
        "Epoch",
        "step",
        "iter",
        "batch",
        "fold",
        "size",
        "loss",
        "loss",
        "val_loss",
        "Train",
        "Val",
        "Test:",
        "acc@1",
        "acc@5",
        "lr",
        "best",
        "odd",
        "损失",
        "INFO",
    ]
)
LINKS = st.sampled_from([" ", ": ", "=", "\t", "': tensor(", " [", "  ", " (train): "])
FORMS = st.sampled_from(
    ["{}", "{}", "{}", "0.{}", "{}/4", "{}/0", "{}%", "{}ms", "{},500", "−{}", "{} ({})", "{}e400"]
)
NUMBERS = st.integers(0, 5).map(str) | st.sampled_from(["nan", "inf", "9" * 100, "٣"])
PIECES = st.one_of(
    st.tuples(WORDS, LINKS, FORMS).map("".join),
    st.tuples(WORDS, LINKS, FORMS).map("".join),
    WORDS,
    st.sampled_from(
        [
            "[{}/4]",
            "[{}]",
            "{}:",
            "{}",
            "50%|█ | {}/4 [00:01<00:02, 3it/s]",
            "{}/4 - 2s -",
            "\r",
            "\x1b[1m",
            "early stopping",
        ]
    ),
)
TEMPLATES = st.lists(st.lists(PIECES, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=4)
PATTERNS = [
    r"(?P<step>\d+)\D+(?P<loss>\S+)",
    r"(?P<epoch>\d)/(?P<budget>\d)|loss.(?P<val_loss>\S*)",
    r"(?P<cost>\d*)",
]
OPTIONS = st.builds(
    ModelSettings,
    pattern=st.none() | st.sampled_from(PATTERNS),
    keep_attempts=st.booleans(),
    column=st.dictionaries(st.sampled_from(["size", "step", "train", "val", "fold"]), WORDS, max_size=1),
)


@fuzz
@given(TEMPLATES, st.booleans(), OPTIONS, st.data())
def test_console_output(templates, counts_up, options, data):
    lines = data.draw(st.lists(st.sampled_from(templates), max_size=12)) + templates * 3
    text = "\n".join(
        re.sub("{}", lambda _, row=row: str(row // 2) if counts_up else data.draw(NUMBERS), line)
        for row, line in enumerate(lines)
    )
    check("train.log", text.encode(), options)


CALLS = [{"loss": 1 / n, "val_loss": 2 / n, "epoch": n} for n in (1, 2, 3)]
SAMPLES = {
    "train.log": b"Epoch 1/3\n9/9 - 2s - loss: 0.9 - val_loss: 1.0\nEpoch 2/3\n9/9 - 2s - loss: 0.5 - val_loss: 0.7\n"
    * 2,
    "0.monitor.csv": monitor([(1, 10), (2.5, 20), (4, 30)]).encode(),
    "evaluations.npz": evaluations([[1, 2], [3, 4]]),
    "result.json": ray_trial([3, 2, 1], {"lr": 0.1})["result.json"].encode(),
    "progress.csv": ray_trial([3, 2, 1], {})["progress.csv"].encode(),
    "project.db": trackio_database({"net": CALLS}, {"lr": 0.1}),
    "run-abc.wandb": wandb_file(CALLS, {"lr": 0.1}),
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(fuzz, max_examples=LONG_RUN // 5 or 25)
@given(st.data())
def test_damaged_files(name, data):
    content = bytearray(SAMPLES[name])
    for position in data.draw(st.lists(st.integers(0, len(content) - 1), max_size=3)):
        content[position] = data.draw(st.integers(0, 255))
    check(name, content[: data.draw(st.none() | st.integers(0, len(content)))], ModelSettings())


NAMES = st.sampled_from(["loss", "val/loss", "epoch", "step", "_step", "_type", "reward", "odd", ""])
VALUES = st.recursive(
    st.integers(0, 3) | st.floats() | st.sampled_from([10**400, "NaN", "text", None, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
LOGGED = st.dictionaries(NAMES, VALUES, max_size=4)


@fuzz
@given(st.lists(LOGGED, max_size=5), LOGGED)
def test_anything_logged_to_a_tracker(calls, config):
    check("run-abc.wandb", wandb_file(calls, config), ModelSettings())
    check("project.db", trackio_database({"net": calls}, config), ModelSettings())
