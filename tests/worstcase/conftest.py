from dataclasses import dataclass

import pytest

import ocoverify as ov


@dataclass(frozen=True)
class Momentum(ov.Learner):
    """With `lookahead`, the subgradient is taken away from the point played."""

    eta: float
    beta: float
    lookahead: float = 0

    def start(self, x1, V):
        return x1, x1

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        x, previous = state
        g = loss.subgradient(x + self.lookahead * (x - previous))
        return V.project(x - self.eta * g + self.beta * (x - previous)), x


@dataclass(frozen=True)
class Stepping(ov.Learner):
    """The state is the point played, and `step(x, loss, t, V)` gives the next."""

    step: object

    def start(self, x1, V):
        return x1

    def predict(self, state):
        return state

    def update(self, state, loss, t, V):
        return self.step(state, loss, t, V)


@pytest.fixture(scope="session")
def momentum():
    return Momentum


@pytest.fixture(scope="session")
def stepping():
    return Stepping
