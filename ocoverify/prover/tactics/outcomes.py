"""Formulas that pass an outcome to their random values, as a textbook writes them: with no outcome."""

from __future__ import annotations

import re

from ..phrasing import top_level

DRAWS = "Z"  # what the outcome's own entries are called
_LAST_NAME = re.compile(r"[\w']*$")
_INDICATOR = re.compile(r"ite\((.*), 1, 0\)")


def _arguments(text: str) -> tuple[list[str], str]:
    """Return the arguments up to the bracket that closes them, and what follows that."""
    ends = [place for place, character in top_level(text) if character in ",)]"]
    starts = [0, *(end + 1 for end in ends)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=False)], text[starts[-1] :]


def _is_one_term(text: str) -> bool:
    return all(character.isalnum() or character in "_'([" for _, character in top_level(text))


def without_outcome(text: str, outcome: str) -> str:
    """Return a formula with `X[t]` for `X[t](w)`, `E(X)` for `E(Lambda(w, X(w)))` and `Pr` for a chance."""
    done, rest = "", re.sub(rf"\b{outcome} in ", "", text)
    while opening := re.search(r"[(\[]", rest):
        before, (given, rest) = rest[: opening.start()], _arguments(rest[opening.end() :])
        done, name = done + _LAST_NAME.sub("", before), _LAST_NAME.findall(before)[0]
        kept = [without_outcome(x, outcome) for x in given if x.partition(":")[0] != outcome]
        listed = ", ".join(kept)
        if opening[0] == "[":
            done += f"{DRAWS if name == outcome else name}[{listed}]"
        elif name in ("Lambda", "forall") and len(kept) == 1:
            done += listed if _is_one_term(listed) or not done + rest else f"({listed})"
        elif name == "E" and _is_one_term(listed) and (event := _INDICATOR.fullmatch(listed)):
            done += f"Pr({event[1]})"
        else:
            done += f"{'known' if name == 'determined' else name}{f'({listed})' * bool(kept)}"
    return done + rest
