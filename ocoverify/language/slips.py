"""Notation that has a meaning in the language, but hardly the one that its author had in mind."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping

import sympy

from ..errors import InputError
from . import nodes
from .functions import VOCABULARY
from .names import GREEK, spelt_out
from .nodes import Expr
from .sorts import INT, PROP, REAL, Sort, result_of
from .trees import BINDERS, Budget, free_names, free_symbols, opened

_GREEK_REALS = sorted({*GREEK.values(), "eps", "lam"} - {"tau", "ell"})
_NAME_OF_A_REAL = re.compile(f"([a-cp-qu-z]|{'|'.join(_GREEK_REALS)})[_0-9']*")
_WORD = re.compile(f"(?!({'|'.join(GREEK.values())})\\b)[A-Za-z][a-z]")
_NUMBER_SYSTEM = re.compile(
    r"(NN?|ZZ?|QQ?|RR?)(_?(0|plus|pos))?|(?i:nat|naturals?0?|int|integer|real|rationals?)"
)


def _parts(expr: Expr, budget: Budget) -> Iterator[Expr]:
    with budget:
        yield expr
        for arg in expr.args:
            yield from _parts(arg, budget)


def may_mean_an_interval(name: str, limits: tuple[Expr, ...]) -> bool:
    """Whether `forall(..., (name, low, high))` looks like a statement about reals."""
    return limits == (0, 1) or _NAME_OF_A_REAL.fullmatch(spelt_out(name)) is not None


def check_binders(tree: Expr, declared: Mapping[str, str]) -> None:
    """Refuse `Sum(a_t, (t, 1, T))`, whose terms are all one, and `forall(x**2 <= x, (x, 0, 1))`."""
    for binder in [part for part in _parts(tree, Budget()) if isinstance(part, BINDERS)]:
        variable, limits, body = opened(binder)
        name, is_range = variable.name, len(limits) == 2
        if is_range or not _NAME_OF_A_REAL.fullmatch(spelt_out(name)):
            for other in sorted(free_names(body)):
                stem, *subscripts = other.rstrip("'").split("_")
                if stem and name in subscripts:
                    raise InputError(
                        f"{other} is one name, which does not change with {name}; "
                        f"write {stem}[{name}] for a sequence, or rename it"
                    )
        if not is_range or variable.sort == INT:
            continue
        is_unclear = isinstance(binder, nodes.Quantifier) and may_mean_an_interval(name, limits)
        if variable.sort or (is_unclear and declared.get(name) != INT and not _counts(name, body)):
            raise InputError(
                f"the range ({name}, low, high) holds only integers; write `{name} in [low, high]` for "
                f"an interval of reals, or `({name}: integer, low, high)` if integers are meant"
            )


def _counts(name: str, body: Expr) -> bool:
    """Whether the name is part of an index or of a limit."""
    for part in _parts(body, Budget()):
        is_index = isinstance(part, nodes.entry | nodes.unit)
        places = part.args[-1:] if is_index else part.args[1:] if isinstance(part, sympy.Tuple) else ()
        if any(name in free_names(place) for place in places):
            return True
    return False


def is_number_system(name: str, sort: Sort) -> bool:
    """Whether an arbitrary set would be taken for the natural numbers or the like."""
    return sort in ((REAL, PROP), (INT, PROP)) and _NUMBER_SYSTEM.fullmatch(name) is not None


def check_names(sorts: Mapping[str, Sort]) -> None:
    for name, sort in sorts.items():
        if (spelt := spelt_out(name)) != name and spelt in sorts:
            raise InputError(f"both {name} and {spelt} are used; write one name in one way")
        if is_number_system(name, sort):
            raise InputError(
                f"{name} would be an arbitrary set; a name is real unless it is listed in `integers`, "
                "and a bound is written `n >= 0`. If it is a set of your own, give it another name"
            )


def check_words(tree: Expr, new_sorts: Mapping[str, Sort]) -> None:
    """Refuse `increasing(f)` and `convx(f)`, which as arbitrary predicates would say nothing."""
    words = {name for name, sort in new_sorts.items() if result_of(sort) == PROP and _WORD.match(name)}
    for part in _parts(tree, Budget()) if words else ():
        head = part.args[0] if isinstance(part, nodes.call) else None
        if isinstance(head, nodes.Variable) and head.name in words and not head.sort and not head.serial:
            raise not_a_word(head.name)


def not_a_word(name: str) -> InputError:
    near = difflib.get_close_matches(name, VOCABULARY, n=1, cutoff=0.8)
    advice = (
        f"is it {near[0]}?" if near else f"write the condition out, or `x in {name}` for an arbitrary set"
    )
    return InputError(f"{name}(...) is not a statement, as {name} is no word of the claim language; {advice}")


def check_euler(claim: Expr, given: list[Expr]) -> None:
    """Refuse `e**x` and `log(e)` where nothing says where e lies, so that it could be negative."""
    e, parts = sympy.Symbol("e"), list(_parts(claim, Budget()))
    is_base = any(
        (type(part) is sympy.log or (type(part) is sympy.Pow and not part.exp.is_Rational))
        and part.args[0] == e
        for part in parts
    )
    if not is_base or e not in free_symbols(claim) or any(e in free_symbols(h) for h in given):
        return
    if not any(isinstance(part, sympy.Rel) and {*part.args} == {e, sympy.S.Zero} for part in parts):
        raise InputError(
            "e is an ordinary name, so write exp(x) or exp(1) for Euler's number; "
            "if e is a variable, give a hypothesis such as e > 0"
        )


def caveats(claim: Expr, given: list[Expr]) -> Iterator[str]:
    """Names that a counterexample may have treated more freely than their author meant."""
    in_claim = free_names(claim)
    rounds = {
        opened(part)[0].name.rstrip("'") for part in sympy.preorder_traversal(claim) if _has_range(part)
    }
    for symbol in sorted(set().union(*map(free_symbols, (claim, *given))), key=str):
        name, sort = symbol.name, nodes.sort_of(symbol)
        if (name, sort) == ("e", REAL):
            yield "e is an ordinary name; Euler's number is exp(1)"
        elif name in ("E", "Var", "Cov", "Pr") and isinstance(sort, tuple) and sort[0] in (INT, REAL):
            yield f"{name} is an arbitrary function of a number, and has nothing to do with probability"
        elif name.endswith("'") and isinstance(sort, tuple) and sort[0] != INT:
            yield f"{name} is an arbitrary function; `gradient(h, f, x)` says that h is a derivative"
        elif sort == INT and name in rounds - in_claim:
            yield f"the hypotheses are about one {name}; for all, write forall(..., ({name}, low, high))"


def _has_range(expr: Expr) -> bool:
    return isinstance(expr, BINDERS) and len(opened(expr)[1]) == 2
