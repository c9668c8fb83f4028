import inspect
import json

import numpy as np
import pytest
import sympy

import ocoverify as ov
from ocoverify.kernel.regret.numbers import number_to_json
from ocoverify.kernel.regret.trace import Combination, Trace
from ocoverify.worstcase import analysis as program
from ocoverify.worstcase.setting import Setting
from ocoverify.worstcase.unrolling import trace_learner


def descend(transform):
    return lambda x, loss, t, V: V.project(x - 0.1 * transform(loss.subgradient(x)))


def swallowing(g):
    try:
        return g / np.linalg.norm(g)
    except ValueError:
        return g


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (descend(lambda g: g / np.linalg.norm(g)), "norm"),
        (descend(lambda g: g / (g @ g) ** 0.5), "inner product"),
        (descend(lambda g: g if g else -g), "branches"),
        (descend(lambda g: g * (g[0] > 0)), "coordinates"),
        (descend(np.sign), "numpy.sign"),
        (descend(lambda g: g * g), "coordinate by coordinate"),
        (descend(lambda g: g + np.ones(3)), "fixed array"),
        (descend(lambda g: np.ones(3) * g), "fixed array"),
        (descend(lambda g: g + np.ones(g.shape)), "fixed array"),
        (descend(swallowing), "norm"),
        (descend(lambda g: g / np.abs(g).max() if isinstance(g, np.ndarray) else g), "pure"),
        (descend(lambda g: g * float("nan")), "finite"),
        (descend(lambda g: g * sympy.Symbol("a")), "needs a number for a"),
        (lambda x, loss, t, V: x * loss.value(x), "value of a loss"),
        (lambda x, loss, t, V: V.argmin(loss, weight=1), "centre"),
        (lambda x, loss, t, V: V.argmin(-1 * loss), "negative"),
        (
            lambda x, loss, t, V: V.argmin(loss, centre=x, weight=1, regularizer=ov.Entropy()),
            "AnyRegularizer",
        ),
    ],
)
def test_what_no_program_can_express_is_refused_by_it(step, cause, stepping):
    with pytest.raises(ov.InputError, match=cause):
        program.worst_case(stepping(step), 3)


@pytest.mark.parametrize(
    "transform",
    [
        lambda g: np.float64(0.5) * g * 2,
        lambda g: np.add(g, np.zeros_like(g)).copy(),
        lambda g: sum([g, g]) / np.int64(2),
        lambda g: np.mean([g, g], axis=0),
        lambda g: np.array([0.25, 0.75]) @ np.array([g, g]),
    ],
)
def test_other_spellings_give_the_same_trace(transform, stepping):
    assert trace_learner(stepping(descend(transform)), 3) == trace_learner(ov.OGD(0.1), 3)


def test_irrational_steps_stay_exact_and_survive_json():
    trace = trace_learner(ov.OGD(1 / sympy.sqrt(sympy.Symbol("t"))), 2)
    again = Trace.from_json(json.loads(json.dumps(trace.to_json())))
    for steps in (trace.steps, again.steps):
        last = [step for step in steps if isinstance(step, Combination)][-1]
        assert number_to_json(last.terms[1][1]) == ["mul", "-1/2", ["pow", "2", "1/2"]]
    assert again == trace and "- sqrt(2)/2 v" in "".join(trace.lines())


def test_a_trace_grows_linearly():
    short, long = (
        len(json.dumps(trace_learner(ov.OnlineFrankWolfe(0.1, 0.3), T).to_json())) for T in (50, 200)
    )
    assert long < 5 * short


@pytest.mark.parametrize("lower", [program.worst_case, Setting.of])
def test_the_layers_below_worst_case_have_its_defaults(lower):
    """`tune` and the catalogue call them directly."""
    public, own = (inspect.signature(function).parameters for function in (ov.worst_case, lower))
    assert all(own[name].default == public[name].default for name in own.keys() - {"read", "constants"})
