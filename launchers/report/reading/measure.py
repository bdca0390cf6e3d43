"""What a point of a training curve is, and so a training score, which is the curve's last point."""

import argparse
from typing import NamedTuple


class Measure(NamedTuple):
    """The mean return, or the success rate, of the last `window` episodes or steps."""

    window: int
    in_steps: bool = False
    success: bool = False

    @classmethod
    def of(cls, args: argparse.Namespace) -> "Measure":
        return cls(args.window_steps or args.window, bool(args.window_steps), args.success)

    @property
    def column(self) -> str:
        """Where a monitor file has it."""
        return "is_success" if self.success else "r"

    @property
    def span(self) -> str:
        return f"last {self.window:,} {'steps' if self.in_steps else 'episodes'}"

    @property
    def flags(self) -> str:
        return f"--window{'-steps' * self.in_steps} {self.window}{' --success' * self.success}"
