import numpy as np
import pytest
from river import optim
from sklearn.linear_model import SGDRegressor

import ocoverify as ov

GRADIENTS = np.random.default_rng(0).uniform(-0.5, 0.5, (30, 2))


def river_step(optimiser, x, g):
    return list(optimiser.step(dict(enumerate(x)), dict(enumerate(g))).values())


def iterates(learner, losses=GRADIENTS, V=None):
    return ov.play(learner, losses, V or ov.Ball(2, 0.3)).iterates


def test_a_plain_function():
    def in_place(x, g):
        x -= 0.2 * g
        return x

    assert iterates(ov.from_function(in_place)) == pytest.approx(iterates(ov.OGD(0.2)))
    timed = ov.from_function(lambda x, g, t: x - g / t)
    assert iterates(timed) == pytest.approx(iterates(ov.OGD(lambda t: 1 / t)))
    assert ov.worst_case(ov.from_function(lambda x, g: x - g / 2), T=4).upper == pytest.approx(2, rel=1e-5)


def test_an_object_is_left_as_it_was():
    class Descent:
        def __init__(self):
            self.w = np.zeros(2)

        def predict(self):
            return self.w

        def update(self, g):
            self.w -= 0.2 * g

    model = Descent()
    learner = ov.from_object(model)
    batch = ov.play(learner, np.stack([GRADIENTS] * 8), ov.Reals(2))
    assert batch[7].iterates == pytest.approx(iterates(ov.OGD(0.2), V=ov.Reals(2)))
    assert not model.w.any()


def test_river_agrees_with_the_reference_learners():
    assert iterates(ov.from_object(optim.SGD(0.2), river_step)) == pytest.approx(iterates(ov.OGD(0.2)))
    theirs, ours = ov.from_object(optim.AdaGrad(0.5, eps=0), river_step), ov.AdaGrad(0.5 * 2**0.5)
    assert iterates(theirs, V=ov.Box(2)) == pytest.approx(iterates(ours, V=ov.Box(2)))


def test_rivers_rmsprop_is_attacked():
    learner = ov.from_object(optim.RMSProp(0.05, rho=0.1), river_step)
    found = ov.attack(learner, ov.Box(1), T=60, effort=0.1)
    assert found.regret > 25
    assert ov.play(learner, found.gradients, ov.Box(1)).regret() == found.regret


def test_scikit_learns_sgd_is_gradient_descent():
    model = SGDRegressor(penalty=None, fit_intercept=False, learning_rate="constant", eta0=0.3)
    learner = ov.from_object(model, lambda m, x, l: m.partial_fit([l.features], [l.label]).coef_, feed="loss")
    losses = [ov.SquareLoss(a, a[0] - a[1]) for a in GRADIENTS]
    assert iterates(learner, losses, ov.Reals(2)) == pytest.approx(iterates(ov.OGD(0.3), losses, ov.Reals(2)))


def test_what_cannot_be_adapted():
    with pytest.raises(ov.InputError, match=r"\(x, g\)"):
        ov.from_function(lambda x: x)
    with pytest.raises(ov.InputError, match="pass update"):
        ov.from_object(optim.SGD())
    with pytest.raises(ov.InputError, match="None"):
        iterates(ov.from_object(optim.SGD(), lambda model, x, g: None))
