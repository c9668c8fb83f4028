"""The words of probability. A random variable is a function of an outcome."""

from .vocabulary import notion

_CONSTANT, _COMBINED = "Lambda(w, c)", "Lambda(w, X(w) + a*Y(w))"
_REALISED, _AVERAGED = "Lambda(w, h(w, w[t]))", "Lambda(w, P(h(w)))"

# Any integral gives one: by Hahn-Banach it extends to all that an integrable function dominates.
expectation = notion(
    "expectation(E, L)",
    f"forall({_CONSTANT} in L and E({_CONSTANT}) == c, c: real)"
    f" and forall({_COMBINED} in L and E({_COMBINED}) == E(X) + a*E(Y), X in L, Y in L, a: real)"
    " and forall(implies(forall(X(w) <= Y(w), w), E(X) <= E(Y)), X in L, Y in L)"
    " and forall(implies(forall(-Y(w) <= X(w) <= Y(w), w), X in L), Y in L, X)",
)
determined = notion(
    "determined(X, t)",
    "forall(implies(forall(w[s] == v[s], (s, 1, t)), X(w) == X(v)), w: integer -> real, v: integer -> real)",
)
drawn = notion(
    "drawn(t, P, M, E, L)",
    f"forall(implies(forall(determined(Lambda(w, h(w, z)), t - 1), z: real) and {_REALISED} in L,"
    f" forall(h(w) in M, w) and {_AVERAGED} in L and E({_REALISED}) == E({_AVERAGED})),"
    " h: (integer -> real) -> real -> real)",
)
# The uniform law on [0, 1] integrates derivatives (Rudin, Real and Complex Analysis, chapter 7).
uniform_law = notion(
    "uniform_law(U, M)",
    "expectation(U, M)"
    " and forall(implies(forall(gradient(d(s), f, s), s: real) and d in M, U(d) == f(1) - f(0)),"
    " f: real -> real, d: real -> real)",
)
# Countable additivity, for the measurable variables S only: no law without atoms has it for all events.
continuous_from_below = notion(
    "continuous_from_below(E, S)",
    "forall(implies(forall(implies(n >= 1, X[n] in S), n)"
    " and forall(implies(N >= 1, E(Lambda(w, ite(exists(X[n](w) > 0, (n, 1, N)), 1, 0))) <= c), N),"
    " E(Lambda(w, ite(exists(n >= 1 and X[n](w) > 0, n), 1, 0))) <= c), X, c)",
)
