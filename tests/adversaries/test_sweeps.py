import os

import joblib
import pytest

import ocoverify as ov


def test_growth_rates_of_a_stable_and_an_unstable_learner():
    def experiment(T, name):
        return ov.constructions.alternating(ov.FTL() if name == "FTL" else ov.OGD(T**-0.5), ov.Ball(1), T)

    table = ov.sweep(experiment, T=[100, 400, 1600], name=["FTL", "OGD"], jobs=1)
    assert table.growth(name="FTL").exponent == pytest.approx(1, abs=0.02)
    assert table.growth(name="OGD").exponent == pytest.approx(0.5, abs=0.05)
    assert table.growth() == table.growth(name="FTL")
    assert str(table).splitlines()[0].split() == ["T", "name", "regret"]


def test_a_cell_that_fails_or_kills_its_worker_loses_no_other():
    def experiment(T):
        if T == 3:
            os._exit(1)
        return {"regret": T**2 * (T - 2) / (T - 2), "process": os.getpid()}

    table = ov.sweep(experiment, T=[1, 2, 3, 4], jobs=2)
    assert [row.get("regret") for row in table.rows] == [1, None, None, 16]
    assert [row["error"].split(":")[0] for row in table.failures] == [
        "ZeroDivisionError",
        "TerminatedWorkerError",
    ]
    assert table.rows[0]["process"] != os.getpid()
    assert table.growth().exponent == pytest.approx(2)


def test_a_dask_cluster_runs_the_same_sweep():
    distributed = pytest.importorskip("distributed")

    def experiment(T):
        distributed.get_worker()  # It raises anywhere but on a worker.
        return ov.constructions.orthogonal(ov.OGD(0.1), ov.Ball(2), T)

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "protocol": "tcp"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        table = ov.sweep(experiment, T=[4, 0, 16])
    expected = [ov.constructions.orthogonal(ov.OGD(0.1), ov.Ball(2), T).regret for T in (4, 16)]
    assert [row.get("regret") for row in table.rows] == [expected[0], None, expected[1]]


def test_text_stays_text(tmp_path):
    table = ov.sweep(lambda name: -1.0, name=["=1+1", "<b>"], jobs=1)
    table.save(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().splitlines()[1] == "'=1+1,-1.0,"
    assert "&lt;b&gt;" in table._repr_html_()
    with pytest.raises(ov.InputError, match="two or more"):
        table.growth(over="name")


def test_no_result_is_lost_to_a_nan_or_to_its_name():
    table = ov.sweep(lambda T, seed: float("nan") if seed else T, T=[1, 2], seed=[0, 1], jobs=1)
    assert table.growth().exponent == pytest.approx(1)
    assert "called error" in ov.sweep(lambda T: {"error": 0.1}, T=[1], jobs=1).failures[0]["error"]
