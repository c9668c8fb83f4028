"""Sets described by coordinates."""

from .vocabulary import notion

in_simplex = notion(
    "in_simplex(x)", "forall(coord(x, i) >= 0, (i, 1, dim)) and Sum(coord(x, i), (i, 1, dim)) == 1"
)
in_box = notion("in_box(x, low, high)", "forall(coord(low, i) <= coord(x, i) <= coord(high, i), (i, 1, dim))")
