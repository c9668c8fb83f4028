"""Exponentials, logarithms and roots. Citing these is quicker than a search among many other facts."""

from ..provers.tactics.lemma import Lemma

exp_rises = Lemma("exp-rises", "exp(a) <= exp(b)", given={"order": "a <= b"})
log_rises = Lemma("log-rises", "log(a) <= log(b)", given={"order": "0 < a <= b"})
log_product = Lemma("log-product", "log(a*b) == log(a) + log(b)", given={"positive": "a > 0 and b > 0"})
log_concave = Lemma(
    "log-concave",
    "q*log(a) + (1 - q)*log(b) <= log(q*a + (1 - q)*b)",
    given={"positive": "a > 0 and b > 0", "between": "0 <= q <= 1"},
)
root_product = Lemma("root-product", "sqrt(a*b) == sqrt(a)*sqrt(b)", given={"signs": "a >= 0 and b >= 0"})
times_positive = Lemma("times-positive", "c*a <= c*b", given={"order": "a <= b and c >= 0"})
