"""What the names of metrics say, alone and as the headings of columns."""

import pytest
from sklearn.metrics import get_scorer_names

from lcreport.core import metric_names
from lcreport.core.metrics import identify, metric_key, same_metric
from lcreport.readers.headings.meaning import heading, is_called, is_learning_rate

LOWER = {
    "XGBoost": "rmse rmsle mae mape mphe logloss error error@0.7 merror mlogloss poisson-nloglik gamma-nloglik "
    "cox-nloglik gamma-deviance tweedie-nloglik@1.5 aft-nloglik",
    "LightGBM": "l1 l2 quantile huber fair poisson gamma gamma_deviance tweedie binary_logloss binary_error "
    "multi_logloss multi_error cross_entropy cross_entropy_lambda kullback_leibler",
    "CatBoost": "Logloss CrossEntropy Lq:q=2 Quantile:alpha=0.9 Expectile:alpha=0.7 LogLinQuantile Poisson MSLE "
    "MedianAbsoluteError SMAPE Huber:delta=1 Tweedie:variance_power=1.5 MultiClass MultiClassOneVsAll PairLogit "
    "QueryRMSE QuerySoftMax QueryCrossEntropy NumErrors FairLoss BalancedErrorRate BrierScore ZeroOneLoss "
    "HammingLoss HingeLoss MultiRMSE Cox",
    "torchmetrics": "BinaryCalibrationError MulticlassHammingDistance KLDivergence MeanSquaredLogError "
    "TweedieDevianceScore RetrievalFallOut CharErrorRate TranslationEditRate WordInfoLost SpectralAngleMapper",
    "Keras": "sparse_categorical_crossentropy binary_crossentropy squared_hinge categorical_hinge logcosh "
    "false_negatives mean_squared_logarithmic_error",
    "others": "lpips_score energy_score interval_score winkler_score 1-acc 1-auc speed_mae ece bpb bits_per_byte "
    "kl eer ter mase dice_loss ms_ssim_loss top_1_error accuracy_drop neg_negative_likelihood_ratio",
}
HIGHER = {
    "XGBoost": "auc aucpr ndcg map ndcg@10 map@5- interval-regression-accuracy",
    "LightGBM": "average_precision auc_mu",
    "CatBoost": "R2 AUC:type=Ranking BalancedAccuracy TotalF1 MCC Kappa WKappa LogLikelihoodOfPrediction "
    "NormalizedGini PRAUC PairAccuracy AverageGain QueryAverage PFound PrecisionAt:top=3 NDCG:type=Base FilteredDCG",
    "torchmetrics": "BinaryAUROC MulticlassF1Score MultilabelJaccardIndex BinaryMatthewsCorrCoef RetrievalMRR "
    "RetrievalNormalizedDCG PeakSignalNoiseRatio MultiScaleStructuralSimilarityIndexMeasure CHRFScore R2Score",
    "Keras": "sparse_top_k_categorical_accuracy auc_1 precision_at_recall one_hot_mean_io_u fbeta_score "
    "cosine_similarity true_positives",
    "others": "f1_samples ms_ssim rank_1_accuracy top_1-acc mrr exact_match chrf pass@1 pass_at_10 hits@10 bleu4 "
    "rougeLsum meteor sacrebleu bertscore_f1 mean_reward lr_accuracy 1-wer",
}
NAMES = [(name, False) for names in LOWER.values() for name in names.split()]
NAMES += [(name, True) for names in HIGHER.values() for name in names.split()]


@pytest.mark.parametrize(("name", "higher"), NAMES)
def test_a_libraries_metric_has_its_direction_alone_and_in_a_column(name, higher):
    metric, column = identify(name), heading(f"val_{name}")
    assert metric.higher_is_better is higher
    assert (column.role, column.stat, identify(column.name).higher_is_better) == ("measure", "mean", higher)
    assert identify(metric.name).name == metric.name
    assert is_called(column.name, f"val_{name}") and is_called(identify(column.name).name, name)


def test_every_scorer_of_scikit_learn_is_listed_as_a_metric_of_its_own():
    scorers = get_scorer_names()
    for scorer in scorers:
        metric = identify(heading(f"mean_test_{scorer}").name)
        negated = scorer.startswith("neg_")
        assert (metric.listed, metric.negated, metric.higher_is_better) == (True, negated, not negated), (
            scorer
        )
    assert len(set(map(metric_key, scorers))) == len(scorers)


def test_no_spelling_of_the_table_is_given_twice():
    groups = [
        group for name, group in vars(metric_names).items() if name.isupper() and not name.startswith("A")
    ]
    for name, spellings in (entry for group in groups for entry in group.items()):
        assert {identify(spelling).name for spelling in [name, *spellings.split()]} == {name}


def test_unlike_metrics_stay_apart():
    assert not same_metric("1-acc", "acc")
    assert not same_metric("ndcg@5", "ndcg@10")
    assert not is_called(heading("metrics/mAP50-95(B)").name, "metrics/mAP50-95(M)")
    assert identify("sparse_loss").name == "sparse_loss"


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("rollout/ep_rew_mean", "train"),
        ("eval/mean_reward", "val"),
        ("charts/episodic_return", None),
        ("objective/rlhf_reward", None),
        ("env_runners/episode_return_mean", None),
        ("ray/tune/episode_reward_mean", None),
        ("evaluation/env_runners/episode_return_mean", "val"),
    ],
)
def test_rewards(name, split):
    assert (identify(heading(name).name).is_reward, heading(name).split) == (True, split)


def test_the_rejected_answers_reward_is_not_what_is_maximised():
    assert not identify(heading("rewards/rejected").name).is_reward


@pytest.mark.parametrize("name", ["Huber", "gamma", "l2", "gamma=0.1", "l1_ratio", "penalty", "drop_rate"])
def test_a_model_or_a_setting_is_no_metric(name):
    assert heading(name).role == "unknown"


@pytest.mark.parametrize(
    "name",
    [
        "grad_norm",
        "val_loss_max",
        "max_f1",
        "accuracy_time",
        "rank_test_f1",
        "time_to_accuracy",
        "diff_auc",
        "rollout/ep_len_mean",
    ],
)
def test_what_is_logged_beside_the_scores_is_none(name):
    assert heading(name).role == "aside"


def test_a_part_of_the_loss_is_not_the_loss():
    assert [
        heading(name).name for name in ("train/value_loss", "data_loss", "test_set_loss", "loss_value")
    ] == [
        "value_loss",
        "data_loss",
        "loss",
        "loss",
    ]


def test_the_learning_rate():
    rates = ["lr", "train/learning_rate", "lr/pg0", "x/lr1", "lr-AdamW/pg1", "LearningRate", "current_lr"]
    assert all(map(is_learning_rate, rates))
    assert not any(map(is_learning_rate, ["lr_decay", "lr_accuracy", "lr_loss", "loss"]))
