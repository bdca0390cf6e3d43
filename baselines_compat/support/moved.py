"""Where the modules are now that a release's pickles and script checkpoints name.

A row is needed only where a class or a function has moved that users can store. It covers a package's modules too.
"""

import importlib
import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any

_PACKAGE = "baselines_compat."
# A module that was split has several successors.
MOVED = {
    "running_stats": "support.running_stats",
    "seeds": "support.seeds",
    "networks.graph": "tf_graphs",
    "networks.translated": "tf_graphs.networks",
    "networks.translated.blueprint": "tf_graphs.blueprint",
    "legacy.atari_py": "atari.interface",
    "legacy.common.graph_free": "legacy.tensorflow.stable_baselines.graph_free",
    "legacy.files": "legacy.model_files",
    "legacy.models": "legacy.stable_baselines",
    "legacy.models.off_policies": "legacy.policies.off_policy",
    "legacy.models.policies": "legacy.policies.stock legacy.policies.general",
    "legacy.models.policy_bases": "legacy.policies.bases",
    "legacy.models.policy_names": "legacy.policies.registry",
    "legacy.models.stock_policies": "legacy.policies.stock",
    "legacy.openai": "legacy.baselines",
    "legacy.openai.actor_critic": "legacy.baselines.actor_critic legacy.baselines.ppo2 legacy.baselines.a2c",
    "legacy.openai.registry": "legacy.tensorflow.baselines.registry",
    "legacy.tf1": "legacy.tensorflow",
    "legacy.tf1.ddpg_model": "legacy.tensorflow.baselines.ddpg",
    "legacy.tf1.deepq": "legacy.tensorflow.baselines.deepq",
    "legacy.tf1.early_util": "legacy.tensorflow.baselines.early_util",
    "legacy.tf1.feeds": "legacy.tensorflow.baselines.feeds",
    "legacy.tf1.off_policies": "legacy.tensorflow.stable_baselines.sac",
    "legacy.tf1.openai_distributions": "legacy.tensorflow.baselines.distributions",
    "legacy.tf1.openai_layers": "legacy.tensorflow.baselines.layers legacy.tensorflow.layers",
    "legacy.tf1.openai_models": "legacy.tensorflow.baselines.models",
    "legacy.tf1.openai_policies": "legacy.tensorflow.baselines.policies",
    "legacy.tf1.stable_deepq": "legacy.tensorflow.stable_baselines.deepq",
}
# Each algorithm's Config has left its module.
MOVED |= {
    f"algorithms.{name}": f"algorithms.{name} algorithms.config.{family}"
    for family, names in [("on_policy", "a2c acer acktr gail ppo trpo"), ("off_policy", "ddpg dqn sac td3")]
    for name in (family, *names.split())
}


def successors(module: str) -> list[str]:
    """The modules that now have what this one had. There are none if it has not moved."""
    rows = [old for old in MOVED if f"{module}.".startswith(f"{_PACKAGE}{old}.")]
    if not rows:
        return []
    old = max(rows, key=len)
    return [module.replace(old, new, 1) for new in MOVED[old].split()]


class _Alias(types.ModuleType):
    """A module under its former name. It imports nothing until a pickle asks it for a name."""

    def __getattr__(self, name: str) -> Any:
        for module in () if name.startswith("__") else successors(self.__name__):
            if hasattr(importlib.import_module(module), name):
                return getattr(sys.modules[module], name)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


class _Loader:
    def create_module(self, spec: ModuleSpec) -> _Alias:
        return _Alias(spec.name)

    def exec_module(self, module: _Alias) -> None:
        pass


def spec_for(module: str) -> ModuleSpec | None:
    """For the import finder, which asks only about a module that does not exist."""
    return ModuleSpec(module, _Loader(), is_package=True) if successors(module) else None  # type: ignore[arg-type]
