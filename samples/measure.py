"""Measure the curves of the sample review, on the data sets that come with scikit-learn.

    python samples/measure.py

It writes this week's files to weekly-review/curves and weekly-review/runs, and last week's to
weekly-review/last-week, in the layouts that people's own scripts and frameworks leave behind. It then
builds last week's review into weekly-review/archive. Scores are seeded; fit times will differ.
"""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import loguniform, uniform
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import (
    KFold,
    RandomizedSearchCV,
    StratifiedKFold,
    learning_curve,
    train_test_split,
    validation_curve,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils import shuffle

import lcreport
from lcreport import measure_sizes

REVIEW = Path(__file__).parent / "weekly-review"
DECIMALS = 5

DIGITS = shuffle(*load_digits(return_X_y=True), random_state=0)
TUMOURS = load_breast_cancer(return_X_y=True)
DIABETES = load_diabetes(return_X_y=True)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([round(v, DECIMALS) if isinstance(v, float) else v for v in row] for row in rows)


def write_json(path: Path, fields: dict[str, Any]) -> None:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def rounded(values: Any) -> Any:
    return np.round(values, DECIMALS).tolist()


def write_long_csv(path: Path, curve: lcreport.Curve) -> None:
    """One row per size and fold. The fit time is the mean over a size's folds."""
    rows = (
        (curve.name, curve.metric, int(point.x), fold, train, val, point.fit_seconds)
        for point in curve.points
        for fold, (train, val) in enumerate(zip(point.train.scores, point.val.scores, strict=True))
    )
    write_csv(path, ("model", "metric", "train_size", "fold", "train_score", "val_score", "fit_time"), rows)


def write_learning_curve(path: Path, name: str, model: Any, data: Any, scoring: str) -> None:
    """The arrays of scikit-learn's own `learning_curve`."""
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    shares = [1 / 16, 1 / 8, 1 / 4, 0.35, 1 / 2, 0.7, 1.0]
    arrays = learning_curve(
        model,
        *data,
        train_sizes=shares,
        cv=cv,
        scoring=scoring,
        shuffle=True,
        random_state=0,
        return_times=True,
    )
    keys = ("train_sizes", "train_scores", "test_scores", "fit_times")
    write_json(
        path, {"model": name, "scoring": scoring} | dict(zip(keys, map(rounded, arrays), strict=False))
    )


def digit_models(folder: Path, this_week: bool) -> None:
    """Three models of one task. The SVM's kernel was retuned, and the forest was cut down to run faster."""
    svm = SVC(gamma=0.001 if this_week else 0.006)
    forest = RandomForestClassifier(n_estimators=8 if this_week else 100)
    write_long_csv(folder / "digit-svm.csv", measure_sizes(svm, *DIGITS, name="Digit SVM"))
    write_long_csv(folder / "digit-forest.csv", measure_sizes(forest, *DIGITS, name="Digit forest"))
    labelled = [part[: None if this_week else 1600] for part in DIGITS]
    bayes = GaussianNB()
    write_learning_curve(folder / "digit-naive-bayes.json", "Digit naive Bayes", bayes, labelled, "accuracy")


def tumour_screen(folder: Path) -> None:
    """Two metrics, in the whole of the data and in two segments, and a curve over one setting."""
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000))
    X, malignant = TUMOURS[0], 1 - TUMOURS[1]
    texture = np.where(X[:, 1] > np.median(X[:, 1]), "coarse tissue", "fine tissue")
    curves = measure_sizes(
        model, X, malignant, scoring=["roc_auc", "recall"], segments=texture, name="Tumour screen"
    )
    rows = (
        (curve.name, curve.metric, curve.segment or "all", int(point.x), fold, val)
        for curve in curves
        for point in curve.points
        for fold, val in enumerate(point.val.scores)
    )
    write_csv(
        folder / "tumour-screen.csv", ("model", "metric", "segment", "train_size", "fold", "val_score"), rows
    )
    values = np.logspace(-4, 4, 9).round(4)
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = validation_curve(
        model, *TUMOURS, param_name="logisticregression__C", param_range=values, cv=cv, scoring="roc_auc"
    )
    about = {
        "model": "Tumour screen",
        "scoring": "roc_auc",
        "param_name": "C",
        "param_range": values.tolist(),
    }
    train, val = map(rounded, scores)
    write_json(folder / "tumour-screen-c.json", about | {"train_scores": train, "test_scores": val})


def train_network(path: Path, model: MLPClassifier, data: Any, epochs: int) -> None:
    """Train epoch by epoch, and log as Keras's CSVLogger would."""
    X, X_val, y, y_val = train_test_split(*data, test_size=0.35, stratify=data[1], random_state=0)
    scaler = StandardScaler().fit(X)
    X, X_val = scaler.transform(X), scaler.transform(X_val)
    rows = []
    for epoch in range(epochs):
        model.partial_fit(X, y, classes=np.unique(y))
        val_loss = log_loss(y_val, model.predict_proba(X_val))
        rows.append((epoch, model.score(X, y), float(model.loss_), model.score(X_val, y_val), val_loss))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_csv(path, ("epoch", "accuracy", "loss", "val_accuracy", "val_loss"), rows)


def tumour_network(folder: Path) -> None:
    """A network trained for too long."""
    model = MLPClassifier((64, 64), batch_size=32, random_state=np.random.RandomState(0))
    train_network(folder / "tumour-network.csv", model, TUMOURS, epochs=80)


def ablation(folder: Path) -> None:
    """Does a wider network pay? Each width is trained from three seeds."""
    for name, width in (("narrow", 16), ("wide", 96)):
        for seed in range(3):
            model = MLPClassifier(
                (width,), batch_size=32, alpha=0.05, random_state=np.random.RandomState(seed)
            )
            train_network(folder / name / f"seed{seed}" / "metrics.csv", model, DIGITS, epochs=40)


def diabetes_boosting(folder: Path) -> None:
    """A size curve, and the loss of each round as XGBoost's `evals_result` holds it."""
    model = GradientBoostingRegressor(
        n_estimators=120, learning_rate=0.01, max_depth=2, subsample=0.6, random_state=0
    )
    curve = measure_sizes(model, *DIABETES, scoring="neg_root_mean_squared_error", name="Diabetes boosting")
    write_long_csv(folder / "diabetes-boosting.csv", curve)
    X, X_val, y, y_val = train_test_split(*DIABETES, test_size=0.3, random_state=1)
    model.fit(X, y)
    log = {
        side: {"rmse": rounded([root_mean_squared_error(truth, p) for p in model.staged_predict(rows)])}
        for side, rows, truth in (("train", X, y), ("validation", X_val, y_val))
    }
    write_json(folder / "diabetes-boosting-rounds.json", log)


def diabetes_ridge(folder: Path) -> None:
    """Saved in lcreport's own layout, which keeps the parts of the error."""
    curve = lcreport.measure_sizes(
        Ridge(0.05), *DIABETES, validation=0.3, scoring="neg_mean_squared_error", name="Diabetes ridge"
    )
    curve.save(folder / "diabetes-ridge.json")


def diabetes_search(path: Path) -> None:
    """A random search over three settings of a support vector machine, saved as its `cv_results_`."""
    ranges = {"C": loguniform(0.1, 30), "gamma": loguniform(0.01, 100), "epsilon": uniform(0, 20)}
    cv = KFold(5, shuffle=True, random_state=0)
    search = RandomizedSearchCV(SVR(), ranges, n_iter=40, cv=cv, random_state=0).fit(*DIABETES)
    results = search.cv_results_
    names = [name for name in results if name.startswith(("param_", "split"))]
    header = [name.replace("_score", "_r2") for name in names]
    write_csv(path, header, zip(*(results[name].tolist() for name in names), strict=True))


def main() -> None:
    for name, this_week in (("last-week", False), ("curves", True)):
        folder = REVIEW / name
        folder.mkdir(parents=True, exist_ok=True)
        digit_models(folder, this_week)
        tumour_screen(folder)
        diabetes_boosting(folder)
        diabetes_ridge(folder)
        if this_week:
            tumour_network(folder)
    ablation(REVIEW / "runs" / "ablation")
    diabetes_search(REVIEW / "curves" / "diabetes-svm-search.csv")
    last_week = lcreport.build(REVIEW / "last-week")
    (REVIEW / "archive" / f"{last_week.date}.json").unlink(missing_ok=True)
    last_week.write(REVIEW / "archive" / f"{last_week.date}.json")


if __name__ == "__main__":
    main()
