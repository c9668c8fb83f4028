"""The plots draw the numbers that they are given."""

import numpy as np
import pytest

import ocoverify as ov


def curves(figure):
    return {line.get_label(): line.get_xydata() for line in figure.axes[0].lines}


def test_regret_is_drawn_below_its_bound():
    run = ov.play(ov.OGD(0.3), ov.sample_gradients(8, 2), ov.Ball(2))
    figure = ov.plot_regret(ov.theorem("ogd-regret").confirm(run))
    drawn = curves(figure)
    assert drawn["regret"][:, 1] == pytest.approx(run.regret_curve())
    assert (drawn["regret"] <= drawn["bound"]).all()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_worst_cases_are_drawn_in_order_under_a_name_that_stays_text():
    cases, name = [ov.worst_case(ov.OGD(0.5), T) for T in (4, 2)], r"$\nonsense$"
    figure = ov.plot_worst_cases({name: cases}, bound="1 + T/4")
    assert curves(figure)[name].tolist() == [[2, cases[1].upper], [4, cases[0].upper]]
    assert curves(figure)["bound"][-1].tolist() == [4, 2]
    assert figure._repr_png_()


@pytest.mark.parametrize("domain", [ov.Box(1), ov.Ball(2), ov.Simplex(3), ov.Reals(2)], ids=repr)
def test_a_path_that_lies_in_a_plane_keeps_its_lengths(domain):
    run = ov.play(ov.OGD(0.3), ov.sample_gradients(6, domain.dimension), domain)
    path = curves(ov.plot_adversary(run))["points played"]
    assert ov.path_length(path) == pytest.approx(ov.path_length(run.iterates))


def test_a_worst_case_is_drawn_with_its_comparator():
    assert {"start", "comparator"} <= curves(ov.plot_adversary(ov.worst_case(ov.OGD(0.5), 4))).keys()


def test_the_kt_potential_touches_the_wealth_in_round_one():
    drawn = curves(ov.plot_wealth(ov.play(ov.KT(eps=3, G=2), [2, 2, -1, 2], ov.Reals(1), keep_states=True)))
    assert drawn["potential"][0] == pytest.approx([1, 3]) and drawn["wealth"][0] == pytest.approx([1, 3])
    assert (drawn["wealth"][1:, 1] > drawn["potential"][1:, 1]).all()


def test_the_shading_tells_failure_from_excluded_and_undefined_points():
    verdict = ov.check("sqrt(x) <= 1", given=["x <= 2"])
    (regions,) = ov.plot_failure(verdict, x=(-1, 3)).axes[0].images[0].get_array()
    assert regions.tolist() == np.repeat([3, 1, 2, 0], 150).tolist()


def test_rounding_does_not_show_as_failure():
    verdict = ov.check("(x + y)**2 == x**2 + 2*x*y + y**2")
    assert (ov.plot_failure(verdict, x=(-1, 1), y=(0, 3)).axes[0].images[0].get_array() == 1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({}, "one or two names"), ({"z": (0, 1)}, "has no z"), ({"x": (1, 0)}, "smaller first")],
)
def test_a_bad_range_is_named(settings, message):
    with pytest.raises(ov.InputError, match=message):
        ov.plot_failure(ov.check("x <= y"), **settings)


@pytest.mark.parametrize("name", ["regret", "worst_cases", "adversary", "wealth", "failure"])
def test_the_wrong_kind_of_result_is_refused(name):
    with pytest.raises(ov.InputError):
        getattr(ov, f"plot_{name}")(3)
