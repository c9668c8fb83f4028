"""A named statement with a written proof."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from types import MappingProxyType, SimpleNamespace
from typing import Any, Self, TypeVar

from ...errors import InputError
from ...kernel.definedness import Statement, defined_and_true
from ...kernel.normal import normal
from ...kernel.terms import KernelError, Term
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict, proved
from ...language.display import show
from ...language.names import words_in
from ...language.parser import parse_head
from ...language.probability_space import SPACE
from ...language.text import Scope, labelled
from ...limits import afresh, tick
from ...reading.understanding import Understood, read
from ..caveats import with_caveats
from ..counterexamples.instances import written_point
from ..deciding import Decision, unless_misleading
from ..hypotheses import Hypotheses
from ..implicit_domain_guard import unless_narrowed
from ..index import Index
from ..logic import conjuncts, in_basic_language, numbering_for, universal
from ..tags import Tag
from ..transfer import transferred
from .outcomes import without_outcome
from .proof import Proof
from .state import Fact, Sentence
from .steps import ProofError, prove_or_raise

_ON_THE_LINE = {"inner(a, b)": "a*b", "norm(a)": "Abs(a)"}
_QUOTED = re.compile("`([^`]*)`")
_Value = TypeVar("_Value")
Script = Callable[[Proof, Any], object]


class _unlocked(cached_property[_Value]):
    """Python 3.11 locks a cached property for all instances, so threads that cite lemmas could deadlock."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))


class _NamedFacts(SimpleNamespace):
    def __getattr__(self, name: str) -> Fact:
        if name.startswith("_"):
            raise AttributeError(name)
        raise ProofError(f"the proof uses the hypothesis {name}, which the statement does not have")


class _ProofOnTheLine:
    def __init__(self, proof: Proof) -> None:
        self._proof = proof

    def cite(self, lemma: Lemma, /, *using: Fact, **values: Any) -> Fact:
        return self._proof.cite(lemma.on_the_line, *using, **values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._proof, name)


@dataclass(eq=False, frozen=True)
class Lemma:
    """A statement with named hypotheses, proved when its `verdict` is first asked for.

    Parameters
    ----------
    name
        What explanations call it.
    claim, given, vectors, integers, matrices, random
        As for `check`. Hypotheses in a list are named h1, h2 and so on.
    outcome
        The name of the outcome, if the statement passes one to its random values, as in
        "E(Lambda(w, X(w)**2))". What is shown leaves it unwritten.
    define
        Abbreviations, such as {"B(a, b)": "..."}.
    script
        Its written proof, which `proof` can also set. With none, the search of `check` proves it.
    tags
        What `forward` and `backward` return. They apply it unasked wherever it is passed in `using`.

    Examples
    --------
    >>> import ocoverify as ov
    >>> young = ov.Lemma("young", "a*b <= a**2/(2*c) + c*b**2/2", given={"positive": "c > 0"})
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
    matrices: Any = ()
    random: Any = ()
    outcome: str | None = None
    define: Mapping[str, str] = field(default_factory=dict)
    script: Script | None = None
    tags: Sequence[Tag] = ()
    home: str = field(init=False, repr=False)  # the module that states it, as others may import it

    def __post_init__(self) -> None:
        # The text is shown beside the verdict, so it must not change once that is known.
        vars(self).update(
            given=MappingProxyType(labelled(self.given)), define=MappingProxyType(dict(self.define))
        )
        if not isinstance(self.tags, list | tuple) or not all(isinstance(tag, Tag) for tag in self.tags):
            raise InputError(f"tags is a list of what ov.forward and ov.backward return, not {self.tags!r}")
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
        # A notebook's cell may run again with another proof.
        for stale in ("_proved", "verdict", "_general", "on_the_line"):
            vars(self).pop(stale, None)
        return self

    @cached_property
    def _read(self) -> tuple[Scope, Understood]:
        with afresh():
            scope = Scope(self.vectors, self.integers, matrices=self.matrices, random=self.random)
            for head, body in self.define.items():
                scope.define(head, body)
            return scope, read(self.claim, self.given, scope)

    @cached_property
    def on_the_line(self) -> Lemma:
        """It is the same lemma for numbers in place of vectors, proved by the same steps."""
        if not self.vectors:
            return self
        steps: Any = self.script
        script = steps and (lambda p, h: steps(_ProofOnTheLine(p), h))
        twin = replace(self, vectors=(), define={**_ON_THE_LINE, **self.define}, script=script)
        vars(twin).update(home=self.home)
        return twin

    def with_caveats(self, verdict: Verdict, theorem: Theorem | None = None) -> Verdict:
        """Return a verdict on its statement, or `unknown` if that may rest on how the notation was read."""
        return with_caveats(verdict, self._read[1], Hypotheses(self.statement), theorem)

    @property
    def _is_ours(self) -> bool:
        return self.home.partition(".")[0] == "ocoverify"

    @property
    def scope(self) -> Scope:
        return self._read[0].copy()

    @property
    def expressions(self) -> list[Any]:
        """The claim, then the hypotheses, as SymPy objects."""
        return [self._read[1].claim, *self._read[1].given.values()]

    @cached_property
    def statement(self) -> Statement:
        with afresh():
            return self._read[1].statement()

    @_unlocked
    def verdict(self) -> Verdict:
        """The proved verdict. A step that fails raises `ProofError`, as do hypotheses that cannot hold."""
        # Our own statements never change, so the tests examine them, and not each check that cites one.
        verdict = self._proved[0] if self._is_ours else unless_misleading(self._proved[0])
        if not verdict:
            raise ProofError(f"in {self.name}: {verdict.reason}")
        return verdict

    @property
    def _citable(self) -> Verdict:
        """A proof that cites it must show its hypotheses, so they need no examining."""
        return self._proved[0]

    @_unlocked
    def _general(self) -> Theorem:
        """It is the lemma as one theorem about all values of its names."""
        with afresh():
            return universal(self._citable)

    @property
    def outline(self) -> list[str]:
        """The proof's steps, one a line: as written, less the bookkeeping, or as they were found."""
        from ..explain import narrate
        from ..phrasing import plain

        if self.script is None:
            return narrate(self._proved[0]).splitlines()
        return ["  " * x.depth + "".join(map(plain, x.text.split("`"))) for x in self.sentences]

    @property
    def sentences(self) -> list[Sentence]:
        """The steps of its written proof that a reader should see."""
        from .telling import Telling

        verdict, proof = self._proved
        theorem = proof.conclusion or verdict.theorem
        assert theorem is not None
        told = Telling(proof.sentences, theorem, proof.hypotheses, proof.squares).sentences()
        return [replace(x, text=_QUOTED.sub(lambda found: f"`{self.shown(found[1])}`", x.text)) for x in told]

    def shown(self, formula: Any) -> str:
        """Return a formula of its statement or proof as a reader sees it."""
        return str(formula) if self.outcome is None else without_outcome(str(formula), self.outcome)

    def notation(self, outline: Iterable[str] = ()) -> dict[str, str]:
        """Return the abbreviations that the statement and these lines use, as lemmas share theirs."""
        words = words_in(map(str, [self.claim, *self.given.values(), *outline]))
        needed = {}
        for head, body in reversed(list(self.define.items())):
            if parse_head(head)[0] in words:
                needed[self.shown(head)] = self.shown(body)
                words |= words_in([body])
        return dict(reversed(needed.items()))

    def _narrated(self, verdict: Verdict) -> str:
        """Return its written proof, after the abbreviations and the names of hypotheses that this uses."""
        from ..explain import narrate
        from ..phrasing import plain

        if "_proved" not in vars(self) or self._proved[0].theorem is not verdict.theorem:
            return narrate(verdict)  # the lemma has been given another proof since
        words = words_in(outline := self.outline)
        lines = [f"Write {head} for {plain(body)}." for head, body in self.notation(outline).items()]
        lines += [f"Given {name}: {plain(self.shown(x))}." for name, x in self.given.items() if name in words]
        return "\n".join([*lines, *outline])

    @property
    def cites(self) -> list[Any]:
        """The lemmas that the proof applies."""
        return list(dict.fromkeys(self._proved[1].cited))

    def _line_of(self, error: Exception) -> str:
        code = getattr(self.script, "__code__", None)
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is code]
        return f", line {lines[0]}" if lines else ""

    @_unlocked
    def _proved(self) -> tuple[Verdict, Proof]:
        with afresh(), numbering_for(self.statement.goal()):
            hypotheses, claim = Hypotheses(self.statement), self.statement.claim
            proof, facts = WrittenHypotheses(hypotheses, Index(proving=self)).opened(self.scope, claim)
            # Only the search of `check` knows the laws of expectation.
            is_written = self.script is not None or (self._is_ours and not self.random)
            try:
                if self.script is not None:
                    named = dict(zip(self._read[1].given, facts, strict=False))
                    proof.hypotheses = dict(zip(hypotheses.assumed, named, strict=False))
                    proof.hypotheses |= {fact.theorem: name for name, fact in named.items()}
                    self.script(proof, _NamedFacts(**named))
                elif is_written:  # it is known to be true, so no counterexample is sought
                    proof.conclude(*facts)
                theorem = (
                    proof.finished(defined_and_true(claim)) if is_written else _searched(self, hypotheses)
                )
            except (ProofError, KernelError) as error:
                raise ProofError(f"in {self.name}{self._line_of(error)}: {error}") from error
            verdict = unless_narrowed(hypotheses.closed(claim, theorem))
            verdict = self.with_caveats(verdict, theorem)
        if not verdict:
            raise ProofError(f"in {self.name}: {verdict.reason}")
        if self.script is not None and verdict.theorem is not None:
            verdict = proved(verdict.statement, verdict.theorem, self._narrated)
        return verdict, proof


class WrittenHypotheses:
    """Each hypothesis as it was written, and the conditions under which it is defined."""

    def __init__(self, hypotheses: Hypotheses, index: Index) -> None:
        pairs, self.index = list(zip(hypotheses.assumed, hypotheses.given, strict=True)), index
        self.plain = [transferred(source, h, [], partial(prove_or_raise, index=index)) for source, h in pairs]
        undefined_somewhere = (source for source, h in pairs if normal(source.conclusion) is not normal(h))
        self.domains = [x for source in undefined_somewhere for x in conjuncts(in_basic_language(source))]

    def opened(self, scope: Scope, goal: Term) -> tuple[Proof, list[Fact]]:
        """Return a proof at its start, and the hypotheses as its facts."""
        facts = [*filter(None, self.plain), *self.domains]
        if any(fact.conclusion is SPACE for fact in facts):
            from .random_proof import RandomProof, at_the_outcome

            random = RandomProof(scope, facts, goal, self.index)
            return random, [Fact(random, theorem and at_the_outcome(theorem)) for theorem in self.plain]
        proof = Proof(scope, facts, goal, self.index)
        return proof, [Fact(proof, theorem) for theorem in self.plain]


def _searched(lemma: Lemma, hypotheses: Hypotheses) -> Theorem:
    """Return the proof that `check` finds, unless that takes z3's word."""
    decision = Decision(claim := lemma.statement.claim, hypotheses)
    # A proof by contradiction may cite a lemma whose own `verdict` is withheld.
    verdict = decision.verdict(is_examined=False)
    tick(0)
    if (verdict := lemma.with_caveats(verdict, decision.theorem)).status == "refuted":
        point = written_point(verdict.counterexample or {})
        raise ProofError(
            f"{show(claim)} does not follow from the facts given{', as at ' * bool(point)}{point}"
        )
    if not verdict or decision.theorem is None or "z3" in verdict.trusts:
        raise ProofError(verdict.reason or "no proof was found but on z3's word")
    return decision.theorem
