"""Letters and signs that are operators: projections, divergences, gradients and the like."""

from __future__ import annotations

import re
from abc import abstractmethod
from dataclasses import replace

from .kinds import Kinds, has_capital
from .lexicon import MATRIX, ROUNDS, SET, Letter, letter_of
from .means import Means
from .operators import Parts
from .ranges import arguments_of, foreign, set_of
from .syntax import Node, joined, over, quoted
from .uses import bare, bracketed, font_of, is_counting, items_of, lone_letter, only_factor, script_of

_PROJECTION = re.compile("Pi|[Pp]roj")
_OF_MATRICES = ("diag", "Diag", "rank", "span", "ker")


class NamedOperators(Means):
    """The part of `Grouping` that reads them."""

    @abstractmethod
    def letter(self, factor: Node, parts: Parts) -> Node: ...

    def named_operator(self, factor: Node, parts: Parts) -> Node | None:
        """Return what a letter starts if it is an expectation, a projection or the like."""
        base, following = factor.parts[0], parts[0] if parts else None
        is_bracketed = bracketed(following) is not None
        if operator := self.operator_of(base, following):
            return self.mean(operator, factor, parts)
        if re.fullmatch("(O|o|Omega|Theta)(_tilde)?", base.text) and bracketed(following, "((", "[["):
            return foreign("an order of growth with no constant", joined("group", [factor, parts.popleft()]))
        if base.text in ("tr", "Tr", "trace", "Trace", "logdet") and base.style:
            return self.function(factor, parts)
        if base.text in ("diag", "Diag") and len(items := [*arguments_of(following)]) == 1:
            inside = self.group(items[0])
            if Kinds(self.view).of(inside) != MATRIX and not has_capital(inside) and len(parts[0].parts) < 3:
                brackets, *scripts = parts.popleft().parts
                return self.scripted(Node("diagonal", "", (inside,), span=over([factor, brackets])), scripts)
        if base.text in _OF_MATRICES and base.style:
            return self.swallowing("a function of a matrix", factor, parts)
        if base.text == "d" and base.style == "upright":
            return self.swallowing("a differential", factor, parts)
        under = script_of(factor, "sub")
        if under is None or not is_bracketed:
            return None
        if _PROJECTION.fullmatch(base.text) or base.text == "P":
            return self.projected(factor, parts)
        if base.text in ("B", "D", "Delta") and len(factor.parts) == 2:
            return self.divergence(factor, under, parts)
        if base.text.lower() == "prox" and len(factor.parts) > 2:
            return foreign("this operator", joined("group", [factor, parts.popleft()]))
        if base.text.lower() == "prox":
            return self.at_a_point("prox", factor, parts, self.group(under))
        return None

    def at_a_point(self, kind: str, factor: Node, parts: Parts, subject: Node, *more: Node) -> Node:
        brackets = parts.popleft()
        arguments = tuple(map(self.group, arguments_of(brackets)))
        value = Node(kind, "", (subject, *arguments, *more), span=over([factor, brackets.parts[0]]))
        return self.scripted(
            value if len(arguments) == 1 else foreign("this operator", value), [*brackets.parts[1:]]
        )

    def projected(self, factor: Node, parts: Parts) -> Node | None:
        """Return the projection that a factor starts. Its norm's matrix stands above or after the set."""
        under, above = script_of(factor, "sub"), script_of(factor, "sup")
        if under is None or not parts or bracketed(parts[0]) is None or len(factor.parts) > 2 + bool(above):
            return None
        among, *weight = *items_of(under), *filter(None, [above])
        letter = next(iter((only_factor(among) or among).parts), among)
        is_set = letter.style == "script" or self.view.has(Letter(letter.text), SET)
        if len(weight) > 1 or not (
            _PROJECTION.fullmatch(factor.parts[0].text) or (is_set and only_factor(among))
        ):
            return None
        if (
            weight
            and is_counting(weight[0], self.view)
            and not script_of(only_factor(weight[0]) or under, "sub")
        ):
            return None  # it is a product up to that
        subject = set_of(among, self.group, self.view)
        return self.at_a_point("projection", factor, parts, subject, *map(self.group, weight))

    def divergence(self, factor: Node, under: Node, parts: Parts) -> Node | None:
        """Return the Bregman divergence of a function that has marks, as in B_{\\psi_t}(x, y)."""
        generator, points = only_factor(under), [*arguments_of(parts[0], "((")]
        if len(points) != 2 or not generator or generator.parts[0].kind != "letter":
            return None
        name, operations = self.name(generator)
        if operations or any(x.kind == "such that" for x in name.parts):
            return None
        if not self.view.may_generate(letter_of(name)):
            return None
        if len(generator.parts) == 1 and not name.style and factor.parts[0].text != "Delta":
            return None  # it may have a definition of its own
        brackets, *scripts = parts.popleft().parts
        value = Node("bregman", "", (name, *map(self.group, points)), span=over([factor, brackets]))
        return self.scripted(value, scripts)

    def derivative(self, factor: Node, parts: Parts) -> Node:
        """Return a gradient or a subdifferential. A lone nabla is a name for a vector."""
        base, scripts = factor.parts[0], factor.parts[1:]
        under = script_of(factor, "sub")
        is_of_letter = bool(parts) and parts[0].kind == "factor" and parts[0].parts[0].kind == "letter"
        is_name = not parts or (under is not None and is_counting(under, self.view) and not is_of_letter)
        transposes = [x for x in scripts if x.is_a("suplabel", "transpose") or str(x) in ("^T", "^{T}")]
        is_row = transposes and (under or not is_of_letter)
        if base.kind == "nabla" and (is_name or is_row):
            scripts = tuple(
                Node("suplabel", "transpose", span=x.span) if x in transposes else x for x in scripts
            )
            return self.letter(
                factor.having(replace(base, kind="letter", text="grad", style="bold"), *scripts), parts
            )
        arguments = list(arguments_of(parts[1], "((")) if is_of_letter and len(parts) > 1 else []
        stems = [getattr(self.stem_of(x), "text", None) for x in arguments]
        variable = (bare(under) or under).text if under is not None else ""
        position = stems.index(variable) if variable and stems.count(variable) == 1 else None
        is_partial = position is None and lone_letter(under) in ("i", "j") and len(arguments) == 1
        power = str(script_of(factor, "sup")) if base.kind == "nabla" and len(arguments) == 1 else ""
        is_hessian = power in ("2", "-2")
        if base.kind == "nabla" and is_of_letter and not arguments and not scripts:
            name, operations = self.name(parts[0])
            if (
                name.parts
                and name.text in ("f", "F", "ell")
                and not bracketed(parts[1] if len(parts) > 1 else None)
            ):
                self.doubts.append(f"the gradient of {quoted(name)} has no point, and was read as any vector")
                whole = Node(
                    "name", f"nabla_{name.text}", name.parts, "bold", over([factor, parts.popleft()])
                )
                return self.scripted(whole, operations)
        if not arguments or len(scripts) > (position is not None) + is_partial + is_hessian + len(transposes):
            return self.swallowing("this derivative", factor, parts)
        if lone_letter(script_of(parts[0], "sup")) in ROUNDS:  # nobody means the gradient of a power by it
            letter = parts[0].parts[0]
            self.view.note((f"{letter.text}^()", font_of(letter)), "iterate")
        name, operations = self.name(parts.popleft())
        brackets = parts.popleft()
        call = Node("call", "", (name, *map(self.group, arguments)), span=over([name, brackets.parts[0]]))
        is_gradient = base.kind == "nabla" or is_partial
        kind = "hessian" if is_hessian else "gradient" if is_gradient else "subdifferential"
        value = Node(kind, "" if position is None else str(position), (call,), span=over([factor, call]))
        if operations or any(x.kind == "such that" for x in name.parts) or (is_partial and is_hessian):
            value = foreign("this derivative", value)
        elif is_partial and under:
            value = Node("coordinate", "", (value, self.group(under)), span=value.span)
        elif power == "-2":
            value = Node("power", "", (value, Node("number", "-1")), span=value.span)
        return self.scripted(value, [*transposes, *brackets.parts[1:]])

    def stem_of(self, argument: Node) -> Node | None:
        factor = only_factor(argument)
        return factor.parts[0] if factor and factor.parts else None
