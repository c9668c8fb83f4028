"""A name that a word's definition uses as an integer stays under its quantifier."""

import pytest

import ocoverify as ov
from ocoverify.kernel.translate import to_statement


def test_a_bound_name_takes_its_sort_from_the_word():
    statement = to_statement("forall(determined(X, t), t)")
    assert [x.value for x in statement.variables] == ["X"]
    assert not ov.check("forall(determined(X, t), t)", given=["determined(X, t)"], timeout=1)


def test_a_name_declared_real_is_not_turned_into_an_integer():
    with pytest.raises(ov.InputError, match="integer"):
        to_statement("forall(determined(X, t), t: real)")
