"""Which lemma uses which, as an SVG drawing in columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from graphlib import TopologicalSorter
from html import escape
from statistics import fmean

from ..provers.tactics.lemma import Lemma

Uses = Mapping[Lemma, Sequence[Lemma]]
_LETTER, _ROW, _BOX, _GAP = 7.3, 30, 22, 46  # pixels


def _columns(uses: Uses) -> list[list[Lemma]]:
    """Each lemma stands just left of the first that uses it, and near the rows of those that do."""
    users: dict[Lemma, list[Lemma]] = {lemma: [] for lemma in uses}
    for lemma, used in uses.items():
        for each in used:
            users[each].append(lemma)
    depth: dict[Lemma, int] = {}
    for lemma in TopologicalSorter(users).static_order():
        depth[lemma] = max((depth[user] + 1 for user in users[lemma]), default=0)
    columns, height = [], dict[Lemma, float]()
    for level in range(max(depth.values()) + 1):
        column = [lemma for lemma in uses if depth[lemma] == level]
        column.sort(key=lambda lemma: fmean([height[user] for user in users[lemma]] or [0]))
        height |= {lemma: (row + 0.5) / len(column) for row, lemma in enumerate(column)}
        columns.append(column)
    return columns[::-1]


def draw(uses: Uses, anchor: Callable[[Lemma], str]) -> str:
    """Every lemma that is used is a key of `uses`. Each box links to its lemma's `anchor`."""
    columns = _columns(uses)
    height, left = _ROW * max(map(len, columns)), 1.0
    boxes: dict[Lemma, tuple[float, float, float]] = {}  # the left and right ends, and the middle height
    for column in columns:
        right = left + 14 + _LETTER * max(len(lemma.name) for lemma in column)
        boxes |= {
            lemma: (left, right, height * (row + 0.5) / len(column)) for row, lemma in enumerate(column)
        }
        left = right + _GAP
    shapes = []
    for lemma, used in uses.items():
        x2, _, y2 = boxes[lemma]
        for _, x1, y1 in (boxes[each] for each in used):
            bend = f"{x1 + _GAP / 2:.0f} {y1:.0f} {x2 - _GAP / 2:.0f} {y2:.0f}"
            shapes.append(f'<path d="M{x1:.0f} {y1:.0f}C{bend} {x2:.0f} {y2:.0f}m-6-3l6 3l-6 3"/>')
    for lemma, (x1, x2, y) in boxes.items():
        box = f'<rect x="{x1:.0f}" y="{y - _BOX / 2:.0f}" width="{x2 - x1:.0f}" height="{_BOX}" rx="4"/>'
        label = f'<text x="{x1 + 7:.0f}" y="{y + 4:.0f}">{escape(lemma.name)}</text>'
        shapes.append(f'<a href="#{escape(anchor(lemma))}">{box}{label}</a>')
    size = f'width="{left - _GAP + 1:.0f}" height="{height}"'
    return f'<div class="graph"><svg {size} aria-label="dependency graph">{"".join(shapes)}</svg></div>'
