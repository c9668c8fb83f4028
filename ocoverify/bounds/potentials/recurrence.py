"""A learner's recurrence in linear combinations, taken from the graph of one generic round."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import sympy

from ...errors import InputError, LimitError
from ...online.copies import Copies
from ...tracing import states
from ...tracing.graph import FORMULA, PLAY, Node
from ...tracing.linear import Combination, LinearForms, combined, linear_only
from ...tracing.numbers import is_zero
from ...tracing.numeric_check import check_generic_round
from ...tracing.oracles import TracedLoss
from ...tracing.recorder import Recorder
from ...tracing.rounds import LOSS, MAX_VECTORS, GenericRound, generic_round
from ...worstcase.unrolling import record_rounds
from ..names import RESERVED, require_unused

START = "x1"
_ROUNDING = 1e-12
_OPENING = 8  # rounds
_ADVICE = (
    "A bound for every horizon covers a state of fixed size, linear combinations of vectors whose "
    "coefficients are formulas in t, loss.subgradient, V.project, V.argmin_linear and V.argmin"
)


class Query(NamedTuple):
    """A subgradient of one loss."""

    loss: str
    at: Combination


class Minimum(NamedTuple):
    """A minimiser over V of losses(z) + <linear, z> + weight |z - centre|^2 / 2."""

    losses: Combination
    linear: Combination
    centre: Combination
    weight: sympy.Expr

    def normal(self, name: str) -> Combination:
        return combined((self.weight, {name: sympy.S.One}), (-self.weight, self.centre), (1, self.linear))

    def target(self) -> Combination | None:
        """Return the point that it projects, if it is written as a projection."""
        return self.centre if self.weight == 1 and not self.losses and not self.linear else None


@dataclass(frozen=True)
class Recurrence:
    """A name means its value in round t, except for x1 and those in `opening`, which never change."""

    opening: dict[str, Minimum]  # the calls that `start` makes
    first: dict[str, Combination]  # the vectors of the state, in round 1
    play: Combination
    calls: dict[str, Query | Minimum]
    following: dict[str, Combination]  # the vectors of the state, in round t + 1
    stored: dict[str, Combination]  # the losses of the state in round t + 1; they start at 0
    shifts: dict[str, sympy.Expr] = field(default_factory=dict)  # how each vector moves with the origin
    uses_origin: bool = False

    def mapped(self, change: Callable[[Combination], Combination]) -> "Recurrence":
        def call(old: Any) -> Any:
            if isinstance(old, Query):
                return Query(old.loss, change(old.at))
            weight = change({"": old.weight}).get("", sympy.S.Zero)
            return Minimum(change(old.losses), change(old.linear), change(old.centre), weight)

        return replace(
            self,
            opening={name: call(old) for name, old in self.opening.items()},
            calls={name: call(old) for name, old in self.calls.items()},
            play=change(self.play),
            first={name: change(old) for name, old in self.first.items()},
            following={name: change(old) for name, old in self.following.items()},
            stored={name: change(old) for name, old in self.stored.items()},
        )

    def at(self, values: dict[sympy.Symbol, sympy.Expr]) -> "Recurrence":
        return self.mapped(lambda terms: combined((1, {k: c.xreplace(values) for k, c in terms.items()})))

    def coefficients(self) -> list[sympy.Expr]:
        found: list[Combination] = []
        self.mapped(lambda terms: found.append(terms) or terms)  # type: ignore[func-returns-value]
        return list(dict.fromkeys(c for terms in found for c in terms.values()))

    def symbols(self) -> set[sympy.Symbol]:
        return {symbol for c in self.coefficients() for symbol in c.free_symbols}

    def is_single_loss(self, name: str, seen: tuple[str, ...] = ()) -> bool:
        """Whether it is always 0 or the loss of one round."""
        if name == LOSS or name in seen:
            return True
        terms = self.stored[name]
        return len(terms) <= 1 and all(
            c == 1 and self.is_single_loss(k, (*seen, name)) for k, c in terms.items()
        )


def with_leaders(recurrence: Recurrence) -> Recurrence:
    """Name the projection that each linear minimisation approximates, for a potential to refer to.

    A direction c x + (the rest), with x the point played, is the gradient at x of a quadratic.
    Its minimiser over V exists, so naming it assumes nothing about the learner.
    """
    calls, shifts = dict(recurrence.calls), dict(recurrence.shifts)
    taken = {*shifts, *recurrence.stored, *map(str, recurrence.symbols())}
    names = (name for i in count(1) if (name := "leader" + str(i) * (i > 1)) not in taken)
    for call in recurrence.calls.values():
        if isinstance(call, Query) or call.weight != 0 or call.losses or len(recurrence.play) != 1:
            continue
        (x,) = recurrence.play
        if (c := call.linear.get(x, sympy.S.Zero)).is_positive:
            target = combined((-1 / c, call.linear), (1, {x: sympy.S.One}))
            calls[name := next(names)], shifts[name] = Minimum({}, {}, target, sympy.S.One), sympy.S.One
    return replace(recurrence, calls=calls, shifts=shifts)


def without_minima(terms: Combination) -> Combination:
    """The kernel writes min as -max, and the search needs each factor of a step size to be positive."""

    def inverted(*parts: sympy.Expr) -> sympy.Expr:
        is_positive = all(part.is_positive for part in parts)
        return 1 / sympy.Max(*(1 / part for part in parts)) if is_positive else sympy.Min(*parts)

    return {name: c.replace(sympy.Min, inverted) for name, c in terms.items()}


def recurrence_of(learner: Any, constrained: bool, taken: Iterable[str]) -> Recurrence:
    """Return a learner's recurrence, once a run on numbers confirms it. It uses no name that is `taken`."""
    unused, recorder = Copies(learner), Recorder(_ADVICE, is_generic=True)
    with unused() as copy:
        opening = _opening(copy)
    with unused() as copy, linear_only(recorder):
        traced = generic_round(copy, recorder)
    recurrence = _Names(traced, constrained, taken).recurrence()
    with unused() as copy:
        check_generic_round(copy, traced)
    with unused() as copy:
        if _opening(copy) != opening:  # a library's object in a global is not put back
            raise InputError("the learner has changed an object that it shares. Its methods must be pure")
    return _with_shifts(recurrence)


def _opening(learner: Any) -> list[Node]:
    """Return the graph of the first rounds, as far as they can be recorded."""
    recorder = Recorder(_ADVICE)
    with suppress(InputError):
        record_rounds(learner, recorder, _OPENING)
    return recorder.nodes


class _Names(LinearForms):
    """Names each part of the state and the answer to each call. Equal calls are one."""

    def __init__(self, traced: GenericRound, constrained: bool, taken: Iterable[str]) -> None:
        super().__init__(traced.recorder, START)
        self.traced, self.constrained = traced, constrained
        formulas = [node.label for node in self.recorder.nodes if node.op == FORMULA]
        formulas += [
            c for x in traced.following.values() if isinstance(x, TracedLoss) for c in x.weights.values()
        ]
        taken = {*taken, *(str(symbol) for formula in formulas for symbol in formula.free_symbols)}
        require_unused(taken, set(RESERVED) - {"t", "T"})
        self.taken = {*RESERVED, *taken}
        self.calls: dict[str, Any] = {}
        self.names: dict[Any, str] = {LOSS: LOSS}  # by path

    def recurrence(self) -> Recurrence:
        traced, recorder = self.traced, self.recorder
        self.read(traced.opening)
        opening, self.calls = self.calls, {}
        stored = [path for path in traced.unknown if isinstance(traced.generic[path], TracedLoss)]
        vectors = {path: traced.generic[path].position for path in traced.unknown if path not in stored}
        played = next(recorder.nodes[i].args[0] for i in traced.nodes if recorder.nodes[i].op == PLAY)
        for path in traced.unknown:
            is_played = vectors.get(path) == played and "x" not in self.taken
            stem = states.stem(path, "F" if path in stored else "s" if path else "x")
            self.names[path] = self._new_name("x" if is_played and stem != states.stem(path, "") else stem)
        self.forms |= {position: {self.names[path]: sympy.S.One} for path, position in vectors.items()}
        self.read(traced.nodes)
        (play,) = self.plays
        self.subgradient(LOSS, play)  # the analysis needs one, even if the learner does not
        first, following = (
            {self.names[path]: self.forms[recorder.vector(leaves[path]).position] for path in vectors}
            for leaves in (traced.first, traced.following)
        )
        losses = {self.names[path]: self._stored(traced.following[path]) for path in stored}
        recurrence = Recurrence(opening, first, play, self.calls, following, losses)
        if any(isinstance(c, Query) and not recurrence.is_single_loss(c.loss) for c in self.calls.values()):
            recorder.refuse("takes a subgradient of a sum of past losses")
        return recurrence

    def subgradient(self, key: Any, at: Combination) -> Combination:
        return self._answer(Query(self.names[key], at), "g")

    def minimiser(
        self, losses: Combination, linear: Combination, centre: Combination, weight: sympy.Expr, bregman: bool
    ) -> Combination:
        if bregman:
            self.recorder.refuse("uses a regularizer other than the Euclidean one")
        if weight != 0 and not losses:
            target = combined((1, centre), (-1 / weight, linear))
            if not self.constrained or target == {START: 1}:
                return target
        return self._answer(
            Minimum({self.names[k]: c for k, c in losses.items()}, linear, centre, weight), "p"
        )

    def _stored(self, loss: Any) -> Combination:
        if not isinstance(loss, TracedLoss) and not is_zero(loss):
            self.recorder.refuse(f"keeps both a loss and a {type(loss).__name__} in one place of its state")
        return {self.names[key]: c for key, c in getattr(loss, "weights", {}).items()}

    def _answer(self, call: Query | Minimum, stem: str) -> Combination:
        name = next((name for name, known in self.calls.items() if known == call), None) or self._new_name(
            stem
        )
        self.calls[name] = call
        return {name: sympy.S.One}

    def _new_name(self, stem: str) -> str:
        self.taken.add(name := states.new_name(stem, self.taken))
        if len(self.taken) > MAX_VECTORS + len(RESERVED):
            raise LimitError(f"the state and one round of the learner have more than {MAX_VECTORS} vectors")
        return name


def _with_shifts(recurrence: Recurrence) -> Recurrence:
    """Find how vectors move with the origin, and mend weights that add up to 1 only as floats do."""
    shifts: dict[str, Any] = {START: 1, **dict.fromkeys(recurrence.opening, 1)}
    shifts |= {name: int(isinstance(call, Minimum)) for name, call in recurrence.calls.items()}
    faults = []

    def shift(terms: Combination) -> sympy.Expr:
        return sympy.expand(sum(c * shifts[name] for name, c in terms.items()))

    def mended(terms: Combination, wanted: Any) -> Combination:
        error = shift(terms) - wanted
        if error == 0 or (not error.is_number and sympy.cancel(error) == 0):
            return terms
        points = [name for name, c in terms.items() if shifts[name] == 1 and c.is_number]
        if points and error.is_number and abs(error) < _ROUNDING * max(abs(terms[k]) for k in points):
            return combined((1, terms), (-error, {max(points, key=lambda k: abs(terms[k])): 1}))
        faults.append(error)
        return terms

    def call(old: Any) -> Any:
        if isinstance(old, Query):
            return Query(old.loss, mended(old.at, 1))
        return old._replace(linear=mended(old.linear, 0), centre=old.centre and mended(old.centre, 1))

    for name, terms in recurrence.first.items():
        shifts[name] = shift(terms) if shift(terms).is_Rational else 0
        mended(terms, shifts[name])
    result = replace(
        recurrence,
        opening={name: call(old) for name, old in recurrence.opening.items()},
        calls={name: call(old) for name, old in recurrence.calls.items()},
        play=mended(recurrence.play, 1),
        following={name: mended(terms, shifts[name]) for name, terms in recurrence.following.items()},
    )
    faults += [
        1 for m in recurrence.calls.values() if isinstance(m, Minimum) and m.weight != 0 and not m.centre
    ]
    return replace(result, shifts={k: sympy.S(c) for k, c in shifts.items()}, uses_origin=bool(faults))
