"""Inputs in which a run, a point or a column could be lost or mixed up without anyone's noticing."""

import json
import math

import pytest
from readers.printouts import EPOCHS, TRAIN, VAL, logs, printed, remedy, series

BOTH = {"train loss": (EPOCHS, TRAIN), "val loss": (EPOCHS, VAL)}


def notes(curve):
    return {note.code: note.text for note in curve.notes}


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def sizes_by_model(result):
    return {curve.name: [point.x for point in curve.points] for curve in result.curves}


@pytest.mark.parametrize("order", [1, -1])
def test_a_numeric_condition_with_sizes_of_its_own_separates_curves(found, order):
    sizes = {1: [76, 133, 190], 2: [66, 116, 166]}
    rows = [(r, seed, n, 9 * r + seed + 99 / n) for r in sizes for seed in (0, 1) for n in sizes[r][::order]]
    result = found(table("regime,seed,n_train,val_mae", rows))
    assert list(sizes_by_model(result).values()) == list(sizes.values())


def test_conditions_that_take_turns_are_told_apart_at_their_shares(found):
    rows = [
        (r, share, int(share * n), r + 0.5 / share)
        for share in (0.25, 0.5, 1)
        for r, n in ((1, 400), (2, 320))
    ]
    result = found(table("regime,frac,n_train,val_mae", rows))
    assert list(sizes_by_model(result).values()) == [[100, 200, 400], [80, 160, 320]]


def test_a_column_that_may_be_a_condition_is_named_and_the_remedy_works(found):
    rows = [(1 + (n > 300), n, 0.5 + 99 / n) for n in range(100, 700, 100)]
    text = table("regime,n_train,val_mae", rows)
    (curve,) = found(text).curves
    assert "--column model=regime" in notes(curve)["conditions_mixed"]
    apart = found(text, column={"model": "regime"})
    assert list(sizes_by_model(apart).values()) == [[100, 200, 300], [400, 500, 600]]


def test_a_numeric_condition_separates_the_runs_of_a_log(found):
    rows = [(r, e, r * t) for r in (1, 2) for e, t in zip(EPOCHS, TRAIN, strict=True)]
    result = found(table("regime,epoch,loss", rows))
    assert [(curve.name, curve.train.y[-1]) for curve in result.curves] == [
        ("ridge, regime 1", 0.4),
        ("ridge, regime 2", 0.8),
    ]


@pytest.mark.parametrize(
    "template",
    [
        "Epoch {e}\tloss: {t} val_loss: {v}",
        "[{e}/5] loss {t} val_loss {v} ",
        "Train Epoch: {e} Loss: {t}\nVal Epoch: {e} Loss: {v}",
        "2024-05-01 10:00:0{e} INFO epoch {e} loss {t} val_loss {v}",
        "loss={t} val_loss={v} epoch={e}",
    ],
)
def test_records_that_run_together_are_read_one_by_one(template):
    assert series(printed(template).replace("\n", "") + "\n") == BOTH


def test_a_whole_run_on_one_long_line_is_read(curve):
    text = "".join(f"step {step} loss {1 / step:.6f}" for step in range(1, 2001))
    train = curve(text, "out.txt").train
    assert (len(train.x), train.y[-1]) == (2000, 0.0005)


def test_a_line_that_recalls_another_epoch_stays_whole():
    assert series(printed("Epoch {e} loss {t} val_loss {v} (best Epoch 1)"))["val loss"] == (EPOCHS, VAL)


def test_a_line_too_long_to_read_is_noted():
    (log,) = logs(printed("epoch {e} loss {t}", below="epoch 6 loss 0.3 " + "x" * 5000 + "\n"))
    assert "1 line with a loss" in notes(log)["long_lines_dropped"]


def test_a_title_marks_the_second_line_of_an_epoch_as_validation():
    assert series(printed("epoch: {e}, loss is: {t}\ntesting in eval mode\nepoch: {e}, loss is: {v}")) == BOTH


def test_a_title_that_closes_an_evaluation_marks_nothing():
    assert series(printed("epoch: {e}, loss is: {t}\nValidation done")) == {"train loss": (EPOCHS, TRAIN)}


def test_the_remedy_for_two_losses_keeps_in_step_where_an_epoch_has_one():
    text = printed("epoch {e} loss {t}\nepoch {e} loss {v}").replace("epoch 2 loss 0.8000\n", "")
    assert series(text, **remedy(text)) == BOTH | {"val loss": ([1, 3, 4, 5], [0.95, 0.65, 0.6, 0.62])}


@pytest.mark.parametrize(
    ("above", "opening"),
    [
        ("", "{} "),
        ("", "[{}] "),
        ("", "model={} | "),
        ("=== Training {} ===\n", ""),
        ("Model: {}\nlr 0.1\n", ""),
    ],
)
def test_titles_that_differ_only_in_digits_are_models(above, opening):
    text = "".join(
        printed(opening.format(name) + "Epoch {e} loss " + value, above.format(name))
        for name, value in (("resnet18", "{t}"), ("resnet50", "{v}"))
    )
    assert {log.suffix: log.tags[0].track.y.tolist() for log in logs(text)} == {
        "resnet18": TRAIN,
        "resnet50": VAL,
    }


def test_a_run_that_is_started_again_is_no_other_model():
    text = "".join(printed("Epoch {e} loss {t}", f"Training {word}\n") for word in ("started", "restarted"))
    (log,) = logs(text)
    assert "restarted" in notes(log)


def test_a_falling_total_is_the_loss(curve):
    lead = curve(
        printed("Epoch {e}\nTrain - Total: {t}, KL: 0.1{e}\nVal - Total: {v}, KL: 0.2{e}"), "vae.log"
    )
    assert (lead.is_loss, lead.train.y.tolist(), lead.val.y.tolist()) == (True, TRAIN, VAL)


def test_a_rising_total_is_no_loss(curve):
    lead = curve(table("epoch,train_total", zip(EPOCHS, TRAIN[::-1], strict=True)))
    assert (lead.metric, lead.is_loss) == ("total", False)


def test_a_total_that_only_validation_logs_leads_and_says_where_training_is(curve):
    history = [
        {"epoch": e, "train": {"lm": t}, "validation": {"lm": v, "total": 2 * v}}
        for e, t, v in zip(EPOCHS, TRAIN, VAL, strict=True)
    ]
    lead = curve(history, "history.json")
    assert (lead.train, lead.val.y[-1]) == (None, 1.24)
    assert "Training logs no total" in notes(lead)["total_as_loss"]


def test_lists_beside_a_history_are_named(curve):
    lead = curve({"history": {"loss": TRAIN}, "extras": {"sharpness": VAL}}, "net.json")
    assert "sharpness" in notes(lead)["lists_left_out"]


def test_a_part_called_s_is_no_plural(found):
    result = found(table("epoch,loss,loss_s", zip(EPOCHS, VAL, TRAIN, strict=True)))
    assert [curve.metric for curve in result.curves] == ["loss", "loss_s"]


HISTORY = {"loss": TRAIN, "val_loss": VAL}


@pytest.mark.parametrize(
    "text",
    [
        str(HISTORY),
        json.dumps(str(HISTORY)),
        json.dumps(json.dumps(HISTORY)),
        "".join(json.dumps({"loss": t, "val_loss": v}, indent=2) for t, v in zip(TRAIN, VAL, strict=True)),
        "".join(f"{{'loss': {t}, 'val_loss': {v}}}\n" for t, v in zip(TRAIN, VAL, strict=True)),
        f"Train loss: {TRAIN}\nVal loss: {VAL}\n",
        str(HISTORY).replace("0.9,", "np.float32(0.9),").replace("0.62", "tensor(0.62, device='cuda:0')"),
    ],
)
def test_a_history_saved_as_text_is_read(curve, text):
    lead = curve(text, "history.json")
    assert (lead.train.y.tolist(), lead.val.y.tolist()) == (TRAIN, VAL)


def test_a_printed_history_keeps_its_nan(curve):
    assert math.isnan(curve(str({"loss": [*TRAIN, math.nan]}), "history.json").train.y[-1])


def test_code_in_a_printed_history_is_refused(error):
    assert "not valid JSON" in error("{'loss': [print(1), 0.5]}", "history.json")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("history.json", "null", "holds no table"),
        ("history.json", '"<keras.callbacks.History object at 0x7f>"', "holds no table"),
        ("history.csv", "Not Found", "holds no table"),
        ("history.csv", "1,0.5\n2,0.4\n3,0.3\nepoch,loss\n", "no header above"),
        ("history.csv", "epoch,loss\n", "no rows under the header"),
    ],
)
def test_only_a_header_is_said_to_have_no_rows(error, name, text, cause):
    assert cause in error(text, name)


@pytest.mark.parametrize(
    "template",
    [
        "Epoch {e}: loss = {t} (train), {v} (val)",
        "Epoch {e}: loss = {v} (val) {t} (train)",
        "Epoch {e}: {t} train loss, {v} val loss",
        "Epoch {e} loss {t}\n{v} loss on validation",
        "Epoch {e} | Loss: train {t}, val {v} | Acc: train 0.{e}1, val 0.{e}2",
        "Epoch {e} loss {t} (val {v}) acc 0.{e}1 (val 0.{e}2)",
        "Epoch {e} | loss {t} acc 0.{e}1 on train | loss {v} acc 0.{e}2 on val",
        "Epoch: {e}Loss: {t}Val Loss: {v}",
        "Epoch {e} train_loss -> {t} val_loss => {v}",
        "Epoch {e} train loss - {t}, val loss - {v}",
        "Epoch {e} T_loss {t} V_loss {v}",
        "Epoch {e} loss {t}\nEvaluating...\nEpoch {e} loss {v}\nTesting...\nEpoch {e} loss 1{v}",
    ],
)
def test_a_side_is_found_wherever_it_is_printed(curve, template):
    lead = curve(printed(template), "net.log")
    assert (lead.is_loss, lead.train.y.tolist(), lead.val.y.tolist()) == (True, TRAIN, VAL)


def test_validation_that_only_remarks_print_is_noted():
    (log,) = logs(printed("Epoch {e} loss {t}\nSaving model, val loss {v}"))
    assert "Saving model" in notes(log)["remarks_dropped"]


@pytest.mark.parametrize(
    "template",
    [
        "Epoch {e} loss 1{t} (val 1{v}) acc {t} (val {v})",
        "Epoch {e} loss 1{t} val_loss 1{v} acc {t} val_acc {v}",
    ],
)
def test_a_side_is_not_passed_on_to_a_metric_that_has_its_own(template):
    found = series(printed(template))
    assert (found["train acc"], found["val acc"]) == ((EPOCHS, TRAIN), (EPOCHS, VAL))


def interleaved(header):
    rows = zip(EPOCHS, TRAIN, VAL, strict=True)
    return table(header, [row for e, t, v in rows for row in ((e, 1, t), (e, 0, v))])


def test_a_flag_says_the_side_of_each_row(curve):
    lead = curve(interleaved("epoch,is_train,loss"))
    assert (lead.train.y.tolist(), lead.val.y.tolist()) == (TRAIN, VAL)


def test_a_column_whose_rows_are_averaged_is_named(curve):
    assert "--column model=regime" in notes(curve(interleaved("epoch,regime,loss")))["conditions_mixed"]


def test_a_setting_that_sounds_like_an_outcome_separates_curves(found):
    rows = [(length, n + length, 1 / n) for length in (16, 32) for n in (100, 200, 300)]
    result = found(table("seq_len,n_train,val_mae", rows))
    assert list(sizes_by_model(result).values()) == [[116, 216, 316], [132, 232, 332]]


@pytest.mark.parametrize(("name", "text"), [("a.json", str(TRAIN)), ("a.csv", str(TRAIN).strip("[]"))])
def test_the_remedy_for_a_bare_series_reads_all_of_it(error, curve, name, text):
    assert error(text, name).endswith("--column step=row --column train=1.")
    assert curve(text, name, column={"step": "row", "train": "1"}).train.y.tolist() == TRAIN


def test_fewer_validation_values_without_steps_are_noted_and_the_remedy_works(curve):
    history = {"loss": TRAIN, "val_loss": VAL[::2]}
    assert "steps and val_steps" in notes(curve(history, "net.json"))["steps_assumed"]
    placed = curve(history | {"steps": EPOCHS, "val_steps": EPOCHS[::2]}, "net.json")
    assert (placed.val.x.tolist(), placed.notes) == ([1, 3, 5], ())
