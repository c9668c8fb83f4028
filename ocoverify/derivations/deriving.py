"""Checking a chain of steps, and joining them into its conclusion."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from sympy import Ge, Gt, Lambda

from ..kernel import rules
from ..kernel.meaning import true
from ..kernel.terms import ONE, Term
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, unknown
from ..language.nodes import Expr
from ..language.text import Scope
from ..language.trees import conjunction
from ..latex.chains import Chain, Step
from ..latex.relations import RELATIONS, related
from ..limits import time_limit
from ..provers.checking import citations, seconds
from ..provers.logic import conjuncts, restated
from ..provers.refutation import decomposed
from ..provers.tactics.steps import quickly
from .caveats import decided
from .deciding import DeclaredDecision, Shortcut
from .outcome import Derivation, DerivationStep
from .phrases import blaming
from .reading import Understood, named, understand
from .setting import Setting


def derive(
    chain: Any,
    given: Any = (),
    vectors: Any = (),
    integers: Any = (),
    using: Any = (),
    *,
    macros: Any = None,
    functions: Any = (),
    timeout: float = 10,
) -> Derivation:
    """Check each step of a chain, written as text or LaTeX, and prove its conclusion from them.

    `given` lists hypotheses, or maps names to them: formulas, declarations in words, and definitions
    with `:=`. `macros` is a LaTeX preamble, and `timeout` the CPU seconds for each step.

    >>> derive("2*a*b <= a**2 + b**2 <= 2", given={"small": "a**2 + b**2 <= 2", "sign": "a > 0"}).unused
    ('sign',)
    """
    seconds(timeout)
    understood = understand(chain, named(given), Scope(vectors, integers), macros, functions)
    return checked(understood, using, timeout)


Decide = Callable[[Chain, int, list[Theorem | None]], tuple[Verdict, Theorem | None]]


def checked(understood: Understood, using: Any, timeout: float) -> Derivation:
    setting = Setting(list(understood.given.values()), citations(using))

    def decide(chain: Chain, position: int, proofs: list[Theorem | None]) -> tuple[Verdict, Theorem | None]:
        with blaming(f"line {chain.steps[position].line}"), time_limit(math.inf, of_work=True):
            claim = setting.term(chain.statements[position - 1])
            decision = DeclaredDecision(claim, setting, _shortcut(setting, chain, proofs))
            verdict = decided(decision, understood, timeout, chain.doubts.get(position, ""))
        return verdict, decision.theorem if verdict else None

    return assembled(understood, setting, decide)


def assembled(understood: Understood, setting: Setting, decide: Decide) -> Derivation:
    """Return the derivation whose steps have the verdicts and the proofs that `decide` gives, in order."""
    names, steps, conclusions, notes = list(understood.given), [], [], list(understood.notes)
    for chain in understood.chains:
        proofs: list[Theorem | None] = []
        for position, ((before, step), said) in enumerate(
            zip(pairwise(chain.steps), chain.statements, strict=True), 1
        ):
            verdict, proof = decide(chain, position, proofs)
            uses = tuple(names[n] for n in setting.uses(proof)) if proof else ()
            link = before.expression, step.relation or "==", step.expression, said, step.line, step.annotation
            steps.append(DerivationStep(*link, starts_chain=not proofs, verdict=verdict, uses=uses))
            proofs.append(proof)
        conclusions.append(_conclusion(chain))
        if {">", "<"} <= {(step.relation or "=")[0] for step in chain.steps}:
            notes.append(
                f"the chain from line {chain.steps[0].line} points both ways; its ends are not compared"
            )
        if all(proofs):
            setting.established.append(_joined(setting, conclusions[-1], [*filter(None, proofs)]))
    conclusion = conjunction(*conclusions)
    claim, unused = setting.term(conclusion), []
    if bad := next((step for step in steps if not step.verdict), None):
        verdict = unknown(setting.statement(claim), f"the step on line {bad.line} is {bad.verdict.status}")
    else:
        theorem = restated(rules.conjoin(*setting.established), true(claim))
        verdict = setting.closed(claim, theorem, sparing=True)
        unused = [name for n, name in enumerate(names) if n not in setting.uses(theorem)]
    return Derivation(tuple(steps), understood.given, conclusion, verdict, tuple(unused), tuple(notes))


def _link(setting: Setting, before: Step, step: Step) -> Term:
    return setting.term(related(before.expression, step.relation or "==", step.expression))


def _shortcut(setting: Setting, chain: Chain, proofs: Sequence[Theorem | None]) -> Shortcut | None:
    """For the step after those with these proofs."""
    done, step = chain.steps[1 : len(proofs) + 1], chain.steps[len(proofs) + 1]
    is_of_values = step.relation in RELATIONS and not isinstance(step.expression, Lambda)
    if not done or not all(proofs) or not is_of_values or any(each.relation != "==" for each in done):
        return None
    return Shortcut(_link(setting, chain.steps[0], step), [*filter(None, proofs)])


def _conclusion(chain: Chain) -> Expr:
    """The relation between the two ends or, if the steps point both ways, all the steps."""
    relations = {step.relation for step in chain.steps[1:]}
    is_of_sets = any(isinstance(step.expression, Lambda) for step in chain.steps)
    for order in (("<", "<=", "=="), (">", ">=", "==")):
        if relations <= set(order) and not is_of_sets:
            overall = next(relation for relation in order if relation in relations)
            return related(chain.steps[0].expression, overall, chain.steps[-1].expression)
    return conjunction(*chain.statements)


def _joined(setting: Setting, conclusion: Expr, proofs: Sequence[Theorem]) -> Theorem:
    """The gaps of the steps add up to the conclusion's, and its ends are defined because theirs are."""
    claim = setting.term(conclusion)
    facts = [part for proof in proofs for part in conjuncts(proof)]
    if claim.op in ("le", "lt", "eq") and len(proofs) > 1:
        links = [conjuncts(proof)[-1] for proof in proofs]
        descends = isinstance(conclusion, Ge | Gt)  # the kernel turns these round, but not an equality
        weights = [-ONE if descends and link.conclusion.op == "eq" else ONE for link in links]
        facts.append(rules.combine(claim, *zip(weights, links, strict=True)))
    theorem = decomposed(facts, true(claim), quickly)
    assert theorem is not None
    return theorem
