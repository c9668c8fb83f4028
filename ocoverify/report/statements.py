"""Statements, verdicts, lemmas and derivations as documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..catalogue.entries import Entry, Erratum
from ..derivations.outcome import Derivation, DerivationStep
from ..errors import InputError
from ..kernel.definedness import Statement
from ..kernel.sorts import INT, MAT, VEC, result_of
from ..kernel.terms import Term
from ..kernel.verdict import Verdict
from ..language.display import account_of
from ..language.instances import describe_instance, facing, plain_value
from ..language.nodes import Expr, RandomVariable, dim, sort_of
from ..language.wordings import Printer
from ..latex.reader import WRITTEN
from ..prover.constants import BestConstant
from ..prover.explain import proof_steps, reader_for
from ..prover.tactics.lemma import Lemma
from .document import Label, Line, Math, Part, Strong, claim, item, paragraph, section
from .formulas import SourcePrinter, about_outcomes, at_least, at_most, exact, formula, quoting, separated

_RELATIONS = {**WRITTEN, "<": "<", ">": ">"}
_RELATIONS |= {"implies": r"\implies", "iff": r"\iff", "follows": r"\impliedby"}


def heading(status: str, *parts: Part) -> Line:
    return paragraph(Strong(f"{status.capitalize()}."), *([" ", *parts] if parts else []))


def trusted(trusts: Iterable[str]) -> list[Line]:
    names = ", ".join(sorted(trusts))
    return [paragraph(Label("Trusts:"), f" {names}.")] if names else []


def _sorts(statement: Statement) -> list[Line]:
    """Which names are, or give, something other than real numbers, and which are random."""
    symbols, parts = account_of(statement, {}, None).symbols, list[Part]()
    labels = {VEC: "Vectors:", MAT: "Matrices:", INT: "Integers:"}
    groups = {label: [x for x in symbols if result_of(sort_of(x)) == sort] for sort, label in labels.items()}
    if random := [x for x in symbols if isinstance(x, RandomVariable)]:
        groups |= {
            "Random:": random,
            "Not random:": [x for x in symbols if x not in random and x not in groups["Integers:"]],
        }
    for label, group in groups.items():
        if group:
            parts += [Label(label), f" {', '.join(sorted(x.name for x in group))}. "]
    return [paragraph(*parts)] if parts else []


def _named(name: str, latex: str) -> Line:
    return item(Label(f"{name}:"), " ", Math(latex))


def of_statement(statement: Statement, proof: bool = False) -> list[Line]:
    account = account_of(statement, {}, None)
    given = [item(Math(formula(hypothesis))) for hypothesis in account.given]
    return [claim(formula(account.claim)), *section("Given", given), *_sorts(statement)]


def _witness(verdict: Verdict, shown: Expr = None, name: Callable[[Expr], str] = formula) -> list[Part]:
    """The counterexample, then what the claim's two sides come to, in the order of `shown`."""
    account = account_of(verdict.statement, verdict.instance, verdict.dimension)
    values = [
        Math(f"{name(symbol)} = {exact(plain_value(value, sort_of(symbol), verdict.dimension or 1))}")
        for symbol, value in sorted(account.values.items(), key=lambda pair: pair[0].name)
    ]
    stated = facing(account.claim, shown)
    lines = describe_instance(stated, account.values, account.dimension)
    sides = [part for line in lines if line.startswith("there") for part in quoting(f" T{line[1:]}.")]
    sides += [f" {line[0].upper()}{line[1:]}." for line in account.remarks]
    has_vectors = any(result_of(sort_of(symbol)) in (VEC, MAT) for symbol in account.symbols) or any(
        each.has(dim) for each in (stated, *account.given)
    )
    where = f" in dimension {verdict.dimension}" if verdict.dimension and has_vectors else ""
    return [Strong(f"Counterexample{where}:"), " ", *separated(values, ", "), "." * bool(values), *sides]


def _found_proof(verdict: Verdict) -> list[Line]:
    steps = proof_steps(verdict)
    as_sympy = reader_for(steps)

    def typeset(part: str | Term | int) -> Part:
        if isinstance(part, Term):
            return Math(formula(as_sympy(part)))
        return part if isinstance(part, str) else f"({part})"

    lines = []
    for step in steps:
        said = "A contradiction" if step.statement is None else typeset(step.statement)
        reason = [", ", *map(typeset, step.reason)] if step.reason else []
        lines.append(Line("step", (f"{step.lead} ".lstrip(), said, *reason, ".")))
    return section("Proof", lines)


def of_verdict(verdict: Verdict, proof: bool = False) -> list[Line]:
    lines = [heading(verdict.status, verdict.reason), *of_statement(verdict.statement)]
    if verdict.status == "refuted":
        lines.append(paragraph(*_witness(verdict)))
    return [*lines, *(_found_proof(verdict) if proof else []), *trusted(verdict.trusts)]


def of_best_constant(best: BestConstant, proof: bool = False) -> list[Line]:
    ends = (("Proved", best.holds), ("Refuted", best.fails))
    lines = [
        item(f"{word} for no value." if at is None else f"{word} at {best.name} = {at}.") for word, at in ends
    ]
    if not best:
        return [heading("unknown", f"The best {best.name} is not bracketed."), *lines]
    bracket = f"[{at_most(best.lower)}, {at_least(best.upper)}]"
    if not best.is_best:
        return [paragraph(Strong("Threshold."), f" Here {best.subject} lies in ", Math(bracket), "."), *lines]
    return [paragraph(Strong("Best constant."), f" {best.name} lies in ", Math(bracket), "."), *lines]


def _printer_for(lemma: Lemma) -> SourcePrinter:
    texts = [lemma.claim, *lemma.given.values(), *lemma.define, *lemma.define.values()]
    return SourcePrinter(map(str, texts), lemma.define)


def lemma_statement(lemma: Lemma, outline: Iterable[str] = ()) -> list[Line]:
    """As it was written, with its abbreviations, unless it was given as SymPy objects.

    `outline` is the proof that will follow, which may use more of the abbreviations.
    """
    printer, texts = _printer_for(lemma), [lemma.claim, *lemma.given.values()]
    expressions = lemma.expressions
    if all(isinstance(text, str) for text in (*texts, *lemma.define.values())):
        stated, *given = (printer.source(lemma.shown(text)) for text in texts)
        notation = [
            f"{printer.source(head)} = {printer.source(body)}"
            for head, body in lemma.notation(outline).items()
        ]
    else:
        (stated, *given), notation = map(formula, expressions), []
    names = [*lemma.given, *["assumed"] * len(given)]
    return [
        claim(stated),
        *section("Where", (item(Math(each)) for each in notation)),
        *section("Given", map(_named, names, given)),
        *_sorts(lemma.statement),
        *map(paragraph, about_outcomes(lemma)),
    ]


def lemma_proof(lemma: Lemma) -> list[Line]:
    if lemma.script is None:
        return _found_proof(lemma.verdict)
    printer = _printer_for(lemma)
    return section("Proof", (Line("step", tuple(printer.quoting(x.text)), x.depth) for x in lemma.sentences))


def lemma_remarks(lemma: Lemma) -> list[Line]:
    if isinstance(lemma, Erratum):
        return [
            paragraph(Strong("As printed in the transcript:"), f" {lemma.printed}"),
            paragraph(*_witness(lemma.verdict, lemma.expressions[0], _printer_for(lemma).name)),
            paragraph(Strong("Corrected in:"), f" {lemma.corrected}."),
        ]
    remark = lemma.remark if isinstance(lemma, Entry) else ""
    return [paragraph(Strong("Remark:"), f" {remark}")] if remark else []


def of_lemma(lemma: Lemma, proof: bool = False) -> list[Line]:
    stated = lemma_statement(lemma)
    name = f"{lemma.title} ({lemma.name})" if isinstance(lemma, Entry | Erratum) else lemma.name
    try:
        verdict = lemma.verdict
    except InputError as error:
        return [heading("unknown", name), *stated, paragraph(Strong("Not proved:"), f" {error}")]
    steps = lemma_proof(lemma) if proof and verdict else []
    stated = lemma_statement(lemma, lemma.outline) if steps else stated
    return [heading(verdict.status, name), *stated, *lemma_remarks(lemma), *steps, *trusted(verdict.trusts)]


def _link(step: DerivationStep, is_marked: bool) -> Line:
    printer, status = Printer(), step.verdict.status
    left = printer.at(step.left) if step.starts_chain else "{}"
    parts: list[Part] = [
        Strong(f"Line {step.line}, {status}:") if is_marked else Label(f"Line {step.line}, {status}:"),
        " ",
        Math(f"{left} {_RELATIONS[step.relation]} {printer.at(step.right)}", large=True),
    ]
    if remarks := "; ".join(
        filter(None, [step.annotation, f"uses {', '.join(step.uses)}" * bool(step.uses)])
    ):
        parts.append(f" ({remarks})")
    if status == "refuted":
        parts += [". ", *_witness(step.verdict, step.claim)]
    return paragraph(*parts, f". {step.verdict.reason}" * bool(step.verdict.reason))


def of_derivation(derivation: Derivation, proof: bool = False) -> list[Line]:
    bad = derivation.first_bad
    if bad is None:
        lines = [heading(derivation.status, derivation.verdict.reason), claim(formula(derivation.conclusion))]
    else:
        lines = [heading(f"{derivation.status} at line {bad.line}")]
    lines += section("Steps", (_link(step, step is bad) for step in derivation.steps))
    lines += section("Given", (_named(name, formula(each)) for name, each in derivation.given.items()))
    lines += _sorts(derivation.verdict.statement)
    lines += [paragraph(Label("Note:"), f" {note}") for note in derivation.notes]
    if derivation.unused:
        lines.append(paragraph(Strong("Never needed:"), f" {', '.join(derivation.unused)}."))
    return lines + trusted(derivation.verdict.trusts)
