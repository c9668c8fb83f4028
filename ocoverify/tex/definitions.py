"""The commands that define commands and environments."""

from __future__ import annotations

from dataclasses import dataclass

from .engine import Engine, Meaning, Primitive, Primitives
from .lexing import END, braced, spelled, split_at_commas, tokenize, trimmed, unbraced
from .macros import PLAIN, Body, Macro, Origin, Parameter, compiled, literal, signature
from .stream import Fault
from .tree import Token

PRIMITIVES = Primitives()
_STAR_AND_SIZE = (Parameter("flag", ("*",)), Parameter("optional", ("[", "]")))
_XPARSE_VERBS = ("New", "Renew", "Provide", "Declare")


@dataclass(frozen=True)
class _Refusal:
    reason: str

    def __call__(self, engine: Engine, token: Token) -> None:
        raise Fault(self.reason)


def unusable(reason: str) -> Primitive:
    """A meaning comes back that makes each use of a command a fault."""
    return Primitive(_Refusal(reason), "command", "")


def _command_name(engine: Engine) -> str:
    name = engine.argument()
    if name and name[0].text == r"\csname":
        return "\\" + spelled(engine.expanded(name[1:-1]))
    return spelled(name)


def _may_define(engine: Engine, definer: str, name: str) -> bool:
    if "provide" in definer.lower():
        return not engine.is_defined(name)
    # LaTeX refuses a second \newcommand, and goes on with the first.
    old = engine.meanings.get(name)
    is_taken = isinstance(old, Macro) and old.origin is engine.origin
    is_sure = engine.origin in (Origin.AUTHOR, Origin.PREAMBLE) and not engine.is_mathjax
    return not (is_taken and is_sure and definer.lower().startswith(r"\new"))


@PRIMITIVES.add("global")
def _global(engine: Engine, token: Token) -> None:
    following = engine.next_unexpandable()
    engine.put_back([following])
    engine.is_global = isinstance(engine.meanings.get(following.text), Primitive)


@PRIMITIVES.add("def gdef edef xdef protected@edef protected@xdef")
def _def(engine: Engine, token: Token) -> None:
    is_global, engine.is_global = engine.is_global, False
    name = engine.take_solid().text
    parameters = _tex_parameters([each.text for each in engine.before_group() if each.text[0] != "%"])
    body = engine.argument()
    if token.text.endswith(("edef", "xdef")):
        body = engine.expanded(body)
    is_global |= token.text.endswith(("gdef", "xdef"))
    engine.define(name, Macro(parameters, compiled(body), engine.origin), is_global=is_global)


def _tex_parameters(texts: list[str]) -> tuple[Parameter, ...]:
    runs: list[list[str]] = [[]]
    for text in texts:
        if text == "#":
            runs.append([])
        else:
            runs[-1].append(text)
    parameters = [Parameter("prefix", tuple(runs[0]))] if runs[0] else []
    for run in runs[1:]:
        if run:
            parameters.append(Parameter("until", tuple(run[1:])) if run[1:] else PLAIN)
        elif parameters and parameters[-1] is PLAIN:
            parameters[-1] = Parameter("before group")
    return tuple(parameters)


@PRIMITIVES.add("let")
def _let(engine: Engine, token: Token) -> None:
    name = engine.take_solid().text
    engine.accept("=")
    _copy(engine, name, engine.take_solid().text)


@PRIMITIVES.add("LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy")
def _copy_command(engine: Engine, token: Token) -> None:
    _copy(engine, engine.name(), engine.name())


@PRIMITIVES.add("futurelet")
def _futurelet(engine: Engine, token: Token) -> None:
    name, first = engine.take_solid().text, engine.take_solid()
    if engine.peek() != END:
        _copy(engine, name, engine.peek())
    engine.put_back([first])


def _copy(engine: Engine, name: str, original: str) -> None:
    meaning: Meaning | None = engine.meaning_of(original)
    if meaning in (name, r"\undefined", r"\@undefined"):
        meaning = None
    engine.define(name, meaning)


def _latex_parameters(engine: Engine) -> tuple[Parameter, ...]:
    count = spelled(engine.optional() or []) or "0"
    default = engine.optional()
    if len(count) != 1 or count not in "0123456789":
        raise Fault("a macro must take 0 to 9 arguments")
    if default is None:
        return (PLAIN,) * int(count)
    return (Parameter("optional", ("[", "]"), literal(default)), *(PLAIN,) * (int(count) - 1))


@PRIMITIVES.add(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd"
    " algnewcommand algrenewcommand"
)
def _newcommand(engine: Engine, token: Token) -> None:
    engine.accept("*")
    name, parameters = _command_name(engine), _latex_parameters(engine)
    is_robust = "robust" in token.text.lower() or any(each is not PLAIN for each in parameters)
    macro = Macro(parameters, compiled(engine.argument()), engine.origin, is_robust)
    if _may_define(engine, token.text, name):
        engine.define(name, macro)


@PRIMITIVES.add("newcommandx renewcommandx providecommandx")
def _newcommandx(engine: Engine, token: Token) -> None:
    engine.accept("*")
    name, count = _command_name(engine), spelled(engine.optional() or [])
    defaults = {
        item[0].text: literal(unbraced(trimmed(trimmed(item[1:])[1:])))
        for item in split_at_commas(engine.optional() or [])
        if item
    }
    parameters = tuple(
        Parameter("optional", ("[", "]"), defaults[number]) if number in defaults else PLAIN
        for number in "123456789"
        if number <= count
    )
    macro = Macro(parameters, compiled(engine.argument()), engine.origin, is_robust=True)
    if _may_define(engine, token.text, name):
        engine.define(name, macro)


@PRIMITIVES.add(
    " ".join(f"{verb}{kind}DocumentCommand" for verb in _XPARSE_VERBS for kind in ("", "Expandable"))
)
def _document_command(engine: Engine, token: Token) -> None:
    name, specification, body = _command_name(engine), engine.argument(), engine.argument()
    meaning: Meaning
    try:
        meaning = Macro(
            signature(specification), compiled(body), engine.origin, "Expandable" not in token.text
        )
    except Fault as fault:
        meaning = unusable(f"{name} cannot be expanded: {fault}")
    if _may_define(engine, token.text, name):
        engine.define(name, meaning)


def _define_environment(
    engine: Engine, definer: str, name: str, parameters: tuple[Parameter, ...], opening: Body, closing: Body
) -> None:
    if _may_define(engine, definer, "\\" + name):
        engine.define("\\" + name, Macro(parameters, opening, engine.origin))
        engine.define("\\end" + name, Macro((), closing, engine.origin))
        if engine.origin is not Origin.STYLE:
            engine.assign("environment " + name, None)


@PRIMITIVES.add("newenvironment renewenvironment provideenvironment")
def _newenvironment(engine: Engine, token: Token) -> None:
    engine.accept("*")
    name, parameters = engine.expanded_name(), _latex_parameters(engine)
    opening, closing = compiled(engine.argument()), compiled(engine.argument())
    _define_environment(engine, token.text, name, parameters, opening, closing)


@PRIMITIVES.add(" ".join(f"{verb}DocumentEnvironment" for verb in _XPARSE_VERBS))
def _document_environment(engine: Engine, token: Token) -> None:
    name, specification = engine.expanded_name(), engine.argument()
    opening, closing = compiled(engine.argument()), compiled(engine.argument())
    if any(isinstance(part, int) for part in closing):
        # Its end may use the arguments, so its opening defines it.
        opening, closing = (r"\def", "\\end" + name, "{", *closing, "}", *opening), ()
    _define_environment(engine, token.text, name, signature(specification, name), opening, closing)


@PRIMITIVES.add("NewEnviron RenewEnviron")
def _environ(engine: Engine, token: Token) -> None:
    name, parameters = engine.expanded_name(), _latex_parameters(engine)
    opening = tuple(len(parameters) if part == r"\BODY" else part for part in compiled(engine.argument()))
    closing = compiled(engine.optional() or [])
    _define_environment(engine, token.text, name, (*parameters, Parameter("body", (name,))), opening, closing)


@PRIMITIVES.add("DeclareMathOperator")
def _operator(engine: Engine, token: Token) -> None:
    star = ("*",) if engine.accept("*") else ()
    name = _command_name(engine)
    body = (r"\operatorname", *star, *literal(braced(engine.argument(), token.place)))
    engine.define(name, Macro((), body, engine.origin, is_robust=True))


@PRIMITIVES.add("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
def _paired_delimiter(engine: Engine, token: Token) -> None:
    has_body, has_sides = "X" in token.text, token.text.endswith("PP")
    name = _command_name(engine)
    parameters = _latex_parameters(engine) if has_body else (PLAIN,)
    before = engine.argument() if has_sides else []
    left, right = (engine.argument() or tokenize(".") for _ in range(2))
    after = engine.argument() if has_sides else []
    inside = engine.argument() if has_body else tokenize("#1")
    whole = compiled([*before, *tokenize(r"\left"), *left, *inside, *tokenize(r"\right"), *right, *after])
    shift = len(_STAR_AND_SIZE)
    body = tuple(part + shift if isinstance(part, int) else part for part in whole)
    engine.define(name, Macro((*_STAR_AND_SIZE, *parameters), body, engine.origin, is_robust=True))


@PRIMITIVES.add("g@addto@macro appto gappto")
def _append(engine: Engine, token: Token) -> None:
    name, addition = engine.name(), literal(engine.argument())
    old = engine.meanings.get(name, None if engine.is_defined(name) else Macro((), (), engine.origin))
    if isinstance(old, Macro):
        engine.spend(len(old.body), token)
        engine.define(name, old._replace(body=old.body + addition), is_global=token.text != r"\appto")
