"""A resume point: a call of `learn`, or a loop of the script's own."""

from dataclasses import dataclass
from pathlib import Path

from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.exits import Exit
from baselines_compat.parallel.world import World
from baselines_compat.support.notices import say_once

MOST_NAMED = 8
MEND = "To mend that, give the object that holds it a state_dict() of plain data, and a load_state_dict(state)."


@dataclass
class Point:
    """All ranks of `world` call these methods together, except `tell`."""

    session: Session
    world: World
    folder: Path
    name: str  # For the user.

    def from_all_ranks(self, own: list[str]) -> list[str]:
        return list(dict.fromkeys(item for items in self.world.allgather(own) for item in items))

    def tell(self, message: str) -> None:
        """Ranks with models of their own may each have something else to tell."""
        if self.world.rank == 0:
            say_once(message)

    def name_losses(self, losses: list[str], at_first: str = "") -> None:
        """At the first checkpoint that lacks them."""
        if new := [loss for loss in self.from_all_ranks(losses) if loss not in self.session.named_losses]:
            self.session.named_losses.update(new)
            outcome = "may differ from an undisturbed run" if self.session.accepts_losses else "will be refused"
            self.tell(f"A checkpoint cannot restore {listed(new)}, so a resume {at_first}{outcome}. {MEND}")

    def accept_or_refuse(self, losses: list[str]) -> None:
        """For a checkpoint that lacks these."""
        if not (lost := self.from_all_ranks(losses)):
            return
        if not self.session.accepts_losses:
            raise Exit(
                f"The checkpoint of {self.name} in {self.folder} lacks {listed(lost)}. To go on all the same, with a "
                f"result that may differ from an undisturbed run's, add {self.session.accepting}."
            )
        self.session.named_losses.update(lost)
        self.tell(f"The result may differ from an undisturbed run's. Not restored: {listed(lost)}.")


def listed(items: list[str]) -> str:
    more = f"; and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more
