"""Playing many sequences of linear losses at once, with the results of playing them one by one."""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import OutOfTime, tick
from . import inputs
from .domain import Domain
from .lanes import Batched, CannotBatch, Lanes
from .learner import Learner, with_floats
from .losses import LinearLoss, LossSum, QuadraticLoss, linear_loss
from .one_sequence import play_one
from .run import History, LinearLosses, Run

_SMALLEST_BATCH = 8  # Below this, a loop is as fast.
_MOST_PATHS = 16  # Passes through the learner's code in one round.
_CHECKED_ROUNDS = 8
_BLOCK = 16
_NUMBERS = (Batched, np.ndarray, np.generic, float, int)
_LEAVES = (*_NUMBERS, str, type(None), Domain, Learner)


class BatchRun(Sequence[Run]):
    """The runs of one learner on several sequences. Arrays and regrets gain a leading axis."""

    def __init__(self, runs: list[Run], iterates: np.ndarray | None = None) -> None:
        self.runs = runs
        self.learner, self.domain, self.T = runs[0].learner, runs[0].domain, runs[0].T
        self.vectorised = False
        """Whether all sequences went through the learner's code together."""
        if iterates is not None:
            self.iterates = iterates

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, index: Any) -> Any:
        return self.runs[index]

    def _stacked(self, name: str) -> np.ndarray:
        return np.array([getattr(run, name) for run in self.runs])

    iterates = cached_property(lambda self: self._stacked("iterates"))
    gradients = cached_property(lambda self: self._stacked("gradients"))
    losses = cached_property(lambda self: self._stacked("losses"))
    total_loss = cached_property(lambda self: self._stacked("total_loss"))
    final_iterate = cached_property(lambda self: self._stacked("final_iterate"))
    best_comparator = cached_property(lambda self: self._stacked("best_comparator"))

    def adaptive_regret(self, length: int | None = None) -> np.ndarray:
        return np.array([run.adaptive_regret(length) for run in self.runs])

    def regret(self, comparator: Any = None) -> np.ndarray:
        """Each sequence's regret: against its best point, one comparator, or its row of `comparator`."""
        return np.array([run.regret(u) for run, u in self._paired(comparator)])

    def regret_curve(self, comparator: Any = None) -> np.ndarray:
        return np.array([run.regret_curve(u) for run, u in self._paired(comparator)])

    def _paired(self, comparator: Any) -> Iterable[tuple[Run, Any]]:
        if comparator is None or inputs.floats(comparator, "the comparator").ndim < 2:
            return ((run, comparator) for run in self.runs)
        if len(comparator) != len(self):
            raise InputError(f"there are {len(comparator)} comparators for {len(self)} sequences")
        return zip(self.runs, comparator, strict=True)

    def __repr__(self) -> str:
        return f"BatchRun({self.learner!r} on {self.domain!r}, {len(self)} sequences, T={self.T})"


def play_batch(
    learner: Learner, sequences: Any, V: Domain, x1: np.ndarray, keep_iterates: bool, keep_states: bool
) -> BatchRun:
    if not len(sequences):
        raise InputError("the batch holds no sequences")
    if isinstance(sequences, np.ndarray) and len(sequences) >= _SMALLEST_BATCH and not keep_states:
        try:
            return _play_together(learner, sequences, V, x1, keep_iterates)
        except OutOfTime:
            raise
        except (CannotBatch, Exception):  # CannotBatch is no Exception, so that learners do not catch it
            pass  # The loop below defines the result, and meets any real error again with a precise message.
    runs = []
    for index, losses in enumerate(sequences):
        try:
            runs.append(play_one(learner, losses, V, x1, keep_iterates, keep_states))
        except InputError as error:
            raise type(error)(f"sequence {index}: {error}") from None
    if len({run.T for run in runs}) > 1:
        raise InputError("the sequences of a batch must have the same length")
    return BatchRun(runs)


def _play_together(
    learner: Learner, sequences: np.ndarray, V: Domain, x1: np.ndarray, keep: bool
) -> BatchRun:
    size, T, d = sequences.shape
    if d != V.dimension or not T:
        raise CannotBatch
    numeric, lanes = with_floats(learner), Lanes(size)
    # A learner that asks what type its vectors have would act differently here, so a few rounds are compared.
    opening = play_one(learner, sequences[0, :_CHECKED_ROUNDS], V, x1, True, False).iterates
    # Arrays are indexed (round, coordinate, sequence), so that each operation runs along the batch.
    kept = T if keep else _BLOCK
    iterates, gradients, values = np.empty((kept, d, size)), np.empty((kept, d, size)), np.empty((kept, size))
    total_loss, gradient_sum = np.zeros(size), np.zeros((d, size))

    with np.errstate(all="ignore"):
        state = numeric.start(x1.copy(), V)
        for start in range(0, T, _BLOCK):
            tick()
            block = sequences[:, start : start + _BLOCK]
            rows = slice(start, start + block.shape[1]) if keep else slice(block.shape[1])
            X, G = iterates[rows], gradients[rows]
            G[:] = np.ascontiguousarray(block).transpose(1, 2, 0)
            for row in range(len(G)):
                X[row] = predicted(numeric, state, lanes, d).T
                loss = linear_loss(Batched(G[row].T if keep else G[row].T.copy(order="F"), lanes))
                state = on_every_path(lanes, numeric.update, state, loss, start + row + 1, V)
            total_loss += np.einsum("tib,tib->tb", X, G, out=values[rows]).sum(axis=0)
            gradient_sum += G.sum(axis=0)
            if start == 0 and not np.allclose(X[: len(opening), :, 0], opening, rtol=1e-9, atol=1e-12):
                raise CannotBatch
        final = predicted(numeric, state, lanes, d)
    # NaN or infinity in any point or gradient reaches the total.
    if not np.isfinite(total_loss).all() or not np.isfinite(final).all():
        raise CannotBatch
    # A learner that keeps something outside its state would be misled by the extra passes of a branch.
    if lanes.has_branched:
        alone = play_one(learner, sequences[-1], V, x1, False, False)
        if not np.allclose(
            [*final[-1], total_loss[-1]], [*alone.final_iterate, alone.total_loss], 1e-7, 1e-10
        ):
            raise CannotBatch

    def run(i: int) -> Run:
        g = gradients[:, :, i]
        history = History(iterates[:, :, i], g, values[:, i], LinearLosses(g)) if keep else None
        last, loss_sum = state_of(state, i), LossSum(0.0, gradient_sum[:, i])
        return Run(learner, V, T, x1, final[i], last, float(total_loss[i]), loss_sum, history)

    batch = BatchRun([run(i) for i in range(size)], iterates.transpose(2, 0, 1) if keep else None)
    batch.vectorised = True
    return batch


def predicted(learner: Learner, state: Any, lanes: Lanes, d: int) -> np.ndarray:
    """The point that each sequence plays, one a row."""
    x = on_every_path(lanes, learner.predict, state)
    if np.shape(x) != (d,):
        raise CannotBatch
    return x.stacked if isinstance(x, Batched) else np.broadcast_to(x, (lanes.size, d))


def state_of(state: Any, sequence: int) -> Any:
    """One sequence's part of a batched state."""
    return map_arrays(lambda value: value.stacked[sequence] if isinstance(value, Batched) else value, state)


def on_every_path(lanes: Lanes, method: Callable[..., Any], state: Any, *arguments: Any) -> Any:
    """Call a pure method once for each way through its branches, and give each sequence its own result."""
    lanes.active = None
    # Each pass gets its own lists and dictionaries, in case the learner changes them in place.
    result = method(state if type(state) is Batched else map_arrays(_read_only, state), *arguments)
    if lanes.active is None:
        return result
    waiting, lanes.has_branched = ~lanes.active, True
    for _ in range(_MOST_PATHS):
        lanes.active = waiting
        other = method(map_arrays(_read_only, state), *arguments)
        result = map_arrays(lambda old, new: _select(lanes, old, new), result, other)
        waiting = waiting & ~lanes.active
        if not waiting.any():
            return result
    raise CannotBatch


def _read_only(value: Any) -> Any:
    """An array shared by all sequences must not be changed in place on behalf of some of them."""
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            raise CannotBatch
        value = value.view()
        value.flags.writeable = False
    return value


def _select(lanes: Lanes, old: Any, new: Any) -> Any:
    """The new value in the active sequences, and the old one in the rest."""
    if old is new:
        return old
    if not isinstance(old, _NUMBERS) or not isinstance(new, _NUMBERS) or np.shape(old) != np.shape(new):
        raise CannotBatch
    if not isinstance(old, Batched) and not isinstance(new, Batched) and np.array_equal(old, new):
        return old
    assert lanes.active is not None
    return np.where(Batched(lanes.active, lanes), new, old)


def map_arrays(function: Callable[..., Any], *states: Any) -> Any:
    """Rebuild a state from the function's results on the matching leaves of states of one structure."""
    first = states[0]
    if type(first) is not tuple and isinstance(first, _LEAVES):
        return function(*states)
    if len(set(map(type, states))) > 1:
        raise CannotBatch
    if isinstance(first, tuple | list):
        items = [map_arrays(function, *parts) for parts in zip(*states, strict=True)]
        return first._make(items) if hasattr(first, "_make") else type(first)(items)
    if type(first) is dict and all(list(state) == list(first) for state in states):
        return {key: map_arrays(function, *(state[key] for state in states)) for key in first}
    if isinstance(first, LinearLoss | QuadraticLoss):
        names = ["gradient", "constant"] if isinstance(first, LinearLoss) else list(vars(first))
    elif dataclasses.is_dataclass(first):
        names = [field.name for field in dataclasses.fields(first)]
    else:
        raise CannotBatch
    result = copy.copy(first)
    for name in names:
        object.__setattr__(result, name, map_arrays(function, *(getattr(state, name) for state in states)))
    return result
