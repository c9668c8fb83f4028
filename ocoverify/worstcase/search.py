"""Which programs to solve, and how. Nothing here is trusted: the kernel checks each end that is offered."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..kernel.regret.bracket import certify
from ..kernel.regret.model import Name, Shape
from ..kernel.regret.problem import Problem
from ..language.trace import Minimiser, Subgradient, Trace
from . import conic, interior
from .certificates import make_instance, make_proof
from .flatten import Flattening
from .interior import Iterate
from .moves import Moves, even_moves, instance_moves, relaxed_moves
from .program import Program, Rows
from .traced import as_float

WIDTH = 1e-5  # relative: a bracket this narrow ends the search
_SMALLEST_CHAIN = 400  # vectors
_LONG_CHAIN = 5000
_SAFETY = (2e-9, 1e-7, 1e-5)  # room left for a solver's errors, tried in turn
_STRICT = 1e-12  # an inequality with less room than this may not survive rounding
_ROOMY = 0.05
_MOST_SLOPES = 130  # at minimisers, beyond one a round: FTRL at T = 16
_MANY_VECTORS = 150  # past this, the last digit of the bracket is not worth minutes
_LARGE = 1500  # inequalities
_RANKS = (1, 2, 3, 4, 6, 8, 12, 16, 24)


class End(NamedTuple):
    value: float
    certificate: dict[str, Any] | None = None
    trusts: frozenset[str] = frozenset()


@dataclass
class Search:
    problem: Problem
    trace: Trace
    adversary: bool
    solver: str | None
    max_memory: float
    progress: Callable[[str], None]
    lower: End = End(-math.inf)
    upper: End = End(math.inf)
    notes: list[str] = field(default_factory=list)

    @property
    def unit(self) -> float:
        return as_float(self.problem.G * self.problem.D)

    @property
    def rounds(self) -> range:
        return range(1, len(self.trace.plays) + 1)

    def run(self) -> None:
        problem, steps = self.problem, self.trace.steps
        minimisers = {k: step for k, step in enumerate(steps) if isinstance(step, Minimiser)}
        asked = {(step.round, step.at) for step in steps if isinstance(step, Subgradient)}
        minimised = {(t, k) for k, step in minimisers.items() for t, _ in step.losses}
        first_order = not minimised and all(at == self.trace.plays[t - 1] for t, at in asked)
        free = frozenset(() if problem.constrained else minimisers)
        bregman = {k for k, step in minimisers.items() if step.bregman}
        if bregman:
            self.notes.append("The upper end is a relaxation; the lower end uses the Euclidean regularizer.")
        if problem.path_length is not None:
            self.notes.append("The upper end is a relaxation of the path budget, which is not convex.")
        is_exact = not bregman and problem.path_length is None
        if first_order and is_exact:
            self._solve(Shape(free, frozenset(self.rounds), instance=True), prove=True)
            return
        for moves in even_moves(problem):
            self._attain(free, moves)
        relaxed = self._solve(Shape(), prove=True, by_values=True) if minimised else {}
        if self._is_narrow():
            return
        if len(minimised) > _MOST_SLOPES + len(self.rounds):
            self._refine(free, relaxed)
            if not self._is_narrow():
                self.notes.append("The upper end is a relaxation: it compares minimisers by function values.")
        elif is_exact and not asked & minimised:
            self._solve(Shape(free, instance=True), prove=True)
        else:
            relaxed = self._solve(Shape(free - bregman - {k for _, k in asked & minimised}), prove=True)
            self._refine(free, relaxed)
            if not first_order:
                self._attain(free, instance_moves(self.lower.certificate), self.rounds)
            if asked & minimised and not self._is_narrow():
                self.notes.append("The upper end is a relaxation: a loss is queried at its own minimiser.")

    def _is_narrow(self) -> bool:
        return self.upper.value - self.lower.value <= WIDTH * abs(self.lower.value) < math.inf

    def _attain(self, free: frozenset[int], moves: Moves, nonlinear: Iterable[int] = ()) -> None:
        if self.adversary and not self._is_narrow():
            shape = Shape(free, frozenset(self.rounds).difference(nonlinear), True, tuple(moves))
            self._solve(shape, prove=False, lengths=list(moves.values()))

    def _refine(self, free: frozenset[int], relaxed: dict[Name, float]) -> None:
        """Imitate the relaxed solution: move the comparator as it does, and bend the losses that it bends most."""
        if self.problem.path_length is not None:
            self._attain(free, relaxed_moves(self.problem, relaxed))
            for _ in range(4):  # each pass starts from the best instance's lengths, so it can only gain
                before = self.lower.value
                self._attain(free, instance_moves(self.lower.certificate))
                if not self.lower.value > before + 1e-3 * abs(before):
                    break
            return
        bends = Counter[int]()
        for name, value in relaxed.items():
            if name[0] == "gap" and value > 1e-3:
                bends[name[1]] += value  # type: ignore[assignment]
        most = min(len(bends), _MOST_SLOPES // len(self.rounds))
        for count in sorted({min(2, most), min(4, most)} - {0, 1}):
            self._attain(free, {}, dict(bends.most_common(count)))

    def _solve(self, shape: Shape, prove: bool, **options: Any) -> dict[Name, float]:
        """Offer the program's ends to the kernel, and return the values of its scalars."""
        self.progress("building the program")
        program = Program(self.problem, self.trace, shape, **options)
        attain = self.adversary and shape.instance
        if len(program.vectors) >= _SMALLEST_CHAIN and self._solve_chain(program, prove, attain):
            return {}
        names, scalars = program.seeds, {}
        for safety in _SAFETY:
            if not self._fits(program, len(names)):
                break
            names, solution, attained = self._grow(program, names, safety, prove, attain)
            if solution is not None:
                scalars = dict(zip(program.scalars, solution.s, strict=True))
                prove = prove and not self._offer_proof(program, names, solution)
                attain = attain and not attained and not self._offer_solution(program, names, solution)
            if not prove and (not attain or self._is_narrow()):
                break
        return scalars

    def _solve_chain(self, program: Program, prove: bool, attain: bool) -> bool:
        """Whether the inequalities between neighbours settle the matter."""
        names = program.seeds
        if len(program.vectors) > _LONG_CHAIN:  # smaller blocks keep the solver accurate
            names = [name for name in names if name[0] != "optimal" or name[2] < name[1]]
        rows = program.rows(names)
        blocks = conic.chain_blocks(program.objective, rows)
        if blocks is None:
            return False
        self.progress(f"solving a chain of {len(blocks):,} blocks")
        solution = conic.solve(program.objective, rows, 0, 2e-9, self.solver or "CLARABEL", blocks)
        if solution is None or (prove and not self._offer_proof(program, names, solution)):
            return False
        if not self.adversary:
            self.notes.append(
                "The upper end is a relaxation: it compares each point with its neighbours only."
            )
            return True
        return attain and self._offer_flat(program, names, solution, _RANKS[1:5], 8 * WIDTH)

    def _fits(self, program: Program, rows: int) -> bool:
        fits = interior.bytes_needed(len(program.vectors), rows) <= self.max_memory
        if not fits:
            self.notes.append("The upper end is a relaxation: more inequalities do not fit in max_memory.")
        return fits

    def _grow(
        self, program: Program, names: list[Name], safety: float, prove: bool, attain: bool
    ) -> tuple[list[Name], Iterate | None, bool]:
        """Add violated inequalities until none is left, or until an instance shows that none matters."""
        previous, may_flatten, path = math.inf, True, list[interior.Position]()
        pinned = set(program.seeds)
        while True:
            rows, is_warm = program.rows(names), bool(path)
            self.progress(f"solving for {len(program.vectors):,} vectors and {len(names):,} inequalities")
            solution = self._optimise(program, names, rows, safety * attain, safety / 4, previous, path)
            if solution is None:
                return names, None, False
            value = float(rows.constant @ solution.weights)
            has_settled = abs(previous - value) < WIDTH / 10 * abs(value)
            enough = 100 * WIDTH if has_settled and len(program.vectors) > _MANY_VECTORS else WIDTH / 2
            if prove and not attain and value - self.lower.value < enough * abs(value):
                return names, solution, False
            new = self._violated(program, names, solution, _STRICT if attain else -1e-7)
            if not new and solution.error > WIDTH / 5 and is_warm:
                path.clear()  # a cold start often reaches more digits
                continue
            if not new:
                return names, solution, False
            is_first_chain = previous == math.inf and conic.chain_blocks(program.objective, rows)
            is_costly = len(names) > _LARGE and abs(previous - value) < 8 * WIDTH * abs(value)
            if attain and (is_first_chain or is_costly or (has_settled and may_flatten)):
                may_flatten &= not has_settled
                width = 8 * WIDTH if is_costly and len(program.vectors) > _MANY_VECTORS else WIDTH / 2
                if self._offer_flat(program, names, solution._replace(Z=None), _RANKS[:4], width):
                    return names, solution, True
            # An inequality with room to spare leaves, but only once, so that this loop ends.
            is_kept = (rows.values(solution.Z, solution.s) < _ROOMY) | [name in pinned for name in names]
            pinned.update(compress(names, ~is_kept))
            path[:] = [position.keeping(len(program.scalars), is_kept) for position in path]
            grown = program.bounding([*compress(names, is_kept), *new[: max(len(names), 200)]])
            if not self._fits(program, len(grown)):
                return names, solution, False
            if prove and len(grown) > _LARGE and not has_settled:
                self._offer_proof(program, names, solution)  # so that a timeout has something to return
            names, previous = grown, value

    def _violated(self, program: Program, names: list[Name], solution: Iterate, below: float) -> list[Name]:
        known = set(names)
        each = max(4, len(names) // len(program.members))
        return [name for name in program.violated(solution.Z, solution.s, below, each) if name not in known]

    def _optimise(
        self,
        program: Program,
        names: list[Name],
        rows: Rows,
        margin: float,
        reward: float,
        previous: float,
        path: list[interior.Position],
    ) -> Iterate | None:
        if self.solver is not None:
            return conic.solve(program.objective, rows, margin, reward, self.solver)
        best, stalled, looked = None, 0, False
        for iterate in interior.iterates(program.objective, rows, margin, reward, path):
            # Rounding ends progress for good near the optimum. Far from it, progress may pause.
            stalled += 0 if best is None or best.error > 1e-2 else 3 if best.error < WIDTH / 5 else 1
            if best is None or iterate.error < best.error:
                best, stalled = iterate, 0
            if iterate.error < WIDTH / 40 or stalled > 5:
                break
            if iterate.error < 1e-3 and not looked:
                looked = True
                is_falling = rows.constant @ iterate.weights < previous * (1 - 3e-3) < math.inf
                if is_falling and self._violated(program, names, iterate, -1e-2):
                    break  # more digits would be wasted on a program that is about to grow
        is_finite = best is not None and all(np.isfinite(part).all() for part in best)  # type: ignore[arg-type]
        return best if is_finite else None

    def _offer_proof(self, program: Program, names: list[Name], solution: Iterate) -> bool:
        self.progress("checking the proof")
        proof = make_proof(program, names, solution.weights, is_chain=solution.Z is None)
        try:
            bracket = certify(self.problem, self.trace, proof=proof)
        except InputError:
            return False
        if bracket.upper < self.upper.value:
            self.upper = End(bracket.upper, proof, bracket.trusts)
        return proof is not None

    def _offer_instance(self, instance: dict[str, Any]) -> bool:
        self.progress("checking the instance")
        try:
            bracket = certify(self.problem, self.trace, instance=instance)
        except InputError:
            return False
        # Earlier instances are simpler, so a later one must be clearly better.
        if bracket.lower - WIDTH / 5 * abs(bracket.lower) > self.lower.value:
            self.lower = End(bracket.lower, instance, bracket.trusts)
        return True

    def _offer_solution(self, program: Program, names: list[Name], solution: Iterate) -> bool:
        """The solver's own point, in as few dimensions as keep its regret."""
        Z, s = _principal(solution.Z), solution.s
        regret = program.objective.values(Z, s)[0]
        low, high = 0, Z.shape[1]
        while high - low > 1:
            cut = Z[:, : (low + high) // 2]
            keeps = program.objective.values(cut, s)[0] >= regret - abs(regret) * WIDTH / 10
            if keeps and not program.violated(cut, s, _STRICT, 1):
                high = cut.shape[1]
            else:
                low = cut.shape[1]
        ranks = [rank for rank in _RANKS if rank < high and rank * len(Z) <= 300]
        return self._offer_flat(program, names, solution, ranks, WIDTH / 2) or self._offer_instance(
            make_instance(program, Z[:, :high], s)
        )

    def _offer_flat(
        self, program: Program, names: list[Name], solution: Iterate, ranks: Any, width: float
    ) -> bool:
        if program.scalars or not ranks:
            return False
        flattening = Flattening(program, names, solution.weights)
        principal = None if solution.Z is None else _principal(solution.Z)
        random = np.random.default_rng(0)
        for rank in ranks:
            self.progress(f"looking for a worst case in dimension {rank}")
            Z = random.normal(size=(len(program.vectors), rank)) * 0.02
            if principal is not None:
                Z[:, : len(principal)] += principal[:, :rank]
            found = flattening.search(Z, width * abs(flattening.bound), 30 + len(Z) // 10)
            if found and self._offer_instance(make_instance(program, found[0], solution.s, found[1])):
                return True
        return False


def _principal(Z: Any) -> np.ndarray:
    """The same Gram matrix, with the columns in order of size."""
    U, sizes, _ = np.linalg.svd(Z)
    return U * sizes
