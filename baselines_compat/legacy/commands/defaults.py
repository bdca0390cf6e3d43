"""What `baselines.run` passes to each learner, by the kind of env."""

from baselines_compat.legacy.baselines import networks
from baselines_compat.legacy.commands import recipes
from baselines_compat.legacy.commands.recipes import Settings

_PPO2_ATARI = recipes.PPO2_ATARI | {"nsteps": 128, "lr": lambda left: left * 2.5e-4, "cliprange": 0.1}
_PPO2_MUJOCO = recipes.PPO2_MUJOCO | {"nsteps": 2048, "lr": lambda left: left * 3e-4, "value_network": "copy"}
_DEEPQ_ATARI = recipes.DQN_ATARI | {"lr": 1e-4, "checkpoint_freq": 10_000, "checkpoint_path": None, "dueling": True}

_DEFAULTS: dict[tuple[str, str], Settings] = {
    ("ppo2", "atari"): _PPO2_ATARI | {"log_interval": 1},
    ("ppo2", "mujoco"): _PPO2_MUJOCO | {"log_interval": 1},
    ("acer", "atari"): {"lrschedule": "constant"},
    ("acktr", "mujoco"): {"nsteps": 2500, "value_network": "copy"},
    ("trpo_mpi", "atari"): recipes.TRPO_ATARI | {"network": "cnn_small", "ent_coef": 0.0},
    ("trpo_mpi", "mujoco"): recipes.TRPO_MUJOCO
    | {"network": networks.mlp(num_hidden=32, num_layers=2), "normalize_observations": True},
    ("deepq", "atari"): _DEEPQ_ATARI | {"network": "conv_only"},
}


def get_learn_function_defaults(alg: str, env_type: str) -> Settings:
    return dict(_DEFAULTS.get((alg, env_type), {}))


def get_default_network(env_type: str) -> str:
    return "cnn" if env_type == "atari" else "mlp"
