"""A lemma about vectors, proved again for numbers by the same steps."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

from ..provers.tactics.lemma import Lemma
from ..provers.tactics.proof import Proof
from ..provers.tactics.state import Fact

_ON_THE_LINE = {"inner(a, b)": "a*b", "norm(a)": "Abs(a)"}


class _ScalarProof:
    def __init__(self, proof: Proof) -> None:
        self._proof = proof

    def cite(self, lemma: Lemma, /, *using: Fact, **values: Any) -> Fact:
        return self._proof.cite(on_the_line(lemma), *using, **values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._proof, name)


@cache
def on_the_line(lemma: Lemma) -> Lemma:
    if not lemma.vectors:
        return lemma
    steps: Any = lemma.script
    script = steps and (lambda p, h: steps(_ScalarProof(p), h))
    return replace(lemma, vectors=(), define={**_ON_THE_LINE, **lemma.define}, script=script)
