"""The policy classes that `ppo2`, `a2c` and `acktr` took before networks had names. Each only describes a network."""

import inspect
from typing import Any, NoReturn

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.baselines import early_envs, networks
from baselines_compat.legacy.baselines.vec_envs import VecFrameStack
from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.tensorflow import stand_in
from baselines_compat.legacy.tensorflow.activations import is_torch_module
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.vec import VecEnv

_STACK = 4


class EarlyPolicy:
    """A subclass takes the old arguments, of which only the keywords shape the network."""

    architecture: Architecture
    has_large_head = False  # Whether its first weights are those of `first_weights.large_head`.

    def _refuse(self) -> NoReturn:
        raise NotImplementedError(f"{type(self).__name__} cannot act by itself. Use the model that learn() returns.")

    step = value = initial_state = property(_refuse)


class MlpPolicy(EarlyPolicy):
    def __init__(
        self, sess: object, ob_space: Space, ac_space: Space, nbatch: int, nsteps: int, reuse: bool = False
    ) -> None:
        self.architecture = Architecture(actor=(64, 64), critic=(64, 64))


class CnnPolicy(EarlyPolicy):
    def __init__(
        self, sess: object, ob_space: Space, ac_space: Space, nbatch: int, nsteps: int, reuse: bool = False, **conv: Any
    ) -> None:
        self.architecture = networks.cnn(**conv)


class LstmPolicy(EarlyPolicy):
    has_large_head = True
    _layer_norm = False

    def __init__(
        self, sess: object, ob_space: Space, ac_space: Space, nbatch: int, nsteps: int, nlstm: int = 256,
        reuse: bool = False,
    ) -> None:  # fmt: skip
        self.architecture = networks.cnn_lstm(nlstm, self._layer_norm)


class LnLstmPolicy(LstmPolicy):
    _layer_norm = True


class AcktrCnnPolicy(EarlyPolicy):
    """Its last convolution has half the filters of the Nature CNN's."""

    has_large_head = True

    def __init__(
        self, sess: object, ob_space: Space, ac_space: Space, nenv: int, nsteps: int, reuse: bool = False
    ) -> None:
        self.architecture = networks.cnn(convs=((32, 8, 4), (64, 4, 2), (32, 3, 1)))


def is_early(policy: object) -> bool:
    """Whether it is such a class, or a `partial` of one."""
    cls = getattr(policy, "func", policy)
    return isinstance(cls, type) and issubclass(cls, EarlyPolicy)


def builds_graph(policy: Any) -> bool:
    """Whether it is a script's own class in the manner of these, or a `partial` of one."""
    cls = getattr(policy, "func", policy)
    is_own = isinstance(cls, type) and not issubclass(cls, EarlyPolicy) and not is_torch_module(cls)
    return is_own and "nsteps" in inspect.signature(policy).parameters


def describe(policy: Any, env: VecEnv) -> EarlyPolicy:
    """What the class makes, or a function that stands for one."""
    if not callable(policy):
        raise UserError(f"policy must be a class such as CnnPolicy. To name a network, pass network={policy!r}.")
    made = policy(stand_in.session(), env.observation_space, env.action_space, env.num_envs, 1)
    if not isinstance(made, EarlyPolicy):
        raise UserError(f"policy must be one of baselines' own classes, such as CnnPolicy, not {type(made).__name__}.")
    overrides.refuse_replaced(made, ["step", "value"], "Wrap the env instead.")
    return made


def stacked(env: VecEnv, nstack: int | None) -> tuple[VecEnv, Space | None]:
    """The env to train on, and the space of single frames if they are stacked here.

    The learners of 2017 stacked frames themselves. Later scripts pass stacks, so single frames mean the former.
    """
    shape = env.observation_space.shape
    if nstack is None and len(shape) == 3 and shape[-1] == 1:
        say_once(f"learn() stacks {_STACK} of the env's single frames, as in 2017. For no stacking, pass nstack=1.")
        nstack = _STACK
    if nstack in (None, 1):
        return early_envs.with_skip(env, is_of_2017=False), None
    return VecFrameStack(early_envs.with_skip(env, is_of_2017=True), nstack), env.observation_space
