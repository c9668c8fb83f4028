"""Known worst cases lie in narrow brackets, and every adversary replays."""

import math
from concurrent.futures import ThreadPoolExecutor

import cvxpy
import numpy as np
import pytest
import sympy
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_info, threadpool_limits

import ocoverify as ov
from ocoverify.errors import LimitError
from ocoverify.kernel.regret import verify_document
from ocoverify.worstcase import interior
from ocoverify.worstcase.threads import single_threaded

t = sympy.Symbol("t")


def assert_attained(worst, learner, width=1e-5):
    assert 0 <= worst.upper - worst.lower <= width * worst.upper
    assert worst.adversary.regret(learner) == pytest.approx(worst.lower, rel=1e-5)
    bracket = verify_document(worst.document())
    assert (bracket.lower, bracket.upper) == (worst.lower, worst.upper)


@pytest.mark.parametrize(
    ("learner", "T", "value"),
    [
        (ov.OGD(1 / sympy.sqrt(t)), 20, 5.903570),
        (ov.OGD(lambda t: t**-0.5), 40, 8.654551),
        (ov.FTL(), 5, 4.247688),
        (ov.FTL(), 10, 8.004355),
        (ov.FTL(linearised=True), 5, 4.247688),
        (ov.OnlineFrankWolfe.tuned(5), 5, 4.005788),
        (ov.OnlineFrankWolfe.tuned(10), 10, 6.661197),
    ],
)
def test_reference_values(learner, T, value):
    worst = ov.worst_case(learner, T)
    assert worst.lower - 1e-5 <= value <= worst.upper + 1e-5
    assert not worst.relaxation
    assert_attained(worst, learner)


@pytest.mark.parametrize("kind", [ov.OGD, ov.OMD, ov.FTRL, ov.LazyFTRL])
@pytest.mark.parametrize(("G", "D"), [(1, 1), (3000, sympy.Rational(1, 70))])
def test_tuned_learners_have_regret_g_d_root_t(kind, G, D):
    learner = kind(D / (G * sympy.sqrt(7)))
    worst = ov.worst_case(learner, 7, G, D)
    assert worst.lower <= G * D * sympy.sqrt(7) <= worst.upper
    assert worst.adversary.dimension <= 3
    assert_attained(worst, learner)


def test_the_adversary_is_in_the_class_and_replays_from_its_arrays(momentum):
    learner = momentum(0.1, 0.5)
    worst = ov.worst_case(learner, T=12, G=2, D=3)
    a = worst.adversary
    assert np.linalg.norm(a.gradients, axis=1).max() <= 2
    assert pdist(a.vertices).max() <= 3
    run = ov.play(learner, a.gradients, ov.Hull(a.vertices), x1=a.start)
    assert run.iterates == pytest.approx(a.iterates, abs=1e-9)
    assert worst.lower - 1e-9 <= run.regret(a.comparator) <= run.regret() + 1e-9 <= worst.upper


def test_a_learner_that_queries_elsewhere_needs_nonlinear_losses(momentum):
    on_linear_losses = ov.worst_case(momentum(0.3, 0.5), 6)
    worst = ov.worst_case(learner := momentum(0.3, 0.5, lookahead=0.5), 6)
    assert worst.lower > 1.02 * on_linear_losses.upper
    assert not worst.adversary.linear
    assert_attained(worst, learner)


CLASSES = [
    {"strong_convexity": 0.5},
    {"smoothness": 2},
    {"strong_convexity": 0.5, "smoothness": 2},
    {"constrained": False},
    {"constrained": False, "strong_convexity": 0.5},
    {"interval": (2, 4)},
]


@pytest.mark.parametrize("problem", CLASSES, ids=str)
def test_problem_classes(problem, momentum, stepping):
    proximal = stepping(lambda x, loss, t, V: V.argmin(loss, centre=x, weight=3))
    for learner in (momentum(0.3, 0.5, lookahead=0.5), proximal, ov.FTRL(0.3)):
        assert_attained(ov.worst_case(learner, 4, **problem), learner)


def test_strongly_convex_ogd_meets_the_harmonic_bound():
    worst = ov.worst_case(ov.OGD(1 / t), 10, D=1000, strong_convexity=1)
    assert worst.upper - worst.lower < 1e-5
    assert worst.lower <= sympy.harmonic(10) / 2 <= worst.upper


def test_dynamic_regret_is_a_relaxation_between_static_regret_and_the_textbook_bound():
    worst = ov.worst_case(learner := ov.OGD(0.3), 5, path_length=1)
    assert worst.relaxation
    assert ov.worst_case(learner, 5).upper + 1 < worst.lower <= worst.upper < 3 / 0.6 + 0.15 * 5
    assert ov.path_length(worst.adversary.comparator) <= 1
    assert_attained(worst, learner, width=0.1)


def test_bregman_steps():
    learner = ov.OMD(0.3, ov.AnyRegularizer())
    euclidean, general = (ov.worst_case(learner, 10, divergence=bound) for bound in (0.5, 2))
    assert_attained(euclidean, learner)
    assert general.relaxation
    assert 2 * euclidean.upper < general.lower <= general.upper <= 2 / 0.3 + 0.15 * 10
    assert_attained(general, learner, width=0.15)
    a = general.adversary
    run = ov.play(ov.OMD(0.3, a.regularizer), a.gradients, ov.Hull(a.vertices), x1=a.start)
    assert run.regret(a.comparator) == pytest.approx(general.lower)
    assert_attained(ov.worst_case(learner, 4, divergence=2, constrained=False), learner, width=0.2)


@pytest.mark.parametrize(("stiffness", "cause"), [("1/2", "strongly convex"), ("5", "divergence")])
def test_an_instance_keeps_to_the_class_of_regularizers(stiffness, cause):
    document = ov.worst_case(ov.OMD(0.3, ov.AnyRegularizer()), 3, divergence=2).document()
    document["instance"]["stiffness"] = stiffness
    with pytest.raises(ov.InputError, match=cause):
        verify_document(document)


def test_the_bracket_scales_with_the_units():
    unit, large = (ov.worst_case(ov.OGD(0.3 / G), 6, G=G, path_length=1) for G in (1, 1000))
    assert (large.lower, large.upper) == pytest.approx((1000 * unit.lower, 1000 * unit.upper), rel=1e-3)


def test_steps_that_coincide_on_linear_losses_are_merged_at_once(stepping):
    def extragradient(x, loss, t, V):
        return V.project(x - 0.2 * loss.subgradient(V.project(x - 0.2 * loss.subgradient(x))))

    stages = []
    assert_attained(
        ov.worst_case(stepping(extragradient), 5, progress=stages.append), stepping(extragradient)
    )
    assert stages.count("building the program") == 2


def test_a_learner_that_depends_on_the_origin_must_be_told_where_it_is(stepping):
    learner = stepping(lambda x, loss, t, V: V.project(0.9 * x - 0.3 * loss.subgradient(x)))
    with pytest.raises(ov.InputError, match="start_norm"):
        ov.worst_case(learner, 5)
    near, far = (ov.worst_case(learner, 5, start_norm=norm) for norm in (0, 3))
    assert near.upper < far.lower
    assert_attained(near, learner)
    assert_attained(far, learner)


def test_degenerate_steps(stepping):
    steps = [
        lambda x, loss, t, V: x,
        lambda x, loss, t, V: V.project(V.project(x - 0.4 * loss.subgradient(x))),
        lambda x, loss, t, V: V.argmin_linear(loss.subgradient(x) if t > 1 else 0 * x),
        lambda x, loss, t, V: V.project(V.argmin_linear(g := loss.subgradient(x)) - 0.3 * g),
        lambda x, loss, t, V: V.project(x - 1e-7 * loss.subgradient(x)),
    ]
    for learner in map(stepping, steps):
        assert_attained(ov.worst_case(learner, 4), learner)


def test_a_long_horizon_is_solved_as_a_chain():
    worst = ov.worst_case(learner := ov.OGD(1 / sympy.sqrt(t)), 200)
    assert worst.lower - 2e-5 <= 20.344993 <= worst.upper + 2e-5
    assert worst.adversary.dimension <= 4
    assert_attained(worst, learner, width=1e-4)


def test_the_upper_end_alone():
    worst = ov.worst_case(ov.OGD(sympy.Rational(1, 20)), 400, adversary=False)
    assert (worst.lower, worst.adversary) == (-math.inf, None)
    assert 20 <= verify_document(worst.document()).upper <= 20.001


def test_the_proof_lists_its_inequalities():
    weights = {used.text: used.weight for used in ov.worst_case(ov.OGD(0.25), 16).inequalities}
    assert weights["|u - x1|^2 <= D^2"] == pytest.approx(2, abs=0.01)
    assert weights["|f3'(x3)|^2 <= G^2"] == pytest.approx(1 / 8, abs=0.01)


@pytest.mark.parametrize("solver", ["clarabel", "SCS"])
def test_a_cvxpy_solver_can_do_all_the_work(solver, monkeypatch):
    monkeypatch.delattr(interior, "iterates")
    worst = ov.worst_case(ov.FTRL(0.5), 4, solver=solver)
    assert 1.999 < worst.lower <= 2 <= worst.upper < 2.001


@pytest.mark.parametrize("noise", [1e-3, 1, 1e6, math.nan])
def test_a_garbage_solver_never_gives_a_wrong_bound(noise, monkeypatch):
    honest, random = interior.iterates, np.random.default_rng(0)

    def garbage(*arguments):
        *_, last = honest(*arguments)
        Z, weights = (part + noise * random.normal(size=part.shape) for part in (last.Z, last.weights))
        yield last._replace(Z=Z, weights=weights, error=0.0)

    monkeypatch.setattr(interior, "iterates", garbage)
    try:
        worst = ov.worst_case(ov.OGD(0.5), 4)
    except ov.SolverError as error:
        assert "no proof" in str(error)
    else:
        assert worst.lower <= 2 <= worst.upper


def test_a_failing_solver_gives_a_clear_error(monkeypatch):
    def fail(*arguments, **options):
        raise cvxpy.SolverError

    monkeypatch.setattr(cvxpy.Problem, "get_problem_data", fail)
    with pytest.raises(ov.SolverError, match="no proof"):
        ov.worst_case(ov.OGD(0.5), 4, solver="CLARABEL")


def test_limits():
    with pytest.raises(LimitError, match=r"1,001 vectors and about [\d,]+ inequalities.*GB"):
        ov.worst_case(ov.OnlineFrankWolfe(0.1, 0.1), 500)
    with pytest.raises(ov.SolverError, match="seconds"):
        ov.worst_case(ov.OGD(0.1), 50, timeout=1e-9)


def test_a_factorisation_that_would_overrun_the_timeout_is_not_begun(monkeypatch):
    monkeypatch.setattr(interior, "seconds_left", lambda: -1)
    monkeypatch.delattr(interior.linalg.lapack, "dpotrf")
    with pytest.raises(ov.SolverError, match="seconds"):
        ov.worst_case(ov.OGD(0.1), 5, timeout=1000)


def test_two_threads():
    ov.worst_case(ov.OGD(1), 1)
    pools = threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        small, large = pool.map(lambda T: ov.worst_case(ov.OGD(T**-0.5), T), (4, 9))
    assert (small.lower, large.upper) == pytest.approx((2, 3), rel=1e-5)
    assert threadpool_info() == pools


def test_blas_gets_its_threads_back_when_the_first_search_ends_first():
    first, second = single_threaded(), single_threaded()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        pools = threadpool_info()
        with first:
            other.submit(second.__enter__).result()
        other.submit(second.__exit__, None, None, None).result()
        assert threadpool_info() == pools


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"T": 0}, "T"),
        ({"T": 2.5}, "T"),
        ({"G": -1}, "G"),
        ({"D": math.nan}, "D"),
        ({"D": "1"}, "D"),
        ({"interval": (2, 9)}, "interval"),
        ({"interval": (3, 2)}, "interval"),
        ({"strong_convexity": 2, "smoothness": 1}, "smoothness"),
        ({"path_length": -1}, "path_length"),
        ({"divergence": 1}, "AnyRegularizer"),
        ({"solver": "guess"}, "no solver"),
        ({"learner": ov.OGD}, "instance"),
        ({"learner": ov.FTL(), "constrained": False}, "no minimiser"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(ov.InputError, match=cause):
        ov.worst_case(**{"learner": ov.OGD(0.1), "T": 3, **options})
