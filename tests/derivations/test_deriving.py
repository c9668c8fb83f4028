"""Chains, their conclusions, and how their hypotheses are read."""

import pytest

import ocoverify as ov

YOUNG = """
    a*b == (a**2/eta + eta*b**2 - (a - eta*b)**2/eta)/2
        <= (a**2/eta + eta*b**2)/2     # a square is dropped
"""


def test_the_conclusion_is_saved_and_cited(tmp_path):
    young = ov.derive(YOUNG, given={"rate": "eta > 0", "idle": "a >= 1"})
    assert [(step.line, step.annotation) for step in young.steps] == [(2, ""), (3, "a square is dropped")]
    assert young.unused == ("idle",)
    young.save(tmp_path / "young.json")
    again = ov.verify(tmp_path / "young.json")
    assert again.statement == ov.check("a*b <= (a**2/eta + eta*b**2)/2", given="eta > 0").statement
    assert ov.check("p*q <= (p**2/3 + 3*q**2)/2", using=[young])


def test_a_lemma_about_one_round_is_cited_inside_a_sum():
    given = ["V is a convex set", "u in V", "x[t+1] is the projection of x[t] - g[t] onto V"]
    gain = "2*inner(g[t], x[t] - u) - norm(g[t])**2"
    step = ov.derive(f"{gain} <= norm(x[t] - u)**2 - norm(x[t+1] - u)**2", given, "g u x")
    total = ov.derive(
        f"Sum({gain}, (t, 1, T)) <= norm(x[1] - u)**2", [*given, "T >= 1"], "g u x", using=[step]
    )
    assert total, total


@pytest.mark.parametrize(
    ("chain", "conclusion"),
    [
        ("x < x + 1 == 1 + x <= 2 + x", "x < 2 + x"),
        ("x + 2 >= x + 1 == 1 + x > x", "x + 2 > x"),
        ("2*x = x + x = x*2", "2*x == x*2"),
        ("x <= x + 2 >= x + 1", "x <= x + 2 and x + 2 >= x + 1"),
        ("x <= x + 1\ny <= y + 1 <= y + 2", "x <= x + 1 and y <= y + 2"),
        ("log(exp(x)) == x <= x + 1/(1 + x**2)", "log(exp(x)) <= x + 1/(1 + x**2)"),
    ],
)
def test_the_conclusion_relates_the_ends(chain, conclusion):
    assert ov.derive(chain).verdict.statement == ov.check(conclusion).statement


def test_a_false_step_is_marked_though_the_ends_are_right():
    derivation = ov.derive(["x", "<= x + 2", "<= x + 1", "<= x + 3"])
    assert [step.verdict.status for step in derivation.steps] == ["proved", "refuted", "proved"]
    assert (derivation.status, derivation.verdict.status, derivation.unused) == ("refuted", "unknown", ())
    assert ">> line 3" in str(derivation) and "counterexample" in str(derivation)
    with pytest.raises(ov.InputError, match="only a proved claim"):
        ov.check("x <= x", using=[derivation])


def test_an_undefined_step_is_not_proved():
    derivation = ov.derive("x/x == 1 <= 2")
    assert derivation.status == "unknown" and "undefined" in str(derivation)


@pytest.mark.parametrize(
    "given", [["x > 1", "x < 0"], ["f is convex", "f(1) > f(0)", "f(1) > f(2)", "x == f(1)"]]
)
def test_contradictory_hypotheses_prove_nothing(given):
    derivation = ov.derive("x <= x + 1", given)
    assert not derivation and "contradictory" in str(derivation)


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("F is L-smooth.", "smooth(F, L)"),
        ("$F$ is $\\mu$-strongly convex on $\\mathcal{V}$", "strongly_convex(F, mu, V)"),
        ("l[t] is convex for t = 1..T", "forall(convex(l[t]), (t, 1, T))"),
        (r"$\|g_t\|_2 \le 1$ for $t = 1, \dots, T$", "forall(norm(g[t]) <= 1, (t, 1, T))"),
        ("a, b > 0", "a > 0 and b > 0"),
        (r"\eta > 0, \lambda \ge 1", "eta > 0 and lambda >= 1"),
        ("x is a minimiser of F", "minimizes(x, F)"),
    ],
)
def test_words_are_understood(typed, understood):
    assert ov.to_text(ov.derive("0 <= norm(x)", [typed], vectors="g x").given["h1"]) == understood


@pytest.mark.parametrize(
    ("chain", "given", "message"),
    [
        ("", (), "empty"),
        ("x + 1", (), "not related"),
        ("x <= 1\n<= (2", (), "line 2"),
        (3, (), "text or LaTeX"),
        ("x <= 1", {"shape": "f is wiggly"}, "shape.*not a known declaration"),
        ("x <= 1", ["f is strongly convex"], "give the constant"),
        ("x <= 1", ["x + 1"], "not a statement"),
        ("0 <= eta[t]", ["eta_t > 0"], r"name of its own or the entry eta\[t\]"),
        (r"1/2\eta \le 1", (), "ambiguous"),
        ("x <= 1", ["x > 0"] * 201, "more than 200"),
    ],
)
def test_bad_input_names_its_cause(chain, given, message):
    with pytest.raises(ov.InputError, match=message):
        ov.derive(chain, given)


def test_a_refuted_step_reports_its_sides_as_written():
    step = ov.derive("x >= x + 1  # 50% & $", given=["x == 0"]).first_bad
    assert "the left side is 0 and the right side is 1" in step.findings[-1]


def test_a_verdict_under_declarations_is_shown_the_way_round_it_was_written():
    assert "norm(x) >= 0" in str(ov.check("norm(x) >= 0", ["f is convex"], vectors="x"))
