"""Rates on one loss, against the textbook's and against certified worst cases."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
import sympy
from typer.testing import CliRunner

import ocoverify as ov
from ocoverify.bounds.rates import deciding
from ocoverify.cli.regret_bound import app

eta, G, D, L, mu, s, t, T = sympy.symbols("eta G D L mu s t T")
SMOOTH = {"G": None, "smoothness": 1, "objective": "last"}
IN_SYMBOLS = {"G": None, "D": D, "smoothness": L, "objective": "last"}
FREE = {"constrained": False}


class Predicting(ov.Learner):
    def predict(self, state):
        return state[0]


@dataclass(frozen=True)
class Nesterov(Predicting):
    step: Any
    momentum: Any

    def start(self, x1, V):
        return x1, x1

    def update(self, state, loss, t, V):
        x, y = state
        new = V.project(y - self.step * loss.subgradient(y))
        return new, new + self.momentum(t) * (new - x)


class ThreeSequences(Predicting):
    def start(self, x1, V):
        return x1, x1

    def update(self, state, loss, t, V):
        (x, z), share = state, 2 / (t + 1)
        z = V.project(z - t / 2 * loss.subgradient((1 - share) * x + share * z))
        return (1 - share) * x + share * z, z


class Fista(Predicting):
    def start(self, x1, V):
        return x1, x1, 1.0

    def update(self, state, loss, t, V):
        x, y, theta = state
        new, following = V.project(y - loss.subgradient(y)), (1 + np.sqrt(1 + 4 * theta**2)) / 2
        return new, new + (theta - 1) / following * (new - x), following


class WeightedAnytime(Predicting):
    def start(self, x1, V):
        return x1, x1, 1

    def update(self, state, loss, t, V):
        x, z, total = state
        z, total = V.project(z - loss.subgradient(x) / np.sqrt(t)), total + t + 1
        return x + (t + 1) / total * (z - x), z, total


class AdaGrad(Predicting):
    def start(self, x1, V):
        return x1, 0.0

    def update(self, state, loss, t, V):
        x, squares = state
        g = loss.subgradient(x)
        squares += g @ g
        return V.project(x - g / np.sqrt(2 * squares)) if squares > 0 else x, squares


class AnytimeAdaGrad(Predicting):
    def start(self, x1, V):
        return x1, AdaGrad().start(x1, V)

    def update(self, state, loss, t, V):
        x, (z, squares) = state
        g = loss.subgradient(x)
        squares += g @ g
        z = V.project(z - g / np.sqrt(2 * squares)) if squares > 0 else z
        return x + (z - x) / (t + 1), (z, squares)


def is_equal(bound, formula):
    return sympy.simplify(bound - formula) == 0


@pytest.mark.parametrize(
    ("learner", "options", "rate"),
    [
        (ov.OGD(eta), IN_SYMBOLS | {"given": "eta <= 1/L"}, D**2 / (2 * eta * T)),
        (ov.OGD(1 / L), IN_SYMBOLS | {"strong_convexity": mu}, L * D**2 / 2 * (1 - mu / L) ** T),
        (ov.OGD(1), SMOOTH | {"strong_convexity": 1}, 0),
        (Nesterov(1 / L, lambda t: (t - 1) / (t + 2)), IN_SYMBOLS, 2 * L * D**2 / (T + 1) ** 2),
        (ov.OGD(1 / t), {"objective": "best", "strong_convexity": 1, "variance": 1}, (sympy.log(T) + 1) / T),
    ],
)
def test_the_rate_is_the_textbook_one(learner, options, rate):
    assert is_equal(ov.regret_bound(learner, **options).bound, rate)


@pytest.mark.parametrize(
    ("learner", "options", "slack"),
    [
        (ThreeSequences(), SMOOTH, 3),
        (Fista(), SMOOTH | FREE, 3),
        (
            Nesterov(1, lambda t: (1 - 0.1**0.5) / (1 + 0.1**0.5)),
            SMOOTH | FREE | {"strong_convexity": 0.1},
            20,
        ),
        (ov.OGD(0.5), SMOOTH | FREE | {"objective": "best"}, 3),
        (WeightedAnytime(), {"objective": "last"}, 3),
    ],
)
def test_a_rate_is_above_the_certified_worst_case_and_near_it(learner, options, slack):
    rate = float(ov.regret_bound(learner, **options).bound.subs(T, 4))
    worst = ov.worst_case(learner, 4, **options)
    assert worst.lower <= rate <= slack * worst.upper


def test_a_regret_bound_gives_a_rate():
    rate = ov.regret_bound(AdaGrad(), objective="average")
    assert is_equal(rate.bound, sympy.sqrt(2) / sympy.sqrt(T))
    assert "Let u minimise f on V" in " ".join(rate.explain().split())


def test_a_learner_inside_gives_a_rate_under_noise():
    rate = ov.regret_bound(AnytimeAdaGrad(), objective="last", variance=1)
    assert is_equal(rate.bound, (2 * sympy.sqrt(T) + 1) / (T + 1))
    assert "regret of the points" in " ".join(rate.explain().split())


def test_noise_is_stated_tuned_and_saved(tmp_path):
    rate = ov.regret_bound(ov.OGD(eta), G, D, objective="average", variance=s).tuned()
    assert is_equal(rate.bound**2, D**2 * (G**2 + s) / T)
    assert "E[t - 1](norm(e[t])**2) <= s" in str(rate)
    assert r"\mathbb{E}" in rate.latex()
    assert "Regret" not in ov.export_latex(rate, proof=False)
    rate.save(tmp_path / "rate.json")
    assert ov.verify(tmp_path / "rate.json").status == "proved"


def test_a_claim_is_proved_or_refuted(tmp_path):
    curved = IN_SYMBOLS | {"strong_convexity": mu}
    assert ov.regret_bound(ov.OGD(1 / L), **curved, claim="L*D**2*exp(-mu*T/L)")
    refuted = ov.regret_bound(ov.OGD(1 / L), **IN_SYMBOLS, **FREE, claim="L*D**2/(4*T + 3)")
    assert str(refuted).startswith("refuted: f(last) - f(u) <= ")
    refuted.save(tmp_path / "refuted.json")
    assert ov.verify(tmp_path / "refuted.json").status == "refuted"


def test_a_claim_that_only_the_prover_settles_has_the_same_caveats(monkeypatch):
    monkeypatch.setattr(deciding, "notes_on", lambda problem: ("a caveat",))
    assert ov.regret_bound(ov.OGD(1), **SMOOTH, **FREE).notes == ("a caveat",)
    monkeypatch.setattr(deciding._Search, "_proved", lambda search, most: iter(()))
    searched = ov.regret_bound(ov.OGD(1), **SMOOTH, **FREE, claim="1/T")
    assert (searched.status, searched.notes) == ("proved", ("a caveat",))


def test_a_step_that_may_diverge_gets_no_rate():
    assert ov.regret_bound(ov.OGD(2.5), **SMOOTH, **FREE).status == "unknown"
    assert 'given="L*eta <= ' in ov.regret_bound(ov.OGD(eta), **IN_SYMBOLS).reason


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"G": None}, "one fixed loss"),
        ({"variance": 1}, "one fixed loss"),
        ({"objective": "final"}, "objective must be"),
        ({"objective": "last", "G": None}, "smoothness"),
        ({"objective": "best", "variance": 1, "domain": "box"}, "no domain"),
        ({"objective": "last", "potential": "norm(x[t] - u)**2"}, "only for a bound on the regret"),
        ({"objective": "last", "claim": "U/T"}, "formula in T"),
    ],
)
def test_a_bad_combination_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        ov.regret_bound(ov.OGD(0.1), **options)


def test_the_command_takes_an_objective():
    options = "-p eta=1/L --smoothness L -G none --objective average --variance 2 --unconstrained --json"
    answer = json.loads(CliRunner().invoke(app, ["OGD", *options.split()]).stdout)
    assert answer["measure"] == "E[f(average)] - f(u)"
    assert is_equal(sympy.sympify(answer["bound"]), L / (2 * T) + 1 / L)
