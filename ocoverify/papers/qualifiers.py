"""What the words and the conditions around a formula say, as statements."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import S

from ..errors import InputError
from ..kernel.sorts import INT, PROP, REAL, VEC
from ..language.nodes import Expr, Variable, call, entry, forall, implies, norm, sort_of
from ..language.trees import bind, free_symbols, spine
from ..language.vocabulary import convex_set, projection
from ..latex.declarations import Declaration, filled
from ..latex.expectations import moved
from ..latex.layout import Condition
from ..latex.lexicon import NUMBER, VECTOR, letter_of
from ..latex.notation import Range
from ..latex.reader import Reader, under
from ..latex.relations import related
from ..latex.syntax import Node
from ..reading.conventions import parts_of
from .cues import analysed
from .document import Document
from .facts import DERIVED
from .outline import Formula
from .phrases import Phrase
from .roles import ASSUMING, Mention
from .scopes import Scopes
from .stating import Qualifiers, is_update


def said_by(phrase: Phrase, reader: Reader, scopes: Scopes) -> list[Expr]:
    """Return what a phrase declares. A function has its properties on the set where it is defined."""
    said = [_signed(name, sign, phrase, reader, scopes) for name in phrase.names for sign in phrase.signs]
    said += [_trend(reader.value(name), phrase.trend) for name in phrase.names if phrase.trend]
    if phrase.floor and phrase.is_partial and _is_constrained(reader, scopes):
        raise InputError("it is not said over which set the value is least")
    if phrase.floor:
        said.append(_everywhere(phrase.names[0], ">=", reader.value(phrase.floor), reader, scopes))
    if phrase.comparison and phrase.comparison[0] in ("in", "between"):
        said += _within(phrase, reader, scopes)
    elif phrase.comparison and phrase.comparison[0] == "length":
        vector = reader.grouping.group(phrase.names[0])
        if reader.view.has_general_norm() or reader.meaning.kinds.of(vector) != VECTOR:
            raise InputError("it is not said which norm is meant")
        said.append(related(norm(reader.meaning.vector(vector)), "<=", reader.value(phrase.comparison[1])))
    elif phrase.comparison:
        (relation, other), name = phrase.comparison, reader.value(phrase.names[0])
        if (
            relation != "=="
            and not name.is_Symbol
            and sort_of(spine(name)[0]) != (INT, REAL)
            and not name.has(norm)
        ):
            raise InputError("a bound on what may be a vector may be on its norm")
        said.append(related(name, relation, reader.value(other)))
    for declaration in phrase.declarations:
        word, slots = declaration.word, dict(declaration.slots)
        if word == "minimiser" and "f" not in slots:
            said.append(_minimises_the_objective(reader.value(slots["x"]), reader, scopes))
            continue
        if word == "independent" and not all(_is_random(x, reader) for x in slots.values()):
            raise InputError("it may say only that a constant does not depend on something")
        domain = (
            scopes.domain_of(slots["f"]) if "f" in slots and word not in ("gradient", "subgradient") else None
        )
        slots = {"V": domain, **slots} if domain else slots
        if word == "minimiser" and "V" not in slots and _is_constrained(reader, scopes):
            raise InputError("it is not said over which set")
        if word == "Lipschitz" and domain and slots["V"] == domain:
            del slots["V"]  # it extends from its domain to the whole space, with the same constant
        if word.endswith("convex") and "V" in slots and "mathbb" not in str(slots["V"]):
            said.append(reader.declaration(Declaration("convex set", {"V": slots["V"]})))  # as the word says
        said.append(reader.declaration(declaration._replace(slots=slots)))
    return said


def _within(phrase: Phrase, reader: Reader, scopes: Scopes) -> list[Expr]:
    """Return that a value is in a set, or that all the values of a function are in an interval."""
    assert phrase.comparison is not None
    name, other, group = phrase.names[0], phrase.comparison[1], reader.grouping.group
    if phrase.ceiling:
        among = Node("interval", "[[", (group(other), group(phrase.ceiling)), span=phrase.ceiling.span)
    else:
        among = reader.grouping.side("in", other)
    if not reader.meaning.is_function(element := group(name)):
        return [reader.meaning.link(element, "in", among)]
    if not among.is_a("interval", "[["):
        raise InputError("the values of a function are read only in a closed interval")
    ends = zip((">=", "<="), map(reader.meaning.scalar, among.parts), strict=True)
    return [_everywhere(name, relation, end, reader, scopes) for relation, end in ends]


def _everywhere(name: Node, relation: str, bound: Expr, reader: Reader, scopes: Scopes) -> Expr:
    """Return that all values of a function have a bound, where it is defined."""
    function, domain = reader.meaning.function(reader.grouping.group(name)), scopes.domain_of(name)
    takes = sort[0] if isinstance(sort := sort_of(function), tuple) else VEC
    if takes not in (VEC, REAL):
        raise InputError("a bound on all values is read only for a function of a point")
    point, holds = Variable("_x", takes), VECTOR if takes == VEC else NUMBER
    is_whole = domain is None or "mathbb" in str(domain)
    among = () if is_whole else (reader.meaning.set(reader.grouping.side("in", domain), holds),)  # type: ignore[arg-type]
    return bind(forall, point, among, related(call(function, point), relation, bound))


def _signed(name: Node, sign: str, phrase: Phrase, reader: Reader, scopes: Scopes) -> Expr:
    """Return the sign of a number, or of a function that the phrase says more of and on no set."""
    own = [x for x in phrase.declarations if x.slots.get("f") == name]
    if own and not any("V" in x.slots for x in own):
        return _everywhere(name, sign, S.Zero, reader, scopes)
    return related(reader.value(name), sign, S.Zero)


def _throughout(conditions: Sequence[Range | Expr], body: Expr) -> Expr:
    """Return a statement for all values in its ranges, with a bound on a round as a condition."""
    for each in reversed(conditions):
        is_bound = isinstance(each, Range) and each.variable.sort == INT and len(each[1]) == 1
        body = (
            bind(forall, each.variable, (), implies(each.membership, body))
            if is_bound
            else under([each], body)
        )
    return body


def _trend(value: Expr, relation: str) -> Expr:
    """Return how a sequence of numbers goes on from each entry."""
    if not (isinstance(value, entry) and value.args[0].is_Symbol and value.args[1].is_Symbol):
        raise InputError("only a sequence is read as increasing or decreasing")
    return related(entry(value.args[0], moved(value.args[1], 1)), relation, value)


def _is_constrained(reader: Reader, scopes: Scopes) -> bool:
    has_set = any(isinstance(x.as_stated, convex_set | projection) for x in scopes.context.facts)
    view = reader.view.section if reader.view.here.has("whole space", "named") else reader.view
    return has_set or view.has("minima", "constrained")


def _minimises_the_objective(point: Expr, reader: Reader, scopes: Scopes) -> Expr:
    """Return what "x is a minimiser" says, where the text has one function, and a set only to project on."""
    said = [x.as_stated for x in scopes.context.facts if x.kind != DERIVED]
    symbols = {x for each in said for x in free_symbols(each) if isinstance(sort_of(x), tuple)}
    functions = [x for x in symbols if sort_of(x)[0] != INT or isinstance(sort_of(x)[1], tuple)]
    functions = [x for x in functions if not x.name.startswith("grad_")]
    functions = [x for x in functions if sort_of(x)[1] != PROP and not x.name.startswith("Pi_")]
    sets = _sets_of_the_method(scopes)
    if len(functions) != 1 or sort_of(functions[0]) != (VEC, REAL) or sets[1:]:
        raise InputError("it is not said what the point minimises")
    if reader.view.nearby.has("objective", "maximised"):
        raise InputError("the optimum may be a maximum")
    if not sets and _is_constrained(reader, scopes):
        raise InputError("it is not said over which set")
    return filled("minimiser", {"x": point, "f": functions[0], **dict(zip("V", sets, strict=False))})


def _sets_of_the_method(scopes: Scopes) -> list[Expr]:
    """Return those onto which the updates in force project."""
    updates = (x for x in scopes.context.facts if x.defines and is_update(x.as_stated))
    said = (y for x in updates for each in (x.as_stated, *x.notation) for y in parts_of(each))
    return [*dict.fromkeys(x.args[2] for x in said if isinstance(x, projection))]


def meaning_of(phrase: Phrase) -> list[tuple[Formula, list[Condition]]]:
    """Return each formula of a property's definition, with its ranges. All of it must be understood."""
    assert phrase.meaning is not None
    said = analysed(phrase.meaning, is_assumption=True)
    if not all(x.is_plain and x.role in ASSUMING and isinstance(x.subject, Formula) for x in said.mentions):
        raise InputError("the definition of a property is read only in part")
    return [(x.subject, [*said.conditions, *x.conditions]) for x in said.mentions]  # type: ignore[misc]


def _is_random(tree: Node, reader: Reader) -> bool:
    name = reader.grouping.group(tree)
    is_usual = letter_of(name).stem in ("X", "Y", "Z", "xi", "zeta")
    return name.kind == "name" and (is_usual or reader.view.has(letter_of(name), "random"))


def qualifiers_of(
    conditions: Sequence[Condition],
    tests: Sequence[Mention],
    reader: Reader,
    scopes: Scopes,
    document: Document,
) -> Qualifiers:
    """Return the ranges of some conditions, and the statements of some "if"."""
    variables, ranges, tested = [], [], []
    for condition in conditions:
        for each in reader.condition(condition):
            is_one = scopes.context.is_inductive and not any(atom.kind == "dots" for atom in condition.atoms)
            if isinstance(each, Range) and (
                condition.kind == "all" or (each.variable.sort == INT and not is_one)
            ):
                variables.append(each.variable)
            ranges.append(each.membership if isinstance(each, Range) else each)
    for mention in tests:
        subject = mention.subject
        if isinstance(subject, Phrase) and not subject.is_regular and not scopes.is_stating:
            raise InputError("a condition is read only in part")
        if isinstance(subject, Phrase) and subject.meaning:
            for formula, ranges_of in meaning_of(subject):
                with reader.within(ranges_of) as own:
                    tested.append(_throughout(own, reader.statements(formula.statements)))
            continue
        ranged = [
            x for each in getattr(subject, "formulas", ()) if not each.is_relation for x in each.conditions
        ]
        with reader.within([*mention.conditions, *ranged]) as own:
            is_phrase = isinstance(subject, Phrase)
            parts = said_by(subject, reader, scopes) if is_phrase else [reader.statements(subject.statements)]  # type: ignore[arg-type, union-attr]
        tested += [_throughout(own, part) for part in parts]
    groups = (variables, ranges, tested, reader.taken()[0])
    return Qualifiers(*(tuple(x for x in document.settled(each) if x is not S.true) for each in groups))
