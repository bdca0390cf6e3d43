"""What all figures share: their style, and a title, a legend and a caption around the panels."""

import argparse
import math
import textwrap
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

PAGE_INCHES = 6.75
_LINE_INCHES = 0.17
_LETTERS_PER_INCH = 15
# Okabe and Ito's, which colour-blind readers can tell apart.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "text.parse_math": False,  # A setting's name may have a dollar sign.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
}

Styles = dict[str, dict[str, Any]]


def styles_of(labels: Iterable[str]) -> Styles:
    return {
        label: {"color": _COLORS[at % len(_COLORS)], "linestyle": ("-", "--", ":")[at // len(_COLORS) % 3]}
        for at, label in enumerate(labels)
    }


def with_seeds(label: str, counts: Iterable[int]) -> str:
    fewest, *_, most = sorted([*counts] * 2)
    return f"{label} ({most if fewest == most else f'{fewest} to {most}'} seed{'s' * (most > 1)})"


class Sheet:
    """A figure of the user's size, or else one that grows by what is put around its `panels`."""

    def __init__(self, width: float, height: float, args: argparse.Namespace) -> None:
        self._is_fixed = bool(args.figure_size)
        self.figure = Figure(figsize=args.figure_size or (width, height))
        # The layout would put a title and a legend of one figure in the same place.
        self.panels = self.figure.add_subfigure(self.figure.add_gridspec()[0])
        if args.title:
            self.figure.suptitle(self._lines(args.title, 0.9), fontsize=9)

    def _grow(self, lines: int) -> None:
        if not self._is_fixed:
            self.figure.set_figheight(self.figure.get_figheight() + _LINE_INCHES * lines)

    def _lines(self, text: str, density: float) -> str:
        width = int(self.figure.get_figwidth() * _LETTERS_PER_INCH * density)
        lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, width)]
        self._grow(len(lines))
        return "\n".join(lines)

    def add_legend(self, styles: Styles) -> None:
        across = max(int(self.figure.get_figwidth() * _LETTERS_PER_INCH) // (max(map(len, styles)) + 8), 1)
        self._grow(math.ceil(len(styles) / across))
        lines = [Line2D([], [], **style) for style in styles.values()]
        self.panels.legend(lines, list(styles), loc="outside upper center", ncols=across)

    def add_caption(self, text: str) -> None:
        self.figure.supxlabel(self._lines(text, 1.25), fontsize=6.5, color="0.3")
