import pytest

import ocoverify as ov


@pytest.mark.parametrize("start", [0.02, 10.0])
def test_ogd_is_tuned_to_d_over_g_root_t(start):
    tuning = ov.tune(ov.OGD(start), T=4, G=2, D=3)
    assert tuning.parameters["eta"] == pytest.approx(0.75, rel=0.01)
    assert tuning.learner == ov.OGD(tuning.parameters["eta"])
    assert tuning.worst.upper == pytest.approx(12, rel=1e-4)


def test_momentum_does_not_help(momentum):
    tuning = ov.tune(momentum, 4, parameters={"eta": (0.01, 3), "beta": (0, 0.9)}, evaluations=40)
    assert tuning.evaluations <= 40
    assert tuning.parameters == pytest.approx({"eta": 0.5, "beta": 0}, abs=0.02)


@pytest.mark.parametrize(
    ("family", "parameters", "cause"),
    [
        (ov.OGD, None, "parameters="),
        (ov.FTL(), None, "float fields"),
        (ov.OGD, {"eta": (1, 0.1)}, "low < high"),
        (ov.OGD, {"rate": 0.1}, "do not fit"),
        (ov.OGD, {"eta": (-2, -1)}, "step size"),
    ],
)
def test_bad_families(family, parameters, cause):
    with pytest.raises(ov.InputError, match=cause):
        ov.tune(family, 3, parameters=parameters)
