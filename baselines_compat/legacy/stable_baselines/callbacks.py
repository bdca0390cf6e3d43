"""What `learn` calls as it goes. Training stops when `on_step` returns False."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import numpy as np

from baselines_compat.legacy.common.normalize import raw_rewards, sync_envs_normalization
from baselines_compat.legacy.stable_baselines import compatibility, shared_folders
from baselines_compat.legacy.stable_baselines.envs import AnyEnv, as_vector, require_one
from baselines_compat.legacy.stable_baselines.evaluation import evaluate_policy
from baselines_compat.logs import logger
from baselines_compat.parallel import launch
from baselines_compat.support.errors import FailedCheck, UserError, WrongType
from baselines_compat.support.files import output


class BaseCallback:
    """The base of callbacks. A subclass defines `_on_step`, and returns False from it to stop the training.

    It may also define `_init_callback`, `_on_training_start`, `_on_rollout_start`, `_on_rollout_end` and
    `_on_training_end`. They can read `model`, `training_env`, `n_calls`, `num_timesteps`, `locals` and `globals`.

    `locals` has the variables of stable-baselines 2.10.2's loops, and `sorted(self.locals)` lists those available now.
    `locals["self"]` is the model. A step's `rewards` and `mb_rewards` may be changed in place, and a rollout's other
    arrays are read-only copies. In PPO1 and TRPO, steps that are still to come hold zeros. DDPG's `epoch_*` lists are
    kept only if they are read in `_on_training_start`. A checkpoint leaves out a value of over 4 kB that the callback
    has never read.
    """

    def __init__(self, verbose: int = 0) -> None:
        self.verbose, self.n_calls, self.num_timesteps = verbose, 0, 0
        self.model: Any = None
        self.training_env: Any = None
        self.logger: Any = None
        self.parent: Any = None
        self.locals: dict[str, Any] = {}
        self.globals: dict[str, Any] = {}

    def init_callback(self, model: Any) -> None:
        """Take up the model, as `learn` begins."""
        self.model, self.training_env, self.logger = model, model.get_env(), logger.Logger.CURRENT
        self._init_callback()

    def on_training_start(self, locals_: dict[str, Any], globals_: dict[str, Any]) -> None:
        """Called once, before the first step."""
        self.locals, self.globals = locals_, globals_
        self._on_training_start()

    def update_locals(self, locals_: dict[str, Any]) -> None:
        """Bring `locals` up to date."""
        if locals_ is not self.locals:
            self.locals.update(locals_)

    def on_rollout_start(self) -> None:
        """Called before the steps for an update are collected."""
        self._on_rollout_start()

    def on_step(self) -> bool:
        """Called after each step of the envs. False stops the training."""
        self.n_calls += 1
        self.num_timesteps = self.model.num_timesteps
        return self._on_step()

    def on_rollout_end(self) -> None:
        """Called after the steps for an update are collected."""
        self._on_rollout_end()

    def on_training_end(self) -> None:
        """Called once, before `learn` returns."""
        self._on_training_end()

    def _on_step(self) -> bool:
        return True

    def _init_callback(self) -> None: ...

    def _on_training_start(self) -> None: ...

    def _on_rollout_start(self) -> None: ...

    def _on_rollout_end(self) -> None: ...

    def _on_training_end(self) -> None: ...


# What `learn` takes: an object, a function of `locals` and `globals`, a list of those, or nothing.
Callback = BaseCallback | Callable[[dict, dict], object] | Sequence["Callback"] | None


class EventCallback(BaseCallback):
    """Calls another callback when its subclass says that something has happened."""

    def __init__(self, callback: Callback = None, verbose: int = 0) -> None:
        super().__init__(verbose)
        self.callback: Any = callback
        if callback is not None:
            self.callback = as_callback(callback)
            self.callback.parent = self

    def init_callback(self, model: Any) -> None:
        super().init_callback(model)
        if self.callback is not None:
            self.callback.init_callback(model)

    def _on_training_start(self) -> None:
        if self.callback is not None:
            self.callback.on_training_start(self.locals, self.globals)

    def _on_event(self) -> bool:
        return True if self.callback is None else self.callback.on_step()


class CallbackList(BaseCallback):
    """Calls several callbacks in turn. Training stops if any of them says so."""

    def __init__(self, callbacks: Sequence[Callback]) -> None:
        super().__init__()
        if not isinstance(callbacks, Iterable):
            raise FailedCheck(f"CallbackList takes a list of callbacks, not {callbacks!r}.")
        self.callbacks = [as_callback(callback) for callback in callbacks]

    def _tell_all(self, event: str, *args: object) -> list[object]:
        return [getattr(callback, event)(*args) for callback in self.callbacks]

    def _init_callback(self) -> None:
        for callback in self.callbacks:
            callback.parent = getattr(callback, "parent", None) or self.parent
        self._tell_all("init_callback", self.model)

    def _on_training_start(self) -> None:
        self._tell_all("on_training_start", self.locals, self.globals)

    def update_locals(self, locals_: dict[str, Any]) -> None:
        self._tell_all("update_locals", locals_)

    def _on_rollout_start(self) -> None:
        self._tell_all("on_rollout_start")

    def _on_step(self) -> bool:
        return all(answer is not False for answer in self._tell_all("on_step"))

    def _on_rollout_end(self) -> None:
        self._tell_all("on_rollout_end")

    def _on_training_end(self) -> None:
        self._tell_all("on_training_end")


class ConvertCallback(BaseCallback):
    """Calls a function with `locals` and `globals` at every step."""

    def __init__(self, callback: Callable[[dict, dict], object] | None, verbose: int = 0) -> None:
        super().__init__(verbose)
        self.callback = callback

    def _on_step(self) -> bool:
        return self.callback is None or self.callback(self.locals, self.globals) is not False


def as_callback(callback: Callback) -> BaseCallback:
    if hasattr(callback, "on_step") and not isinstance(callback, type):
        return cast(BaseCallback, callback)  # A script's own class need not derive from ours.
    if isinstance(callback, Sequence) and not isinstance(callback, str):
        return CallbackList(callback)
    is_class = isinstance(callback, type) and issubclass(callback, BaseCallback)
    if is_class or not (callback is None or callable(callback)):
        raise WrongType(f"A callback is an object of a BaseCallback class, a function or a list, not {callback!r}.")
    return ConvertCallback(callback)


def _use_folder(model: Any, folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    if launch.has_peers() and model._world().size < launch.detect().size:
        shared_folders.announce(folder)


class CheckpointCallback(BaseCallback):
    """Saves the model at every `save_freq`-th call."""

    def __init__(self, save_freq: int, save_path: str, name_prefix: str = "rl_model", verbose: int = 0) -> None:
        super().__init__(verbose)
        if not save_freq:
            raise UserError(f"CheckpointCallback's save_freq must be 1 or more, not {save_freq}.")
        self.save_freq, self.save_path, self.name_prefix = save_freq, save_path, name_prefix

    def _init_callback(self) -> None:
        _use_folder(self.model, self.save_path)

    def _on_step(self) -> bool:
        if self.n_calls % self.save_freq == 0:
            path = os.path.join(self.save_path, f"{self.name_prefix}_{self.num_timesteps}_steps")
            path = shared_folders.own_name(path)
            self.model.save(path)
            if self.verbose > 1:
                print(f"Saved {path}")
        return True


class EvalCallback(EventCallback):
    """Plays on `eval_env` at every `eval_freq`-th call, and keeps the scores and the best model.

    It scores raw rewards under `VecNormalize`. Of ranks that train one model, the first writes the files. Ranks with a
    model each add their number, as in `best_model-rank001.zip`.
    """

    def __init__(
        self,
        eval_env: AnyEnv,
        callback_on_new_best: Callback = None,
        n_eval_episodes: int = 5,
        eval_freq: int = 10000,
        log_path: str | None = None,
        best_model_save_path: str | None = None,
        deterministic: bool = True,
        render: bool = False,
        verbose: int = 1,
    ) -> None:
        super().__init__(callback_on_new_best, verbose)
        self.eval_env = require_one(as_vector(eval_env), "EvalCallback")
        self.n_eval_episodes, self.eval_freq = n_eval_episodes, eval_freq
        self.deterministic, self.render, self.best_model_save_path = deterministic, render, best_model_save_path
        self.log_path = None if log_path is None else os.path.join(log_path, "evaluations")
        self.best_mean_reward = self.last_mean_reward = -np.inf
        self.evaluations_results: list[Any] = []
        self.evaluations_timesteps: list[int] = []
        self.evaluations_length: list[Any] = []

    def _init_callback(self) -> None:
        compatibility.check_eval_env(self.model, self.eval_env)
        compatibility.check_eval_normalization(self.training_env, self.eval_env)
        for folder in (self.best_model_save_path, self.log_path and os.path.dirname(self.log_path)):
            if folder:
                _use_folder(self.model, folder)

    def _on_step(self) -> bool:
        if self.eval_freq <= 0 or self.n_calls % self.eval_freq:
            return True
        sync_envs_normalization(self.training_env, self.eval_env)
        with raw_rewards(self.eval_env):
            returns, lengths = evaluate_policy(
                self.model,
                self.eval_env,
                self.n_eval_episodes,
                self.deterministic,
                self.render,
                return_episode_rewards=True,
            )
        self._keep(returns, lengths)
        mean = self.last_mean_reward = np.mean(returns)
        if self.verbose > 0:
            best = ", the best so far" * int(mean > self.best_mean_reward)
            scores = f"return {mean:.2f} +/- {np.std(returns):.2f}, length {np.mean(lengths):.1f}"
            where = f" on rank {launch.rank()}" * (launch.rank() > 0)
            print(f"Evaluation{where} at {self.num_timesteps} steps: {scores}{best}")
        if not mean > self.best_mean_reward:
            return True
        self.best_mean_reward = mean
        if self.best_model_save_path is not None and self._writes_files():
            self.model.save(shared_folders.own_name(os.path.join(self.best_model_save_path, "best_model")))
        return self._on_event()

    def _keep(self, returns: list[Any], lengths: list[int]) -> None:
        if self.log_path is not None:
            self.evaluations_timesteps.append(self.num_timesteps)
            self.evaluations_results.append(returns)
            self.evaluations_length.append(lengths)
            steps, results = self.evaluations_timesteps, self.evaluations_results
            if self._writes_files():
                with output(shared_folders.own_name(str(self.log_path).removesuffix(".npz")) + ".npz") as file:
                    np.savez(file, timesteps=steps, results=results, ep_lengths=self.evaluations_length)

    def _writes_files(self) -> bool:
        """Of the ranks that train one model, only the first does. The others' scores would overwrite its best."""
        return self.model.learner is None or self.model.learner.world.rank == 0


class StopTrainingOnRewardThreshold(BaseCallback):
    """Stops training at a mean return of `reward_threshold`. Give it to `EvalCallback` as `callback_on_new_best`."""

    def __init__(self, reward_threshold: float, verbose: int = 0) -> None:
        super().__init__(verbose)
        self.reward_threshold = reward_threshold

    def _on_step(self) -> bool:
        if not hasattr(self.parent, "best_mean_reward"):
            raise AssertionError("Pass StopTrainingOnRewardThreshold to an EvalCallback, as callback_on_new_best.")
        reached = self.parent.best_mean_reward >= self.reward_threshold
        if reached and self.verbose > 0:
            print(f"The mean return {self.parent.best_mean_reward:.2f} has reached {self.reward_threshold}.")
        return not reached


class EveryNTimesteps(EventCallback):
    """Calls `callback` whenever `n_steps` more steps have been taken, over all envs."""

    def __init__(self, n_steps: int, callback: Callback) -> None:
        super().__init__(callback)
        self.n_steps, self.last_time_trigger = n_steps, 0

    def _on_step(self) -> bool:
        if self.num_timesteps - self.last_time_trigger < self.n_steps:
            return True
        self.last_time_trigger = self.num_timesteps
        return self._on_event()
