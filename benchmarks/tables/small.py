"""The old SAC, TD3 and DQN with 2×64 units beside SBX, on one core, within a long run."""

import time

from benchmarks.measure import ONE_CORE, hand_in, ours, theirs
from benchmarks.table import Row, Table

LONG, WARM_UP, STEPS = 1_000_000, 3000, 2000
# Late in a run, DQN consults its network at nearly every step.
GREEDY = dict(exploration_initial_eps=0.02, exploration_final_eps=0.02)
# Each row's class, the settings that both sides get, and its must. SBX compiles a round of gradient steps as one loop.
ROWS = {
    "SAC": ("SAC", {}, 2),
    "TD3, rounds of 100 gradient steps (the old default)": ("TD3", dict(train_freq=100, gradient_steps=100), 2),
    "TD3, rounds of one (SBX's default)": ("TD3", dict(train_freq=1, gradient_steps=1), 2),
    "DQN": ("DQN", GREEDY, 4),
}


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


def old_class(name: str, settings: dict) -> None:
    """With its defaults, but without the two parts of DQN that the peer lacks."""
    import gym
    import stable_baselines
    from stable_baselines.common.callbacks import BaseCallback

    plain = dict(double_q=False, policy_kwargs={"dueling": False}) if name == "DQN" else {}
    env = gym.make("CartPole-v1" if name == "DQN" else "Pendulum-v0")
    getattr(stable_baselines, name)("MlpPolicy", env, seed=0, **plain, **settings).learn(LONG, windows(BaseCallback))


def sbx(name: str, settings: dict) -> None:
    """With the old class's defaults."""
    import jax
    import sbx
    from stable_baselines3.common.callbacks import BaseCallback

    jax.config.update("jax_platforms", "cpu")
    # On one core, handing each call to another thread only slows SBX.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    defaults = {
        "SAC": dict(batch_size=64),
        "TD3": dict(batch_size=128),
        "DQN": dict(learning_rate=5e-4, learning_starts=1000, train_freq=1, target_update_interval=500),
    }[name] | dict(buffer_size=50_000, policy_kwargs={"net_arch": [64, 64]})
    env_id = "CartPole-v1" if name == "DQN" else "Pendulum-v1"
    model = getattr(sbx, name)("MlpPolicy", env_id, seed=0, **defaults, **settings)
    model.learn(LONG, windows(BaseCallback))


def tables():
    rows = [
        Row(title, ours(old_class, *case, under=ONE_CORE), theirs(sbx, *case, under=ONE_CORE), must)
        for title, (*case, must) in ROWS.items()
    ]
    yield Table("The old classes, 2×64 units, one core", "SBX", rows, rounds=5)
