"""Going on from the checkpoint of a call of `learn`, or refusing to."""

import dataclasses
import os

from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.objects.restarts import Severity
from baselines_compat.checkpoints.objects.tracker import State, Tracker
from baselines_compat.checkpoints.store import Snapshot
from baselines_compat.legacy.resume import dated_folders, settings
from baselines_compat.legacy.resume.call import NumberedCall
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.legacy.resume.point import listed
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.training.snapshot import restore_parts
from baselines_compat.training.trainer import Trainer


def check_continues(learn: NumberedCall, start: settings.Start, tracker: Tracker, snapshot: Snapshot) -> None:
    """Raises `Exit` if this start of the script is not of the run that the snapshot is of."""
    saved = snapshot.envs[learn.call.world.rank]
    _refuse_another_call(learn, saved["start"]["weights"], start["weights"])
    differences = tracker.compare(saved["objects"])
    if not (snapshot.steps or snapshot.shared["ended"]):
        # Before the first step, an env's unseeded state looks like a constant.
        differences = [difference for difference in differences if difference.severity is Severity.SETTING]
    verdict = settings.judge(saved["start"], start, differences)
    own_folders = _judge_dated_folders(learn, tracker, saved["objects"], verdict)
    if refused := learn.from_all_ranks(verdict.refused):
        raise Exit(
            f"{learn.name} cannot go on from {learn.folder}, since its settings have changed: "
            f"{listed(refused)}. Change them back, or use a new {FLAG}."
        )
    if verdict.is_edited:
        learn.session.say("The script has been edited since its checkpoint. What had been learnt is kept.")
    if noted := learn.from_all_ranks(verdict.noted):
        learn.tell(f"{learn.name} goes on with other values, so its result may differ: {listed(noted)}.")
    with together(learn.call.world):
        for old, new in own_folders:
            dated_folders.carry_over(old, new)


def _judge_dated_folders(
    learn: NumberedCall, tracker: Tracker, objects: State, verdict: settings.Verdict
) -> list[tuple[str, str]]:
    """Returns those that this job has made. Any other may hold the user's data, and goes into the verdict."""
    made, logs = learn.from_all_ranks(tracker.made()), learn.from_all_ranks(tracker.logs())
    own = []
    for old, new in tracker.dated_folders(objects):
        if os.path.realpath(new) in made:
            own.append((old, new))
        elif dated_folders.holds_other_files(new, logs):
            verdict.refused.append(f"the folder {old} is now {new}, which has files and was not made by this job")
        else:
            verdict.noted.append(f"the files of {old} stay there, since this job did not make {new}")
    return own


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
    saved, has_ended = snapshot.envs[world.rank], snapshot.shared["ended"]
    with together(world):
        restore_parts(trainer, snapshot.shared, saved["envs"])
        losses = [*(LostState(*loss) for loss in saved["losses"]), *tracker.restore(saved["objects"])]
    # Nothing has happened yet at the first step, so nothing is lost there.
    losses = [loss for loss in losses if not loss.is_tentative] if snapshot.steps or has_ended else []
    learn.accept_or_refuse([loss.description for loss in losses if not loss.ends_episode])
    with together(world):
        session.restore(learn.folder.name, saved.get("outside"))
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
