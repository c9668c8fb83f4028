"""Typed terms of higher-order logic over integers, reals and the vectors of one space R^dim.

Equal terms are one object, so `is` and `==` both compare structure. Bound variables are de Bruijn
indices, so substitution cannot capture them, and a lambda applied to an argument is reduced at once.
Every operation is total: 1/0 is 0, and other partial ones take some fixed value outside their domain.
`meaning.py` adds the conditions under which a user's statement never meets such a value.
"""

from __future__ import annotations

import threading
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, wraps
from typing import Any, TypeAlias, TypeVar

from flint import fmpq, fmpz

from ..errors import InputError, LimitError
from ..language.sorts import INT, PROP, REAL, VEC, Sort
from ..limits import tick
from ..memory import check_memory

MAX_DEPTH, MAX_SUBSTITUTED, MAX_DIMENSION = 120, 100_000, 10_000

REAL_FUNCTIONS = (
    *("exp", "log", "sqrt", "xlogx", "cosh", "sinh", "tanh"),
    *("gamma", "loggamma", "digamma", "trigamma"),
)
_SIGNATURES: dict[str, tuple[tuple[Sort, ...], Sort]] = {
    **dict.fromkeys(REAL_FUNCTIONS, ((REAL,), REAL)),
    "floor": ((REAL,), INT),
    "pi": ((), REAL),
    "dim": ((), INT),
    "zero": ((), VEC),
    "unit": ((INT,), VEC),  # the standard basis, for indices 1 to dim
    "inner": ((VEC, VEC), REAL),
    "norm": ((VEC,), REAL),
    "det": (((VEC, VEC),), REAL),  # of a linear map
    "le": ((REAL, REAL), PROP),
    "lt": ((REAL, REAL), PROP),
    "not": ((PROP,), PROP),
    "implies": ((PROP, PROP), PROP),
}


class KernelError(InputError):
    """A term is ill-formed, or a rule does not apply."""


def require(condition: bool, message: str) -> None:
    if not condition:
        raise KernelError(message)


class Frozen:
    """A value that only the kernel builds and that nobody changes."""

    __slots__ = ()

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError(f"only the kernel can build a {type(self).__name__}")

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    __delattr__ = __setattr__

    @classmethod
    def _build(cls, **fields: object) -> Any:
        built = object.__new__(cls)
        for name, value in fields.items():
            object.__setattr__(built, name, value)
        return built


class Term(Frozen):
    __slots__ = ("__weakref__", "args", "cache", "depth", "free", "key", "loose", "op", "sort", "value")
    op: str
    args: tuple[Term, ...]
    value: Any  # a number, the name of a variable or of a lambda's argument, or a de Bruijn index
    sort: Sort
    free: frozenset[Term]
    loose: frozenset[tuple[int, Sort]]  # indices that no lambda inside this term binds
    depth: int
    key: int  # orders terms alike in every process
    cache: dict[object, Any]

    def __add__(self, other: Operand) -> Term:
        return make("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return make("add", other, self)

    def __neg__(self) -> Term:
        return number(-self.value) if self.op == "number" else make("mul", -1, self)

    def __sub__(self, other: Operand) -> Term:
        return self + -as_term(other)

    def __rsub__(self, other: Operand) -> Term:
        return as_term(other) + -self

    def __mul__(self, other: Operand) -> Term:
        return make("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return make("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return self * as_term(other) ** -1

    def __rtruediv__(self, other: Operand) -> Term:
        return as_term(other) * self**-1

    def __pow__(self, other: Operand) -> Term:
        return make("pow", self, other)

    def __le__(self, other: Operand) -> Term:
        return make("le", self, other)

    def __lt__(self, other: Operand) -> Term:
        return make("lt", self, other)

    def __ge__(self, other: Operand) -> Term:
        return make("le", other, self)

    def __gt__(self, other: Operand) -> Term:
        return make("lt", other, self)

    def __invert__(self) -> Term:
        return make("not", self)

    def __call__(self, argument: Operand, *more: Operand) -> Term:
        applied = make("apply", self, argument)
        return applied(*more) if more else applied

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value")

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self.op, self.args, self.value, self.sort)

    def __repr__(self) -> str:
        if self.op in ("number", "var"):
            return str(self.value)
        return f"#{self.value}" if self.op == "bound" else f"{self.op}({', '.join(map(repr, self.args))})"


Operand: TypeAlias = "Term | int | Fraction | fmpq"
_Result = TypeVar("_Result")
_interned: weakref.WeakValueDictionary[object, Term] = weakref.WeakValueDictionary()
_interning = threading.Lock()
_recent: deque[Term] = deque(maxlen=50_000)  # keeps short-lived terms, and what is cached on them, for reuse


def cached(function: Callable[[Term], _Result]) -> Callable[[Term], _Result]:
    """Remember a function's result on the term itself, so that the two are freed together."""

    @wraps(function)
    def lookup(term: Term) -> _Result:
        if function not in term.cache:
            term.cache[function] = function(term)
        return term.cache[function]

    return lookup


def fits(sort: Sort, wanted: Sort) -> bool:
    if sort == wanted or (sort == INT and wanted == REAL):
        return True
    return type(sort) is type(wanted) is tuple and sort[0] == wanted[0] and fits(sort[1], wanted[1])


def _is_sort(sort: object) -> bool:
    if isinstance(sort, tuple):
        return len(sort) == 2 and all(map(_is_sort, sort))
    return sort in (INT, REAL, VEC, PROP)


def _common(sorts: list[Sort]) -> Sort | None:
    """The narrowest of `sorts` that they all fit."""
    distinct = set(sorts)
    return next((wide for wide in distinct if all(fits(sort, wide) for sort in distinct)), None)


def _sort_of(op: str, args: tuple[Term, ...]) -> Sort | None:
    """The sort of an operation's result, or None if it does not take these arguments."""
    sorts = [arg.sort for arg in args]
    if op in _SIGNATURES:
        wanted, result = _SIGNATURES[op]
        return result if len(sorts) == len(wanted) and all(map(fits, sorts, wanted)) else None
    common = _common(sorts)
    match op, sorts:
        case "add", _ if common in (INT, REAL, VEC):
            return common
        case ("mul", _) | ("abs", [_]) | ("max" | "min", [_, _]) if common in (INT, REAL):
            return common
        case "mul", _ if sorts.count(VEC) == 1 and set(sorts) <= {INT, REAL, VEC}:
            return VEC
        case "pow", [base, _] if common in (INT, REAL):
            return base if is_natural(args[1]) else REAL
        case "and" | "or", _ if set(sorts) <= {PROP}:
            return PROP
        case "eq", [_, _] if common not in (None, PROP):
            return PROP
        case "apply", [(domain, result), argument] if fits(argument, domain):
            return result
        case "forall" | "exists", [(_, "statement")] if args[0].op == "lambda":
            return PROP
        case "sum", ["integer", "integer", ("integer", "integer" | "real" | "vector" as result)]:
            return result
        case "product", ["integer", "integer", ("integer", "integer" | "real" as result)]:
            return result
        # if(test, then, else); table(i, first, ..., last) is entry i, and the nearer end outside the list.
        case ("if", ["statement", _, _]) | ("table", ["integer", _, *_]):
            return entry if (entry := _common(sorts[1:])) in (INT, REAL, VEC) else None
    return None


def build(op: str, args: tuple[Term, ...], value: Any = None, sort: Sort | None = None) -> Term:
    """The one constructor. It reads `value` and `sort` only for leaves and lambdas."""
    label: object = None
    if op == "number":
        require(type(value) is fmpq and not args, "a number must be rational")
        label, sort = (int(value.p), int(value.q)), INT if value.q == 1 else REAL
    elif op in ("var", "bound", "lambda"):
        label = value
        require(type(value) is int and value >= 0 if op == "bound" else type(value) is str, "a bad label")
        require(_is_sort(sort) and len(args) == (op == "lambda"), "a bad variable or lambda")
    else:
        value = sort = None
    if op == "lambda":
        assert sort is not None
        sort = (sort[0], args[0].sort)
    identity = (op, args, label, sort)
    if (term := _interned.get(identity)) is not None:
        return term

    require(all(type(arg) is Term for arg in args), "the arguments of a term must be terms")
    if sort is None and (sort := _sort_of(op, args)) is None:
        raise KernelError(f"{op} cannot be applied to {', '.join(str(arg.sort) for arg in args)}")
    if op == "apply" and args[0].op == "lambda":
        tick()
        return _open(args[0].args[0], args[1])
    loose: frozenset[Any] = frozenset({(value, sort)} if op == "bound" else ())
    free: frozenset[Term] = frozenset()
    depth = 0
    for arg in args:
        loose = loose | arg.loose if loose else arg.loose
        free = arg.free if free <= arg.free else free | arg.free
        depth = max(depth, arg.depth)
    if depth >= MAX_DEPTH:
        raise LimitError(f"a term is nested more than {MAX_DEPTH} deep")
    if op == "lambda":
        require(_is_sort(sort) and all(s == sort[0] for i, s in loose if i == 0), "a bound variable's sort")
        loose = frozenset((i - 1, s) for i, s in loose if i > 0)
    # Python gives -1 and -2 one hash.
    head = hash((label, value.p == -1)) if op == "number" else _checksum(op, label, sort)
    key = hash((head, *[arg.key for arg in args]))
    term = Term._build(
        op=op, args=args, value=value, sort=sort, loose=loose, depth=depth + 1, key=key, cache={}
    )
    object.__setattr__(term, "free", frozenset({term}) if op == "var" else free)
    check_memory()
    _recent.append(term)
    with _interning:
        return _interned.setdefault(identity, term)


@lru_cache(maxsize=4096)
def _checksum(*head: object) -> int:
    """Unlike the hash of a string, it is the same in every process."""
    return zlib.crc32(ascii(head).encode())


def make(op: str, *args: Operand) -> Term:
    return build(op, tuple([arg if type(arg) is Term else number(arg) for arg in args]))


def number(value: Any) -> Term:
    require(isinstance(value, (int, fmpq, fmpz, Fraction)), "a number must be exact")
    exact = fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else fmpq(value)
    return build("number", (), exact)


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else number(operand)


def is_natural(term: Term) -> bool:
    return term.op == "number" and term.sort == INT and term.value >= 0


def var(name: str, sort: Sort = REAL) -> Term:
    return build("var", (), name, sort)


def fresh(name: str, sort: Sort, *avoid: Term) -> Term:
    """A variable that is free in none of `avoid`."""
    taken = {variable.value for term in avoid for variable in term.free}
    while name in taken:
        name += "'"
    return var(name, sort)


def _rebuilt(term: Term, touches: Callable[[Term, int], bool], leaf: Callable[[Term, int], Term]) -> Term:
    """Replace leaves. Both callbacks are told how many lambdas have been entered."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(part: Term, level: int) -> Term:
        if not touches(part, level):
            return part
        if not part.args:
            return leaf(part, level)
        if (part, level) not in done:
            if len(done) > MAX_SUBSTITUTED:
                raise LimitError(f"a substitution would rebuild more than {MAX_SUBSTITUTED:,} terms")
            args = tuple([visit(arg, level + (part.op == "lambda")) for arg in part.args])
            done[part, level] = build(part.op, args, part.value, part.sort)
        return done[part, level]

    return visit(term, 0)


def _reaches_out(term: Term, level: int) -> bool:
    return any(index >= level for index, _ in term.loose)


def shifted(term: Term, by: int) -> Term:
    """The same term moved under `by` more lambdas."""
    return _rebuilt(term, _reaches_out, lambda bound, _: build("bound", (), bound.value + by, bound.sort))


def _open(body: Term, argument: Term) -> Term:
    return _rebuilt(
        body,
        _reaches_out,
        lambda bound, level: shifted(argument, level) if bound.value == level else shifted(bound, -1),
    )


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables, all at once."""
    for variable, value in values.items():
        require(variable.op == "var" and not value.loose, "only a variable can be replaced, by a whole term")
        require(fits(value.sort, variable.sort), f"{variable.value} must be of sort {variable.sort}")
    return _rebuilt(term, lambda part, _: not part.free.isdisjoint(values), lambda leaf, _: values[leaf])


def function(variable: Term, body: Operand) -> Term:
    """The function that maps `variable` to `body`."""
    body = as_term(body)
    require(variable.op == "var" and not body.loose, "a function binds a variable in a whole term")
    body = _rebuilt(
        body, lambda part, _: variable in part.free, lambda _, level: build("bound", (), level, variable.sort)
    )
    return build("lambda", (body,), variable.value, (variable.sort, body.sort))


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct part once, the term itself first. Parts under a lambda may have loose indices."""
    seen, pending = {term}, [term]
    while pending:
        yield (part := pending.pop())
        pending += (new := [arg for arg in dict.fromkeys(part.args) if arg not in seen])
        seen.update(new)


def forall(*parts: Term) -> Term:
    """forall(x, y, body)"""
    return make("forall", function(parts[0], forall(*parts[1:]))) if len(parts) > 1 else parts[0]


def exists(*parts: Term) -> Term:
    return make("exists", function(parts[0], exists(*parts[1:]))) if len(parts) > 1 else parts[0]


def implies(*parts: Term) -> Term:
    """implies(a, b, c) says that a implies that b implies c."""
    return make("implies", parts[0], implies(*parts[1:])) if len(parts) > 1 else parts[0]


def all_of(*parts: Term) -> Term:
    return parts[0] if len(parts) == 1 else make("and", *parts)


def any_of(*parts: Term) -> Term:
    return parts[0] if len(parts) == 1 else make("or", *parts)


def equal(left: Operand, right: Operand) -> Term:
    return make("eq", left, right)


def between(low: Operand, middle: Term, high: Operand) -> Term:
    return all_of(middle >= low, middle <= high)


def zero_of(sort: Sort) -> Term:
    return ZERO_VECTOR if sort == VEC else ZERO


TRUE, FALSE = all_of(), any_of()
ZERO, ONE, ZERO_VECTOR, DIM, PI = number(0), number(1), make("zero"), make("dim"), make("pi")
