"""The best bounds so far. Nothing that searches is trusted: an end counts once the kernel has checked it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import InputError
from ..kernel.regret.bracket import Bracket, certify
from ..kernel.regret.problem import Problem
from ..kernel.regret.trace import Trace
from ..online import inputs

WIDTH = 1e-5  # relative: a bracket this narrow ends the search
LONGEST_ADVERSARY = 2000


class End(NamedTuple):
    value: float
    certificate: dict[str, Any] | None = None
    bracket: Bracket | None = None


class Settings(NamedTuple):
    adversary: bool
    solver: str | None
    max_memory: float
    progress: Callable[[str], None]

    @classmethod
    def of(cls, T: int, adversary: Any, solver: str | None, max_memory: Any, progress: Any) -> "Settings":
        """Return the settings that a user's options stand for."""
        is_sought = T <= LONGEST_ADVERSARY if adversary is None else bool(adversary)
        return cls(is_sought, solver, inputs.positive(max_memory, "max_memory"), progress or (lambda _: None))


@dataclass
class BestBounds:
    problem: Problem
    trace: Trace
    settings: Settings
    lower: End = field(default=End(-math.inf))
    upper: End = field(default=End(math.inf))
    notes: list[str] = field(default_factory=list)

    def is_narrow(self, width: float = WIDTH) -> bool:
        return self.upper.value - self.lower.value <= width * abs(self.lower.value) < math.inf

    def offer_proof(self, proof: dict[str, Any] | None) -> bool:
        """Whether it is a proof, be it the best or not."""
        bracket = None if proof is None else self._checked(proof=proof)
        if bracket and bracket.upper < self.upper.value:
            self.upper = End(bracket.upper, proof, bracket)
        return bracket is not None

    def offer_instance(self, instance: dict[str, Any]) -> bool:
        bracket = self._checked(instance=instance)
        # Earlier instances are simpler, so a later one must be clearly better.
        if bracket and bracket.lower - WIDTH / 5 * abs(bracket.lower) > self.lower.value:
            self.lower = End(bracket.lower, instance, bracket)
        return bracket is not None

    def _checked(self, **end: Any) -> Bracket | None:
        self.settings.progress(f"checking the {next(iter(end))}")
        try:
            return certify(self.problem, self.trace, **end)
        except InputError:
            return None
