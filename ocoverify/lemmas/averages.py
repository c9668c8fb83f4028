"""Jensen's inequality for the plain mean of a sequence."""

from typing import Any

from ..provers.tactics.lemma import Lemma
from ..provers.tactics.proof import Proof
from .jensen import weighted_jensen

mean_jensen = Lemma(
    "mean-jensen",
    "mean in V and T*f(mean) <= Sum(f(x[t]), (t, 1, T))",
    define={"mean": "Sum(x[t], (t, 1, T))/T"},
    given={name: text for name, text in weighted_jensen.given.items() if name != "weights"},
    vectors="x",
    integers="T",
)


@mean_jensen.proof
def _(p: Proof, h: Any) -> None:
    weighted = p.cite(weighted_jensen, w="Lambda(t, 1)")
    p.conclude(weighted.replacing(p.have("Sum(1, (t, 1, T)) == T", h.horizon)))
