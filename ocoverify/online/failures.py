"""The ways in which a step can fail."""

from ..errors import InputError


class SolverError(RuntimeError):
    """A solver stopped short of an optimum, so there is no step to report."""


class Unbounded(InputError):
    """The function to minimise falls without end on the domain."""

    def __init__(self, message: str = "the objective is unbounded below on this domain") -> None:
        super().__init__(message)
