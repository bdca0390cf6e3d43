"""The command line, and the settings that define a run."""

import argparse
import dataclasses
import math
from collections.abc import Callable
from typing import Any

from baselines_compat.agents.settings import PPOSettings
from baselines_compat.atari.ids import split_ids
from baselines_compat.cmd_util import whole_number
from baselines_compat.errors import UserError
from launchers.job.preset import Options, Preset

MAX_ENVS = 10_000
MAX_TIMESTEPS = 10**13
MAX_SEED = 2**32 - 1


@dataclasses.dataclass(frozen=True)
class Settings:
    """Everything that changes the results. Ranks, workers and the device only change the speed."""

    launcher: str
    env: str
    seed: int
    num_timesteps: int
    num_envs: int
    ppo: PPOSettings
    options: Options

    @property
    def env_ids(self) -> list[str]:
        return split_ids(self.env)

    def env_id(self, index: int) -> str:
        """Several ids take turns, so an env keeps its id when the count changes."""
        return self.env_ids[index % len(self.env_ids)]

    @property
    def batch_size(self) -> int:
        return self.num_envs * self.ppo.n_steps

    def env_seed(self, index: int) -> int:
        """No two pairs of run seed and index share one."""
        return self.seed * MAX_ENVS + index

    def flat(self) -> dict[str, Any]:
        """The settings under the names of their flags."""
        settings = dataclasses.asdict(self)
        nested = settings.pop("ppo") | settings.pop("options")
        return settings | nested


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def within(kind: Callable[[str], Any], low: float, high: float) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:,} and {high:,}")
        return value

    convert.__name__ = "number"
    return convert


def build_parser(preset: Preset) -> argparse.ArgumentParser:
    parser = preset.parser()
    parser.prog = f"python -m launchers.{preset.name}"
    add = parser.add_argument
    add("--num-envs", type=within(whole_number, 1, MAX_ENVS), help=f"envs over all ranks; {preset.num_envs} if None")
    add("--log-dir", help="the run folder, which is continued if it holds a run; a new one under runs/ if None")
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    add("--workers", type=within(whole_number, 0, MAX_ENVS), help="env processes per rank; its cores if None")
    add("--checkpoint-every", type=within(float, 0, 10**9), default=300, metavar="SECONDS", help="0: every update")
    add("--save-every", type=within(whole_number, 1, MAX_TIMESTEPS), metavar="STEPS", help="keep a model this often")
    add("--env-timeout", type=within(float, 0, 10**8), default=600, metavar="SECONDS", help="0: wait for ever")
    add("--tensorboard", action="store_true", help="also write TensorBoard logs, in the run folder")
    add = parser.add_argument_group("PPO").add_argument
    for field in dataclasses.fields(PPOSettings):
        shared = {"default": getattr(preset.ppo, field.name), "help": field.metadata["help"]}
        if field.type is bool:
            add(flag(field.name), action=argparse.BooleanOptionalAction, **shared)
        else:
            kind = whole_number if field.type is int else float
            add(flag(field.name), type=within(kind, *field.metadata["range"]), **shared)
    return parser


def from_arguments(preset: Preset, args: argparse.Namespace) -> Settings:
    """The settings as asked for. `num_envs` is settled later, by `choose_num_envs`."""
    if not 0 <= args.seed <= MAX_SEED:
        raise UserError(f"--seed {args.seed} is not between 0 and {MAX_SEED:,}.")
    if not 1 <= args.num_timesteps <= MAX_TIMESTEPS:
        raise UserError(f"--num-timesteps {args.num_timesteps:.6g} is not between 1 and {MAX_TIMESTEPS:.0e}.")
    ppo = PPOSettings(**{field.name: getattr(args, field.name) for field in dataclasses.fields(PPOSettings)})
    if ppo.n_steps % ppo.nminibatches:
        raise UserError(
            f"--n-steps {ppo.n_steps} is no multiple of --nminibatches {ppo.nminibatches}, "
            "and each minibatch takes an equal share from every env."
        )
    env, envs = ",".join(split_ids(args.env)), args.num_envs or preset.num_envs
    return Settings(preset.name, env, args.seed, args.num_timesteps, envs, ppo, preset.options(args))


def choose_num_envs(count: int, fixed: bool, ranks: int, games: int) -> int:
    """`count`, rounded up to a multiple of the ranks unless it is `fixed`. Games must get equal shares."""
    unit = math.lcm(ranks, games)
    above = -(-count // unit) * unit
    if above != count and (fixed or count % games):
        choices = " or ".join(str(choice) for choice in (above - unit, above) if choice)
        among = f"{games} games" if count % games else f"{ranks} ranks"
        raise UserError(f"{count} envs cannot be split over {among}. Use --num-envs {choices}.")
    return above


def check_continues(stored: dict[str, Any], asked: Settings, folder: object) -> list[str]:
    """Refuse settings that would make another experiment of a stored run. Returns notes on what may change."""
    now, notes = asked.flat(), []
    changed = [name for name in now if name in stored and now[name] != stored[name]]
    if "num_timesteps" in changed and now["num_timesteps"] > stored["num_timesteps"]:
        changed.remove("num_timesteps")
        notes.append(
            f"Extending the run from {stored['num_timesteps']:,} to {asked.num_timesteps:,} steps. "
            "Annealed settings follow the new total."
        )
    if "num_envs" in changed:
        changed.remove("num_envs")
        notes.append(f"Going from {stored['num_envs']} to {asked.num_envs} envs, which changes the batch.")
    if changed:
        names = {name: "the launcher" if name == "launcher" else flag(name) for name in changed}
        listed = "; ".join(f"{names[name]} was {stored[name]}, and is now {now[name]}" for name in changed)
        raise UserError(f"{folder} holds a run with other settings: {listed}. Restore them, or use a new --log-dir.")
    return notes
