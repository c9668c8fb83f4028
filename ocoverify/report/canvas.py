"""The look that all plots share. Figures are made without pyplot, so they need no screen and no closing."""

from __future__ import annotations

import io
from typing import Any

from matplotlib.figure import Figure

BLUE, ORANGE, RED, GREEN, GREY = "#0b6aa8", "#d98200", "#c8372d", "#1b8a5a", "#777777"


class Plot(Figure):
    """A Matplotlib figure that shows itself in Jupyter."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", metadata={"Software": None})
        return image.getvalue()


def axes(ax: Any, xlabel: str, ylabel: str = "", title: str = "") -> Any:
    """The caller's axes, or new ones. The labels are plain text, whatever signs they hold."""
    if ax is None:
        ax = Plot(figsize=(7, 3.6), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    for label, text in ((ax.set_xlabel, xlabel), (ax.set_ylabel, ylabel), (ax.set_title, title)):
        label(text, parse_math=False)
    return ax


def finished(ax: Any, *, beside: bool = False) -> Figure:
    place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)} if beside else {}
    for text in ax.legend(frameon=False, **place).get_texts():
        text.set_parse_math(False)
    return ax.figure


def inline_svg(figure: Figure) -> str:
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(drawing := io.StringIO(), format="svg", metadata=unsigned)
    return "<svg" + drawing.getvalue().partition("<svg")[2]
