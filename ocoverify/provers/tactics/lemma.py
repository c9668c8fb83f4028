"""A named statement with a written proof."""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from types import MappingProxyType, SimpleNamespace
from typing import Any, Self

from ...kernel import rules
from ...kernel.meaning import Statement, true
from ...kernel.normal import normal
from ...kernel.terms import KernelError, all_of
from ...kernel.translate import to_statement
from ...kernel.verdict import Verdict, proved
from ...language.text import Scope, labelled
from ...limits import time_limit
from ..checking import unless_misleading
from ..explain import narrate
from ..logic import conjuncts
from ..narrowing import unless_narrowed
from .proof import Proof
from .state import Fact
from .steps import ProofError, justified
from .transfer import transferred

Script = Callable[[Proof, Any], object]


class Hypotheses(SimpleNamespace):
    def __getattr__(self, name: str) -> Fact:
        if name.startswith("_"):
            raise AttributeError(name)
        raise ProofError(f"the proof uses the hypothesis {name}, which the statement does not have")


@dataclass(eq=False, frozen=True)
class Lemma:
    """A statement with named hypotheses, proved when its verdict is first asked for.

    >>> young = Lemma("young", "a*b <= a**2/(2*c) + c*b**2/2", given={"positive": "c > 0"})
    >>> @young.proof
    ... def _(p, h):
    ...     p.conclude(p.square("a - c*b"), h.positive)
    >>> young.verdict.status
    'proved'
    """

    name: str
    claim: Any
    _: KW_ONLY
    given: Mapping[str, Any] = field(default_factory=dict)
    vectors: Any = ()
    integers: Any = ()
    define: Mapping[str, str] = field(default_factory=dict)  # abbreviations, such as {"B(a, b)": "..."}
    script: Script | None = None  # without one, a search uses all the hypotheses
    home: str = field(init=False, repr=False)  # the module that states it, as others may import it

    def __post_init__(self) -> None:
        # The text is shown beside the verdict, so it must not change once that is known.
        vars(self).update(
            given=MappingProxyType(labelled(self.given)), define=MappingProxyType(dict(self.define))
        )
        callers = (
            frame
            for frame, _ in traceback.walk_stack(sys._getframe())
            if frame.f_locals.get("self") is not self
        )
        modules = (frame.f_globals.get("__name__", "") for frame in callers)
        vars(self).update(home=next(name for name in modules if name != "dataclasses"))

    def proof(self, script: Script) -> Self:
        """Decorate the function `script(p, h)` that proves it, with `h` holding the hypotheses by name."""
        vars(self).update(script=script)
        for stale in ("_proved", "verdict"):  # a notebook's cell may run again with another proof
            vars(self).pop(stale, None)
        return self

    @cached_property
    def _read(self) -> tuple[Scope, list[Any]]:
        scope = Scope(self.vectors, self.integers)
        for head, body in self.define.items():
            scope.define(head, body)
        stated, assumed = scope.read_with_assumptions([self.claim, *self.given.values()])
        return scope, stated + assumed

    @property
    def scope(self) -> Scope:
        return self._read[0].copy()

    @property
    def expressions(self) -> list[Any]:
        """The claim, then the hypotheses, as SymPy objects."""
        return self._read[1]

    @cached_property
    def statement(self) -> Statement:
        return to_statement(self.expressions[0], self.expressions[1:])

    @cached_property
    def verdict(self) -> Verdict:
        """The proved verdict. A step that fails raises `ProofError`, as do hypotheses that cannot hold."""
        # Our own statements never change, so the tests examine them, and not each check that cites one.
        is_ours = self.home.partition(".")[0] == "ocoverify"
        verdict = self._proved[0] if is_ours else unless_misleading(self._proved[0])
        if not verdict:
            raise ProofError(f"in {self.name}: {verdict.reason}")
        return verdict

    @property
    def _citable(self) -> Verdict:
        """A proof that cites it must show its hypotheses, so they need no examining."""
        return self._proved[0]

    @property
    def outline(self) -> list[str]:
        """The proof's steps as written, one a line."""
        return [*self._proved[1].outline, "The claim follows by arithmetic."]

    @property
    def cites(self) -> list[Any]:
        """The lemmas that the proof applies."""
        return list(dict.fromkeys(self._proved[1].cited))

    def _line_of(self, error: Exception) -> str:
        code = getattr(self.script, "__code__", None)
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is code]
        return f", line {lines[0]}" if lines else ""

    @cached_property
    def _proved(self) -> tuple[Verdict, Proof]:
        claim, given = self.statement.claim, self.statement.given
        assumed = [rules.assume(true(hypothesis)) for hypothesis in given]
        plain = [transferred(source, h, [], justified) for source, h in zip(assumed, given, strict=True)]
        domains = [
            part
            for source, h in zip(assumed, given, strict=True)
            if normal(true(h)) is not normal(h)
            for part in conjuncts(source)
        ]
        proof = Proof(self.scope, [*filter(None, plain), *domains], claim)
        facts = [Fact(proof, theorem) for theorem in plain]
        try:
            if self.script is None:
                proof.conclude(*facts)
            else:
                self.script(proof, Hypotheses(**dict(zip(self.given, facts, strict=False))))
            theorem = proof.finished(true(claim))
        except (ProofError, KernelError) as error:
            raise ProofError(f"in {self.name}{self._line_of(error)}: {error}") from error
        together = rules.assume(all_of(*map(true, given)))
        for position, hypothesis in enumerate(map(true, given)):
            part = rules.conjunct(together, position) if len(given) > 1 else together
            theorem = rules.modus_ponens(rules.discharge(hypothesis, theorem), part)
        with time_limit(math.inf, of_work=True):
            verdict = unless_narrowed(
                proved(self.statement, rules.discharge(together.conclusion, theorem), narrate)
            )
        if not verdict:
            raise ProofError(f"in {self.name}: {verdict.reason}")
        return verdict, proof
