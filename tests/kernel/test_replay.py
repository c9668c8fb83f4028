"""The kernel's replay of a recurrence: its closed forms, and each condition on an instance."""

import json
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from flint import arb, fmpq

import ocoverify as ov
from ocoverify.kernel import ops
from ocoverify.kernel.intervals import Undecided
from ocoverify.kernel.regret import games, replay
from ocoverify.kernel.regret.games import GRADIENT, PLAY, X1, Call, F, Game, Recurrence, T, U, t
from ocoverify.kernel.regret.regions import Region
from ocoverify.kernel.regret.replay import Instance, Replay
from ocoverify.kernel.regret.replayed import RefutedByReplay, ReplayedBracket
from ocoverify.kernel.terms import (
    DIM,
    EYE,
    INT,
    ONE,
    VEC,
    ZERO,
    ZERO_VECTOR,
    build,
    function,
    make,
    number,
    var,
)

x, g, p, eta = PLAY(t), GRADIENT(t), var("p", (INT, VEC))(t), var("eta")
ASKED, ARM = Call(games.SUBGRADIENT, g, (x,)), var("I", (INT, INT))(t)
HALF = number(fmpq(1, 2))


def exact(*entries):
    return tuple(fmpq(*entry.as_integer_ratio()) for entry in entries)


def stepping(kind, *args):
    return Recurrence((), ((PLAY, X1, p),), (ASKED, Call(kind, p, args)))


DESCENT = stepping(games.PROJECTION, x - eta * g / make(ops.SQRT, t))
GAME = Game(DESCENT, "convex", "2", ONE, number(2), X1)
BOX, SIMPLEX = Region("box", exact(0), fmpq(1)), Region("simplex", exact(0, 0), fmpq(1))
INSTANCE = Instance(((eta, fmpq(1, 2)),), BOX, exact(0), exact(1), (exact(1), exact(-1), exact(-1)))
REGRET = 1 + 0.5 + 0.5 - 0.5 / math.sqrt(2)
DRAWING = Recurrence((), ((PLAY, X1, (x + make(ops.UNIT, ARM)) / 2),), (Call(games.DRAW, ARM, (x,)),))
BANDIT = Game(DRAWING, "simplex", "experts", ONE, ONE, X1)
ARMS = Instance((), SIMPLEX, exact(0.5, 0.5), exact(0, 1), (exact(1, 0),) * 3)
PLANE = {"x1": exact(0, 0), "comparator": exact(0, 0), "gradients": (exact(1, 0),)}
DISC = PLANE | {"region": Region("ball", exact(0, 0), fmpq(1, 4))}


def replayed(game=None, instance=None, claim=None):
    return Replay(replace(GAME, **game or {}), replace(INSTANCE, **instance or {}), claim)


def test_the_regret_is_that_of_the_recurrence():
    run = replayed(claim=make(ops.NORM, PLAY(T + 1) - U) + eta * make(ops.NORM, GRADIENT(0)))
    assert run.lower == pytest.approx(REGRET, abs=1e-15)
    assert run.claimed == pytest.approx(1.5 - 0.5 / math.sqrt(2) - 0.5 / math.sqrt(3))


@pytest.mark.parametrize(
    ("game", "regret"),
    [({"strong_convexity": HALF}, 1 - 1 / 4), ({"exp_concavity": HALF}, 2 * math.log(1.5))],
)
def test_curved_losses(game, regret):
    assert replayed(game, {"gradients": (exact(-1),)}).lower == pytest.approx(regret)


@pytest.mark.parametrize(("a", "halved"), [(1, 0), (2, 0), (16, 2), (15, 1), (fmpq(1, 4), -1)])
def test_the_floor_of_a_whole_logarithm_is_exact(a, halved):
    quotient = make(ops.MUL, make(ops.LOG, 2) ** -1, HALF, make(ops.LOG, a))
    assert replayed(claim=make(ops.FLOOR, quotient) - 1).claimed == halved - 1


def test_a_bandit_pays_its_mean_over_all_draws():
    assert Replay(BANDIT, ARMS).lower == 1.5  # its point is a martingale


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("shape", ["ball", "box", "simplex"])
def test_the_closed_forms_agree_with_the_domains_that_users_play(shape, d):
    rng = np.random.default_rng(d)
    centre = rng.normal(size=d)
    region = Region(shape, exact(*centre), fmpq(1, 2))
    V = {"ball": ov.Ball(d, 0.5, centre), "box": ov.Box(centre - 0.5, centre + 0.5)}.get(shape, ov.Simplex(d))
    for y in [0 * centre, *rng.normal(size=(8, d))]:
        pairs = [(region.projection(exact(*y)), V.project(y)), (region.lowest(exact(*y)), V.argmin_linear(y))]
        root = rng.normal(size=(d, d))
        if d == 1 or (shape, d) == ("simplex", 2):
            rows = tuple(exact(*row) for row in root @ root.T)
            pairs.append((region.projection_in(rows, exact(*y)), V.project_in(root @ root.T, y)))
        if shape == "box" or (shape, d) == ("simplex", 2):
            pairs.append(
                (region.projection_in(exact(*root[0] ** 2), exact(*y)), V.project_in(root[0] ** 2, y))
            )
        for own, theirs in pairs:
            assert [float(arb(entry)) for entry in own] == pytest.approx(theirs, abs=1e-7)


def with_step(kind, *args):
    return {"recurrence": stepping(kind, *args)}


TIE = make(ops.IF, make(ops.SQRT, 2) ** 2 <= 2, x, -x)
REALS = {"region": Region("reals", exact(0), fmpq(1))}
ON_SIMPLEX = {"region": SIMPLEX, "x1": exact(1, 0), "comparator": exact(1, 0), "gradients": (exact(0, 0),)}
OPENING = Call(games.DEFINITION, eta, (ONE,))
SQUARE = {"region": Region("box", exact(0, 0), fmpq(1, 2))}
OVERSHOOTING = replace(DRAWING, state=((PLAY, X1, 3 * make(ops.UNIT, ARM) - 2 * x),))
UNIT = make(ops.UNIT, i := var("i", INT))


def coordinate(vector):
    return make(ops.INNER, vector, UNIT)


def over_units(each, low=1, high=DIM):
    return make(ops.SUM, low, high, function(i, each))


@pytest.mark.parametrize(
    ("game", "instance", "cause"),
    [
        ({}, {"gradients": (exact(1.001),)}, "larger than G"),
        ({"G": -ONE}, {}, "larger than G"),
        ({"norm": "inf"}, {"gradients": (exact(-1.001),)}, "larger than G"),
        ({"norm": "inf"}, {"gradients": (exact(1.001),)}, "larger than G"),
        ({"norm": "experts"}, {}, "larger than G"),
        ({}, {"comparator": exact(1.001)}, "outside the domain"),
        ({}, {"x1": exact(-1.001)}, "outside the domain"),
        ({}, DISC | {"comparator": exact(0.2, 0.2)}, "outside the domain"),
        ({"domain": "simplex"}, ON_SIMPLEX | {"comparator": exact(1, 1)}, "outside the domain"),
        ({"domain": "simplex"}, ON_SIMPLEX | {"comparator": exact(2, -1)}, "outside the domain"),
        ({"domain": "simplex"}, ON_SIMPLEX, "simplex's centre"),
        ({"D": ONE}, {}, "above D"),
        ({"D": number(-2)}, {}, "above D"),
        ({}, PLANE | {"region": Region("box", exact(0, 0), fmpq(1))}, "above D"),
        ({"domain": "reals", "D": HALF}, REALS, "above D"),
        ({}, REALS, "another shape"),
        ({"domain": "box"}, {"region": Region("box", exact(0), fmpq(2))}, "the box is not"),
        ({"domain": "box"}, {"region": Region("box", exact(1), fmpq(1))}, "the box is not"),
        ({"start_norm": HALF}, {"x1": exact(1)}, "too far out"),
        ({"start_norm": -ONE}, {}, "too far out"),
        ({"given": (T > 3,)}, {}, "a condition fails"),
        ({"dimension": 2}, {}, "dimension"),
        ({"strong_convexity": -ONE}, {}, "not positive"),
        ({"strong_convexity": ONE, "smoothness": HALF}, {}, "not smooth enough"),
        ({"exp_concavity": HALF, "smoothness": ONE}, {}, "no other modulus"),
        ({"exp_concavity": ONE}, {}, "infinite on the domain"),
        ({"strong_convexity": ONE} | with_step(games.SUBGRADIENT, U), {}, "larger than G"),
        (with_step(games.MINIMISER, g, x, -ONE), {}, "negative weight"),
        ({"domain": "reals"} | with_step(games.MINIMISER, g, x, ZERO), REALS, "no minimum"),
        (with_step(games.PROJECTION_IN, g, x), {}, "negative weight"),
        (with_step(games.PROJECTION_IN, -EYE, x), {}, "not definite"),
        (with_step(games.PROJECTION_IN, EYE, g), DISC, "no closed form"),
        (with_step(games.DEFINITION, g / (t - 3)), {}, "undefined"),
        (with_step(games.DEFINITION, TIE), {}, "cannot decide"),
        (with_step(games.DEFINITION, PLAY(t + 1)), {}, "undefined"),
        (with_step(games.DEFINITION, F(t + 1, x) * g), {}, "undefined"),
        ({"recurrence": replace(DESCENT, opening=(OPENING,))}, {}, "before round 1"),
        ({}, {"values": ()}, "undefined"),
        ({}, {"values": ((eta, fmpq(0)),)}, "positive fraction"),
        ({}, {"values": ((eta, 0.5),)}, "positive fraction"),
        ({}, {"values": ((T, fmpq(1)),)}, "real variable"),
        ({}, {"values": ((1 / eta, fmpq(1)),)}, "real variable"),
        ({}, {"values": INSTANCE.values * 2}, "two values"),
        ({}, {"gradients": ()}, "has a round"),
        ({}, {"gradients": [exact(1)]}, "made of tuples"),
        ({}, {"gradients": (exact(1, 0),)}, "malformed"),
        ({}, {"gradients": ([fmpq(1)],)}, "malformed"),
        ({}, {"x1": ()}, "a coordinate"),
        ({}, {"region": None}, "needs a region"),
        ({}, {"precision": 2**20}, "precision"),
        ({}, {"gradients": (exact(0),) * (10**6 + 1)}, "more than 1,000,000"),
        ({"recurrence": None}, {}, "needs a recurrence"),
        ({"domain": "ball"}, {}, "no such domain"),
        ({"norm": "1"}, {}, "no such domain"),
        ({"G": X1}, {}, "bad constant"),
        ({"start": ONE}, {}, "is a vector"),
        ({"given": (ONE,)}, {}, "bad condition"),
        ({"given": [T > 0]}, {}, "bad condition"),
        ({"dimension": 1.0}, {}, "bad dimension"),
        ({"recurrence": DRAWING, "strong_convexity": ONE}, {}, "are linear"),
        ({"recurrence": DRAWING, "exp_concavity": ONE}, {}, "are linear"),
        ({"dimension": 0}, {}, "bad dimension"),
        ({}, {"precision": 52}, "precision"),
        ({"domain": "simplex"}, ON_SIMPLEX | {"comparator": exact(0, 0)}, "outside the domain"),
        ({"domain": "reals"}, REALS | {"comparator": exact(3)}, "above D"),
        ({}, DISC | {"gradients": (exact(1, 1),)}, "larger than G"),
        ({"exp_concavity": HALF, "strong_convexity": ONE}, {}, "no other modulus"),
        (with_step(games.DEFINITION, GRADIENT(t - 2)), {}, "undefined"),
        (with_step(games.DEFINITION, var("h", F.sort)(t, x) * g), {}, "undefined"),
        (with_step(games.DEFINITION, over_units(coordinate(x) * UNIT, high=DIM + 1)), {}, "undefined"),
        (with_step(games.DEFINITION, over_units(coordinate(x), low=0) * g), {}, "undefined"),
        (with_step(games.DEFINITION, over_units(coordinate(x), high=2) * g), {}, "undefined"),
        (with_step(games.DEFINITION, make(ops.SUM, 1, DIM, var("h", PLAY.sort))), {}, "undefined"),
        (with_step(games.DEFINITION, make(ops.LOG, 0) / make(ops.LOG, 2) * g), {}, "undefined"),
        (with_step(games.DEFINITION, make(ops.LOG, 2) / make(ops.LOG, 1) * g), {}, "undefined"),
        (with_step(games.PROJECTION_IN, EYE, 3 * g), PLANE | SQUARE, "no closed form"),
    ],
)
def test_an_instance_outside_the_class_is_rejected(game, instance, cause):
    with pytest.raises(ov.InputError, match=cause):
        replayed(game, instance)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: replayed(claim=number(2)), "not above the bound"),
        (lambda: Replay(BANDIT, ARMS, 3 * HALF), "not above the bound"),
        (lambda: replayed(claim=make(ops.LOG, 0)), "undefined"),
        (lambda: replayed(claim=make(ops.NORM, GRADIENT(T + 1))), "undefined"),
        (lambda: Replay(BANDIT, ARMS, make(ops.NORM, PLAY(2))), "undefined"),
        (lambda: replayed(claim=U), "is a number"),
        (lambda: Replay(GAME, None), "a game and an instance"),
        (lambda: Replay(None, INSTANCE), "a game and an instance"),
        (
            lambda: Replay(replace(BANDIT, recurrence=replace(DRAWING, state=((PLAY, X1, 2 * x),))), ARMS),
            "draw",
        ),
        (lambda: Region("hull", exact(0), fmpq(1)), "no such shape"),
        (lambda: Region("box", exact(0), fmpq(-1)), "positive fraction"),
        (lambda: Region("box", exact(0), fmpq(0)), "positive fraction"),
        (lambda: SIMPLEX.projection_in(exact(1, 1, 1), exact(1, 1, 1)), "no closed form"),
        (lambda: replayed(claim=1), "is a number"),
        (lambda: Replay(replace(BANDIT, recurrence=OVERSHOOTING), ARMS), "draw"),
        (lambda: ReplayedBracket(BANDIT, 3, None, ov.check("0 < 5")), "not a bound on the regret"),
        (lambda: Region("box", exact(0), 1.0), "positive fraction"),
        (lambda: stepping("guess", x), "no such call"),
        (lambda: stepping(games.PROJECTION, ONE), "wrong sorts"),
        (lambda: stepping(games.PROJECTION, 1), "whole terms"),
        (lambda: replace(DESCENT, calls=(ASKED._replace(guard=ONE),)), "wrong sorts"),
        (lambda: replace(DESCENT, calls=(Call(games.DRAW, var("a", (INT, "real"))(t), (x,)),)), "an index"),
        (lambda: replace(DESCENT, calls=(Call(games.DEFINITION, PLAY(t + 1), (x,)),)), "bad answer"),
        (lambda: replace(DESCENT, calls=(Call(games.DEFINITION, x, (U,)),)), "twice"),
        (lambda: replace(DESCENT, calls=(Call(games.DEFINITION, g, (U,)),)), "twice"),
        (lambda: replace(DESCENT, opening=(Call(games.DEFINITION, U, (X1,)),)), "twice"),
        (lambda: replace(DESCENT, opening=(Call(games.DEFINITION, ZERO_VECTOR, (X1,)),)), "variables"),
        (lambda: replace(DESCENT, state=((PLAY, X1, ONE),)), "changes its sort"),
        (lambda: replace(DRAWING, calls=(Call(games.DRAW, ARM, (U,)),)), "point played"),
        (lambda: replace(DRAWING, calls=(Call(games.DRAW, ARM, (x,), t > 1),)), "point played"),
        (lambda: replace(DESCENT, calls=(Call(games.DEFINITION, U, (x,)),)), "bad answer"),
        (lambda: stepping(games.PROJECTION, build(ops.BOUND, (), 0, VEC)), "whole terms"),
        (lambda: replace(DESCENT, calls=(SimpleNamespace(**ASKED._asdict()),)), "no such call"),
        (lambda: replace(INSTANCE, precision=256.0), "precision"),
        (lambda: ReplayedBracket(None, 3, None, None), "bad horizon"),
        (lambda: ReplayedBracket(GAME, 2.5, None, None), "bad horizon"),
        (lambda: ReplayedBracket(GAME, 3, None, SimpleNamespace(status="proved")), "needs a proof"),
        (lambda: replace(DESCENT, state=[]), "made of tuples"),
        (lambda: RefutedByReplay(replayed()), "with a claim"),
        (lambda: RefutedByReplay(None), "with a claim"),
        (lambda: ReplayedBracket(GAME, 0, None, None), "bad horizon"),
        (lambda: ReplayedBracket(GAME, 3, INSTANCE, None), "needs a replay"),
        (lambda: ReplayedBracket(GAME, 2, replayed(), None), "another game"),
        (lambda: ReplayedBracket(BANDIT, 3, replayed(), None), "another game"),
        (lambda: ReplayedBracket(GAME, 3, None, ov.check("1 <= 0")), "needs a proof"),
        (lambda: ReplayedBracket(GAME, 3, None, ov.check("0 <= 5")), "not a bound on the regret"),
        (lambda: ReplayedBracket(BANDIT, 3, None, ov.check("0 <= a**2")), "more than the horizon"),
        (lambda: ReplayedBracket(BANDIT, 3, Replay(BANDIT, ARMS), ov.check("0 <= 1")), "does not cover"),
        (lambda: ReplayedBracket(BANDIT, 3, None, ov.check("4 <= T", "T > 3", integers="T")), "this horizon"),
    ],
)
def test_no_verdict_without_its_conditions(attempt, cause):
    with pytest.raises(ov.InputError, match=cause):
        attempt()


LOW, SKIPPED = var("low", VEC), Call(games.DEFINITION, var("q", (INT, VEC))(t), (g / 0,), t < 0)
GUARDED = replace(
    stepping(games.DEFINITION, LOW),
    opening=(Call(games.DEFINITION, LOW, (U,)), Call(games.DEFINITION, var("high", VEC), (U / 0,), T < 0)),
    calls=(SKIPPED, Call(games.DEFINITION, p, (LOW,))),
)
TWO_ROUNDS = PLANE | SQUARE | {"comparator": exact(0.5, -0.5), "gradients": (exact(-0.5, 0.25),) * 2}


@pytest.mark.parametrize(
    ("game", "second"),
    [
        ({"recurrence": GUARDED}, (0.5, -0.5)),
        (with_step(games.DEFINITION, over_units(coordinate(g) * UNIT)), (-0.5, 0.25)),
        (with_step(games.DEFINITION, over_units(coordinate(g) * UNIT, low=2)), (0, 0.25)),
        (with_step(games.DEFINITION, over_units(coordinate(g) * U)), (-0.125, 0.125)),
        (with_step(games.DEFINITION, over_units(g + UNIT)), (0, 1.5)),
        (with_step(games.DEFINITION, F(t, U) * U), (-0.1875, 0.1875)),
        (
            with_step(games.DEFINITION, make(ops.MUL, make(ops.LOG, 2), make(ops.LOG, 2) ** -2, U)),
            (0.7213, -0.7213),
        ),
        (with_step(games.DEFINITION, make(ops.LOG, make(ops.SQRT, 2)) / make(ops.LOG, 2) * U), (0.25, -0.25)),
        (with_step(games.DEFINITION, make(ops.LOG, 2) ** -1 * U), (0.7213, -0.7213)),
        (with_step(games.MINIMISER, g, x, number(2)), (0.25, -0.125)),
        (with_step(games.PROJECTION, U) | {"norm": "inf", "smoothness": ONE}, (0.5, -0.5)),
        (with_step(games.PROJECTION, U) | {"strong_convexity": ONE, "smoothness": ONE}, (0.5, -0.5)),
    ],
)
def test_the_second_point_of_a_replay(game, second):
    assert replayed(game, TWO_ROUNDS).iterates[1] == pytest.approx(second, abs=1e-4)


def test_a_diameter_is_that_of_the_region_and_the_whole_space_has_none():
    assert replayed({"D": HALF}, DISC).lower == 0
    far = REALS | {"x1": exact(4), "comparator": exact(5)}
    assert replayed({"domain": "reals", "D": ONE}, far).iterates[1] == (3.5,)


def test_an_arm_of_probability_zero_is_never_drawn(monkeypatch):
    monkeypatch.setattr(replay, "MAX_PATHS", 2)
    settling = replace(BANDIT, recurrence=replace(DRAWING, state=((PLAY, X1, make(ops.UNIT, ARM)),)))
    assert Replay(settling, ARMS).lower == 1.5
    with pytest.raises(ov.LimitError, match="sequences of draws"):
        Replay(BANDIT, ARMS)


def test_a_ball_on_the_boundary_is_not_known_to_be_inside():
    with pytest.raises(Undecided):
        BOX.holds((arb(1, 0.1),))


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (
            {},
            ["losses: convex,", "any dimension\nregret", "f[t](y) = inner(g[t], y)", "at x[t]\n", "u = (1)"],
        ),
        ({"strong_convexity": HALF}, ["1/2-strongly convex", "f[t](y) = mu*"]),
        ({"exp_concavity": HALF}, ["1/2-exp-concave", "f[t](y) = -log("]),
        ({"dimension": 1, "start_norm": ONE, "given": (T > 1,)}, ["dimension 1\nstart: within 1", "given: "]),
        ({"recurrence": GUARDED}, [", if t < 0"]),
    ],
)
def test_a_refutation_prints_its_class_and_instance_and_is_read_back(game, words, tmp_path):
    run = replayed(game, {"gradients": (exact(-0.5),) * 7}, ZERO)
    RefutedByReplay(run).save(path := tmp_path / "refuted.json")
    text = str(ov.verify(path))
    assert [part for part in (*words, "(-1/2), ...)") if part not in text] == []


@pytest.mark.parametrize(("has_replay", "has_theorem"), [(True, False), (False, True), (False, False)])
def test_a_bracket_may_lack_an_end(has_replay, has_theorem, tmp_path):
    run, theorem = Replay(BANDIT, ARMS), ov.check("log(exp(T)) <= T", integers="T")
    ends = run if has_replay else None, theorem if has_theorem else None
    ReplayedBracket(BANDIT, 3, *ends).save(path := tmp_path / "bracket.json")
    read = ov.verify(path)
    assert (read.lower, read.upper) == pytest.approx(
        (1.5 if has_replay else -math.inf, 3 if has_theorem else math.inf)
    )
    assert ("at least" in str(read), "at most" in str(read)) == (has_replay, has_theorem)
    assert ("elementary-losses" in read.trusts, "log-inverts-exp" in read.trusts) == (has_replay, has_theorem)
    assert str(read).endswith(", ".join(sorted(read.trusts)) or "nothing")


def test_balls_that_widen_need_more_bits():
    root = make(ops.SQRT, 2)
    game = {"domain": "reals"} | with_step(games.DEFINITION, (root + 1) * x - root * x - g / 100)
    instance = REALS | {"gradients": (exact(1),) * 150}
    with pytest.raises(ov.InputError, match="cannot decide"):
        replayed(game, instance)
    assert replayed(game, instance | {"precision": 1024}).lower == pytest.approx(-150 - 149 * 150 / 200)


@pytest.mark.parametrize(("end", "value"), [("lower", 1.51), ("upper", 2.99)])
def test_a_file_may_state_only_the_ends_that_follow(end, value, tmp_path):
    theorem = ov.check("0 <= T", "T >= 1", integers="T")
    ReplayedBracket(BANDIT, 3, Replay(BANDIT, ARMS), theorem).save(path := tmp_path / "bracket.json")
    assert (ov.verify(path).lower, ov.verify(path).upper) == (1.5, 3)
    path.write_text(json.dumps(json.loads(path.read_text()) | {end: value}))
    with pytest.raises(ov.InputError, match=f"only proves {end}"):
        ov.verify(path)
