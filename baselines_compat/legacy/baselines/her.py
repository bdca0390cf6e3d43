"""`her.learn`: DDPG on whole episodes of a goal env, which get their goals in hindsight as they are sampled."""

import dataclasses
import json
import math
import os
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.algorithms import ddpg
from baselines_compat.envs.goals import KEY_ORDER
from baselines_compat.envs.spaces import Box, kind_of
from baselines_compat.experience.goal_episodes import ROWS, GoalEpisodes, GoalRows
from baselines_compat.experience.replay import Replay
from baselines_compat.experience.segment import Info, Segment
from baselines_compat.legacy.baselines import logger, variables
from baselines_compat.legacy.baselines.arguments import whole_epochs
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.baselines.epochs import Epochs, InEpochs, Trained
from baselines_compat.legacy.common.buffers import ReplayBuffer, with_ring
from baselines_compat.legacy.policies import general
from baselines_compat.legacy.stable_baselines import envs, first_weights
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.networks.architecture import Architecture
from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Report
from baselines_compat.training.trainer import Trainer
from baselines_compat.vec import VecEnv, VecEnvWrapper
from baselines_compat.vec.base import VecStep

# Scripts may change these two tables in place.
DEFAULT_PARAMS: dict[str, Any] = {
    "max_u": 1.0, "layers": 3, "hidden": 256, "Q_lr": 1e-3, "pi_lr": 1e-3, "buffer_size": 10**6, "polyak": 0.95,
    "action_l2": 1.0, "clip_obs": 200.0, "relative_goals": False, "n_cycles": 50, "n_batches": 40, "batch_size": 256,
    "n_test_rollouts": 10, "test_with_polyak": False, "random_eps": 0.3, "noise_eps": 0.2, "replay_strategy": "future",
    "replay_k": 4, "norm_eps": 0.01, "norm_clip": 5,
}  # fmt: skip
DEFAULT_ENV_PARAMS: dict[str, dict[str, Any]] = {"FetchReach-v1": {"n_cycles": 10}}
_OF_DEMONSTRATIONS = ("bc_loss", "q_filter", "num_demo", "demo_batch_size", "prm_loss_weight", "aux_loss_weight")


class _GoalInputs(VecEnvWrapper):
    """Shows goal envs as the network sees them. Each info has the rows that the replay keeps."""

    _STATE_KEYS = "rows _latest"

    def __init__(self, venv: VecEnv, rows: GoalRows, max_u: float) -> None:
        inputs = Box(-np.inf, np.inf, (rows.observation_size + rows.goal_size,))
        super().__init__(venv, inputs, Box(-max_u, max_u, venv.action_space.shape))
        self.rows = rows

    def reset(self) -> np.ndarray:
        self._latest = self.rows.pack(self.venv.reset())
        return self.rows.inputs(self._latest)

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        earlier, self._latest = self._latest, self.rows.pack(observations, infos)
        steps = zip(infos, earlier, self._latest, strict=True)
        infos = [{"is_success": info.get("is_success", 0), ROWS: (before, after)} for info, before, after in steps]
        return self.rows.inputs(self._latest), rewards, dones, infos

    def rewards(self, achieved: np.ndarray, goals: np.ndarray, infos: dict[str, np.ndarray]) -> np.ndarray:
        return self.venv.env_method("compute_reward", achieved, goals, infos, indices=0)[0]


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class OpenAIHER(InEpochs):
    """`params` has the settings under baselines' names."""

    params: dict[str, Any]
    save_path: str | None = None

    def _architecture(self) -> Architecture:
        return dataclasses.replace(super()._architecture(), variance_floor=self.params["norm_eps"] ** 2)

    def _config(self, call: LearnCall) -> ddpg.DDPGConfig:
        return dataclasses.replace(
            super()._config(call),
            n_steps=self.nb_rollout_steps,
            noise_std=self.params["noise_eps"],
            random_action=None,
            action_l2=self.params["action_l2"],
            target_range=(-1 / (1 - self.gamma) if self.params["clip_return"] else -math.inf, 0.0),
            moves_targets_once=True,
            sums_gradients=True,
        )

    def _replay(self, call: LearnCall) -> Replay:
        rows, length = self.envs.rows, self.nb_rollout_steps - 1
        episodes = self.buffer_size // self.nb_rollout_steps
        if episodes < self.n_envs:
            raise UserError(f"buffer_size={self.buffer_size} cannot hold an episode of each env. Raise it.")
        spaces = (Box(-np.inf, np.inf, (sum(rows.sizes),)), self.action_space)
        self.replay_buffer = with_ring(ReplayBuffer(episodes * length), *spaces)
        copies = self.params["replay_k"] if self.params["replay_strategy"] == "future" else 0
        sizes = (self.nb_rollout_steps, self.batch_size, copies / (1 + copies))
        return _Replay(self, self.replay_buffer.storage.ring, rows, *sizes, self.envs.rewards)

    def _epochs(self, call: LearnCall, trainer: Trainer) -> Epochs:
        replay = self.trained.replay
        assert isinstance(replay, _Replay)
        replay.stream = self.trained.replay_streams[0]
        return _Epochs(self, call, trainer)


class _Replay(GoalEpisodes):
    """The network's statistics count a sample of each cycle's episodes, with its new goals."""

    _STATE_KEYS = "_model"

    def __init__(self, model: OpenAIHER, *args: Any) -> None:
        super().__init__(*args)
        self._model = model

    def add(self, segment: Segment) -> None:
        before = self.ring.count
        super().add(segment)
        added, network, world = self.ring.count - before, self._model.network, self._model._world()
        normalizer = network.encoder.normalizer
        assert normalizer is not None
        normalizer.replace_prior_by_zeros(world.size)
        normalizer.update([network.floats(self.take(*self.draw(added, added)).observation)], world)


def _success(infos: list[Any]) -> float:
    """Of the last step that is remembered, which is the one before the episode's last."""
    last: list[Info] = infos[-2]
    return float(np.mean([info["is_success"] for info in last]))


class _Epochs(Epochs):
    _STATE_KEYS = "_successes _best"
    _model: OpenAIHER

    def on_start(self) -> None:
        self._successes: deque[float] = deque(maxlen=100)
        self._best = -1.0

    def end_cycle(self, report: Report) -> None:
        self._successes.append(_success(report.segment.infos))

    def _test(self, env: Any) -> tuple[float, float]:
        """The success rate and the mean value, over an episode of each env without exploration."""
        model = self._model
        network, learner = model.network, model.trained
        actor: Any = network.target_actor if model.params["test_with_polyak"] else network.actor
        observations, seen, infos = env.reset(), [], []
        for _ in range(model.nb_rollout_steps):
            seen.append(observations)
            observations, _, _, step_infos = env.step(network.to_env(learner.actions_of(actor, observations)))
            infos.append(step_infos)
        return _success(infos), float(learner.values_of(actor, np.vstack(seen)).mean())

    def end_epoch(self, epoch: int) -> None:
        model, params = self._model, self._model.params
        env: Any = model.env if model.eval_env is None else model.eval_env
        tests = [self._test(env) for _ in range(params["n_test_rollouts"])]
        if env is model.env:
            self._trainer.collector.reset()
        success, value = np.mean(tests[-100:], axis=0) if tests else (np.nan, np.nan)
        row = {"epoch": epoch - 1, "test/success_rate": success, "test/mean_Q": value}
        row["test/episode"] = epoch * len(tests) * env.num_envs
        row["train/success_rate"] = np.mean(self._successes)
        row["train/episode"] = epoch * model.nb_epoch_cycles * model.n_envs
        self._successes.clear()
        normalizer, size = model.network.encoder.normalizer, env.rows.observation_size
        assert normalizer is not None
        for name, part in (("stats_o", slice(size)), ("stats_g", slice(size, None))):
            row[f"{name}/mean"] = normalizer.mean[part].mean().item()
            row[f"{name}/std"] = normalizer.std[part].mean().item()
        success = self.log(row)["test/success_rate"]
        if model.save_path is not None and self._call.world.rank == 0:
            self._save(model.save_path, epoch - 1, success)

    def _save(self, folder: str, epoch: int, success: float) -> None:
        names: list[object] = []
        if success >= self._best:
            self._best = success
            names += ["best", "latest"]
        if (interval := self._model.params["policy_save_interval"]) > 0 and epoch % interval == 0:
            names.append(epoch)
        for name in names:
            variables.save(self._model, os.path.join(folder, f"policy_{name}.pkl"))


class Policy(Trained):
    """What `her.learn` returns."""

    def step(self, obs: Mapping[str, ArrayLike]) -> tuple:
        """Actions without exploration. The other three results are None."""
        return self.get_actions(obs["observation"], obs["achieved_goal"], obs["desired_goal"]), None, None, None

    def get_actions(
        self, o: ArrayLike, ag: ArrayLike, g: ArrayLike, noise_eps: float = 0.0, random_eps: float = 0.0,
        use_target_net: bool = False, compute_Q: bool = False,
    ) -> Any:  # fmt: skip
        """A batch of one gives a single action. With `compute_Q`, a list of the actions and their values."""
        model, rows, stream = self._model, self._model.envs.rows, self._model._stream
        parts = zip(KEY_ORDER, (o, ag, g), rows.sizes, strict=False)
        batch = rows.inputs(rows.pack({key: np.reshape(part, (-1, size)) for key, part, size in parts}))
        actor: Any = model.network.target_actor if use_target_net else model.network.actor
        actions = model.trained.actions_of(actor, batch)
        actions = (actions + noise_eps * stream.standard_normal(actions.shape, np.float32)).clip(-1, 1)
        at_random = stream.random(len(actions)) < random_eps
        actions[at_random] = stream.uniform(-1, 1, actions[at_random].shape)
        actions = model.network.to_env(actions)
        actions = actions[0] if len(actions) == 1 else actions
        return [actions, model.trained.values_of(actor, batch)[:, None]] if compute_Q else actions


def _params(env: VecEnv, given: dict[str, Any]) -> dict[str, Any]:
    """The defaults for this env, and then what the script gave."""
    (spec,) = env.get_attr("spec", 0)
    if not getattr(spec, "max_episode_steps", None):
        raise UserError("her.learn needs an env from gym.make, whose id is registered with max_episode_steps.")
    params = DEFAULT_PARAMS | DEFAULT_ENV_PARAMS.get(spec.id, {}) | given
    if params.get("demo_file") or params.get("bc_loss"):
        raise NotImplementedError("her.learn does not offer demonstrations. Leave demo_file and bc_loss out.")
    own = ("demo_file", "clip_return", "policy_save_interval", "rollout_batch_size", *_OF_DEMONSTRATIONS)
    if unknown := given.keys() - {*DEFAULT_PARAMS, *own}:
        raise UserError(f"her.learn does not take {', '.join(sorted(unknown))}. It takes {', '.join(DEFAULT_PARAMS)}.")
    if params["replay_strategy"] not in ("future", "none"):
        raise UserError(f"replay_strategy is 'future' or 'none', not {params['replay_strategy']!r}.")
    if params.get("rollout_batch_size", env.num_envs) != env.num_envs:
        say_once("rollout_batch_size is not used. As in baselines, a cycle plays an episode in each of the envs.")
    return params | {"env_name": spec.id, "T": spec.max_episode_steps, "rollout_batch_size": env.num_envs}


def _rows_of(env: VecEnv, params: dict[str, Any]) -> GoalRows:
    """One step shows which numbers the infos have."""
    parts = getattr(env.observation_space, "spaces", {})
    if not all(key in parts and len(parts[key].shape) == 1 for key in KEY_ORDER):
        raise UserError(f"her.learn needs a goal env that is not flattened, with vectors as {', '.join(KEY_ORDER)}.")
    if kind_of(env.action_space) != "Box":
        raise UserError(f"her.learn needs a Box of actions, not {env.action_space}. Use stable_baselines' HER.")
    env.reset()
    info = env.step(np.zeros((env.num_envs, *env.action_space.shape), np.float32))[3][0]
    sizes = {key: np.size(value) for key, value in info.items() if np.asarray(value).dtype.kind in "biuf"}
    widths = (parts["observation"].shape[0], parts["desired_goal"].shape[0])
    return GoalRows(*widths, sizes, params["clip_obs"], params["relative_goals"])


def _model_for(env: VecEnv, eval_env: AnyEnv | None, params: dict[str, Any], save_path: str | None) -> OpenAIHER:
    hidden = (params["hidden"],) * params["layers"]
    architecture = Architecture(kind="ddpg", actor=hidden, critic=hidden, activation="relu", action_layer=0)
    shown = (_rows_of(env, params), params["max_u"])
    model = OpenAIHER(
        general.ready_made(architecture),
        _GoalInputs(env, *shown),
        eval_env=None if eval_env is None or eval_env is env else _GoalInputs(envs.as_vector(eval_env), *shown),
        gamma=1 - 1 / params["T"],
        nb_rollout_steps=params["T"],
        nb_train_steps=params["n_batches"],
        nb_epoch_cycles=params["n_cycles"],
        normalize_observations=True,
        observation_range=(-params["norm_clip"], params["norm_clip"]),
        tau=1 - params["polyak"],
        batch_size=params["batch_size"],
        actor_lr=params["pi_lr"],
        critic_lr=params["Q_lr"],
        buffer_size=int(params["buffer_size"]),
        random_exploration=params["random_eps"],
        params=params,
        save_path=save_path,
    )
    first_weights.redraw(model, first_weights.GLOROT)
    return model


def learn(
    *, network: Any, env: AnyEnv, total_timesteps: float, seed: int | None = None, eval_env: AnyEnv | None = None,
    replay_strategy: str = "future", policy_save_interval: int = 5, clip_return: bool = True,
    demo_file: str | None = None, override_params: dict[str, Any] | None = None, load_path: str | None = None,
    save_path: str | None = None, **kwargs: Any,
) -> Policy:  # fmt: skip
    """Train by DDPG with hindsight replay, on a goal env.

    Each rank's envs together take `total_timesteps` steps, rounded down to whole epochs.
    """
    if network not in (None, "mlp"):
        raise UserError(f"her.learn takes only network='mlp', not {network!r}. Shape it with layers and hidden.")
    set_global_seeds(None if seed is None else seed + 1_000_000 * launch.rank())
    given = {"replay_strategy": replay_strategy, "clip_return": clip_return, "demo_file": demo_file}
    env = envs.as_vector(env)
    params = _params(env, given | {"policy_save_interval": policy_save_interval} | (override_params or {}) | kwargs)
    model = _model_for(env, eval_env, params, save_path)
    policy = Policy(model)
    if load_path is not None:
        policy.load(load_path)
    if launch.rank() == 0:
        with open(os.path.join(logger.get_dir(), "params.json"), "w") as file:
            json.dump(params, file, default=float)
    model.train(whole_epochs(total_timesteps, params["n_cycles"] * params["T"] * env.num_envs))
    return policy
