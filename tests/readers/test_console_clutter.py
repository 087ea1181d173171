"""What real console logs print around their curve: other runs, settings, remarks and closing tests."""

import pytest
from readers.printouts import EPOCHS, TRAIN, VAL, logs, printed, remedy, series

from lcreport.core.metrics import identify

PLAIN = "Epoch {e}/5 train loss {t} val loss {v}"
BOTH = {"train loss": (EPOCHS, TRAIN), "val loss": (EPOCHS, VAL)}
BAR = "Epoch {e}: 100% 127/127 [00:25<00:00,  4.97it/s, loss={t}, v_num=0"
LAYOUTS = {
    "side in a title": "[Train] Epoch 00{e}: loss = {t}\n[Flow-Val] Epoch 00{e} (Fixed): loss = {v}",
    "remark in Chinese": PLAIN + "\n发现当前最优模型 (Epoch {e}) | 验证集损失: {v}",
    "remark in any language": PLAIN + "\nUusi ennätys, häviö: {v}",
    "patience": PLAIN + "\nValidation loss did not decrease for {e} epochs.",
    "patience counter": PLAIN + "\nNo improvement for {e} evaluations.\nPatience: {e}/10",
    "mean of batches": "epoch {e} step 20/84 loss 3.0\nepoch {e} step 40/84 loss 2.0\n"
    "epoch {e} done, mean loss {t}, 41s elapsed\nval loss {v}",
    "average of training batches": "Train Epoch: {e} [0/600 (0%)]\tLoss: 3.0\n"
    "Train Epoch: {e} [300/600 (50%)]\tLoss: 2.0\n"
    "====> Epoch: {e} Average loss: {t}\nValidation set loss: {v}",
    "said twice": "Epoch {e}/5, Average Loss: {t}\n--- Saving model and evaluating after Epoch {e} ---\n"
    "Running evaluation on validation set...\nLoss: {v}\nValidation Loss: {v}",
    "bars and sums": "Epoch {e}/5: 100%|██| 938/938 [01:05<00:00, 14.37it/s, loss=3.0]\nStarting evaluation...\n"
    "Evaluating: 100%|██| 157/157 [00:03<00:00, 49.51it/s]\nEpoch {e}/5:\nTraining Loss: {t}\nValidation Loss: {v}",
    "another library's epochs": "Epoch {e}/5, Train Loss: {t}\nEpoch {e}/5, Validation Loss: {v}",
    "forecasting": "\titers: 100, epoch: {e} | loss: 3.0\n\tspeed: 0.17s/iter; left time: 373.9s\n"
    "\titers: 200, epoch: {e} | loss: 2.0\nEpoch: {e} cost time: 12.2\n"
    "Epoch: {e}, Steps: 232 | Train Loss: {t} Vali Loss: {v}\nUpdating learning rate to 0.001",
    "batches by another name": "Epoch {e}, Batch 1 loss: 3.0\nEpoch {e}, Batch 101 loss: 2.0\n"
    "Epoch: {e} \tTraining Loss: {t} \tValidation Loss: {v}\nValidation loss decreased (inf --> {v}).  Saving",
    "meters and sums": "Epoch: {e}\n[INFO] Epoch: [{e}][ 0/32]\tLoss 4.1639e+00 (4.1639e+00)\n"
    "[INFO] Epoch {e} Train Summary: Loss: {t}\n[INFO] Val: [0/2]\tLoss 3.3330e+00 (3.3330e+00)\n[INFO] * Val Loss {v}",
    "a bar over epochs": "Epochs:  69%|███▋  | {z}/5 [01:31<00:40,  1.31s/it, train_loss={t}, val_loss={v}]"
    "[INFO] Epoch {e}/5 - train_loss: {t}, val_loss: {v}",
    "saved in the same line": PLAIN + " --> Saved best model checkpoint",
    "averages in words": "epoch {e} running time: 224.05\nepoch {e} average train loss: {t}\n"
    "epoch {e} average validation loss: {v}",
    "a summary below an evaluation": "Epoch {e}/5\n[=====>] 100% (469/469) Loss: 3.0\nEvaluating on validation set...\n"
    "\nEpoch {e} Summary:\n  Average Loss: {t}\n  Validation Loss: {v}",
    "two counters": "Epoch {e}, Iter {s}, train loss: {t}\n"
    "Calculating F1/EM for 1000 examples in dev set took 15.64 seconds\n"
    "Epoch {e}, Iter {s}, dev loss: {v}",
    "lightning's checkpoints": BAR + ", val_loss={v}]Epoch {e}, global step {s}: 'val_loss' was not in top 1",
    "keras checkpoints": "Epoch {e}/5\n373/375 [=====>.] - ETA: 0s - loss: 3.0\nEpoch {e}: val_loss did not improve "
    "from 0.03950\n375/375 [=======] - 4s 10ms/step - loss: {t} - val_loss: {v}",
}
ABOVE = {
    "nothing": "",
    "arguments": "Namespace(bs=256, epochs=300, loss=1, lr=0.0003)\n",
    "embeddings": "".join(f"EPOCH {n}: training on 738 raw words took 0.2s\n" for n in range(5)),
}
BELOW = {
    "nothing": "",
    "thresholds": "threshold sweep:\n"
    + "".join(f"  0.{n}0  p=0.4{n} r=0.8{n} f1=0.6{n}\n" for n in range(2, 8)),
    "classes": "".join(f"class {name}: accuracy 0.9{n}\n" for n, name in enumerate("abcd")),
    "test": "Test Loss: 0.0304, Test Acc: 0.9949\n",
    "keras evaluation": "313/313 [=======] - 1s 2ms/step - loss: 0.0370\nloss :  0.03698413\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert series(printed(LAYOUTS[layout])) == BOTH


@pytest.mark.parametrize("above", ABOVE)
@pytest.mark.parametrize("below", BELOW)
def test_only_the_last_of_appended_runs_is_read(above, below):
    earlier = printed("Epoch {e}/9 train loss 1{t} val loss 1{v}", ABOVE[above], BELOW[below])
    last = printed(PLAIN, ABOVE[above], BELOW[below])
    assert series(last) == BOTH
    assert series(earlier + earlier + last) == BOTH
    assert "holds 3 runs" in logs(earlier + earlier + last)[0].notes[0].text


def test_the_closing_blocks_of_hugging_face():
    closing = (
        "***** train metrics *****\n  epoch   =   5.0\n  train_loss   =   1.5059\n  train_runtime  = 0:03:00.62\n"
        "***** eval metrics *****\n  epoch   =   5.0\n  eval_loss   =   0.6\n"
    )
    text = printed("{{'loss': {t}, 'epoch': {e}.0}}\n{{'eval_loss': {v}, 'epoch': {e}.0}}", below=closing)
    assert series(text) == BOTH


def test_remarks_between_the_rows_of_a_table(curve):
    rows = "Validation loss decreased (inf --> {v}).  Saving model ...\n   {e}  |  {t}  |  {v}  |  228.17"
    read = curve(printed(rows, " Epoch  |  Train Loss  |  Val Loss  |  Elapsed\n----------\n"), "train.log")
    assert (read.train.y.tolist(), read.val.y.tolist()) == (TRAIN, VAL)


def test_scores_that_are_printed_only_at_their_best_are_left_out_with_a_note():
    (log,) = logs(
        printed(BAR + "]Epoch {e}, global step {s}: 'val_loss' reached {v} (best {v}), saving model")
    )
    assert [tag.label for tag in log.tags if tag.heading.role == "measure"] == ["loss"]
    assert "0.9500" in log.notes[0].text


def batches(numbers, total, loss):
    return "Namespace(loss=1)\n" + "".join(
        f"epoch:1/300,batch:{n}/{total},train loss:{loss}\n" for n in numbers
    )


@pytest.mark.parametrize("numbers", [[6], [6, 7], [9, 10]])
def test_another_number_of_batches_is_another_run(numbers):
    text = batches(range(1, 8), 16, 5.0) + batches(numbers, 67, 8.0)
    assert series(text) == {"train loss": (numbers, [8.0] * len(numbers))}
    assert [log.suffix for log in logs(text, keep_attempts=True)] == ["attempt 1", "attempt 2"]


def test_a_resumed_run_is_one_run_and_its_settings_are_no_scores(found):
    settings = "label_smoothing_loss: 0.1\n"
    text = printed(PLAIN, settings) + settings + "Epoch 5/6 train loss 0.3 val loss 0.5\n"
    (curve,) = found(text + "Epoch 6/6 train loss 0.2 val loss 0.4\n", "train.log").curves
    assert curve.train.y.tolist() == [*TRAIN[:4], 0.3, 0.2]


def test_a_second_loss_without_a_side_is_asked_about():
    text = printed("[Train] Epoch {e}: loss = {t}\n[Probe] Epoch {e}: loss = {v}")
    assert series(text, **remedy(text)) == BOTH


def test_validation_by_steps_beside_training_by_epochs():
    text = printed("Step {s}. Validation Loss: {v}\nEpoch {e}/5 finished. Train Loss: {t}")
    assert series(text) == BOTH


def test_the_final_scores_of_folds_are_no_curves(error):
    text = "".join(
        f"Training Fold {fold}/3\nFold {fold} Results:\n  epoch   : {epoch}.0000\n  eval_accuracy   : 0.8{fold}\n"
        for fold, epoch in enumerate([8, 6, 7], 1)
    )
    assert "final" in error(text, "train.log")


YOLO = """
      Epoch    GPU_mem   box_loss   cls_loss  Instances       Size
        {e}/8      1.22G      9.000      9.000          2        640:  50% 2/4 [00:00<00:00,  8.46it/s]\r\
        {e}/8      1.22G     {t}      1.000          2        640: 100% ━━━━━━ 4/4 1.6it/s 6.9s
                 Class     Images  Instances      Box(P          R      mAP50  mAP50-95): 100% 1/1 [00:00<00:00]
                   all          7         14      0.911          1      {v}      {v}"""
YOLO_5 = """
     Epoch   gpu_mem       box       cls    labels  img_size
       {e}/8     3.73G   {t}         1        21       640: 100% 8/8 [00:04<00:00,  1.9it/s]
               Class     Images     Labels          P          R     mAP@.5 mAP@.5:.95: 100% 4/4 [00:00<00:00]
                 all        128        929      0.666      0.611      {v}      {v}"""


@pytest.mark.parametrize("table", [YOLO, YOLO_5])
def test_ultralytics_tables(table, found):
    closing = "Validating best.pt...\n   all     7     14    0.9    0.9    0.99    0.99\n"
    lead, loss, *_ = found(printed(table, "Starting training for 8 epochs...\n", closing), "train.log").curves
    assert (identify(lead.metric).name, lead.val.y.tolist(), lead.budget) == ("mAP50-95", VAL, 8)
    assert loss.train.y.tolist() == pytest.approx([1 + loss for loss in TRAIN])
    assert any("results.csv" in note.text for note in lead.notes)


def test_a_title_in_brackets_names_a_run():
    text = printed("[resnet_probe] " + PLAIN) + printed("[vit_probe] " + PLAIN)
    assert [log.suffix for log in logs(text)] == ["resnet_probe", "vit_probe"]


def test_two_decimals_around_a_slash_are_no_share():
    assert series(printed(PLAIN + " | Perplexity: 6{t}/6{v}")) == BOTH
    assert series(printed("epoch {e} loss {t}/6{v}")) == {"train loss": (EPOCHS, TRAIN)}


@pytest.mark.parametrize(
    ("layout", "metrics"),
    [
        ("Epoch {e} | Train: {t} (KL: 4{t}) | Val: {v} (KL: 4{v})", 2),
        ("Epoch {e} | Train: {t} | Val Loss: {v}", 1),
        ("Época {e}/50\nPerda de Treino: {t} | Acurácia de Treino: 0.8{e}\nPerda de Validação: {v}", 2),
    ],
)
def test_the_whole_loss_leads(found, layout, metrics):
    curves = found(printed(layout), "train.log").curves
    assert (curves[0].train.y.tolist(), curves[0].val.y.tolist(), len(curves)) == (TRAIN, VAL, metrics)
