"""The links of a formula in a paper, as statements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

from sympy import S

from ..errors import InputError
from ..language.from_sympy import SympyImporter
from ..language.nodes import Expr, Notion, entry, forall, member
from ..language.translate import to_statement
from ..language.trees import conjunction, free_symbols, opened
from ..language.vocabulary import minimizes
from ..latex.lexicon import View
from ..latex.random_names import RandomNames, at_one_time
from ..latex.reader import Link, Reader
from ..latex.relations import DEFINING, related, termwise
from ..latex.syntax import OutOfScope, Unreadable
from ..reading.conventions import parts_of
from ..tex.tree import Place
from .document import Document
from .facts import Context
from .grammar import REASONS
from .infinite_steps import as_agreed
from .outline import Formula

ANY_RESULT = ""  # what a step cites when its sentence names a result in words, as "the descent lemma" does
# Beside an order of growth, "=" goes one way only.
_ORDER_OF = re.compile(r"(?<![A-Za-z])(?:[Oo]|\\Omega|\\Theta)\W*(?:\\left|\\[bB]ig+l?)?\(")


@dataclass(eq=False)
class Step:
    """One link of a display, and all that may be used to prove it."""

    place: Place
    view: View
    link: Link | None = None
    problem: Unreadable | None = None  # why there is no link
    role: str = "step"  # or "assumed", or "goal"
    notation: tuple[Expr, ...] = ()
    doubts: list[str] = field(default_factory=list)  # about how it was read
    is_marked: bool = False  # it is written as a definition
    starts_chain: bool = True
    context: Context = field(default_factory=Context)
    cited: tuple[str, ...] = ()
    hints: frozenset[str] = frozenset()  # the keys of `grammar.REASONS` that the words beside it give
    values: tuple[Expr, ...] = ()  # equations such as y == x[t] with which its sentence applies something
    unclear: str = ""  # why the words around it may say more than was read
    random: RandomNames | None = None  # once they are marked in it, if it is about chance

    @property
    def claim(self) -> Expr:
        assert self.link is not None
        return self.link.claim


def hints_in(text: str) -> frozenset[str]:
    """Return the reasons that some words give."""
    said = text.lower().replace("-", " ")
    return frozenset(reason for reason, pattern in REASONS.items() if re.search(rf"\b(?:{pattern})", said))


def steps_of(formula: Formula, view: View, document: Document) -> Iterator[Step]:
    """Yield each link of a formula. One that cannot be read does not stop the others."""
    statement, reader = formula.statements[0], Reader(view, document.names)
    for position in range(1, len(statement.sides)) if len(formula.statements) == 1 else [0]:
        side = statement.sides[position]
        place = side.atoms[0].place if side.atoms else formula.place
        try:
            links = reader.links(statement, position) if position else reader.conditional(formula.statements)
            assumed, doubts = reader.taken()
            links = [x._replace(claim=termwise(x.claim)) if len(statement.sides) == 2 else x for x in links]
            notation, links = document.settled(assumed), [_settled(link, document) for link in links]
            links = [as_agreed(link, view, document.names) for link in links]
            if formula.display:
                _require_one_time(links, place, document)
                to_statement(conjunction(*(link.claim for link in links)), notation)
        except InputError as error:
            reader.taken()
            is_placed = isinstance(error, Unreadable)
            problem = error if is_placed else Unreadable(place, document.names.as_written(str(error)))
            yield Step(place, view, problem=problem)  # type: ignore[arg-type]
            continue
        for link in (link for link in links if link.claim is not S.true):
            link = turned_round(link) if side.relation == "=:" else link
            if isinstance(link.claim, forall) and opened(link.claim)[0].name == "point":
                link = link._replace(claim=related(link.left, "==", link.right))  # as f(x) = ... would be
            step = Step(
                place, view, link, notation=notation, doubts=doubts, is_marked=side.relation in DEFINING
            )
            step.hints = hints_in(side.note)
            step.starts_chain = position < 2 or len(links) > 1
            yield step


def turned_round(link: Link) -> Link:
    """Return an equation with its right side first, where a definition has its name."""
    return link._replace(claim=related(link.right, "==", link.left))


def _require_one_time(links: Sequence[Link], place: Place, document: Document) -> None:
    try:
        at_one_time([link.claim for link in links], [], document.names)
    except InputError as error:
        raise OutOfScope(place, str(error)) from None


def _settled(link: Link, document: Document) -> Link:
    if link.claim.is_Relational and link.claim.args == (link.left, link.right):
        (claim,) = document.settled([link.claim])
        left, right = claim.args
    else:
        left, right, claim = document.settled([link.left, link.right, link.claim])
    return link._replace(left=left, right=right, claim=claim)


def ends_of(steps: Sequence[Step], document: Document) -> Iterator[tuple[Expr, Sequence[Step]]]:
    """Yield the relation between the ends of each stretch of a chain that points one way, and its links.

    A stretch ends at a link that is not read or turns back. One that goes on from round t to a power or a sum
    is also given up to there, as it then unrolls itself.
    """
    if any(step.starts_chain for step in steps[1:]):
        return
    links = [step.link for step in steps if step.link]
    is_member = (
        len(links) == len(steps) > 1 and links[0].relation == "in" and isinstance(links[0].claim, Notion)
    )
    is_member = is_member and not _is_a_closed_form(steps)
    if is_member and {link.relation for link in links} <= {"in", "=="}:
        for end, link in enumerate(links[1:], 2):
            yield document.settled([SympyImporter().adopt(member(links[0].left, link.right))])[0], steps[:end]
    stretch: list[Step] = []
    for step in (*steps, None):
        goes_on = step is not None and _relation_of([*stretch, step])
        if stretch[1:] and (not goes_on or _unrolls(stretch, step)):
            first, last = stretch[0].link, stretch[-1].link
            assert first is not None and last is not None
            yield related(first.left, _relation_of(stretch), last.right), stretch
        stretch = [*stretch, step] if step and goes_on else [step] if step and _relation_of([step]) else []


def across_unread(formula: Formula, steps: Sequence[Step], document: Document) -> Step | None:
    """Return the link between the ends of a chain that points one way, if its links do not say that."""
    statement = formula.statements[0]
    first, *later = statement.sides
    relations = {side.relation for side in later}
    if (
        len(formula.statements) > 1
        or len(steps) != len(later)
        or len(later) < 2
        or (all(x.link for x in steps) and not _is_a_closed_form(steps))
    ):
        return None
    if not (relation := _joint(relations)) or _ORDER_OF.search(str(statement.whole)):
        return None
    ends = replace(statement, sides=[first, replace(later[-1], relation=relation)])
    found = list(steps_of(replace(formula, statements=[ends]), steps[0].view, document))
    return found[0] if len(found) == 1 and found[0].link and found[0].claim.is_Relational else None


def _is_a_closed_form(steps: Sequence[Step]) -> bool:
    """Tell whether a chain is like x = argmin ... = y, whose links say only that x and y are minimisers."""
    first, last = steps[0].claim, steps[-1].claim
    return isinstance(first, minimizes) and isinstance(last, minimizes)


def _joint(relations: Set[str]) -> str:
    orders = (order for order in (("<", "<=", "=="), (">", ">=", "==")) if relations <= {*order})
    return next((relation for order in orders for relation in order if relation in relations), "")


def _relation_of(steps: Sequence[Step]) -> str:
    """Return how the ends of some links are related, or nothing if they need not be."""
    return _joint({step.link.relation if step.link and not step.claim.has(Notion) else "" for step in steps})


def _unrolls(stretch: Sequence[Step], step: Step | None) -> bool:
    """Tell whether a link leaves a sequence that the chain has just led back to, at an earlier round."""
    if not (step and step.link and stretch[0].link):
        return False
    first, before, after = (
        {x for x in parts_of(side) if isinstance(x, entry) and free_symbols(x.args[1])}
        for side in (stretch[0].link.left, step.link.left, step.link.right)
    )
    return any(x.args[0] == y.args[0] for x in first - before for y in before - first - after)
