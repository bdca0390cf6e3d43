"""The base class of a script's own actor and critic for baselines' early DDPG."""

from baselines_compat.legacy.tensorflow.api import Tensor
from baselines_compat.legacy.tensorflow.variables import scope_vars


class Model:
    """A subclass builds its layers under the scope `name` when it is called."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def vars(self) -> list[Tensor]:
        return scope_vars(self.name)

    @property
    def trainable_vars(self) -> list[Tensor]:
        return scope_vars(self.name, trainable_only=True)

    @property
    def perturbable_vars(self) -> list[Tensor]:
        """Those that parameter noise is added to."""
        return [variable for variable in self.trainable_vars if "LayerNorm" not in variable.name]
