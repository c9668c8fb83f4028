"""A twin of a learner, whose code sees other values under some names. The user's objects stay as they are.

No stand-in can answer `len(x)`, `float(S)` or `np.zeros(d)`, so the twin calls other functions there. Code
that the twin does not reach meets the stand-ins with the usual functions, and is refused.
"""

import builtins
import copy
import sys
from abc import ABCMeta
from collections.abc import Callable
from functools import cache, cached_property, partial
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ..online.domain import Domain
from ..online.learner import OnlineAlgorithm
from ..online.losses import Loss
from ..online.regularizers import Regularizer
from ..online.shared import is_own_module, packages_of
from ..online.watching import attributes

_PLAIN = frozenset({float, int, bool, str, type(None)})
_NEVER = (Domain, Loss, Regularizer, BaseException)  # the tracer asks for their exact types
_SPECIAL_METHODS = ("__init__", "__post_init__", "__call__")
_CACHED = type(cache(len))
_LIBRARY = "ocoverify.online."


class Rebinder:
    """Maps a value to what the twin sees for it. `replaced` returns a substitute, or the value itself.

    `called` maps the name of a built-in type to a function, which stands for it only where it is called.
    """

    def __init__(self, learner: Any, replaced: Callable[[Any], Any], called: dict[str, Any]) -> None:
        self._replaced, self.called = replaced, called
        self._packages = packages_of(learner)
        self._twins: dict[int, tuple[Any, Any]] = {}  # each original is kept, so that its id stays its own
        self._originals: dict[type, type] = {}
        self._builtins = {
            **vars(builtins),
            "__import__": lambda *args, **named: self(__import__(*args, **named)),
        }

    def __call__(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if id(value) not in self._twins:
            self._keep(value, value)  # which ends any cycle through containers
            twin = self._replaced(value)
            self._keep(value, self._twin(value) if twin is value else twin)
        return self._twins[id(value)][1]

    def _keep(self, value: Any, twin: Any) -> Any:
        self._twins[id(twin)] = (twin, twin)
        self._twins[id(value)] = (value, twin)
        return twin

    def _is_rebound(self, module: Any) -> bool:
        return is_own_module(module, self._packages)

    def _twin(self, value: Any) -> Any:
        kind = type(value)
        if value is super:
            return self._super
        if value is isinstance:
            return self._isinstance
        if isinstance(value, ModuleType):
            return _Module(value, self)
        if kind is FunctionType:
            module = str(value.__globals__.get("__name__"))
            return self._function(value) if self._is_rebound(module) or module.startswith(_LIBRARY) else value
        if kind is _CACHED and self._is_rebound(value.__module__):
            return self(value.__wrapped__)
        if kind is MethodType:
            is_same = isinstance(value.__self__, _NEVER)
            return value if is_same else MethodType(self(value.__func__), self(value.__self__))
        if kind is partial:
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if kind is staticmethod or kind is classmethod:
            return kind(self(value.__func__))
        if kind is property:
            return property(self(value.fget), value.fset, value.fdel)
        if kind is cached_property:
            return cached_property(self(value.func))
        if isinstance(value, type):
            return self._class(value)
        return self._object(value)

    def _function(self, function: FunctionType) -> FunctionType:
        code, old = function.__code__, function.__closure__ or ()
        cells = {name: cell for name, cell in zip(code.co_freevars, old, strict=True) if name != "__class__"}
        new = [cell for cell in cells.values() if id(cell) not in self._twins]
        for cell in new:
            self._keep(cell, CellType())
        space = function.__globals__
        if not isinstance(self._twins.get(id(space), (None, None))[1], _Globals):
            self._keep(space, _Globals(space, self))
        closure = tuple(self._twins.get(id(cell), (cell, cell))[1] for cell in old)
        twin = self._keep(function, FunctionType(code, self(space), function.__name__, None, closure))
        twin.__defaults__, twin.__kwdefaults__ = self(function.__defaults__), self(function.__kwdefaults__)
        twin.__dict__, twin.__module__ = vars(function), function.__module__
        for cell in new:
            if cell != CellType():
                self(cell).cell_contents = self(cell.cell_contents)
        return twin

    def _class(self, kind: type) -> type:
        """Return a subclass that overrides each method with its twin."""
        bases = [
            base
            for base in kind.__mro__
            if self._is_rebound(base.__module__) or issubclass(base, OnlineAlgorithm)
        ]
        has_hooks = type(kind) not in (type, ABCMeta) or any("__init_subclass__" in vars(x) for x in bases)
        if not bases or has_hooks or issubclass(kind, _NEVER):
            return kind
        members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
        names = {name for base in bases for name in vars(base)}
        changed = {
            name: twin
            for name in sorted(names)
            if (not name.startswith("__") or name in _SPECIAL_METHODS)
            and (twin := self(members[name])) is not members[name]
        }
        if not changed:
            return kind
        metaclass: Any = type(kind)
        subclass = metaclass(
            kind.__name__, (kind,), {**changed, "__slots__": (), "__module__": kind.__module__}
        )
        self._originals[subclass] = kind
        return subclass

    def _object(self, value: Any) -> Any:
        kind = type(value)
        if kind in (tuple, list, dict) or (isinstance(value, tuple) and hasattr(kind, "_make")):
            old = list(value.values() if kind is dict else value)
            new = list(map(self, old))
            if kind not in (tuple, list, dict):
                return self(kind)._make(new)
            if all(a is b for a, b in zip(old, new, strict=True)):
                return value
            return dict(zip(value, new, strict=True)) if kind is dict else kind(new)
        is_record = self._is_rebound(kind.__module__) and type(kind) in (type, ABCMeta)
        if not (is_record or isinstance(value, OnlineAlgorithm | SimpleNamespace)) or isinstance(
            value, _NEVER
        ):
            return value
        if (twin := copy.copy(value)) is value:
            return value
        self._keep(value, twin)
        if self(kind) is not kind:
            object.__setattr__(twin, "__class__", self(kind))
        for name, part in attributes(value).items():
            if self(part) is not part:
                object.__setattr__(twin, name, self(part))
        return twin

    def _super(self, *arguments: Any) -> Any:
        if not arguments:
            frame = sys._getframe(1)
            arguments = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
        return _Super(super(self._originals.get(arguments[0], arguments[0]), *arguments[1:]), self)

    def _isinstance(self, value: Any, kinds: Any) -> bool:
        if isinstance(kinds, tuple):
            return any(self._isinstance(value, kind) for kind in kinds)
        if hasattr(kinds, "__args__") and not isinstance(kinds, type):
            return self._isinstance(value, kinds.__args__)
        return self.called.get("isinstance", isinstance)(value, self._originals.get(kinds, kinds))


class _Globals(dict[str, Any]):
    """A module's names as a twin reads them. What the twin assigns stays here."""

    def __init__(self, space: dict[str, Any], rebinder: Rebinder) -> None:
        super().__init__(
            {name: space[name] for name in ("__name__", "__package__", "__spec__") if name in space}
        )
        self["__builtins__"], self.space, self.rebinder = rebinder._builtins, space, rebinder

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.space

    def get(self, name: str, default: Any = None) -> Any:
        """Return the module's own value, so that a search of what the twin reaches finds it."""
        return super().get(name, self.space.get(name, default))

    def __missing__(self, name: str) -> Any:
        if name in self.space:
            return self.rebinder(self.space[name])
        value, frame = vars(builtins)[name], sys._getframe(1)
        is_called = frame.f_code.co_code[frame.f_lasti + 1] & 1  # how LOAD_GLOBAL marks a call
        if isinstance(value, type) and is_called and name in self.rebinder.called:
            return self.rebinder.called[name]
        return self.rebinder(value)


class _Module:
    def __init__(self, module: ModuleType, rebinder: Rebinder) -> None:
        self.__module, self.__rebinder = module, rebinder

    def __getattr__(self, name: str) -> Any:
        return self.__rebinder(getattr(self.__module, name))


class _Super:
    def __init__(self, parent: Any, rebinder: Rebinder) -> None:
        self.parts = parent, rebinder

    def __getattribute__(self, name: str) -> Any:
        parent, rebinder = object.__getattribute__(self, "parts")
        found = getattr(parent, name)
        return MethodType(rebinder(found.__func__), found.__self__) if type(found) is MethodType else found
