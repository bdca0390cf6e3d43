"""The settings that define a run, and the rules for changing them."""

import argparse
import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.config.off_policy import OffPolicyConfig
from baselines_compat.algorithms.config.on_policy import ACERConfig
from baselines_compat.algorithms.table import algorithm_named
from baselines_compat.atari.ids import split_ids
from baselines_compat.checkpoints.index import newest_first
from baselines_compat.envs import Env
from baselines_compat.envs.spaces import Space
from baselines_compat.logs import description
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from launchers.cli.arguments import MAX_ENVS, MAX_SEED, flag_name
from launchers.job import evaluation_flags, start_flags
from launchers.job.envs import env_maker
from launchers.job.flags import MAX_TIMESTEPS, default_config
from launchers.presets import layers, own_env
from launchers.presets.base import Options, Preset
from launchers.recipes.flags import with_recipe
from launchers.recipes.recipe import PREFIX, Recipe

if TYPE_CHECKING:
    from baselines_compat.algorithms.base import Algorithm
    from launchers.job.loaded_model import Start

_NOT_FLAGS = {
    "launcher": "the launcher",
    "expert_digest": "the digest of the steps in --expert-path",
    "load_digest": "the digest of the model that --load gives",
    "roms": "the dump of the ROM, which BASELINES_COMPAT_ROMS chooses,",
}


@dataclasses.dataclass(frozen=True)
class Settings:
    """Everything that changes the results. Ranks, workers and the device only change the speed."""

    preset: Preset
    env: str
    seed: int
    num_timesteps: int
    num_envs: int
    algo: str
    config: Config
    options: Options
    recipe: Recipe | None = None  # What --config sets beside the flags.
    expert_digest: str | None = None  # That of GAIL's data, once it has been read.
    stop_at: int | None = None  # Only if it is below `num_timesteps`.
    evaluation: Options = dataclasses.field(default_factory=dict)  # These alone change no result of the training.
    start_files: Options = dataclasses.field(default_factory=dict)  # The paths that --load and --vec-normalize give.
    start: "Start | None" = None  # The model in those files, once it has been read.

    @property
    def algorithm(self) -> "type[Algorithm]":
        return algorithm_named(self.algo)

    @property
    def off_policy(self) -> bool:
        return isinstance(self.config, OffPolicyConfig | ACERConfig)

    @property
    def last_step(self) -> int:
        return self.stop_at or self.num_timesteps

    @property
    def env_ids(self) -> list[str]:
        """The id of each env. Several ids take turns, so an env keeps its id when the count changes."""
        ids = split_ids(self.env)
        return [ids[index % len(ids)] for index in range(self.num_envs)]

    def env_makers(self, indices: range, monitor_file: Callable[[int], Path | None]) -> list[Callable[[], Env]]:
        ids, options = self.env_ids, self.flat()
        # No two pairs of run seed and index share an env seed.
        first_seed = self.seed * MAX_ENVS
        return [env_maker(self.preset, ids[i], options, first_seed + i, monitor_file(i)) for i in indices]

    def architecture(self, observation_space: Space) -> Architecture:
        asked = self.asked_architecture(observation_space)
        return asked if self.start is None else self.start.architecture(asked)

    def asked_architecture(self, observation_space: Space) -> Architecture:
        images = self.preset.has_images(observation_space)
        if self.recipe is None:
            base = self.algorithm.architecture(self.config, layers.for_images(self.options, images))
        else:
            base = self.recipe.architecture
        # A recipe's network has its normalisation already, except on Atari, where the protocol decides.
        if self.recipe is None or self.preset.domain == "atari":
            base = self.preset.with_inputs(base, self.options, observation_space)
        return layers.shaped(base, self.options, images)

    def flat(self) -> Options:
        """The settings under the names of their flags."""
        own = {name: getattr(self, name) for name in ("env", "seed", "num_timesteps", "num_envs", "algo")}
        config = {name: getattr(self.config, name) for name in self.config.flags()}
        if self.stop_at is not None:
            own["stop_at"] = self.stop_at
        if self.recipe is not None:
            config |= self.recipe.record
        if self.expert_digest is not None:
            config["expert_digest"] = self.expert_digest
        if self.start is not None:
            config["load_digest"] = self.start.digest
        return {"launcher": self.preset.name} | own | config | self.options | self.evaluation | self.start_files


def from_arguments(preset: Preset, args: argparse.Namespace) -> Settings:
    """The settings as asked for. `settle` then fits them to the ranks."""
    args, defaults, recipe = with_recipe(preset, args, default_config(args.algo, preset))
    if not 0 <= args.seed <= MAX_SEED:
        raise UserError(f"--seed {args.seed} is not between 0 and {MAX_SEED:,}.")
    if not 1 <= args.num_timesteps <= MAX_TIMESTEPS:
        raise UserError(f"--num-timesteps {args.num_timesteps:.6g} is not between 1 and {MAX_TIMESTEPS:.0e}.")
    if args.stop_at and args.stop_at > args.num_timesteps:
        raise UserError(f"--stop-at {args.stop_at} is beyond --num-timesteps {args.num_timesteps}. Raise that too.")
    given = {name: flag for name, flag in defaults.flags().items() if name in args}
    config = dataclasses.replace(defaults, **{name: getattr(args, name) for name in given})
    network = layers.options(args, config)
    is_set = vars(config) | {"hidden_size": layers.has_layers(network, config)}
    for name, flag in given.items():
        if flag.needs and getattr(args, name) is not False and not is_set[flag.needs]:
            raise UserError(f"{flag_name(name)} does nothing without {flag_name(flag.needs)}.")
    return Settings(
        preset=preset,
        env=",".join(split_ids(args.env)),
        seed=args.seed,
        num_timesteps=args.num_timesteps,
        stop_at=None if args.stop_at == args.num_timesteps else args.stop_at,
        num_envs=args.num_envs or preset.num_envs,
        algo=args.algo,
        config=config,
        recipe=recipe,
        evaluation=evaluation_flags.options(args),
        start_files=start_flags.options(args),
        options=preset.options(args, off_policy=isinstance(config, OffPolicyConfig | ACERConfig)) | network,
    )


def settle(asked: Settings, args: argparse.Namespace, stored: Options | None, ranks: int) -> tuple[Settings, list[str]]:
    """Fit the envs to the ranks, and the batch to the envs. Only defaults are rounded up, and each with a note."""
    notes = []
    is_given = bool(args.num_envs or asked.recipe)
    count = stored["num_envs"] if stored and not is_given else asked.num_envs
    num_envs = _choose_num_envs(count, is_given or bool(stored), ranks, len(split_ids(asked.env)))
    if num_envs != count:
        notes.append(f"Using {num_envs} envs, not {count}, to fill {ranks} ranks. That changes the experiment.")
    config = asked.config
    for name, flag in config.flags().items():
        if not flag.split_over_envs or (size := getattr(config, name)) % num_envs == 0:
            continue
        if name in args:
            choices = _multiples_around(size, num_envs)
            raise UserError(f"{flag_name(name)} {size} cannot be split over {num_envs} envs. Use {choices}.")
        config = dataclasses.replace(config, **{name: _round_up(size, num_envs)})  # type: ignore[arg-type]
        notes.append(f"Using {flag_name(name)} {getattr(config, name)}, not {size}, so that envs get equal shares.")
    config.check()
    if asked.recipe is not None:
        asked.recipe.check_ranks(config, ranks)
    return dataclasses.replace(asked, num_envs=num_envs, config=config), notes


def _round_up(count: int, unit: int) -> int:
    return math.ceil(count / unit) * unit


def _multiples_around(count: int, unit: int) -> str:
    above = _round_up(count, unit)
    return " or ".join(str(choice) for choice in (above - unit, above) if choice)


def _choose_num_envs(count: int, fixed: bool, ranks: int, games: int) -> int:
    """`count`, rounded up to a multiple of the ranks unless it is `fixed`. Games must get equal shares."""
    unit = math.lcm(ranks, games)
    if count % unit and (fixed or count % games):
        among = f"{games} games" if count % games else f"{ranks} ranks"
        raise UserError(f"{count} envs cannot be split over {among}. Use --num-envs {_multiples_around(count, unit)}.")
    return _round_up(count, unit)


def _check_stop(stored: Options, asked: Settings, folder: Path) -> None:
    """The stop may move anywhere that the run has not yet passed."""
    steps = max((int(path.stem) for path in newest_first(folder / "checkpoints")), default=0)
    if asked.stop_at and asked.stop_at < min(steps, description.last_step(stored)):
        raise UserError(f"The run in {folder} is at {steps:,} steps, which is past --stop-at {asked.stop_at}.")


def check_continues(stored: Options, asked: Settings, folder: Path) -> list[str]:
    """Refuse settings that would make another experiment of a stored run. Returns notes on what may change."""
    now, notes = asked.flat(), []
    unset = {name: "not set" for name in now | stored if name.startswith(PREFIX)}
    optional = unset | dict.fromkeys([*own_env.NAMES, *layers.NAMES, *evaluation_flags.NAMES, "load_digest"], "not set")
    now, stored = optional | now, optional | stored
    changed = [name for name in now if name in stored and now[name] != stored[name]]
    # A file may move, since its digest is compared.
    changed = [name for name in changed if name not in ("expert_path", *start_flags.NAMES, "stop_at")]
    _check_stop(stored, asked, folder)
    # These bring other settings with them.
    changed = [name for name in ("algo", "load_digest") if name in changed] or changed
    if "num_timesteps" in changed and now["num_timesteps"] > stored["num_timesteps"]:
        changed.remove("num_timesteps")
        notes.append(
            f"Extending the run from {stored['num_timesteps']:,} to {asked.num_timesteps:,} steps. "
            "Annealed settings follow the new total."
        )
    # Replay belongs to the envs, and cannot be dealt out anew.
    if "num_envs" in changed and not asked.off_policy:
        changed.remove("num_envs")
        notes.append(f"Going from {stored['num_envs']} to {asked.num_envs} envs, which changes the batch.")
    if changed:
        names = {name: name if name in unset else _NOT_FLAGS.get(name, flag_name(name)) for name in changed}
        listed = "; ".join(f"{names[name]} was {stored[name]}, and is now {now[name]}" for name in changed)
        raise UserError(f"{folder} holds a run with other settings: {listed}. Restore them, or use a new --log-dir.")
    return notes
