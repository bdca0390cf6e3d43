"""The old SAC, TD3 and DQN beside SBX, as late in a long run: `long_runs.py ours|sbx NAME` prints steps/s.

Both have the old class's defaults, two layers of 64 units, and one core. Each is asked for a million steps. It is timed
once it has compiled whatever it compiles, and is then stopped.
"""

import os
import sys
import time

TOTAL, WARM_UP, TIMED = 1_000_000, 2000, 3000
# Late in a run, DQN consults its network at nearly every step.
GREEDY = dict(exploration_initial_eps=0.02, exploration_final_eps=0.02)
# The old TD3 learns in rounds of 100 gradient steps, which SBX compiles as one loop. "TD3-1" has SBX's default of one.
ROUNDS = {"TD3": dict(train_freq=100, gradient_steps=100), "TD3-1": dict(train_freq=1, gradient_steps=1)}


def ours(name: str):
    """DQN goes without the two parts that SBX lacks."""
    import stable_baselines

    if name == "DQN":
        plain = dict(double_q=False, policy_kwargs={"dueling": False})
        return stable_baselines.DQN("MlpPolicy", "CartPole-v1", seed=0, **plain, **GREEDY)
    return getattr(stable_baselines, name[:3])("MlpPolicy", "Pendulum-v0", seed=0, **ROUNDS.get(name, {}))


def sbx(name: str):
    import jax
    import sbx

    # On one core, handing each call to another thread only slows SBX.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    settings = {
        "SAC": dict(batch_size=64),
        "TD3": dict(batch_size=128),
        "DQN": dict(GREEDY, learning_rate=5e-4, learning_starts=1000, train_freq=1, target_update_interval=500),
    }[name[:3]]
    env_id = "CartPole-v1" if name == "DQN" else "Pendulum-v1"
    shared = dict(buffer_size=50_000, policy_kwargs={"net_arch": [64, 64]}, seed=0)
    return getattr(sbx, name[:3])("MlpPolicy", env_id, **shared, **settings, **ROUNDS.get(name, {}))


def speed(model) -> float:
    times = []

    def note_time(*_: object) -> bool:
        times.append(time.perf_counter())
        return len(times) <= WARM_UP + TIMED

    model.learn(TOTAL, callback=note_time)
    return TIMED / (times[-1] - times[WARM_UP])


if __name__ == "__main__":
    # This comes before the imports, so that each library sizes its pool of threads for one core.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ |= {"JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": ""}
    print(speed({"ours": ours, "sbx": sbx}[sys.argv[1]](sys.argv[2])))
