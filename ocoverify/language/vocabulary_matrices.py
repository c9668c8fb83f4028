"""A matrix is a linear function from vectors to vectors, so A(x) is a product and det(A) its determinant."""

from .vocabulary import notion

symmetric = notion("symmetric(A)", "forall(inner(A(x), y) == inner(x, A(y)), x, y)")  # which makes A linear
positive_definite = notion(
    "positive_definite(A)", "symmetric(A) and forall(implies(x != 0, inner(x, A(x)) > 0), x)"
)
loewner = notion("loewner(A, B)", "forall(inner(x, A(x)) <= inner(x, B(x)), x)")
