"""What a name may look like."""

import re

# Greek letters that look like Latin ones are left out, so that two names never look alike.
GREEK = {
    **dict(
        zip(
            "αβγδεζηθικλμ",
            ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu"],
            strict=True,
        )
    ),
    **dict(zip("νξπρστυφχψω", ["nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"], strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΦΨΩℓ", ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega", "ell"], strict=True)),
}
_LETTERS = "A-Za-z_" + "".join(GREEK)
NAME = re.compile(f"[{_LETTERS}][{_LETTERS}0-9₀-₉]*'*")
KEYWORDS = ("and", "or", "not", "in")
# Other code points for the same letter or sign, each replaced by one character so that columns stay.
SAME_CHARACTER = str.maketrans("ϵϕϑϱ\u00b5\u2126∆−–·⋅×∗⁄′’⩽⩾≦≧", "εφθρμΩΔ--****/''≤≥≤≥")


def spelt_out(name: str) -> str:
    return "".join(GREEK.get(letter, letter) for letter in name)
