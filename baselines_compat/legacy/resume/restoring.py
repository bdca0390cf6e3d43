"""Going on from the checkpoint of a call of `learn`, or refusing to."""

import dataclasses

from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.checkpoints.store import Snapshot
from baselines_compat.legacy.resume import learn_settings, settings
from baselines_compat.legacy.resume.call import NumberedCall
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.support.notices import listed
from baselines_compat.training.snapshot import restore_parts
from baselines_compat.training.trainer import Trainer


def check_continues(learn: NumberedCall, start: learn_settings.Start, tracker: Tracker, snapshot: Snapshot) -> None:
    """Raises `Exit` if this start of the script is not of the run that the snapshot is of."""
    saved = learn.own(snapshot)
    _refuse_another_call(learn, saved["start"]["weights"], start["weights"])
    differences = tracker.compare(saved["objects"])
    settings.enforce(learn, learn_settings.judge(saved["start"], start, differences, learn.session))


def _refuse_another_call(learn: NumberedCall, weights_before: str, weights: str) -> None:
    """A script that skips what it has saved makes fewer calls, so their numbers no longer fit."""
    other = None if weights == weights_before else learn.session.folder.call_that_began_with(weights)
    if others := learn.from_all_ranks([other.name] if other else []):
        raise Exit(
            f"{learn.name} begins with the weights that {others[0]} began with in {learn.folder.parent}. The "
            f"script seems to skip or load work that it has saved, but {FLAG} needs it to make the same calls "
            "each time. Move the models that it saved out of its way, and run it again."
        )


def restore(learn: NumberedCall, trainer: Trainer, tracker: Tracker, snapshot: Snapshot) -> None:
    """Restore all but the replay."""
    world, model, session = learn.world, learn.call.model, learn.session
    saved, has_ended = learn.own(snapshot), snapshot.shared["ended"]
    with together(world):
        restore_parts(trainer, snapshot.shared, saved["envs"])
    losses = [*(LostState(*loss) for loss in saved["losses"]), *learn.restore_objects(tracker, snapshot)]
    # Nothing has happened yet at the first step, so nothing is lost there.
    losses = [loss for loss in losses if not loss.is_tentative] if snapshot.steps or has_ended else []
    learn.accept_or_refuse([loss.description for loss in losses if not loss.ends_episode])
    learn.restore_files(snapshot)
    trainer.algorithm.streams = dataclasses.replace(trainer.algorithm.streams, seed=saved["seed"])
    model._take_up_restored(learn.call)
    if has_ended:
        session.tell_skipped(learn.name, f", at {snapshot.steps:,} steps")
    else:
        session.say(f"Resuming {learn.name} from its checkpoint at {snapshot.steps:,} steps.")
    if in_episodes := [loss.description for loss in losses if loss.ends_episode]:
        tracker.allow_early_resets()
        model._restart_episodes(trainer)
    if lost := learn.from_all_ranks(in_episodes):
        outcome = "The envs start new episodes, so the result may differ from an undisturbed run's."
        learn.tell(f"Not restored: {listed(lost)}. {outcome}")
