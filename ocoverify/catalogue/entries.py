"""A theorem with its two guards, and a printed statement with its counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from ..kernel.verdict import Verdict
from ..language.nodes import Expr
from ..online.run import Run
from ..online.shared import Shared
from ..prover.tactics.lemma import Lemma
from .confirming import Confirmation, Confirming
from .trials import Reading, Trial
from .witnesses import Witness


@dataclass(frozen=True)
class Twin:
    """A Twin is a false variant of a theorem, which shows that the theorem's statement is sharp.

    Parameters
    ----------
    change
        What differs, in words.
    witness
        An instance that refutes the variant.
    claim
        Another claim, or None for the theorem's own.
    given
        The hypotheses that change, by name. None drops one.

    Examples
    --------
    >>> import ocoverify as ov
    >>> ov.theorem("projection-nonexpansive").twin.change
    'a factor 0.999'
    """

    change: str  # in words
    witness: Witness
    _: KW_ONLY
    claim: str | None = None
    given: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(eq=False, frozen=True, kw_only=True, repr=False)
class _Listed(Lemma):
    title: str

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, title={self.title!r})"


@dataclass(eq=False, frozen=True, kw_only=True, repr=False)
class Entry(_Listed):
    """An Entry is a theorem of the catalogue: a `Lemma` that is also evaluated on runs and has a false twin.

    Parameters
    ----------
    name, claim, given, vectors, integers, matrices, random, outcome, define, script, tags
        As for `Lemma`. The name is its id.
    title, remark
        One line for a list, and a note such as a hypothesis that the slide leaves out.
    twin
        A false variant, which the kernel must refute.
    trials, adversary
        Functions that return the runs or trials to evaluate it on, and the run against the worst case.
    reads
        A function from a reading of a run to values for the statement's variables. Those that it leaves out
        are taken from the reading by name. For a statement about one round it gives a list, with one mapping
        a round.
    anytime
        Whether the first rounds of a run, with a smaller T, also fit the hypotheses.
    compares
        The inequality whose sides give the ratio, if those of the claim would mislead: its main part, or the
        claim with its terms moved so that both sides are positive.

    Examples
    --------
    >>> import ocoverify as ov
    >>> twin = ov.Twin("a larger factor", ov.Witness({"a": 1}), claim="3*a <= a**2 + 1")
    >>> trials = lambda: [ov.Trial(values={"a": 2})]
    >>> entry = ov.Entry("square", "2*a <= a**2 + 1", title="A square", twin=twin, trials=trials)
    >>> ov.audit(entry).ratio
    0.8
    """

    twin: Twin
    trials: Callable[[], Iterable[Run | Trial]]  # on which the statement is evaluated
    reads: Callable[[Reading], Mapping[str, Any] | Sequence[Mapping[str, Any]]] | None = None
    anytime: bool = True  # whether the first rounds of a run, with a smaller T, also fit the hypotheses
    adversary: Callable[[], Run | Trial] | None = None  # the reference learner against its worst case
    compares: str | None = None
    remark: str = ""  # such as a hypothesis that the slide leaves out
    expected = "proved"

    def confirm(self, run: Run | Trial, **values: Any) -> Confirmation:
        """Evaluate this statement on a run, round by round. `values` gives what the run does not."""
        played = Trial.of(run, values).run
        with Shared(played and played.learner):
            return self.confirming(run, **values).result()

    def confirming(self, run: Run | Trial, **values: Any) -> Confirming:
        return Confirming(self, Trial.of(run, values), self.reads, self.anytime, self._compared)

    @cached_property
    def _compared(self) -> Expr | None:
        return None if self.compares is None else self.scope.read(self.compares)

    @cached_property
    def false_twin(self) -> Lemma:
        """The twin's statement with this theorem's proof, which must fail on it."""
        given = {name: text for name, text in {**self.given, **self.twin.given}.items() if text is not None}
        twin = Lemma(
            f"the twin of {self.name}",
            self.twin.claim or self.claim,
            given=given,
            vectors=self.vectors,
            matrices=self.matrices,
            random=self.random,
            outcome=self.outcome,
            integers=self.integers,
            define=self.define,
            script=self.script,
        )
        vars(twin).update(home=self.home)  # so that a user's twin meets the guards on a user's lemma
        return twin

    @cached_property
    def twin_verdict(self) -> Verdict:
        return self.twin.witness.refutes(self.false_twin)


@dataclass(eq=False, frozen=True, kw_only=True, repr=False)
class Erratum(_Listed):
    """An Erratum is a statement that is false as printed in a transcript. Its verdict is a refutation.

    Parameters
    ----------
    name, claim, given, vectors, integers, matrices, random, outcome, define, script, tags
        As for `Lemma`. The name is its id.
    title, printed
        One line for a list, and what is printed with what is wrong with it.
    witness
        An instance that refutes it.
    corrected
        The id of the true statement.

    Examples
    --------
    >>> import ocoverify as ov
    >>> erratum = ov.theorem("kt-wealth-as-printed")
    >>> erratum.verdict.status, erratum.corrected
    ('refuted', 'kt-wealth')
    """

    printed: str  # what is printed, and what is wrong with it
    witness: Witness
    corrected: str  # the id of the true statement
    expected = "refuted"

    @cached_property
    def verdict(self) -> Verdict:
        return self.witness.refutes(self)

    @property
    def _citable(self) -> Verdict:
        return self.verdict
