"""Running a learner on a recorder: for given rounds, or for one generic round from a generic state."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sympy

from ..errors import LimitError
from ..limits import tick
from ..online.bandits import BanditLearner
from . import states
from .arrays import NOUNS, TracedArray
from .branches import watching_branches
from .graph import DRAW, STATE
from .numbers import ROUND, is_number, is_zero, scalar
from .oracles import TracedLoss
from .recorder import Recorder
from .routes import Ending, Explored, explored
from .states import Path
from .substitutes import traced_twin

LOSS = "f"  # the key of the generic round's loss
MAX_VECTORS = 60


def run(learner: Any, x1: Any, V: Any, loss: type, rounds: Iterable[Any], predicts_last: bool = False) -> Any:
    """Return the state after these rounds. The oracle of `V` answers, and may be played one more point."""
    oracle = V.oracle
    one = oracle.number(1)
    with oracle.watching():
        state = learner.start(x1.copy(), V)
        for t in rounds:
            tick()
            oracle.play(learner.predict(state))
            state = learner.update(state, loss(oracle, {int(t): one}), t, V)
        if predicts_last:
            oracle.play(learner.predict(state))
    return state


class GenericRound(NamedTuple):
    """A learner's recurrence. A stored loss has its path in the state as its key."""

    recorder: Recorder
    opening: range  # the nodes of `start`
    nodes: range  # those of round t
    first: dict[Path, Any]  # the leaves of the first state, of a generic one, and of the one after that
    generic: dict[Path, Any]
    following: dict[Path, Any]
    unknown: list[Path]  # the leaves that are arrays or losses and that change, in the order that they do
    is_bandit: bool = False
    endings: tuple[Ending, ...] = ()  # of the routes through round t
    unset: frozenset[Path] = frozenset()  # the leaves that round 1 lacks, and whose `first` is never read


def generic_round(learner: Any, recorder: Recorder) -> GenericRound:
    """Return the recurrence. From the first state, each leaf becomes generic once an update changes it."""
    with recorder.watching():
        twin = traced_twin(learner, recorder)
        with watching_branches(recorder):
            return _Search(twin, recorder).recurrence()


class _Search:
    """Finds which leaves of the state stay, which are formulas in t, and which are unknown."""

    def __init__(self, learner: Any, recorder: Recorder) -> None:
        self.learner, self.recorder, self.is_bandit = learner, recorder, isinstance(learner, BanditLearner)
        start = explored(
            recorder, lambda: self._lifted(learner.start(recorder.x1.copy(), recorder.V)), learner
        )
        self.start, self.later = start.state, start.state  # the shape of the state in round 1, and after it
        self.first = {path: _copied(leaf) for path, leaf in start.leaves.items()}
        self.at_start, self.generic, self.shared = dict(self.first), dict(self.first), start.shared
        self.opening = range(len(recorder.nodes))
        self.unknown: dict[Path, int | None] = {}  # an array's rank, or None for a loss
        self.guessed: set[Path] = set()
        self.changed_in_place: dict[Path, int] = {}
        self.unset: set[Path] | None = None  # if round 1 has a state of another shape

    def recurrence(self) -> GenericRound:
        recorder, generic, unknown = self.recorder, self.generic, self.unknown
        if recorder.is_general and any(leaf is None for leaf in generic.values()):
            # Code that tests t == 1 uses these places in its other branch, so round 1 must fill them first.
            self._reshaped(
                explored(recorder, partial(self._round, None, sympy.S.One), self.learner, self.start)
            )
        while True:
            recorder.abandon(self.opening.stop)
            begin = len(recorder.nodes)
            for path, rank in unknown.items():
                generic[path] = (
                    _loss(recorder, path) if rank is None else recorder.record(STATE, (), rank, path)
                )
            held = self.learner, self.start
            played = explored(recorder, self._prediction, *held).leaves[()] if recorder.is_general else None
            after = explored(recorder, partial(self._round, played), *held)
            if self._reshaped(after) or self._generalised(after.leaves):
                continue
            for path, position in self.changed_in_place.items():
                if recorder.is_general and path in self.shared | after.shared:
                    action = f"changes {states.written(path)} in place while that array has another name"
                    recorder.refuse_at(position, f"{action}, though its methods must be pure")
            if after.shared and (place := recorder.test_of_identity):  # a generic state shares nothing
                recorder.refuse("tests whether two objects are one, and keeps one array in two places", place)
            nodes, endings = range(begin, len(recorder.nodes)), tuple(after.endings)
            leaves = self._exact(self.first), generic, self._exact(after.leaves)
            unset = frozenset(self.unset or ())
            return GenericRound(
                recorder, self.opening, nodes, *leaves, [*unknown], self.is_bandit, endings, unset
            )

    def _lifted(self, state: Any) -> Any:
        twins: dict[int, Any] = {}  # one array stays one

        def lifted(path: Path, leaf: Any) -> Any:
            return twins.setdefault(id(leaf), self.recorder.lifted(leaf))

        return states.mapped(state, lifted) if self.recorder.is_general else state

    def _exact(self, leaves: dict[Path, Any]) -> dict[Path, Any]:
        """Return the leaves with each unknown one's number as the recorder reads it."""
        recorder = self.recorder
        plain = [path for path in self.unknown if is_number(leaves[path]) or isinstance(leaves[path], bool)]
        exact = {path: recorder.formula(recorder.number(leaves[path])) for path in plain}
        return leaves | exact if recorder.is_general else leaves

    def _state(self) -> tuple[Any, dict[Path, Any]]:
        """Return a state of round t, and its leaves."""
        leaves, shape = self.generic, self.later
        if self.unset is not None and self.recorder.formula(ROUND) == 1:
            leaves = self.at_start | {k: x for k, x in leaves.items() if k not in self.unset}
            shape = self.start
        leaves = {path: _copied(leaf) for path, leaf in leaves.items()}
        return states.filled(shape, leaves), leaves

    def _prediction(self) -> TracedArray:
        return self.recorder.vector(self.learner.predict(self._state()[0]))

    def _round(self, played: TracedArray | None, t: sympy.Expr = ROUND) -> Any:
        recorder, (state, leaves) = self.recorder, self._state()
        before = {path: leaf.position for path, leaf in leaves.items() if type(leaf) is TracedArray}
        point = recorder.vector(self.learner.predict(state))
        recorder.route.played = None if played is None else (point.position, played.position)
        point = recorder.play(point)
        if self.is_bandit:
            drawn = recorder.record(DRAW, (point,), 1)
            feedback: tuple[Any, ...] = drawn, recorder.value(LOSS, drawn)
        else:
            feedback = (_loss(recorder, LOSS),)
        state = self.learner.update(state, *feedback, recorder.formula(t), recorder.V)
        self.changed_in_place |= {
            k: leaves[k].position for k, old in before.items() if leaves[k].position != old
        }
        return self._lifted(state)

    def _reshaped(self, after: Explored) -> bool:
        """Make round 1 a branch of its own, if it fills places that were missing or None, or turns a flag."""
        recorder, following = self.recorder, after.leaves
        unset = {
            path
            for path, new in following.items()
            if path not in self.generic
            or (isinstance(old := self.generic[path], str | None) and not _stays(recorder, old, new))
            or (self.unset is None and type(old) is type(new) is bool and old != new)
        }
        is_other_shape = following.keys() != self.generic.keys()
        is_other_shape |= recorder.is_general and states.kinds(after.state) != states.kinds(self.later)
        if not recorder.is_general or self.unset is not None:
            if is_other_shape:
                recorder.refuse("changes the shape of its state (start with 0 * x1 in each place)")
            return False
        if not unset and not is_other_shape:
            return False
        for path in self.generic.keys() - following.keys():
            del self.generic[path], self.first[path]
            self.unknown.pop(path, None)
        for path in unset:
            new = following[path]
            is_new = type(new) is TracedArray and new.position not in self.opening
            is_moving = is_new or isinstance(new, TracedLoss) or (is_number(new) and scalar(new).has(ROUND))
            self.generic[path] = self.first[path] = 0 if is_moving else _copied(new)
            if is_new:
                self.unknown[path] = new.rank
        self.unset, self.later = unset, after.state
        return True

    def _generalised(self, following: dict[Path, Any]) -> bool:
        """Take less for granted about each leaf that the round changes, and tell whether there is one."""
        recorder, generic, unknown, found = self.recorder, self.generic, self.unknown, False
        for path, new in following.items():
            if path in unknown:
                if (rank := unknown[path]) is not None and type(new) is TracedArray and new.rank > rank:
                    unknown[path], found = new.rank, True
            elif not _stays(recorder, generic[path], new):
                guess = None if path in self.guessed else _counter(recorder, generic[path], new)
                self.guessed.add(path)
                if guess is None:
                    unknown[path] = _rank(recorder, path, generic[path], new)
                else:
                    generic[path] = recorder.formula(guess)
                found = True
        if len(unknown) > MAX_VECTORS:
            raise LimitError(f"the learner's state has more than {MAX_VECTORS} vectors")
        return found


def _copied(leaf: Any) -> Any:
    return leaf.copy() if type(leaf) is TracedArray else leaf


def _loss(recorder: Recorder, key: Any) -> TracedLoss:
    return TracedLoss(recorder, {key: sympy.S.One})


def _stays(recorder: Recorder, old: Any, new: Any) -> bool:
    """Tell whether a leaf is in round t + 1 what it was taken to be in round t."""
    if isinstance(old, TracedArray) or isinstance(new, TracedArray):
        pair = [recorder.zero if is_zero(leaf) else leaf for leaf in (old, new)]
        return all(isinstance(leaf, TracedArray) for leaf in pair) and pair[0].position == pair[1].position
    if is_number(old) and is_number(new):
        return sympy.expand(recorder.number(old).subs(ROUND, ROUND + 1) - recorder.number(new)) == 0
    return old is new or (type(old) is type(new) and bool(np.all(old == new)))


def _counter(recorder: Recorder, old: Any, new: Any) -> sympy.Expr | None:
    """Return a guess at a number of the state as a formula in t, which the next update checks."""
    if not is_number(new) or not is_number(old):
        return None
    start, second = recorder.number(old), recorder.number(new)
    guess = second.subs(ROUND, ROUND - 1) if second.has(ROUND) else start + (ROUND - 1) * (second - start)
    return guess if guess.subs(ROUND, 1) == start else None


def _noun(leaf: Any) -> str:
    return (
        NOUNS[leaf.rank]
        if type(leaf) is TracedArray
        else "number"
        if is_number(leaf)
        else type(leaf).__name__
    )


def _rank(recorder: Recorder, path: Path, old: Any, new: Any) -> int | None:
    arrays = [leaf for leaf in (old, new) if isinstance(leaf, TracedArray)]
    if old is None and (arrays or isinstance(new, TracedLoss)):
        recorder.refuse(f"starts with None as {states.written(path)} (start with 0 * x1)")
    if isinstance(new, TracedLoss):
        if not is_zero(old):
            recorder.refuse(f"keeps both a loss and a {type(old).__name__} in one place of its state")
        return None
    is_flag = recorder.is_general and isinstance(old, bool) and isinstance(new, bool | TracedArray)
    if not is_flag and not all(isinstance(leaf, TracedArray) or is_number(leaf) for leaf in (old, new)):
        kinds = f"from a {_noun(old)} to a {_noun(new)}"
        recorder.refuse(
            f"changes {states.written(path)} {kinds}, which is no vector, loss or count of rounds"
        )
    return max((array.rank for array in arrays), default=0)
