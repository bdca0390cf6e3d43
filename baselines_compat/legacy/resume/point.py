"""A resume point: a call of `learn`, or a loop of the script's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.checkpoints.store import Checkpoints, Snapshot, writing
from baselines_compat.experience.ring import Ring
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.parallel.world import World
from baselines_compat.support.notices import listed, say_once

MEND = "To mend that, give the object that holds it a state_dict() of plain data, and a load_state_dict(state)."


@dataclass
class Point:
    """All ranks of `world` call these methods together, except `open`, `own` and `tell`."""

    session: Session
    world: World
    folder: Path
    name: str  # For the user.

    def open(self, rings: int = 1) -> None:
        """Each rank's objects take the place that an env has in a launcher's checkpoint."""
        rank = self.world.rank
        self.checkpoints = Checkpoints(self.folder, range(rank, rank + 1), self.world, FLAG, rings_per_env=rings)
        self.chunks = Chunks(self.folder / f"chunks-{rank}")

    def own(self, snapshot: Snapshot) -> dict[str, Any]:
        """This rank's part."""
        return snapshot.envs[self.world.rank]

    def capture(self, tracker: Tracker) -> tuple[dict[str, Any], list[LostState]]:
        """The script's objects and files, for this rank's part, and what is lost of them."""
        with writing(self.world):
            objects, losses = tracker.capture(self.chunks)
            outside, lost_files = self.session.capture()
        losses += [LostState(description, False) for description in lost_files]
        return {"objects": objects, "outside": outside}, losses

    def write(self, snapshot: Snapshot, is_whole: bool, rings: Sequence[Ring] = (), within: Sequence[str] = ()) -> None:
        """`within` has the loops around this point."""
        own = self.own(snapshot)
        with self.session.saving(self.world, self.folder.name, own["outside"], is_whole, within):
            self.checkpoints.save(snapshot, rings)
        self.chunks.keep(snapshot.steps, own["objects"])

    def load(self) -> Snapshot | None:
        """That of the newest whole checkpoint."""
        checkpoint, warnings = self.checkpoints.load(lambda found: self.chunks.verify(self.own(found)["objects"]))
        for warning in warnings:
            self.tell(warning)
        return checkpoint.snapshot if checkpoint else None

    def restore_objects(self, tracker: Tracker, snapshot: Snapshot) -> list[LostState]:
        objects = self.own(snapshot)["objects"]
        with together(self.world):
            losses = tracker.restore(objects, self.chunks)
        self.chunks.take_up(snapshot.steps, objects)
        return losses

    def restore_files(self, snapshot: Snapshot) -> None:
        with together(self.world):
            self.session.restore(self.folder.name, self.own(snapshot).get("outside"))

    def move_to(self, top: Path, pending: Snapshot | None = None) -> None:
        """The script's checkpoints go on in another folder, where a `pending` snapshot may yet be written."""
        self.folder = top / self.folder.name
        self.checkpoints.move_to(self.folder)
        self.chunks.move_to(self.folder / self.chunks.folder.name, self.own(pending)["objects"] if pending else None)
        with together(self.world):
            self.session.folder.move_to(top)
            self.session.files.move_to(top)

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
