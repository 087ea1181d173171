"""Console output, in the layouts that libraries and people print."""

import io
import math
import re
import shlex
import sys
from pathlib import Path

import pytest
from readers.printouts import EPOCHS, TRAIN, VAL, logs, printed, remedy, series

from lcreport.arrange.inputs import curves_in
from lcreport.base import limits
from lcreport.base.errors import SettingsError
from lcreport.core.settings import ModelSettings
from lcreport.readers.found import NoCurve, Unreadable

BAR = "{}: {}%|███   | {}/8 [00:01<00:02,  3.10it/s{}]"
BY_EPOCH = {
    "keras": "Epoch {e}/5\n19/19 - 2s - 20ms/step - loss: {t} - val_loss: {v}",
    "keras 2 bar": "Epoch {e}/5\n\r 1/19 [>.....] - ETA: 5s - loss: 7.0000\b\b\b\r"
    "19/19 [======] - 2s 9ms/step - loss: {t} - val_loss: {v}\n\nEpoch 0000{e}: val_loss improved from 9.0 to 8.0",
    "keras 3 bar": "Epoch {e}/5\n\x1b[1m 1/19\x1b[0m \x1b[32m━━\x1b[0m \x1b[1m2s\x1b[0m 9ms/step - loss: 7.0\b\b\r"
    "\x1b[1m19/19\x1b[0m \x1b[32m━━━━\x1b[0m \x1b[1m2s\x1b[0m 9ms/step - loss: {t} - val_loss: {v}",
    "hugging face": " 20%|██ | {s}/500 [00:01<00:02, 3.1it/s]\r{{'loss': {t}, 'grad_norm': 1.0, 'epoch': {e}.0}}\n"
    " 50%|██ | 1/2 [00:01<00:02, 3.1it/s]\x1b[A\r{{'eval_loss': '{v}', 'eval_runtime': 1.2, 'epoch': {e}.0}}",
    "lightning": BAR.format("Epoch {e}", 0, 0, ", v_num=0, val_loss=7.0, train_loss=7.0")
    + "\n"
    + BAR.format("Validation DataLoader 0", 50, 4, "")
    + "\r"
    + BAR.format("Epoch {e}", 100, 8, ", v_num=0, val_loss={v}, train_loss={t}"),
    "tqdm without returns": BAR.format("Train Loss: 7.0", 50, 4, "")
    + BAR.format("Train Loss: 6.0", 100, 8, "")
    + "\n[{e}/5] Train Loss: {t}, Valid Loss: {v}\n  → Best model saved (loss: 0.1)",
    "bars alone": BAR.format("", 50, 4, ", loss=7.0")
    + BAR.format("", 100, 8, ", loss={t}")
    + "\nval loss {v}",
    "logger": "2024-03-0{e} 10:00:0{e},123 - train.py:4{e} - INFO - Epoch: {e}, Loss: {t}, Val Loss: {v}",
    "glog": "I0412 17:05:20.12{e}   247 test.py:447] epoch={e} loss={t} val_loss={v}",
    "sides by word": "Epoch {e}\n  Train - loss: {t}\n  Val. Loss: {v}",
    "sides in a line": "Epoch {e} of 5 | train: loss {t} | valid: loss {v} | 63s",
    "sides in brackets": "[Epoch 0{e}] Loss (train): {t} Loss (val): {v}",
    "sides as titles": "Epoch {e}\nTraining\nloss: {t}\nValidation:\nloss: {v}",
    "side taken": "epoch {e} val_loss={v}, loss={t}",
    "counter below": "train loss: {t}\nval loss: {v}\nEpoch {e} done",
    "name first": "Training loss after epoch {e}: {t}\nValidation loss at epoch {e} is {v}",
    "sentence": "Epoch {e} finished with loss {t} and validation loss {v}.",
    "tensors": "epoch{e} loss: tensor({t}, device='cuda:0') val_loss: np.float64({v})",
    "batches and sums": "Epoch [{e}/5] batch 1/2 loss: 7.0\nEpoch [{e}/5] batch 2/2 loss: 6.0\n"
    "Epoch [{e}/5] loss: {t} val_loss: {v}",
    "meters": "Epoch: [{e}][9/9]\tLoss {t} (7.0)\nTest: [0/3]\tLoss 7.0 (7.0)\nTest: [2/3]\tLoss 6.0 ({v})",
    "printed twice": "epoch {e} loss {t} val_loss {v}\nINFO:root:epoch {e} loss {t} val_loss {v}",
    "best beside": "epoch {e} loss {t} best val loss 0.1 val loss {v} patience 2/7",
    "other alphabet": "第{e}轮 – Epoch {e} ✓ loss：{t} → val_loss：{v}",
    "pasted": "Epoch\u00a0{e}\u00a0loss\u00a0{t} val_loss {v}",
    "windows": "Epoch {e} loss (last 50 batches): {t} val loss: {v}",
    "final in each epoch": "Epoch {e} loss {t}\nfinal val_loss {v}",
    "pairs": "Epoch {e} train/val loss: {t}/{v}",
    "flagged": "[BEST] Epoch {e} train_loss {t} val_loss {v}",
    "spreads": "[{e}/5] loss {t} ± 0.01 val loss {v} (0.02)",
    "checkpoints": "Epoch {e} loss {t} val_loss {v}\nwrote out/epoch=9-val_loss=0.35.ckpt",
    "padded": "| epoch   {e} |   200/  200 batches | ms/batch 12.5 | loss  {t}\n| end of epoch   {e} | valid loss  {v}",
    "side after the counter's name": "Epoch(train) [{e}][ 20/20]  loss: {t}\nEpoch(val) [{e}][3/3]  loss: {v}",
    "hist boosting": "[{e}/5] 1 tree, 31 leaves, max depth = 9, train loss: {t}, val loss: {v}, in 0.01s",
}


@pytest.mark.parametrize("layout", BY_EPOCH)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_layouts(layout, newline):
    found = series(printed(BY_EPOCH[layout]).replace("\n", newline))
    assert found["train loss"] == (EPOCHS, TRAIN)
    assert found.get("val loss", found.get("test loss")) == (EPOCHS, VAL)


@pytest.mark.parametrize(
    ("template", "below", "labels"),
    [
        (
            "[{z}]\tvalidation_0-rmse:{t}\tvalidation_1-rmse:{v}",
            "",
            ["validation_0-rmse", "validation_1-rmse"],
        ),
        ("[{z}]\ttrain-rmse:{t}+0.01\ttest-rmse:{v}+0.02", "", ["train-rmse", "test-rmse"]),
        (
            "[{z}]\ttraining's l2: {t}\tvalid_1's l2: {v}",
            "Did not meet early stopping. Best iteration is:\n[3]\ttraining's l2: 0.45\tvalid_1's l2: 0.6\n",
            ["training l2", "valid_1 l2"],
        ),
        (
            "{z}:\tlearn: {t}\ttest: {v}\tbest: 0.6 ({z})\ttotal: 5{e}ms\tremaining: 1.2s",
            "\nbestTest = 0.6\nbestIteration = 3\n",
            ["learn", "test"],
        ),
    ],
)
def test_boosters(template, below, labels):
    (log,) = logs(printed(template, below=below))
    assert [(tag.label, tag.track.y.tolist()) for tag in log.tags] == list(
        zip(labels, (TRAIN, VAL), strict=True)
    )
    assert log.tags[1].track.x.tolist() == [0, 1, 2, 3, 4]
    assert (log.tags[1].x_name, log.facts.stopped_early) == ("round", False)


def test_a_boosters_best_round_between_those_printed():
    text = printed(
        "[{s}]\tvalid_0's l2: {v}", below="Early stopping, best iteration is:\n[437]\tvalid_0's l2: 0.59\n"
    )
    assert series(text) == {"val l2": ([100, 200, 300, 400, 437, 500], [*VAL[:4], 0.59, VAL[4]])}


def test_scikit_learn(curve):
    found = series(printed("Iteration {e}, loss = {t}\nValidation score: {v}"))
    assert (found["train loss"], found["val score"]) == ((EPOCHS, TRAIN), (EPOCHS, VAL))
    table = printed(
        "   {e}    {t}     1.{e}0s", above="Fitting 5 trees\n  Iter   Train Loss   Remaining Time \n"
    )
    assert curve(table, "train.log").train.y.tolist() == TRAIN


def test_a_side_holds_for_the_names_after_it():
    found = series(
        printed("Epoch {e} | train_loss={t} acc=0.5 | val_loss={v} acc=6{e}% | lr=1.0e-03\nF1: 0.{e}")
    )
    assert found["train acc"] == (EPOCHS, [0.5] * 5)
    assert found["val acc"] == (EPOCHS, [0.61, 0.62, 0.63, 0.64, 0.65])
    assert "lr" in [tag.label for tag in logs(printed("epoch {e} val_loss {v} lr 0.1"))[0].tags]


def test_names_that_differ_in_a_digit():
    found = series(printed("epoch {e} acc@1 {t}\nepoch {e} acc@5 {v}"))
    assert [values for _, values in found.values()] == [TRAIN, VAL]


def test_counts_of_right_answers():
    text = printed("Train Epoch: {e} [0/600 (0%)]\tLoss: 7.0\nTrain Epoch: {e} [300/600 (50%)]\tLoss: {t}\n"
                   "Test set: Average loss: {v}, Accuracy: 9{e}/200 (47%)")  # fmt: skip
    found = series(text)
    assert found["test accuracy"] == (EPOCHS, [0.455, 0.46, 0.465, 0.47, 0.475])
    assert found["train loss"][0][:4] == [0.5, 1, 1.5, 2]


def test_steps_that_start_again_are_counted_on():
    (log,) = logs(printed("Epoch [{e}/8], Step [5/10], Loss: 7.0\nEpoch [{e}/8], Step [10/10], Loss: {t}"))
    assert log.tags[0].track.x.tolist() == list(range(5, 55, 5))
    assert log.facts.budget == 80


def test_steps_that_run_through_the_epochs():
    text = printed("epoch={e} step={z}50 loss=7.0 val_loss=7.0\nepoch={e} step={s} loss={t} val_loss={v}")
    assert series(text)["val loss"][0] == list(range(50, 550, 50))


def test_one_counter_under_two_names():
    found = series(printed("step {s}: train loss {t}, val loss {v}\niter {e}50: loss 3.{e}, time 20.1ms"))
    assert found["val loss"] == ([100, 200, 300, 400, 500], VAL)


def test_source_code_and_settings_above_the_log():
    above = "step = 0\nval_loss = 0\nval_loss = 0\nfor step in range(9):\n  loss = 2 * x\n{'epochs': 9, 'val': 0.1}\n"
    assert series(printed("step:{s}/500 val_loss:{v}", above)) == {
        "val loss": ([100, 200, 300, 400, 500], VAL)
    }


@pytest.mark.parametrize(
    ("layout", "closing"),
    [
        ("keras", "7/7 - 0s - 9ms/step - loss: 3.0000\n"),
        ("logger", "Val Loss: 3.0\n"),
        ("logger", "Final val loss: 3.0\n"),
        ("logger", "Best epoch: 2, Val Loss: 0.1\n"),
        ("hugging face", "{'train_runtime': 4.0, 'train_loss': 3.0, 'epoch': 5.0}\n"),
    ],
)
def test_closing_values_are_no_points(layout, closing):
    found = series(printed(BY_EPOCH[layout], below=closing))
    assert (found["train loss"], found["val loss"]) == ((EPOCHS, TRAIN), (EPOCHS, VAL))


def test_an_unfinished_bar_is_no_epoch():
    text = printed(
        BY_EPOCH["lightning"], below=BAR.format("Epoch 6", 50, 4, ", v_num=0, val_loss=0.62, train_loss=0.4")
    )
    assert series(text)["val loss"] == (EPOCHS, VAL)


def test_a_line_that_is_still_being_written():
    (log,) = logs(printed("epoch {e} loss {t}", below="epoch 6 loss 0."))
    assert (log.tags[0].track.y.tolist(), [note.code for note in log.notes]) == (TRAIN, ["cut_short"])


def test_spellings_of_numbers():
    text = "step 1,000 loss 0,5\nstep 2,000 loss 0,25\nstep 3,000 loss nan\n"
    assert series(text) == {"train loss": ([1000, 2000, 3000], [0.5, 0.25, math.inf])}
    assert series("step 1K loss -1e-2\nstep 2K loss .5\n") == {"train loss": ([1000, 2000], [-0.01, 0.5])}


@pytest.mark.parametrize(
    ("template", "budget"),
    [
        ("step:{s}/3250", 3250),
        ("Epoch {e}/5", 5),
        ("Epoch {z}/5", 4),
        ("[{e}/12]", 12),
        ("step {z}00/500", 400),
        ("epoch {e}", None),
    ],
)
def test_budget(template, budget):
    assert logs(printed(template + " loss {t}"))[0].facts.budget == budget


@pytest.mark.parametrize(
    ("below", "stopped"),
    [
        ("Epoch 5: early stopping\n", True),
        ("Early stopping, best iteration is:\n[4]\tloss: 0.45\n", True),
        (
            "Validation score did not improve more than tol=0.000100 for 10 consecutive epochs. Stopping.\n",
            True,
        ),
        ("Stopped by overfitting detector  (20 iterations wait)\n", True),
        ("Early stopping triggered (patience=3)\nTest loss: 0.5\n", True),
        ("Fit 5 trees in 0.1 s, (90 total leaves)\n", True),
        ("Training complete in 1m 3s\n", True),
        ("EarlyStopping counter: 1 out of 7\n", False),
        ("Early stopping: 2/7\n", False),
        ("", False),
    ],
)
def test_early_stopping(below, stopped):
    (log,) = logs(printed("epoch {e}/50 loss {t}", "Using early stopping\n", below))
    assert log.facts.stopped_early is stopped


def test_each_fold_is_a_run():
    text = "".join(printed("epoch {e} loss {t}", f"== Fold {fold}/2 ==\n") for fold in (1, 2))
    assert [(log.suffix, log.tags[0].track.y.tolist()) for log in logs(text)] == [
        ("fold 1", TRAIN),
        ("fold 2", TRAIN),
    ]


def test_each_title_is_a_run():
    text = printed("Epoch {e} loss {t}") + printed("Fine-tune Epoch {e} loss {v}")
    assert [(log.suffix, log.tags[0].track.y.tolist()) for log in logs(text)] == [
        ("", TRAIN),
        ("Fine-tune", VAL),
    ]


def test_validation_within_epochs_is_kept_beside_their_sums():
    text = printed(
        "epoch={e} step={z}50 val_loss=7.0\nepoch={e} step={s} val_loss={v}\nepoch={e} val_loss=3.0"
    )
    (log,) = logs(text)
    assert log.tags[0].track.x.tolist() == list(range(50, 550, 50))
    assert [note.code for note in log.notes] == ["uncounted_value_dropped"]


def test_a_number_without_a_name_is_noted():
    (log,) = logs(printed("Epoch {e} loss: {t} {v}"))
    assert [note.code for note in log.notes] == ["unnamed_value_dropped"]


def test_an_epoch_that_is_rounded_to_zero_is_no_counter():
    assert series(printed("{{'loss': {t}, 'epoch': 0.0}}")) == {"train loss": (EPOCHS, TRAIN)}


def test_json_settings_and_tables_among_the_lines():
    text = printed("epoch {e} loss {t}\n 0 0.5 0.5 9\n 1 0.5 0.5 9", '{\n  "lr": 0.1,\n  "epochs": 5\n}\n')
    assert series(text) == {"train loss": (EPOCHS, TRAIN)}


def test_episodes_after_the_score_are_a_tally():
    (log,) = logs(printed("Step {s} | Avg Reward (last 10): {t} | Episodes: {e}6"))
    assert log.tags[0].track.x.tolist() == [100, 200, 300, 400, 500]


def test_a_value_repeated_in_a_remark_is_no_series():
    text = printed("epoch {e} Val Loss {v}").replace("0\n", "0\n  gespeichert (val loss: 0.9500)\n", 2)
    assert [tag.label for tag in logs(text)[0].tags] == ["Val Loss"]


def test_an_ambiguous_comma_matters_only_in_a_curve():
    assert series(printed("epoch {e} loss {t}", "Parameters: 9,587\n")) == {"train loss": (EPOCHS, TRAIN)}
    with pytest.raises(Unreadable, match="decimals or thousands"):
        logs(printed("epoch {e} loss {e},500"))


def test_a_percentage_follows_the_other_sides_scale():
    found = series(
        printed("Epoch {e} Accuracy=7{e}.5\nAccuracy of the network on the 10000 test images: 6{e} %")
    )
    assert found == {
        "train accuracy": (EPOCHS, [71.5, 72.5, 73.5, 74.5, 75.5]),
        "test accuracy": (EPOCHS, [61, 62, 63, 64, 65]),
    }


def test_a_counter_that_is_not_a_number_counts_nothing():
    text = printed("step {e} loss {t} epoch nan") * 2
    assert series(text)["train loss"] == (EPOCHS * 2, TRAIN * 2)


def test_lines_without_a_counter_are_counted():
    assert series(printed("loss: {t}\nval_loss: {v}")) == {
        "train loss": (EPOCHS, TRAIN),
        "val loss": (EPOCHS, VAL),
    }


def test_printed_sizes(curve):
    sizes = curve(printed("train size {s}: train score {t}, val score {v}"), "sizes.log")
    assert [(point.x, point.val.mean) for point in sizes.points] == list(
        zip(range(100, 600, 100), VAL, strict=True)
    )


@pytest.mark.parametrize(
    "template",
    [
        "Epoch {e}\nloss: {t}\nloss: {v}",
        "Epoch {e} loss {t} loss {v}",
        "epoch {e} | loss={t}\nepoch {e} * loss={v}",
    ],
)
def test_two_unnamed_sides_ask_and_the_remedy_works(template):
    text = printed(template)
    assert series(text, **remedy(text)) == {"train loss": (EPOCHS, TRAIN), "val loss": (EPOCHS, VAL)}


@pytest.mark.parametrize("template", ["s:{e} trl:{t}", "Epoch: {e}\n{t}, 0", "accuracy: {t}"])
def test_other_remedies_work(template, curve):
    text = printed(template)
    fixed = curve(text, "train.log", **remedy(text))
    line = fixed.train or fixed.val
    assert (line.x.tolist(), line.y.tolist()) == (EPOCHS, TRAIN)


@pytest.mark.parametrize(
    "template",
    [
        "s:{e} trl:{t}",
        "Epoch: {e}\n{t}, 0",
        "accuracy: {t}",
        "Epoch {e} loss {t} loss {v}",
        "batch 1 loss 7\nbatch 2 loss {t}",
    ],
)
def test_a_remedy_works_when_pasted_into_the_command(template, cli):
    Path("train.log").write_text(printed(template))
    refused = cli("build", "train.log", "-o", "report.json")
    options = shlex.split(re.search(r"(?:use|as in): (--.*)", refused.err)[1])
    assert cli("build", "train.log", *options, "-o", "report.json").code == 0


def test_steps_that_start_again_without_an_epoch_ask():
    text = printed("batch 1 loss 7.0\nbatch 2 loss {t}")
    assert series(text, **remedy(text))["train loss"][0] == list(range(1, 11))
    assert len(logs(text, keep_attempts=True)[0].tags[0].track) == 10


def test_pattern():
    pattern = r"#(?P<step>\d+) of (?P<budget>\d+) a (?P<train_loss>\S+)|b (?P<val_loss>\S+)"
    text = printed("#{e} of 9 a {t},\nb {v}")
    assert series(text, pattern=pattern) == {"train loss": (EPOCHS, TRAIN), "val loss": (EPOCHS, VAL)}
    assert logs(text, pattern=pattern)[0].facts.budget == 9


@pytest.mark.parametrize(
    ("pattern", "fault", "says"),
    [
        ("(?P<loss>", SettingsError, "not a regular expression"),
        (r"(?<loss>\d+)", SettingsError, r"\(\?P<name>"),
        (r"(?P<epoch>\d+) (\S+)", SettingsError, "no named group for a loss"),
        (r"cost (?P<loss>\S+)", NoCurve, "matches nothing"),
        (r"(?P<loss>epoch)", Unreadable, "the group loss.*'epoch', not a number"),
    ],
)
def test_bad_patterns(pattern, fault, says):
    with pytest.raises(fault, match=says):
        logs(printed("epoch {e} loss {t}"), pattern=pattern)


def test_a_pattern_leaves_tables_alone(curve):
    assert curve("epoch,loss\n1,0.5\n2,0.4\n", pattern=r"a (?P<loss>\S+)").train.y.tolist() == [0.5, 0.4]


def test_a_folder_search_passes_over_other_text(search):
    found = search(
        {
            "net/train.out": printed(BY_EPOCH["keras"]),
            "notes.txt": "We trained for 3 epochs.\nAt epoch 2 the loss was 0.5, and accuracy 0.9.\nThe loss is 0.4.\n",
            "scores.log": "Forest test accuracy: 69.38%\nBoosting test accuracy: 76.88%\n",
            "server.log": "".join(f"10:00:0{n} INFO served 200 in {n}ms, error: 0\n" for n in range(9)),
            "requirements.txt": "numpy==2.0.1\ntorch>=2.1\n",
        }
    )
    assert ({curve.name for curve in found.curves}, found.absent) == ({"net"}, [])


def test_a_rotated_log(curve):
    assert curve("\0" * 50 + printed("epoch {e} loss {t}"), "nohup.out").train.y.tolist() == TRAIN


def test_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(printed(BY_EPOCH["logger"]).encode())))
    assert curves_in([Path("-")], ModelSettings()).curves[0].val.y.tolist() == VAL


@pytest.mark.parametrize("limit", ["CONSOLE_SHAPES", "CONSOLE_NAMES"])
def test_limits_and_their_remedy(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    text = printed("epoch {e} loss {t}")
    with pytest.raises(NoCurve, match=r"the limit.*--pattern"):
        logs(text)
    assert series(text, pattern=r"loss (?P<loss>\S+)")["train loss"] == (EPOCHS, TRAIN)
