"""What the old commands have in common: their log, `--play`, and the form of modules such as `run_atari`.

A command imports its learner, and torch with it, only once its flags are read.
"""

import argparse
import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from baselines_compat import cmd_util
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.logs.logger import log
from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError

_SCHEDULE: dict[str, Any] = {"choices": ("constant", "linear"), "help": "how the learning rate changes"}
# The options that are also flags. The others can only be passed to `train`.
_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "policy": ("--policy", {"help": "the network"}),
    "lr_schedule": ("--lr_schedule", _SCHEDULE),
    "lrschedule": ("--lrschedule", _SCHEDULE),
    "logdir": ("--logdir", {"help": "the log folder"}),
    "model_path": ("--model-path", {"help": "where the weights are saved, and what --play loads"}),
    "prioritized_replay": ("--prioritized", {"type": int, "metavar": "0|1", "help": "prioritised replay"}),
    "prioritized_replay_alpha": ("--prioritized-replay-alpha", {"type": float, "help": "the priorities' exponent"}),
    "dueling": ("--dueling", {"type": int, "metavar": "0|1", "help": "separate value and advantage streams"}),
    "checkpoint_freq": ("--checkpoint-freq", {"type": int, "help": "steps between looks for a better model"}),
    "checkpoint_path": ("--checkpoint-path", {"help": "the folder for the best model"}),
}


def start_log(folder: str | None = None, **kwargs: Any) -> None:
    """Only the first rank writes a log. The others still need a folder for their monitors."""
    if launch.rank():
        kwargs["format_strs"] = []
    logger.configure(folder, **kwargs)


def play(model: Any, env: Any) -> NoReturn:
    """Show the model until the user stops it, and print each episode's return. `model.step` is baselines'."""
    log("Playing the trained model")
    env = envs.as_vector(env)
    observations, state = env.reset(), model.initial_state
    dones, returns = np.zeros(env.num_envs, bool), np.zeros(env.num_envs)
    while True:
        actions, _, state, _ = model.step(observations) if state is None else model.step(observations, state, dones)
        observations, rewards, dones, _ = env.step(np.reshape(actions, (env.num_envs, *env.action_space.shape)))
        env.render()
        returns += rewards
        for index in np.flatnonzero(dones):
            print(f"episode_rew={returns[index]}", flush=True)
            returns[index] = 0


@dataclasses.dataclass(frozen=True)
class Command:
    """One old module. `learn(env, steps, args, **settings)` returns what `--play` steps.

    `options` are the further arguments of `train`, in order and with their defaults. One that has the name of a
    setting replaces it. `policies` are the choices of `--policy`.
    """

    parser: Callable[[], argparse.ArgumentParser]
    make_env: Callable[[argparse.Namespace], Any]
    learn: Callable[..., Any]
    settings: Mapping[str, Any]
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    policies: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    overshoot: float = 1.0  # Most Atari commands trained for a tenth more steps than they were asked to.
    can_play: bool = True

    def train(self, env_id: str, num_timesteps: float, seed: int | None, *further: Any, **options: Any) -> tuple:
        """The model and its env."""
        from baselines_compat.legacy.baselines import variables

        if unknown := options.keys() - self.options.keys() or further[len(self.options) :]:
            raise TypeError(f"train() does not take {unknown}. After the seed, it takes {list(self.options)}.")
        options = {**self.options, **dict(zip(self.options, further, strict=False)), **options}
        args = argparse.Namespace(env=env_id, seed=seed, **options)
        if self.policies:
            if args.policy not in self.policies:
                raise UserError(f"The policy is one of {', '.join(self.policies)}, not {args.policy!r}.")
            args.policy = self.policies[args.policy]
        settings = {name: options.get(name, value) for name, value in self.settings.items()}
        env = self.make_env(args)
        model = self.learn(env, int(num_timesteps * self.overshoot), args, **settings)
        if options.get("model_path") and launch.rank() == 0:
            variables.save_state(args.model_path)
        return model, env

    def parse(self, argv: Sequence[str] | None = None) -> argparse.Namespace:
        parser = self.parser()
        for name in filter(_FLAGS.__contains__, self.options):
            flag, keywords = _FLAGS[name]
            if name == "policy":
                keywords = keywords | {"choices": list(self.policies)}
            parser.add_argument(flag, dest=name, default=self.options[name], **keywords)
        args = parser.parse_args(argv)
        if vars(args).get("play") and not self.can_play:
            parser.error("This command cannot --play, and never could.")
        return args

    def main(self) -> None:
        args = self.parse()
        from baselines_compat.legacy.baselines import variables

        start_log(vars(args).get("logdir"))
        options = {name: value for name, value in vars(args).items() if name in self.options}
        plays = vars(args).get("play", False)
        if "model_path" in options:
            options["model_path"] = args.model_path or os.path.join(logger.get_dir(), "humanoid_policy")
        if plays and "model_path" in options:
            # Here `--play` replaces training. One step of it builds the policy, which must not be saved.
            model, env = self.train(args.env, 1, args.seed)
            variables.load_state(options["model_path"])
        else:
            model, env = self.train(args.env, args.num_timesteps, args.seed, **options)
        if plays:
            play(model, env)
        env.close()


def humanoid_arg_parser() -> argparse.ArgumentParser:
    parser = cmd_util.mujoco_arg_parser()
    parser.set_defaults(env="Humanoid-v2", num_timesteps=50_000_000)
    return parser
