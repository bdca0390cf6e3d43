"""The old SAC, TD3 and DQN with 2×64 units beside SBX, on one core, within a long run."""

import time

from benchmarks.measure import ONE_CORE, hand_in, ours, theirs
from benchmarks.table import Row, Table

LONG, WARM_UP, STEPS = 1_000_000, 3000, 2000
MUSTS = {"SAC": 2, "TD3": 2, "DQN": 4}


def windows(base: type):
    """A callback that hands in the speed of each `STEPS` steps after the warm-up."""

    class Windows(base):
        def _on_step(self) -> bool:
            if self.n_calls >= WARM_UP and (self.n_calls - WARM_UP) % STEPS == 0:
                if self.n_calls > WARM_UP:
                    hand_in(STEPS / (time.perf_counter() - self.began))
                self.began = time.perf_counter()
            return True

    return Windows()


def old_class(name: str) -> None:
    """With its defaults, but without the two parts of DQN that the peer lacks."""
    import gym
    import stable_baselines
    from stable_baselines.common.callbacks import BaseCallback

    plain = dict(double_q=False, policy_kwargs={"dueling": False}) if name == "DQN" else {}
    env = gym.make("CartPole-v1" if name == "DQN" else "Pendulum-v0")
    getattr(stable_baselines, name)("MlpPolicy", env, seed=0, **plain).learn(LONG, windows(BaseCallback))


def sbx(name: str) -> None:
    """With the old class's defaults."""
    import sbx
    from stable_baselines3.common.callbacks import BaseCallback

    settings = {
        "SAC": dict(batch_size=64),
        "TD3": dict(batch_size=128, train_freq=100, gradient_steps=100),
        "DQN": dict(learning_starts=1000, train_freq=1, target_update_interval=500, exploration_final_eps=0.02),
    }[name]
    network = {"n_units": 64} if name == "DQN" else {"net_arch": [64, 64]}
    env_id = "CartPole-v1" if name == "DQN" else "Pendulum-v1"
    model = getattr(sbx, name)("MlpPolicy", env_id, buffer_size=50_000, policy_kwargs=network, seed=0, **settings)
    model.learn(LONG, windows(BaseCallback))


def tables():
    rows = [
        Row(name, ours(old_class, name, under=ONE_CORE), theirs(sbx, name, under=ONE_CORE), must)
        for name, must in MUSTS.items()
    ]
    yield Table("The old classes, 2×64 units, one core", "SBX", rows, rounds=5)
