"""The words and the size of figures, for `report` and `plot` alike."""

import argparse

from launchers.cli.arguments import within

OF_FIGURES = ("title", "xlabel", "ylabel", "figure_size")


def add_figure_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("labels and size").add_argument
    label = "give a column another name in the table and the figures; may be repeated"
    add("--label", nargs=2, action="append", default=[], metavar=("COLUMN", "NAME"), help=label)
    add("--title", metavar="TEXT", help="a title above each figure")
    add("--xlabel", metavar="TEXT", help="the name of the curves' steps (default: Environment steps)")
    add("--ylabel", metavar="TEXT", help="the name of the curves' scores (default: what they measure)")
    size = "each figure's size in inches, from 1 to 50 (default: a page's width or half of it, and the height needed)"
    add("--figure-size", nargs=2, type=within(float, 1, 50), metavar=("WIDTH", "HEIGHT"), help=size)
