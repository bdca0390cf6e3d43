"""`python -m baselines.gail.run_mujoco`, which trains a policy or evaluates one.

It has no `train` function, and saves the policy without the discriminator.
"""

import argparse
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat import cmd_util, envs
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.baselines.gail_data import Mujoco_Dset
from baselines_compat.legacy.commands import recipes
from baselines_compat.legacy.commands.command import start_log
from baselines_compat.legacy.common.misc import boolean_flag
from baselines_compat.logs.monitor import Monitor
from baselines_compat.parallel import launch
from baselines_compat.support import seeds
from baselines_compat.support.errors import UserError

_FLAGS: list[tuple[str, type, Any, str]] = [
    ("env_id", str, "Hopper-v2", "the env's id"),
    ("seed", int, 0, "the random seed"),
    ("expert_path", str, "data/deterministic.trpo.Hopper.0.00.npz", "the expert's episodes"),
    ("checkpoint_dir", str, "checkpoint", "where the policy is saved"),
    ("log_dir", str, "log", "unused, as in baselines; set OPENAI_LOGDIR"),
    ("load_model_path", str, None, "the policy to evaluate"),
    ("traj_limitation", int, -1, "use only the expert's first so many episodes"),
    ("g_step", int, 3, "steps of the policy in an iteration"),
    ("d_step", int, 1, "steps of the discriminator in an iteration"),
    ("policy_hidden_size", int, 100, "units in each of the policy's two layers"),
    ("adversary_hidden_size", int, 100, "units in each of the discriminator's two layers"),
    ("max_kl", float, 0.01, "the size of the trust region"),
    ("policy_entcoeff", float, 0, "weight of the policy's entropy"),
    ("adversary_entcoeff", float, 1e-3, "weight of the discriminator's entropy"),
    ("save_per_iter", int, 100, "iterations between saves"),
    ("num_timesteps", int, 5_000_000, "steps to train for"),
    ("BC_max_iter", int, 10_000, "gradient steps of --pretrained"),
]


def argsparser() -> argparse.Namespace:
    parser = cmd_util.arg_parser()
    for name, kind, default, meaning in _FLAGS:
        parser.add_argument(f"--{name}", type=kind, default=default, help=meaning)
    parser.add_argument(
        "--task", choices=("train", "evaluate"), default="train", help="train a policy, or play a saved one"
    )
    parser.add_argument("--algo", choices=("trpo",), default="trpo", help="the policy's algorithm")
    boolean_flag(parser, "stochastic_policy", False, "draw the actions when evaluating")
    boolean_flag(parser, "save_sample", False, "keep the evaluation's episodes as expert data")
    boolean_flag(parser, "pretrained", False, "clone the expert first")
    return parser.parse_args()


def get_task_name(args: argparse.Namespace) -> str:
    parts = [f"{args.algo}_gail", *["with_pretrained"] * args.pretrained]
    parts += [f"transition_limitation_{args.traj_limitation}", args.env_id.partition("-")[0]]
    named = ("g_step", "d_step", "policy_entcoeff", "adversary_entcoeff", "seed")
    return ".".join(parts + [f"{name}_{getattr(args, name)}" for name in named])


def _episode(pi: Any, env: Any, horizon: int, stochastic: bool) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """As in baselines, it is cut one step after the horizon."""
    steps: list[tuple[np.ndarray, np.ndarray, float]] = []
    observation, done = env.reset(), False
    while not done and len(steps) <= horizon:
        action, _ = pi.act(stochastic, observation)
        following, reward, done, _ = env.step(action)
        steps.append((observation, action, reward))
        observation = following
    return steps


def runner(
    env: Any, policy_func: Callable[..., Any], load_model_path: str, timesteps_per_batch: int, number_trajs: int,
    stochastic_policy: bool, save: bool = False, reuse: bool = False,
) -> tuple[float, float]:  # fmt: skip
    """The mean length and the mean return of a saved policy. With `save`, its episodes become expert data."""
    from baselines_compat.legacy.baselines import variables

    pi = policy_func("pi", env.observation_space, env.action_space, reuse=reuse)
    variables.load_state(load_model_path)
    episodes = [_episode(pi, env, timesteps_per_batch, stochastic_policy) for _ in range(number_trajs)]
    lengths = [len(steps) for steps in episodes]
    returns = [sum(reward for _, _, reward in steps) for steps in episodes]
    if save:
        dtype = None if len(set(lengths)) == 1 else object
        obs, acs = (
            np.array([np.array([step[part] for step in steps]) for steps in episodes], dtype) for part in (0, 1)
        )
        name = f"{os.path.basename(load_model_path)}.{env.spec.id}.npz"
        np.savez(name, obs=obs, acs=acs, lens=lengths, rets=returns, ep_rets=returns)
    print(f"Average length: {np.mean(lengths)}")
    print(f"Average return: {np.mean(returns)}")
    return float(np.mean(lengths)), float(np.mean(returns))


def _train(env: Any, policy_fn: Callable[..., Any], args: argparse.Namespace) -> None:
    from baselines_compat.legacy.baselines import gail

    dataset = Mujoco_Dset(args.expert_path, traj_limitation=args.traj_limitation)
    adversary = gail.TransitionClassifier(env, args.adversary_hidden_size, args.adversary_entcoeff)
    weights = gail.clone(env, policy_fn, dataset, max_iters=args.BC_max_iter) if args.pretrained else None
    seeds.set_global_seeds(seed := recipes.rank_seed(args))
    env.seed(seed)
    task = get_task_name(args)
    settings: recipes.Settings = recipes.TRPO_MUJOCO | {"gamma": 0.995, "lam": 0.97, "max_kl": args.max_kl}
    gail.learn(
        env, policy_fn, adversary, dataset, launch.rank(), args.pretrained, weights, g_step=args.g_step,
        d_step=args.d_step, entcoeff=args.policy_entcoeff, max_timesteps=args.num_timesteps, log_dir=args.log_dir,
        ckpt_dir=os.path.join(args.checkpoint_dir, task), save_per_iter=args.save_per_iter, task_name=task,
        **settings,
    )  # fmt: skip


def main(args: argparse.Namespace | None = None) -> None:
    args = args or argsparser()
    if (args.task == "evaluate") != (args.load_model_path is not None):
        raise UserError("--task evaluate and --load_model_path go together.")
    from baselines_compat.legacy.baselines import gail

    start_log()
    seeds.set_global_seeds(args.seed)
    env: Any = envs.make(args.env_id)
    env = Monitor(env, os.path.join(logger.get_dir(), "monitor.json" if launch.rank() == 0 else str(launch.rank())))
    env.seed(args.seed)

    def policy_fn(name: str, ob_space: Any, ac_space: Any, reuse: bool = False) -> gail.MlpPolicy:
        return gail.MlpPolicy(name, reuse, ob_space, ac_space, hid_size=args.policy_hidden_size, num_hid_layers=2)

    if args.task == "train":
        _train(env, policy_fn, args)
    else:
        runner(env, policy_fn, args.load_model_path, 1024, 10, args.stochastic_policy, args.save_sample)
    env.close()
