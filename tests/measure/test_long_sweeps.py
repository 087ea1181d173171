import os

import joblib
import pytest
from sklearn.datasets import load_diabetes
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from lcreport.base.errors import SettingsError
from lcreport.measure import measure_sizes

X, y = load_diabetes(return_X_y=True)


class Counted(Ridge):
    fits = 0
    interrupt_at = None

    def fit(self, X, y):
        if Counted.fits == Counted.interrupt_at:
            raise KeyboardInterrupt
        Counted.fits += 1
        return super().fit(X, y)


@pytest.fixture(autouse=True)
def fresh_count():
    Counted.fits, Counted.interrupt_at = 0, None


def sweep(model, labels=y, **keywords):
    curve = measure_sizes(model, X, labels, train_sizes=[40, 150], validation=0.3, repeats=4, **keywords)
    return [(point.train, point.val, point.error_parts) for point in curve.points]


def test_an_interrupted_sweep_resumes(tmp_path):
    Counted.interrupt_at = 5
    with pytest.raises(KeyboardInterrupt):
        sweep(Counted(), cache=tmp_path)
    Counted.interrupt_at = None
    assert sweep(Counted(), cache=tmp_path) == sweep(Ridge())
    assert Counted.fits == 8


def test_a_damaged_cache_file_is_fitted_again(tmp_path):
    expected = sweep(Counted(), cache=tmp_path)
    file = next(tmp_path.iterdir())
    file.write_bytes(file.read_bytes()[:20])
    assert sweep(Counted(), cache=tmp_path) == expected
    assert Counted.fits == 9


def test_the_cache_never_answers_for_another_sweep(tmp_path, monkeypatch):
    sweep(Counted(), cache=tmp_path)
    for change in ({"labels": 2 * y}, {"scoring": "neg_mean_squared_error"}, {"random_state": 1}):
        assert sweep(Counted(), cache=tmp_path, **change) == sweep(Ridge(), **change)
    assert sweep(Counted(alpha=5), cache=tmp_path) == sweep(Ridge(alpha=5))
    monkeypatch.setattr(Counted, "fit", lambda self, X, y: Ridge.fit(self, X, -y))
    assert sweep(Counted(), cache=tmp_path) == sweep(Counted()) != sweep(Ridge())


def test_a_lambda_cannot_be_cached(tmp_path):
    with pytest.raises(SettingsError, match="lambda"):
        sweep(Ridge(), cache=tmp_path, scoring=lambda *_: 1.0)


def test_processes_give_the_serial_result():
    assert sweep(ExtraTreesRegressor(3), n_jobs=2) == sweep(ExtraTreesRegressor(3))


def test_a_dask_cluster_gives_the_serial_result():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        workers = set(client.run(os.getpid).values())
        clustered = sweep(ExtraTreesRegressor(3), n_jobs=-1)
        where = measure_sizes(Ridge(), X, y, n_jobs=-1, scoring=lambda *_: os.getpid())
    assert len(workers) == 2
    assert {pid for point in where.points for pid in point.val.scores} <= workers
    assert clustered == sweep(ExtraTreesRegressor(3))
