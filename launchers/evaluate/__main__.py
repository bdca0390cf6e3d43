"""Play whole episodes of a run, or of a model file of any age, with raw rewards and frozen statistics.

python -m launchers.evaluate runs/breakout --episodes 10 --video videos
"""

import argparse
import contextlib
import json
import re
from pathlib import Path
from typing import Any

from baselines_compat.envs.core import Env
from baselines_compat.logs.video import VideoRecorder
from baselines_compat.parallel.exits import together
from baselines_compat.parallel.world import World
from baselines_compat.support import files
from launchers.cli import command
from launchers.cli.arguments import new_parser
from launchers.cli.loading import load_torch
from launchers.evaluate import summary
from launchers.evaluate.flags import add_playing_flags

_EPILOG = """A model that holds no statistics gets them from a folder beside it that is named for it or its env
(vecnormalize.pkl or obs_rms.pkl, with config.yml's normalize, frame_stack and env_wrapper), or from its own folder
(also vec_normalize.pkl). An old Atari model with frames of 84 by 84 gets make_atari_env, with the stack and the scaling
that its space shows. Wrappers that only log or change rewards are left out. --scale, --normalize and --clip-rewards
change nothing here."""


def make_parser() -> argparse.ArgumentParser:
    parser = new_parser("evaluate", __doc__, _EPILOG)
    add = parser.add_argument
    add("model", type=Path, metavar="RUN_OR_MODEL", help="a run folder or a model file")
    add("--env", help="the env's id (default: the one that the model learnt in)")
    add_playing_flags(parser)
    statistics = "VecNormalize's pickle, or the folder of its obs_rms.pkl (default: those in the model, or beside it)"
    add("--vec-normalize", metavar="PATH", help=statistics)
    add("--video", type=Path, metavar="FOLDER", help="write an mp4 of each episode here")
    add("--json", type=Path, metavar="FILE", help="write the results here")
    return parser


def _play(player: Any, env_id: str, episode: int, videos: Path | None) -> dict[str, Any]:
    if videos is None:
        return player.play(env_id, episode)
    name = re.sub(r"[^\w.-]+", "_", env_id)
    recorders: list[VideoRecorder] = []
    with contextlib.ExitStack() as cleanup:

        def film(env: Env) -> None:
            if not recorders:
                recorder = VideoRecorder(env, videos / f"{name}-episode{episode}.mp4", {"episode_id": episode})
                recorders.append(cleanup.enter_context(contextlib.closing(recorder)))
            recorders[0].capture_frame()

        return player.play(env_id, episode, film)


def _prepare_outputs(args: argparse.Namespace) -> None:
    if args.video:
        files.check_writable(args.video)
    if args.json:
        files.check_output(args.json, "--json")


def main(world: World) -> None:
    args = command.parse(make_parser(), None, world)
    load_torch()  # Only now, since --help does without it.
    from launchers.evaluate.player import Player, in_rounds
    from launchers.evaluate.subject import open_as_asked

    with together(world):
        subject = open_as_asked(args)
        _prepare_outputs(args)
    player = Player(subject, args.seed, args.epsilon, args.horizon, args.deterministic)
    tasks, episodes = [(env_id, episode) for env_id in subject.env_ids for episode in range(args.episodes)], []
    for finished in in_rounds(world, tasks, lambda task: _play(player, *task, args.video), per_rank=1):
        for _, played in finished:
            episodes.append(played)
            print(summary.line(played), flush=True)
    if world.rank == 0:
        _report(args, subject.env_ids, episodes)


def _report(args: argparse.Namespace, env_ids: list[str], episodes: list[dict[str, Any]]) -> None:
    means = {key: summary.summarise([played for played in episodes if played["env"] == key]) for key in env_ids}
    for env_id, mean in means.items():
        print(summary.summary_line(env_id, mean), flush=True)
    if args.json:
        asked = {name: value for name, value in vars(args).items() if name not in ("json", "video")}
        with files.output(args.json, "w") as file:
            results = {"format": summary.VERSION, "settings": asked, "summary": means, "episodes": episodes}
            json.dump(results, file, indent=2, default=str)


if __name__ == "__main__":
    command.run("evaluate", main)
