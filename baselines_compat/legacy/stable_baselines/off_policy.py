"""The off-policy classes: their replay buffer as scripts know it, and the hook that calls back and logs."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.algorithms.base import Metrics
from baselines_compat.algorithms.off_policy import OffPolicy
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import Sample
from baselines_compat.experience.segment import Info, Segment, Step, Transition
from baselines_compat.legacy.common.buffers import ReplayBuffer, with_ring
from baselines_compat.legacy.common.normalize import VecNormalize
from baselines_compat.legacy.common.vec_envs import VecCheckNan, VecVideoRecorder
from baselines_compat.legacy.stable_baselines import compatibility, envs, inputs
from baselines_compat.legacy.stable_baselines.base import BaseRLModel, LogInterval
from baselines_compat.legacy.stable_baselines.callbacks import Callback
from baselines_compat.legacy.stable_baselines.hindsight import HindsightExperienceReplayWrapper
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.networks.base import Network
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.trainer import Trainer


class OffPolicyRLModel(BaseRLModel):
    """The base of the models that learn from a replay buffer.

    The replay buffer stores copies, with observations in single precision. A script may fill, wrap or replace it. It
    holds raw values if `VecNormalize` is the outermost wrapper.
    """

    HOOK: ClassVar[type["StepHook"]]
    _STATE_KEYS = "replay_buffer _replay_wrapper"
    READ_AT_START = (*BaseRLModel.READ_AT_START, "buffer_size")
    _buffer_size_read: int | None = None
    learner: OffPolicy | None
    buffer_size: int
    batch_size: int
    replay_buffer: Any = None  # A script may put any object with the old methods here.

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        self.replay_buffer = with_ring(ReplayBuffer(self.buffer_size), self.observation_space, self.action_space)
        self._buffer_size_read = self.buffer_size

    def _replaces(self, method: str) -> bool:
        """Whether the script's policy has a graph, and a method of its own to run it."""
        return self._traced is not None and method in self._traced.own_methods

    def predict(
        self, observation: ArrayLike, state: object = None, mask: object = None, deterministic: bool = True
    ) -> tuple[np.ndarray, None]:
        """The action for an observation or a batch, and None. It explores only if `deterministic` is False."""
        batch, batched = inputs.as_batch(observation, self.observation_space)
        inputs.note_action_mask(mask, batch)
        actions = self._act(batch, deterministic)
        return actions if batched else actions[0], None

    def _act(self, batch: np.ndarray, deterministic: bool) -> np.ndarray:
        return self.network.act(batch, None if deterministic else self._stream)

    def _replay_normalizer(self) -> VecNormalize | None:
        """The `VecNormalize` whose raw values the buffer holds. There is none if a wrapper outside it changes them."""
        normalizer, layer = self.get_vec_normalize_env(), self.env
        while normalizer is not None and layer is not normalizer:
            if type(layer) not in (envs.Unvec, VecCheckNan, VecVideoRecorder):
                say_once(
                    f"{type(layer).__name__} lies outside VecNormalize, so the replay buffer keeps values as they were "
                    "normalised at the time. Put VecNormalize outermost to normalise them as they are sampled."
                )
                return None
            layer = layer.venv
        return normalizer

    def is_using_her(self) -> bool:
        """Whether the replay buffer also stores episodes with the goals that they reached."""
        return isinstance(self.replay_buffer, HindsightExperienceReplayWrapper)

    def replay_buffer_add(
        self, obs_t: np.ndarray, action: np.ndarray, reward: float, obs_tp1: np.ndarray, done: bool, info: Info
    ) -> None:
        """Store one transition. A subclass may override this to change what is stored."""
        if self.is_using_her():
            self.replay_buffer.add(obs_t, action, reward, obs_tp1, float(done), info)
        else:
            self.replay_buffer.add(obs_t, action, reward, obs_tp1, float(done))

    def learn(
        self,
        total_timesteps: float,
        callback: Callback = None,
        log_interval: LogInterval = ...,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        replay_wrapper: Callable[[ReplayBuffer], object] | None = None,
        *,
        seed: int | None = None,
    ) -> "OffPolicyRLModel":
        """Train, and return the model. `replay_wrapper` is a function that wraps the replay buffer."""
        self._replay_wrapper = replay_wrapper
        super().learn(total_timesteps, callback, log_interval, tb_log_name, reset_num_timesteps, seed=seed)
        return self

    def _trainer(self, call: LearnCall) -> Trainer:
        if self._changed_from(self._prepared_with):  # A callback has assigned to them as training started.
            self._prepare(call)
        if self._replay_wrapper is not None:
            if self.is_using_her():
                self.replay_buffer = self.replay_buffer.replay_buffer
            self.replay_buffer = self._replay_wrapper(self.replay_buffer)
        env = envs.BatchOfOne(self.get_env)
        learner = self._configured_learner(call)
        assert isinstance(learner, OffPolicy)
        learner.attach(env, self._new_streams(call.world), ScriptReplay(self, call))
        trainer = Trainer(learner, Collector(env, call.world.rank), self._progress(call))
        trainer.hooks.append(self.HOOK(self, call, trainer, env))
        return trainer

    def _restart_episodes(self, trainer: Trainer) -> None:
        super()._restart_episodes(trainer)
        hook = trainer.hooks[0]
        assert isinstance(hook, StepHook)
        hook.give_up_episode()
        if self.is_using_her():
            self.replay_buffer.episode_transitions.clear()

    def _prepare(self, call: LearnCall) -> None:
        self._prepared_with = {name: getattr(self, name) for name in self.READ_AT_START}
        self._prepare_replay()
        self._returns = call.locals.setdefault("episode_rewards", [0.0])
        call.locals.setdefault("episode_successes", [])
        call.view.show(replay_wrapper=self._replay_wrapper)

    def _prepare_replay(self) -> None:
        """A buffer that the script has put in place keeps its own size, unless `buffer_size` has changed."""
        buffer = self.replay_buffer.replay_buffer if self.is_using_her() else self.replay_buffer
        if self.buffer_size != self._buffer_size_read and isinstance(buffer, ReplayBuffer):
            buffer.resize(self.buffer_size)
        self._buffer_size_read = self.buffer_size

    def _progress(self, call: LearnCall) -> Progress:
        return Progress(call.total, stride=1, earlier=self.num_timesteps)


class ScriptReplay:
    """The trainer's replay, played by `model.replay_buffer`, which a script may fill, wrap or replace at any time."""

    _STATE_KEYS = "_model _world _normalizer _latest"
    remembered: tuple | None = None  # The latest observation, next observation, reward and info.
    sampled: Sample

    def __init__(self, model: OffPolicyRLModel, call: LearnCall) -> None:
        compatibility.check_replay(model, call.total)
        self._model = model
        self._world = call.world
        self._normalizer = model._replay_normalizer()

    def add(self, segment: Segment) -> None:
        observation, action, reward, next_observation, done = segment.transition(0, 0, bootstrap=False)
        (info,) = segment.infos[0]
        # A script's own buffer keeps these objects, so consecutive transitions share one copy.
        observation = observation.copy() if segment.starts[0, 0] else self._latest
        self._latest: np.ndarray = next_observation.copy()
        self.remembered = (observation, self._latest, reward, info)
        self._model.replay_buffer_add(observation, action, float(reward), self._latest, done, info)

    def can_sample(self) -> bool:
        # With HER, ranks fill their buffers at different rates.
        return not self._world.any(not self._model.replay_buffer.can_sample(self._model.batch_size))

    def sample(self, beta: float | None) -> Sample:
        options = {} if beta is None else {"beta": beta}
        sample = self._model.replay_buffer.sample(self._model.batch_size, env=self._normalizer, **options)
        fields = len(Transition._fields)
        if beta is None and len(sample) > fields:
            raise UserError("Only DQN with prioritized_replay=True uses a buffer's priorities. Use a ReplayBuffer.")
        self.sampled = Sample(Transition(*sample[:fields]), *sample[fields : fields + 2])
        return self.sampled

    def update_priorities(self, slots: np.ndarray, priorities: np.ndarray) -> None:
        self._model.replay_buffer.update_priorities(slots, priorities)


class StepHook(Hook):
    """Keeps the old order: step, call back, remember, learn, and only then reset."""

    _STATE_KEYS = """
        model call progress losses returns successes _collector env _normalizer _raw_observation _rollout_ended
    """

    def __init__(self, model: OffPolicyRLModel, call: LearnCall, trainer: Trainer, env: envs.BatchOfOne) -> None:
        self.model = model
        self.call = call
        self.progress = trainer.progress
        self.losses: Metrics = {}  # Those of the last round of gradient steps.
        self.returns: list[float] = call.locals["episode_rewards"]
        self.successes: list[float] = call.locals["episode_successes"]
        self._collector = trainer.collector
        self.env = env
        self._normalizer = model._replay_normalizer()
        self._raw_observation = self._latest_raw_observation()
        self._rollout_ended = False

    def ends_rollout(self) -> bool:
        """Whether the old loop told callbacks of a rollout's end after the latest step."""
        raise NotImplementedError

    def end_round(self, metrics: Metrics) -> None:
        """This follows the gradient steps after a rollout's end, if there were any."""
        raise NotImplementedError

    def episode_row(self) -> Metrics | None:
        """What to log as an episode ends, beside its count and the mean return."""
        return None

    def _latest_raw_observation(self) -> np.ndarray | None:
        return None if self._normalizer is None else self._normalizer.get_original_obs()[0]

    def give_up_episode(self) -> None:
        """The env has been reset in the middle of one."""
        self.returns[-1] = 0.0
        self._raw_observation = self._latest_raw_observation()

    def on_start(self) -> None:
        self.call.callback.on_rollout_start()

    def on_step(self, step: Step) -> None:
        obs, new_obs, reward, done, info = self.env.last_step
        count = self.progress.steps
        names = {"obs": obs, "new_obs": new_obs, "reward": reward, "rew": reward, "done": done, "info": info}
        names["action"], names["unscaled_action"] = step.decision.actions[0], step.decision.env_actions[0]
        names["step"] = names["t"] = names["_"] = count
        self.call.step(step, 1, names)

    def on_segment(self, segment: Segment) -> None:
        if self._normalizer is None:
            # A callback may have changed the observation in place.
            segment.observations[1] = self._collector.observations
        else:
            # Under VecNormalize the buffer holds raw values, and normalises them as they are sampled.
            segment.observations[0, 0] = self._raw_observation
            segment.observations[1, 0] = self._raw_observation = self._latest_raw_observation()
            segment.rewards[0] = self._normalizer.get_original_reward()
        self.returns[-1] += segment.rewards.item()
        self.call.view.before_update()
        self._rollout_ended = self.ends_rollout()
        if self._rollout_ended:
            self.call.end_rollout()
        self.model._follow_changes(self.call)

    def on_iteration(self, report: Report) -> None:
        self.call.view.after_update(report.metrics)
        if self._rollout_ended:
            self.end_round(report.metrics)
            self.call.callback.on_rollout_start()
        for episode in report.segment.episodes:
            self.call.recent.append(episode.row)
        *_, done, info = self.env.last_step
        if done:
            self._collector.observe(self.env.start_episode(), self.progress.steps)
            self._raw_observation = self._latest_raw_observation()
            self._end_episode(info)

    def _end_episode(self, info: Info) -> None:
        call, returns = self.call, self.returns
        call.chart({"episode_reward": returns[-1]})
        call.chart(self.losses, "loss/")
        if info.get("is_success") is not None:
            self.successes.append(float(info["is_success"]))
        returns.append(0.0)
        call.view.after_episode(info)
        ended = len(returns) - 1
        if call.due(ended) and (row := self.episode_row()) is not None:
            mean = round(float(np.mean(returns[-101:-1])), 1)
            call.log({"episodes": ended, "mean 100 episode reward": mean} | self.success_rate() | row)

    def success_rate(self) -> Metrics:
        return {"success rate": float(np.mean(self.successes[-100:]))} if self.successes else {}
