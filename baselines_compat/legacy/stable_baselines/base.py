"""What every algorithm's class offers. A subclass is a dataclass, whose fields are the old constructor's arguments."""

import copy
import inspect
import operator
from collections import deque
from collections.abc import Mapping
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.algorithms.config import Config
from baselines_compat.experience.streams import Streams
from baselines_compat.legacy.common.expert_data import ExpertDataset
from baselines_compat.legacy.common.normalize import VecNormalize, unwrap_vec_normalize
from baselines_compat.legacy.policies import general, model_methods, own_graphs, registry
from baselines_compat.legacy.resume.learning import runner_for
from baselines_compat.legacy.stable_baselines import attributes, envs, pretraining
from baselines_compat.legacy.stable_baselines.callbacks import Callback
from baselines_compat.legacy.stable_baselines.saving import Saved
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.device import choose_device
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import digest_of
from baselines_compat.parallel import launch
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import FailedCheck, UserError, WrongType
from baselines_compat.support.notices import say_once
from baselines_compat.support.seeds import set_global_seeds
from baselines_compat.training.trainer import Trainer
from baselines_compat.vec import spread

if TYPE_CHECKING:
    from typing_extensions import Self


LogInterval = int | None | EllipsisType


class LeftByLearn:
    """Stands for a model's optimisers, which only the checkpoints of `learn` hold.

    Each call makes another, and no checkpoint can. So a loop around such calls is not skipped, while the model lives.
    """

    _STATE_KEYS = ""

    def __init__(self) -> None:
        self._is_made_by_learn = True


class BaseRLModel(Saved):
    """The base of every algorithm's class: a policy with its settings, and the env that it learns in.

    A script or a callback may assign to any of the constructor's arguments, and the next update uses the new value,
    with these exceptions. `policy`, `policy_kwargs`, and DDPG's `normalize_observations`, `observation_range` and
    `memory_limit` need `setup_model()`. `seed`, `buffer_size`, `param_noise`, `eval_env`, `tensorboard_log`,
    `n_cpu_tf_sess` and DQN's exploration and priority settings are read when `learn` starts. A new `env` is used from
    an on-policy model's next rollout, and a new `replay_buffer`, `exploration` or `beta_schedule` from the next step. A
    refusal is a `ValueError` that is also of the type that the old check raised.
    """

    MANY_ENVS = False
    LOG_INTERVAL = 100
    ANNOUNCES_STOP = True
    LEARNER: ClassVar[type[Algorithm]]
    _STATE_KEYS = """
        n_envs num_timesteps ep_info_buf _also_saved policy policy_kwargs observation_space action_space env _stream
        _is_untrained network _spare _arguments_read _optimisers
    """
    # The arguments that are read only by `setup_model`, and only as `learn` starts. All others may change at any time.
    READ_AT_SETUP: tuple[str, ...] = ("policy", "policy_kwargs", "seed")
    READ_AT_START: tuple[str, ...] = ("tensorboard_log", "n_cpu_tf_sess")
    _set_up_with: Mapping[str, Any] = {}
    _unseeded_digest: str | None = None  # Of the first weights, if no seed drew them.
    _first_weights: Any = None  # Those that `setup_model` drew, if the class needs them later.
    _schedule: Any = None  # The latest call's learning rate, for the classes that named their schedules.

    verbose: int
    tensorboard_log: Folder | None
    _init_setup_model: bool
    full_tensorboard_log: bool
    seed: int | None
    n_cpu_tf_sess: int | None

    def __post_init__(self) -> None:
        self._resolve_policy()
        vars(self).update(observation_space=None, action_space=None, network=None)
        self.learner: Algorithm | None = None
        self.n_envs = 1
        self.num_timesteps = 0
        self.ep_info_buf: deque = deque(maxlen=100)
        self._also_saved: dict[str, Any] = {}
        self.set_env(self.env)
        if self._init_setup_model and self.env is not None:
            self.setup_model()

    def _resolve_policy(self) -> None:
        self.policy, self.policy_kwargs = registry.class_and_kwargs(self.KIND, self.policy, self.policy_kwargs)

    def get_env(self) -> Any:
        """The env that the model learns in, as the model has wrapped it, or None."""
        return self.env

    def get_vec_normalize_env(self) -> VecNormalize | None:
        """The `VecNormalize` among that env's wrappers, or None."""
        return unwrap_vec_normalize(self.env)

    def set_env(self, env: Any) -> None:
        """Learn in another env from now on. Its spaces must fit the model's."""
        if env is not None:
            env = envs.as_vector(env) if self.MANY_ENVS else envs.as_single(env, self.ALGORITHM)
            if self.observation_space is None:
                self.observation_space, self.action_space = env.observation_space, env.action_space
            envs.check_space("observation", self.observation_space, env.observation_space)
            envs.check_space("action", self.action_space, env.action_space)
            self.n_envs = env.num_envs if self.MANY_ENVS else 1
        if self._learns_in == id(self.env) and env is not self.env:
            self._learnt_in, self._learns_in = self._training_env(), None
        self.env = env

    def set_random_seed(self, seed: int | None) -> None:
        """Seed the model's draws, its env, and the global streams. The weights stay as they are."""
        if seed is not None:
            set_global_seeds(seed)
            self.action_space.seed(seed)
            if self.env is not None:
                self.env.seed(seed)
                self.env.action_space.seed(seed)
        # Not the global stream, which home-made envs often seed again at every reset.
        self._stream = np.random.default_rng(np.random.randint(2**31) if seed is None else seed)

    def _architecture(self) -> Architecture:
        if getattr(self.policy, "kind", None) != self.KIND:
            error = FailedCheck if isinstance(self.policy, type) else WrongType
            raise error(f"{self.ALGORITHM} cannot use the policy {self.policy}. Pass its name, as in 'MlpPolicy'.")
        return general.architecture_of(self.policy, self.observation_space, self.action_space, self.policy_kwargs or {})

    def setup_model(self) -> None:
        """Build the network with new weights. The constructor does so if it is given an env."""
        self._resolve_policy()
        if inspect.isfunction(self.policy):
            spaces = (self.observation_space, self.action_space)
            self.policy = registry.class_for(self.KIND, self.policy, spaces, self.policy_kwargs or {})
        self.set_random_seed(self.seed)
        architecture = own_graphs.architecture_of(self)
        model_methods.refuse_unused(self, has_graph=architecture is None)
        seed = int(self._stream.integers(2**31))
        if architecture is None:
            self._traced = own_graphs.trace(self.ALGORITHM, self.policy, vars(self), seed)
            network: Network = self._traced.network
        else:
            network = build(self.observation_space, self.action_space, architecture)
            network.initialize(seed)
            self._traced = None
        self._adopt(network, {})
        self._is_untrained = True
        self._unseeded_digest = digest_of(self.network) if self.seed is None else None
        self._learnt_in, self._learns_in, self._is_from_file = None, None, False

    def __getattr__(self, name: str) -> Any:
        return attributes.find(self, name)

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        network.place(choose_device("auto", launch.local_rank(), network.is_small))
        self.network = network
        self.learner = None
        self._spare = spare
        self._set_up_with = {name: copy.copy(getattr(self, name)) for name in self.READ_AT_SETUP}

    def _world(self) -> World:
        """The ranks that train this model together."""
        return World()

    def learn(
        self,
        total_timesteps: float,
        callback: Callback = None,
        log_interval: LogInterval = ...,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        *,
        seed: int | None = None,
    ) -> "Self":
        """Train, and return the model. By default, `log_interval` and `tb_log_name` are the algorithm's own.

        A seed also draws untouched, unseeded weights again. The logs have the old keys. `ep_reward_mean`, `ep_rewmean`
        and `eprewmean` cover the last 100 monitored episodes of all calls and ranks. Other means, the counts of
        episodes and updates, and times cover this call. DDPG and `ppo2.learn` count one rank's steps, and the others
        all ranks'. `mean 100 episode reward` is taken before `VecNormalize`, and an on-policy model's TensorBoard
        `episode_reward` after it.
        """
        if self.env is None:
            raise FailedCheck("The model has no env to learn in. Pass one to load(), or call set_env().")
        if self.network is None:
            self.setup_model()
        model_methods.refuse_unused(self, has_graph=self.network.architecture.blueprint is not None)
        self._require_whole_settings()
        if seed is None and "seed" in self._changed_from(self._set_up_with):
            seed = self.seed
        if seed is not None:
            self._seed_learning(seed)
        if reset_num_timesteps:
            self.num_timesteps = 0
        self._check_arguments()
        self._is_untrained = False
        self._optimisers = LeftByLearn()
        log_interval = self.LOG_INTERVAL if log_interval is ... else log_interval
        name, is_new = tb_log_name or self.ALGORITHM, self.num_timesteps == 0
        shown = {"tb_log_name": name, "reset_num_timesteps": reset_num_timesteps, "new_tb_log": is_new}
        call = LearnCall(self, self._world(), total_timesteps, callback, log_interval, **shown)
        self.network.broadcast_weights(call.world)
        spread.note_learning()
        if self.n_cpu_tf_sess is None and self.network.threads(cores=2) > 1:
            spread.note_threads()
        run = runner_for(call)
        self._prepare(call)
        self._note_training_env()
        with call.running(name, is_new):
            trainer = self._trainer(call)
            call.view.attach(trainer)
            run(trainer)
        # A call that a resume skips leaves no gradients, and a script's own `backward` would add to these.
        for parameter in self.network.parameters():
            parameter.grad = None
        self._learnt_in = self._training_env()
        return self

    def _seed_learning(self, seed: int) -> None:
        """Weights that were drawn without a seed, and are untouched since, are drawn again with this one."""
        if self._is_untrained and self._unseeded_digest == digest_of(self.network):
            # The network itself stays, since the script may hold it or its session.
            twin = object.__new__(type(self))
            vars(twin).update(vars(self), seed=seed)
            twin.setup_model()
            self.load_parameters(twin.get_parameters())
            self._stream, self._first_weights = twin._stream, twin._first_weights
        else:
            self.set_random_seed(seed)
        self._set_up_with = {**self._set_up_with, "seed": self.seed}

    def _check_arguments(self) -> None:
        if self.full_tensorboard_log and self.tensorboard_log is not None:
            say_once("full_tensorboard_log adds nothing here: TensorBoard gets scalars, and no histograms.")
        for name in self._changed_from(self._set_up_with):
            if name != "seed":
                raise UserError(f"model.{name} has changed, which takes new weights. Call model.setup_model().")
            if self.seed is not None:
                raise UserError("model.seed has changed during learn(). Call model.set_random_seed() instead.")

    def _prepare(self, call: LearnCall) -> None:
        """Make whatever each call of `learn` starts afresh. A callback may then change it, as training starts."""

    def _config(self, call: LearnCall) -> Config:
        """The old arguments, as the algorithm's settings."""
        raise NotImplementedError

    def _trainer(self, call: LearnCall) -> Trainer:
        raise NotImplementedError

    def _same_named(self, names: str) -> dict[str, Any]:
        """The arguments that the Config has under their old names."""
        return {name: getattr(self, name) for name in names.split()}

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        """The algorithm, which keeps its optimisers from one call of `learn` to the next."""
        config = self._config(call)
        self.learner = self.learner or self.LEARNER(self.network, config, call.world)
        self.learner.config = config
        self._read_arguments = operator.attrgetter(*self._setting_names())
        self._arguments_read = self._read_arguments(self)
        return self.learner

    def _follow_changes(self, call: LearnCall) -> None:
        """A callback may assign to the model's arguments, as in `model.learning_rate = 1e-4`."""
        if self._learns_in != id(self.env) and self.env is not None:
            self._note_training_env()
        if not all(map(operator.is_, self._read_arguments(self), self._arguments_read)):
            read = dict(zip(self._setting_names(), self._arguments_read, strict=True))
            for name in self._changed_from({name: read[name] for name in self.READ_AT_START}):
                say_once(f"model.{name} is read as learn() starts, so its new value waits for the next call.")
            self._check_arguments()
            self._configured_learner(call)

    def _take_up_restored(self, call: LearnCall) -> None:
        """After a checkpoint is restored, the algorithm gets the arguments as it had last read them."""
        read = self._arguments_read
        latest = {name: getattr(self, name) for name in self._setting_names()}
        vars(self).update(zip(latest, read, strict=True))
        self._configured_learner(call)
        vars(self).update(latest)

    def _restart_episodes(self, trainer: Trainer) -> None:
        """Give up the episodes under way, which a checkpoint could not restore."""
        trainer.collector.reset()

    def _new_streams(self, world: World) -> Streams:
        first = world.rank * self.n_envs
        return Streams(int(self._stream.integers(2**31)), range(first, first + self.n_envs))

    def pretrain(
        self,
        dataset: ExpertDataset,
        n_epochs: int = 10,
        learning_rate: float = 1e-4,
        adam_epsilon: float = 1e-8,
        val_interval: int | None = None,
    ) -> "Self":
        """Clone an expert's actions, and return the model. If verbose, it validates every `val_interval` epochs.

        Each rank trains on its own.
        """
        if self.network is None:
            raise UserError("The model has no network to pretrain. Give it an env, and call setup_model().")
        if not self._is_untrained:
            say_once(
                "pretrain() goes on from the model's weights. The old library started again from untrained ones: "
                "for that, call setup_model() first."
            )
        pretraining.pretrain(self, dataset, n_epochs, learning_rate, adam_epsilon, val_interval)
        self._is_untrained = False
        return self
