"""The loop of DQN, SAC, TD3 and DDPG: act, remember, and now and then learn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.agents.off_policy.frames import for_keeping
from baselines_compat.agents.off_policy.replay import ReplayBuffer
from baselines_compat.envs.core import CUTS_RETURN
from baselines_compat.legacy.models import envs
from baselines_compat.legacy.models.base import BaseRLModel
from baselines_compat.legacy.models.hindsight import HindsightExperienceReplayWrapper
from baselines_compat.legacy.models.training import Training


class OffPolicyRLModel(BaseRLModel):
    buffer_size: int
    batch_size: int
    replay_buffer: Any = None

    def _adopt(self, network: Any, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        self.replay_buffer = ReplayBuffer(self.buffer_size)

    def predict(self, observation: Any, state: Any = None, mask: Any = None, deterministic: bool = True) -> tuple:
        batch, batched = envs.as_batch(observation, self.observation_space)
        actions = self.network.act(batch) if deterministic else self._draw(batch)
        return actions if batched else actions[0], None

    def _draw(self, batch: np.ndarray) -> np.ndarray:
        return self.network.act(batch, self._stream)

    def is_using_her(self) -> bool:
        return isinstance(self.replay_buffer, HindsightExperienceReplayWrapper)

    def replay_buffer_add(self, obs_t: Any, action: Any, reward: float, obs_tp1: Any, done: Any, info: Any) -> None:
        self.replay_buffer.add(obs_t, action, reward, obs_tp1, float(done), *[info] * self.is_using_her())

    def learn(
        self,
        total_timesteps: float,
        callback: Any = None,
        log_interval: Any = ...,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        replay_wrapper: Callable[[Any], Any] | None = None,
        *,
        seed: int | None = None,
    ) -> Any:
        self._replay_wrapper = replay_wrapper
        return super().learn(total_timesteps, callback, log_interval, tb_log_name, reset_num_timesteps, seed=seed)

    def _begin(self, run: Training) -> None:
        """Make the learner, and whatever else one call of `learn` needs."""
        raise NotImplementedError

    def _begin_episode(self) -> None:
        pass

    def _explore(self, observation: Any) -> tuple[Any, Any]:
        """The action to remember, and the same as the env takes it."""
        raise NotImplementedError

    def _update(self, run: Training, step: int) -> None:
        """Learn, if it is time to."""
        raise NotImplementedError

    def _row(self, run: Training) -> dict[str, Any] | None:
        """What to log as an episode ends, beside its count and the mean return."""
        return None

    def _sample(self, **options: Any) -> tuple:
        return self.replay_buffer.sample(self.batch_size, env=self._normalizer, **options)

    def _train(self, run: Training) -> None:
        self._normalizer = self.get_vec_normalize_env()
        if self.is_using_her():
            self.replay_buffer = self.replay_buffer.replay_buffer
        self._losses: dict[str, Any] = {}
        self._stream = self._stream if run.world.size == 1 else self._stream.spawn(run.world.size)[run.world.rank]
        self._begin(run)
        self.replay_buffer.resize(self.buffer_size)
        if self._replay_wrapper is not None:
            self.replay_buffer = self._replay_wrapper(self.replay_buffer)
        returns = run.locals["episode_rewards"] = [0.0]
        run.locals["episode_successes"] = []
        resets_itself = envs.is_vector(getattr(self.env, "env", self.env) if self.is_using_her() else self.env)

        obs = self.env.reset()
        kept = self._keep(obs, None)
        self._begin_episode()
        run.callback.on_rollout_start()
        for step in range(run.total):
            action, env_action = self._explore(obs)
            new_obs, reward, done, info = self.env.step(env_action)
            names = {"obs": obs, "action": action, "new_obs": new_obs, "reward": reward, "rew": reward, "done": done}
            run.step(1, step=step, t=step, _=step, info=info, unscaled_action=env_action, **names)
            # Under VecNormalize the buffer holds raw values, and normalises them as they are sampled.
            reward = np.asarray(reward if self._normalizer is None else self._normalizer.old_rews).item()
            following = self._keep(info.get("terminal_observation", new_obs) if done else new_obs, kept, done)
            self.replay_buffer_add(kept, action, reward, following, done or info.get(CUTS_RETURN, False), info)
            returns[-1] += reward
            obs, kept = new_obs, following
            self._update(run, step)
            if isinstance(info.get("episode"), dict):
                run.recent.append(info["episode"])
            if done:
                obs = new_obs if resets_itself else self.env.reset()
                kept = self._keep(obs, None)
                self._end_episode(run, info)

    def _keep(self, observation: Any, previous: Any, last: bool = False) -> Any:
        raw = observation if self._normalizer is None or last else self._normalizer.old_obs[0]
        return for_keeping(raw, previous)

    def _end_episode(self, run: Training, info: dict[str, Any]) -> None:
        returns, successes = run.locals["episode_rewards"], run.locals["episode_successes"]
        run.chart({"episode_reward": returns[-1]})
        run.chart(self._losses, "loss/")
        if info.get("is_success") is not None:
            successes.append(float(info["is_success"]))
        mean = round(float(np.mean(returns[-100:])), 1)
        returns.append(0.0)
        run.locals |= {"num_episodes": len(returns), "mean_100ep_reward": mean, "mean_reward": mean}
        self._begin_episode()
        if run.due(len(returns)) and (row := self._row(run)) is not None:
            run.log({"episodes": len(returns), "mean 100 episode reward": mean} | self._success_rate(run) | row)

    def _success_rate(self, run: Training) -> dict[str, float]:
        successes = run.locals["episode_successes"]
        return {"success rate": float(np.mean(successes[-100:]))} if successes else {}
