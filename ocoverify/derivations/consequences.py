"""The inequalities that declarations supply: proved lemmas, at the points that occur."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, product

from ..kernel.normal import Poly, normal, poly
from ..kernel.terms import (
    INT,
    ONE,
    REAL,
    VEC,
    ZERO,
    Term,
    function,
    zero_of,
)
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict
from ..lemmas import convexity, dual_norms, gradients, jensen, norms, optimality
from ..provers import auto
from ..provers.logic import applied, conjuncts, instance, new_variable
from ..provers.matching import Occurrences
from ..provers.sums.laws import series_in
from .frames import Frame, is_light, normal_head
from .words import as_step, by_name, solved_for

# Their definitions are what one would use. The other words say something only through a lemma.
_USED_AS_DEFINED = ("subgradient", "lipschitz", "diameter", "minimizes", "conjugate")
_SECONDS_FOR_A_BOUND = 0.5
Facts = Iterator[Theorem | None]


def _each(frame: Frame, word: str, of: Term | None = None) -> list[dict[str, Term]]:
    """The arguments of each declaration with this word, by name, and only of the function `of` if given."""
    found = (by_name(word, each.arguments) for each in frame.declared(word))
    return [each for each in found if of is None or normal(each["f"]) is normal(of)]


def _first_order(frame: Frame) -> Facts:
    for at in _each(frame, "gradient"):
        f, tangent = at["f"], {"d": at["g"], "x": at["x"]}
        for convex in _each(frame, "convex", f):
            if theorem := frame.cite(convexity.gradient_is_subgradient, **convex, **tangent):
                frame.declare("subgradient", (at["g"], f, at["x"], convex["V"]), theorem)
        for u in _others(frame.arguments_of(f), at["x"]):
            for strong in _each(frame, "strongly_convex", f):
                yield frame.cite(convexity.above_tangent, **strong, **tangent, u=u)
            for smooth in _each(frame, "smooth", f):
                yield frame.cite(convexity.below_parabola, **smooth, **tangent, u=u)
    for at in _each(frame, "subgradient"):
        for u, strong in product(
            _others(frame.arguments_of(at["f"]), at["x"]), _each(frame, "strongly_convex", at["f"])
        ):
            yield frame.cite(convexity.above_subgradient, **at | strong, u=u)
        for lipschitz in _each(frame, "lipschitz", at["f"]):
            yield frame.cite(convexity.subgradient_bounded, **at | lipschitz)


def _gradient_bounds(frame: Frame) -> Facts:
    """The lemmas ask for the whole space and its usual norm, so they apply only to such declarations."""
    for at in _each(frame, "gradient"):
        f, tangent = at["f"], {"d": at["g"], "x": at["x"]}
        for lipschitz in _each(frame, "lipschitz", f):
            yield frame.cite(gradients.gradient_bounded, **lipschitz, **tangent)
        for smooth in _each(frame, "smooth", f):
            for least in _each(frame, "minimizes", f):
                yield frame.cite(gradients.gradient_below_gap, **smooth, **tangent, u=least["x"])
            for other in _each(frame, "gradient", f) if _each(frame, "convex", f) else ():
                if _is_in_sight(frame, at["g"], other["g"]):
                    yield frame.cite(gradients.cocoercivity, **smooth, **tangent, e=other["g"], y=other["x"])


def _is_in_sight(frame: Frame, first: Term, second: Term) -> bool:
    """Tell whether two gradients differ, and the focus has one of them."""
    return normal(first) is not normal(second) and bool(
        {normal(first), normal(second)} & {*frame.names(first.sort)}
    )


def _others(points: Sequence[Term], x: Term) -> list[Term]:
    return [u for u in points if normal(u) is not normal(x)]


def _chords(frame: Frame) -> Facts:
    """The definition of convexity, where one point in sight lies between two others."""
    for declaration in frame.declared("convex", "strongly_convex", "smooth"):
        points = frame.arguments_of(declaration.arguments[0])
        for (x, y), middle in product(combinations(points, 2), points):
            if middle not in (x, y) and (weight := _ratio(middle - y, x - y)) is not None:
                yield _opened(frame, declaration.theorem, (x, y, weight))


def _means(frame: Frame) -> Facts:
    for convex in _each(frame, "convex"):
        for point in frame.arguments_of(convex["f"]):
            for series in series_in(point):
                low, high, each = series.args
                if low is ONE and series.sort == VEC and normal(series / high) is point:
                    yield frame.cite(jensen.mean_jensen, **convex, x=each, T=high)


def _projections(frame: Frame) -> Facts:
    for at in _each(frame, "projection"):
        for u in _others(frame.points(at["V"].sort[0]), at["y"]):
            yield frame.cite(convexity.projection_angle, **at, u=u)
            yield frame.cite(convexity.projection_closer, **at, u=u)


def _minimisers(frame: Frame) -> Facts:
    for declaration in frame.declared("minimizes"):
        at = by_name("minimizes", declaration.arguments)
        x, step = at["x"], as_step(at["f"])
        for u in _others(frame.points(at["f"].sort[0]), x):
            if step is None:
                yield _opened(frame, conjuncts(declaration.theorem)[-1], [u])
            for strong in _each(frame, "strongly_convex", at["f"]):
                yield frame.cite(convexity.above_subgradient, **strong, g=zero_of(x.sort), x=x, u=u)
            if step is None:
                continue
            values = {**step, "V": at["V"], "x": x, "u": u}
            if "f" not in step:
                nothing = function(new_variable("y", at["f"].sort[0]), ZERO)
                yield frame.cite(optimality.proximal_step, **values | {"f": nothing, "a": ONE})
                continue
            slopes = [g["g"] for g in _each(frame, "gradient", step["f"]) if normal(g["x"]) is normal(x)]
            yield from (frame.cite(optimality.first_order_optimality, **values, d=d) for d in slopes)
            if not slopes and _each(frame, "convex", step["f"]):
                yield frame.cite(optimality.proximal_step, **values)


def _triangles(frame: Frame) -> Facts:
    for declaration in frame.declared("is_norm"):
        triangle, scaling, _ = conjuncts(declaration.theorem)
        lengths = frame.arguments_of(declaration.arguments[0])
        for x, y in combinations(lengths, 2):
            for first, second in product((x, -x), (y, -y)):
                if normal(first + second) in lengths:
                    yield instance(triangle, first, second)
                    yield from (instance(scaling, -ONE, v) for v in (x, y) if -v in (first, second))


def _norms(frame: Frame) -> Facts:
    for declaration in frame.declared("is_norm"):
        (norm,), scaling = declaration.arguments, conjuncts(declaration.theorem)[1]
        lengths = frame.arguments_of(norm)
        for x in lengths:
            yield frame.cite(norms.norm_nonnegative, N=norm, x=x)
        for x, y in combinations(lengths, 2):
            for small, large in ((x, y), (y, x)):
                if (ratio := _ratio(large, small)) is not None:
                    yield instance(scaling, ratio, small)
                    break
    for declaration in frame.declared("dual_norm"):
        dual, norm = declaration.arguments
        for g, x in product(frame.arguments_of(dual), frame.arguments_of(norm)):
            yield frame.cite(dual_norms.holder_both_ways, N=norm, Nd=dual, g=g, x=x)
            for lam in _curvatures(frame):
                yield frame.cite(dual_norms.young_both_ways, N=norm, Nd=dual, g=g, x=x, lam=lam)
        for g in frame.arguments_of(dual):
            yield frame.cite(dual_norms.dual_nonnegative, N=norm, Nd=dual, g=g)


def _curvatures(frame: Frame) -> list[Term]:
    """How strongly convex each function is, with its weight in the step that minimises it, if any."""
    steps = [as_step(at["f"]) or {} for at in _each(frame, "minimizes") if at["x"].sort == VEC]
    found = []
    for strong in _each(frame, "strongly_convex"):
        weights = [step["a"] for step in steps if "f" in step and step["f"] is normal_head(strong["f"])]
        found += [normal(weight * strong["lam"]) for weight in weights or [ONE]]
    return list(dict.fromkeys(found))


def _ratio(multiple: Term, vector: Term) -> Term | None:
    """A product of numbers and names a with multiple = a * vector."""
    for (big, c), (small, d) in product(poly(multiple).terms.items(), list(poly(vector).terms.items())[:1]):
        scalars = [atom for atom in big if atom not in small]
        if all(atom.sort != VEC for atom in scalars):
            ratio = Poly.of(*scalars, times=c / d).term()
            if normal(ratio * vector) is normal(multiple):
                return ratio
    return None


def _instances(frame: Frame) -> Facts:
    """Statements about all points, at the points in sight."""
    hidden = {
        part.conclusion
        for each in frame.declarations.values()
        if each.word not in _USED_AS_DEFINED
        for part in conjuncts(each.theorem)
    }
    occurrences = Occurrences(frame.focus)
    for fact in list(frame.known.values()):
        formula = fact.conclusion
        if formula.op == "forall" and formula.args[0].sort[0] != INT and formula not in hidden:
            # To say that a bound is the least is to speak of every other bound, which no function marks.
            is_least = formula.args[0].sort[0] == REAL and not is_light(formula.args[0])
            for values in [(x,) for x in frame.names(REAL)] if is_least else occurrences.instances(formula):
                yield _opened(frame, fact, values)
    for declaration in frame.declared("diameter", "lipschitz"):
        of = declaration.arguments[0]
        points = frame.points(of.sort[0]) if declaration.word == "diameter" else frame.arguments_of(of)
        for pair in combinations(points, 2):
            yield (bound := _opened(frame, declaration.theorem, pair))
            if bound and declaration.word == "diameter":
                yield frame.cite(
                    convexity.squares_in_order, **dict(zip("ab", bound.conclusion.args, strict=True))
                )


def _least_bounds(frame: Frame) -> Facts:
    """A supremum is within the bound that the step asks for, if each of its values is."""
    comparisons = [formula for formula in frame.focus if formula.op in ("le", "eq")]
    for fact in list(frame.known.values()):
        if fact.conclusion.op != "forall" or fact.conclusion.args[0].sort[0] != REAL:
            continue
        body = fact.conclusion.args[0](c := new_variable("c", REAL))
        if body.op != "implies" or [part.op for part in body.args] != ["forall", "le"]:
            continue
        ends = [normal(end) for end in body.args[1].args if c not in end.free]
        bounds = (solved_for(end, each) for end in ends for each in comparisons)
        for bound in (bound for bound in bounds if bound is not None):
            special = instance(fact, bound)
            search = partial(auto.prove, list(frame.known.values()), special.conclusion.args[0], auto.NORMAL)
            if premise := auto.within(_SECONDS_FOR_A_BOUND, search):
                yield applied(special, premise)


def _opened(frame: Frame, theorem: Theorem, values: Sequence[Term]) -> Theorem | None:
    """A universal statement at these values, if its premises are known and nothing else is quantified."""
    formula = theorem.conclusion
    if formula.op == "forall" and values:
        return _opened(frame, instance(theorem, values[0]), values[1:])
    if formula.op == "implies":
        premise = frame.show(formula.args[0])
        return premise and _opened(frame, applied(theorem, premise), values)
    return theorem if is_light(formula) else None


_RULES: tuple[Callable[[Frame], Facts], ...] = (
    _first_order,
    _gradient_bounds,
    _chords,
    _means,
    _projections,
    _minimisers,
    _instances,
    _least_bounds,
    _triangles,
)


def supply(frame: Frame) -> None:
    for rule in _RULES:
        for fact in rule(frame):
            frame.derive(fact)
    # What strong convexity says is in terms of norms that the step itself may not mention.
    frame.focus += [normal(fact.conclusion) for fact in frame.derived]
    for fact in _norms(frame):
        frame.derive(fact)


def cite_by_name(frame: Frame, verdict: Verdict, names: frozenset[Term]) -> None:
    """A user's lemma, with its variables standing for those of the same name and its index for each round."""
    variables = verdict.statement.variables
    same = {x.value: x for x in variables}
    rounds = [x for x in variables if x.sort == INT and x not in names]
    if any(x not in names and x not in rounds for x in variables) or len(rounds) > 1:
        return
    for index in frame.rounds if rounds else [ZERO]:
        frame.derive(frame.cite(verdict, **same | {x.value: index for x in rounds}))
