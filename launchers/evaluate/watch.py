"""`--play`: a few episodes of a trained model, on screen where there is one."""

import argparse
import time
from pathlib import Path

from baselines_compat.envs import Env, display
from launchers.evaluate.player import Player
from launchers.evaluate.subject import open_subject
from launchers.evaluate.summary import line

EPISODES = 5


def _show(env: Env) -> None:
    env.render()
    if display.available():
        time.sleep(1 / env.metadata.get("video.frames_per_second", 30))


def watch(folder: Path, trained: argparse.Namespace) -> None:
    """The command that has `trained` the model vouches for the user's code."""
    extractors = [trained.extractor] if trained.extractor else []
    given = argparse.Namespace(wrappers=trained.wrapper or [], env_args=trained.env_arg or [], extractors=extractors)
    subject = open_subject(folder, given)
    for episode in range(EPISODES):
        print(line(Player(subject).play(subject.env_ids[0], episode, _show)), flush=True)
