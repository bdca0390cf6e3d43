"""The old SAC, TD3, DQN and PPO2 with their defaults beside stable-baselines3, in short calls of `learn`."""

from benchmarks import work
from benchmarks.measure import ONE_CORE, ours, theirs
from benchmarks.table import Row, Table

CASES = {
    "SAC": ("Pendulum-v1", 1500),
    "TD3": ("Pendulum-v1", 2000),
    "DQN": ("CartPole-v1", 5000),
    "PPO2": ("CartPole-v1", 8192),
}


def old_class(name: str, env_id: str, steps: int) -> None:
    """Without the two parts of DQN that stable-baselines3 lacks."""
    import gym
    import stable_baselines

    plain = dict(double_q=False, policy_kwargs={"dueling": False}) if name == "DQN" else {}
    env = gym.make(env_id.replace("Pendulum-v1", "Pendulum-v0"))
    work.learning(getattr(stable_baselines, name)("MlpPolicy", env, seed=0, **plain), steps, 1024)


def sb3(name: str, env_id: str, steps: int) -> None:
    import stable_baselines3

    replay = dict(buffer_size=50_000, policy_kwargs={"net_arch": [64, 64]})
    settings = {
        "SAC": dict(replay, batch_size=64),
        "TD3": dict(replay, batch_size=128, train_freq=100, gradient_steps=100),
        "DQN": dict(replay, learning_starts=1000, train_freq=1, target_update_interval=500, exploration_final_eps=0.02),
        "PPO2": dict(n_steps=128, batch_size=32, n_epochs=4, ent_coef=0.01, clip_range_vf=0.2),
    }[name]
    model = getattr(stable_baselines3, name.rstrip("2"))("MlpPolicy", env_id, seed=0, device="cpu", **settings)
    work.learning(model, steps, 1024)


def tables():
    rows = [
        Row(name, ours(old_class, name, *case, under=ONE_CORE), theirs(sb3, name, *case, under=ONE_CORE))
        for name, case in CASES.items()
    ]
    yield Table("The old classes, 2×64 units, one core", "stable-baselines3", rows)
