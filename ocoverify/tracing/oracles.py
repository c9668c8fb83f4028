"""Stand-ins for losses and the domain, which pass each call of a learner to an oracle."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
import sympy

from ..errors import InputError
from ..online.domain import Domain
from ..online.domains import Box, Reals, Simplex
from ..online.losses import Loss
from ..online.regularizers import Entropy, Euclidean
from .numbers import DIMENSION, is_zero
from .places import Place, current_place, place_of

_ON_A_BOX = {"lower": -1, "upper": 1, "sides": 2, "centre": 0}  # of [-1, 1]^d


class Oracle(ABC):
    """Answers a learner's calls, and refuses what it cannot follow."""

    refusal: InputError | None = None
    is_general = False  # whether it follows more than linear steps
    domain: str | None = None
    diameter: Any = None
    is_diameter_read = False
    test_of_identity: Place | None = None  # a line that may ask whether two arrays are one

    @abstractmethod
    def subgradient(self, key: Any, x: Any) -> Any: ...

    @abstractmethod
    def play(self, x: Any) -> Any: ...

    @abstractmethod
    def minimise(
        self, losses: dict[Any, Any], linear: Any, centre: Any, weight: Any, bregman: bool
    ) -> Any: ...

    @abstractmethod
    def number(self, value: Any) -> Any: ...

    @abstractmethod
    def complaint(self, action: str) -> str: ...

    @abstractmethod
    def formula(self, value: sympy.Expr) -> Any:
        """Return a number as the learner is to see it."""

    def filled(self, entry: sympy.Expr) -> Any:
        self.refuse("reads a vector of V")

    def value(self, key: Any, x: Any) -> Any:
        self.refuse("uses the value of a loss")

    def project_in(self, A: Any, y: Any) -> Any:
        self.refuse("reads V.project_in")

    def entropic_step(self, direction: Any, centre: Any) -> Any:
        self.refuse("uses the entropy")

    def error(self, action: str, place: Place | None) -> InputError:
        return InputError(self.complaint(action) + ("" if place is None else f"\n{place.quoted()}"))

    def refuse(self, action: str, place: Place | None = None) -> NoReturn:
        self.refusal = self.refusal or self.error(action, place or current_place())
        raise self.refusal

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around the learner's code. A refusal stands even if that code catches it."""
        try:
            yield
        except (TypeError, AttributeError, ValueError, ArithmeticError, LookupError, AssertionError) as error:
            if self.refusal is not None:
                raise self.refusal from None
            if isinstance(error, InputError):
                raise
            raise self.error(f"fails with {type(error).__name__}: {error}", place_of(error)) from error
        if self.refusal is not None:
            raise self.refusal


class AnyRegularizer(Euclidean):
    """Return a regularizer that stands for every 1-strongly convex one in `worst_case`.

    In a run on numbers it is the Euclidean regularizer. It takes no parameters.

    Returns
    -------
    AnyRegularizer
        A regularizer for any learner that takes one. `worst_case` then needs `divergence`.

    Examples
    --------
    >>> import ocoverify as ov
    >>> learner = ov.OMD(0.5, ov.AnyRegularizer())
    >>> round(ov.worst_case(learner, T=4, divergence=0.5).upper, 3)
    2.0
    """

    def __init__(self) -> None:
        super().__init__()

    def __repr__(self) -> str:
        return "AnyRegularizer()"


class _Arbitrary:
    """Stands for every loss or every set. `hasattr` may not say no, as some of those would say yes."""

    oracle: Oracle
    noun: str

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "free_symbols":  # `is_sympy` asks for that
            raise AttributeError(name)
        self.oracle.refuse(f"reads {self.noun}.{name}")


@Loss.register
class TracedLoss(_Arbitrary):
    """A nonnegative combination, {key: weight}, of the adversary's losses, each keyed by its round."""

    noun = "loss"
    __array_ufunc__ = None  # So that a NumPy number times a loss reaches __rmul__.

    def __init__(self, oracle: Oracle, weights: dict[Any, Any], is_shifted: bool = False) -> None:
        """It `is_shifted` if a number was added to it, which only its value would show."""
        self.oracle, self.weights, self.is_shifted = oracle, weights, is_shifted

    def subgradient(self, x: Any) -> Any:
        answers = ((self.oracle.subgradient(key, x), c) for key, c in self.weights.items())
        parts = [g if c is sympy.S.One else g * c for g, c in answers]
        return sum(parts[1:], parts[0]) if parts else x * 0

    def value(self, x: Any) -> Any:
        if self.is_shifted or len(self.weights) != 1:
            self.oracle.refuse("uses the value of a loss")
        ((key, c),) = self.weights.items()
        return self.oracle.value(key, x) if c is sympy.S.One else self.oracle.value(key, x) * c

    __call__ = value

    def __add__(self, other: Any) -> "TracedLoss":
        if isinstance(other, numbers.Real):
            return self if other == 0 else type(self)(self.oracle, self.weights, True)
        if not isinstance(other, TracedLoss):
            self.oracle.refuse(f"adds a {type(other).__name__} to a loss")
        weights = dict(self.weights)
        for t, c in other.weights.items():
            weights[t] = weights[t] + c if t in weights else c
        return type(self)(self.oracle, weights, self.is_shifted or other.is_shifted)

    def __mul__(self, factor: Any) -> "TracedLoss":
        scale = self.oracle.number(factor)
        weights = {t: c * scale for t, c in self.weights.items() if not is_zero(scale)}
        return type(self)(self.oracle, weights, self.is_shifted)

    def __truediv__(self, divisor: Any) -> "TracedLoss":
        return self * (1 / self.oracle.number(divisor))

    __radd__, __rmul__ = __add__, __mul__


@Domain.register
class TracedDomain(_Arbitrary):
    """The adversary's set."""

    noun = "V"

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle

    def __repr__(self) -> str:
        return "an arbitrary convex set" if self.oracle.domain is None else f"the {self.oracle.domain}"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "oracle":
            raise AttributeError(name)
        oracle = self.oracle
        if name == "dimension":
            return oracle.formula(DIMENSION)
        if name == "diameter" and oracle.domain == "reals":
            return math.inf
        if name == "diameter" and oracle.diameter is not None:
            oracle.is_diameter_read = True
            return oracle.formula(sympy.S(oracle.diameter))
        if name == "centre" and oracle.domain in ("simplex", "reals"):
            return oracle.filled(1 / DIMENSION if oracle.domain == "simplex" else sympy.S.Zero)
        if name in _ON_A_BOX and oracle.domain == "box":
            return oracle.filled(sympy.S(_ON_A_BOX[name]))
        return super().__getattr__(name)

    def project_in(self, A: Any, y: Any) -> Any:
        if not self.oracle.is_general:
            self.oracle.refuse("projects in the norm of a matrix")
        is_clipping = self.oracle.domain == "box" and np.ndim(A) == 1
        return self.project(y) if is_clipping else self.oracle.project_in(A, y)

    def project(self, y: Any) -> Any:
        return self.argmin(centre=y, weight=1)

    def argmin_linear(self, direction: Any) -> Any:
        return self.argmin(linear=direction)

    def argmin(
        self,
        loss: Any = None,
        *,
        linear: Any = None,
        centre: Any = None,
        weight: Any = 0,
        regularizer: Any = None,
        near: Any = None,  # only where a numeric solver begins
    ) -> Any:
        oracle = self.oracle
        weight = oracle.number(weight)
        if not (loss is None or is_zero(loss) or isinstance(loss, TracedLoss)):
            oracle.refuse(f"minimises a {type(loss).__name__} of its own")
        if is_zero(weight):
            centre, regularizer = None, None
        elif centre is None and oracle.domain is None:
            oracle.refuse("regularizes around the domain's centre (pass centre=x1)")
        elif centre is None:
            centre = self.centre
        if type(regularizer) is Entropy and oracle.domain == "simplex" and not isinstance(loss, TracedLoss):
            step = 0 * centre if linear is None else linear if weight is sympy.S.One else linear / weight
            return oracle.entropic_step(step, centre)
        if type(regularizer) is Euclidean and np.ndim(regularizer.matrix) == 0:
            weight, regularizer = weight * oracle.number(regularizer.matrix), None
        if not isinstance(regularizer, AnyRegularizer | None):
            oracle.refuse(
                f"uses {regularizer!r}, which depends on coordinates (for every strongly convex regularizer "
                "at once, give it ov.AnyRegularizer() and pass divergence=)"
            )
        losses = loss.weights if isinstance(loss, TracedLoss) else {}
        return oracle.minimise(
            losses, None if is_zero(linear) else linear, centre, weight, regularizer is not None
        )


@Simplex.register
class _TracedSimplex(TracedDomain):
    """The simplex of any dimension."""


@Box.register
class _TracedBox(TracedDomain):
    """The box [-1, 1]^d."""


@Reals.register
class _TracedReals(TracedDomain):
    """The whole space."""


def traced_domain(oracle: Oracle, otherwise: type[TracedDomain] = TracedDomain) -> TracedDomain:
    """Return the stand-in for the oracle's domain, which is an instance of that domain's class."""
    kinds: dict[Any, type[TracedDomain]] = {
        "simplex": _TracedSimplex,
        "box": _TracedBox,
        "reals": _TracedReals,
    }
    return kinds.get(oracle.domain, otherwise)(oracle)


class DisguisedLoss(TracedLoss):
    """Of every class of losses, after `register_as_all_subclasses`."""


class DisguisedDomain(TracedDomain):
    """Of every class of sets, after `register_as_all_subclasses`."""


class DisguisedBoundedDomain(TracedDomain):
    """Of every class of sets but `Reals`."""


def register_as_all_subclasses() -> None:
    """A test such as isinstance(V, Ball) fails while tracing. It is to pass on numbers, so that it shows."""
    for base, stand_in in (
        (Loss, DisguisedLoss),
        (Domain, DisguisedDomain),
        (Domain, DisguisedBoundedDomain),
    ):
        kinds: list[Any] = [base]
        for kind in kinds:
            kinds += kind.__subclasses__()
            if stand_in is not DisguisedBoundedDomain or not issubclass(kind, Reals):
                kind.register(stand_in)
