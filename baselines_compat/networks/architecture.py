"""A network's shape, as plain data that a model file can hold. Importing it does not load torch."""

from dataclasses import dataclass, field
from typing import Any, Protocol

NATURE = ((32, 8, 4), (64, 4, 2), (64, 3, 1))  # The filters, kernel and stride of each convolution.
SMALLEST_IMAGE = 36  # For those.
# These are TensorFlow's activations, under its names.
ACTIVATIONS = "tanh relu sigmoid leaky_relu swish elu selu relu6 softplus softsign identity".split()
SMALL_LAYER = 50_000  # With up to this many weights in each layer, torch's overhead outweighs the arithmetic.


class StoredGraph(Protocol):
    """A network that was translated from TensorFlow. `tf_graphs.blueprint` has the one kind."""

    def to_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """An observation is encoded, and passes `extractor`, `shared`, any LSTM and `after_lstm`, then the two branches.

    `extractor` is None for flat input, a name in `extractors.NAMED`, or a torch module class.
    """

    kind: str = "actor_critic"  # Or "dqn", "sac", "td3", "ddpg".
    divisor: float | None = None  # For images. By default they are scaled by their space's bounds.
    normalize: bool = False
    variance_floor: float = 1e-8
    clip: tuple[float, float] | None = None
    extractor: Any = None
    extractor_kwargs: dict[str, Any] = field(default_factory=dict)
    critic_extractor: bool = False  # The critic has an extractor of its own.
    shared: tuple[int, ...] = ()
    lstm: int = 0
    lstm_layer_norm: bool = False
    after_lstm: tuple[int, ...] = ()
    actor: tuple[int, ...] = ()
    critic: tuple[int, ...] = ()
    activation: str = "tanh"
    layer_norm: bool = False
    action_values: bool = False  # An actor-critic's critic gives Q for each action, and not the state's value.
    head_gains: tuple[float, float] = (0.01, 1.0)  # The scale of the first weights of its two last layers.
    action_layer: int = 1  # The layer of DDPG's critic whose input the action joins.
    # DQN's branches are the advantages and, if dueling, the state's value.
    dueling: bool = False
    shared_activation: str | None = None
    shared_layer_norm: bool = False
    # A script's own TensorFlow network, which takes the place of all the layers above.
    blueprint: StoredGraph | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, list):
                object.__setattr__(self, name, tuple(value))
