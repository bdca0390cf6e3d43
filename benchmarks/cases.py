"""One measurement, in a process of its own: `cases.py NAME [ARGUMENT...]` prints a figure.

Each case imports what it needs, since ours and the peers' run in different environments.
"""

import multiprocessing
import os
import sys
import time

import numpy as np

BREAKOUT = "BreakoutNoFrameskip-v4"
ENVS = 8
CORES = len(os.sched_getaffinity(0))


def stepping(env, actions: int, envs: int = ENVS, steps: int = 1500) -> float:
    """Agent steps per second under random play, after a warm-up."""
    plan = np.random.default_rng(0).integers(actions, size=(steps + 100, envs))
    env.reset()
    for row in plan[:100]:
        env.step(row)
    start = time.perf_counter()
    for row in plan[100:]:
        env.step(row)
    return steps * envs / (time.perf_counter() - start)


def our_stepping(envs: str = "8", steps: str = "1500") -> float:
    from baselines_compat.cmd_util import VecFrameStack, make_atari_env

    return stepping(VecFrameStack(make_atari_env(BREAKOUT, int(envs), 0), 4), 4, int(envs), int(steps))


def our_step_milliseconds() -> float:
    return 1000 * ENVS / our_stepping()


def our_slow_envs() -> float:
    from baselines_compat import envs
    from baselines_compat.vec import SubprocVecEnv

    class Slow(envs.Wrapper):
        """A step takes 4 ms of CPU time, which envs on one core cannot overlap as they could a sleep."""

        def step(self, action):
            until = time.thread_time() + 0.004
            result = self.env.step(action)
            while time.thread_time() < until:
                pass
            return result

    return stepping(SubprocVecEnv([lambda: Slow(envs.make("CartPole-v1"))] * ENVS), 2, steps=150)


def our_protocol(name: str) -> float:
    from baselines_compat.cmd_util import make_atari_env

    env = make_atari_env(BREAKOUT, ENVS, 0, protocol=name)
    return stepping(env, env.action_space.n, steps=1000)


def our_start() -> float:
    """Seconds from the first import to the first observations."""
    start = time.perf_counter()
    from baselines_compat.cmd_util import make_atari_env

    make_atari_env(BREAKOUT, ENVS, 0).reset()
    return time.perf_counter() - start


def envpool_stepping() -> float:
    import envpool

    settings = dict(episodic_life=True, reward_clip=True, repeat_action_probability=0.0, num_threads=min(CORES, ENVS))
    return stepping(envpool.make("Breakout-v5", "gymnasium", num_envs=ENVS, seed=0, **settings), 4)


def ale_stepping() -> float:
    from ale_py.vector_env import AtariVectorEnv

    settings = dict(episodic_life=True, repeat_action_probability=0.0, num_threads=min(CORES, ENVS))
    return stepping(AtariVectorEnv("breakout", ENVS, **settings), 4)


def _emulate(steps: int) -> float:
    from ale_py import ALEInterface, roms

    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0.0)
    ale.loadROM(str(roms.get_rom_path("breakout")))
    plan, seconds = np.random.default_rng(0).choice([0, 1, 3, 4], steps).tolist(), 0.0
    for action in plan:
        start = time.perf_counter()
        for _ in range(4):
            ale.act(action)
        seconds += time.perf_counter() - start
        if ale.game_over():
            ale.reset_game()
    return steps / seconds


def bare_emulators() -> float:
    """Four frames a step on each core, and nothing else: no screens, and resets not counted."""
    with multiprocessing.Pool(min(CORES, ENVS)) as pool:
        return sum(pool.map(_emulate, [4000] * min(CORES, ENVS)))


def our_cartpoles(kind: str) -> float:
    from baselines_compat import cmd_util

    return stepping(cmd_util.make_vec_env("CartPole-v1", 64, 0, vec_env_cls=getattr(cmd_util, kind)), 2, 64)


def sb3_cartpoles() -> float:
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv

    env = make_vec_env("CartPole-v1", 64, 0, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": "fork"})
    return stepping(env, 2, 64, 300)


def sb3_breakout(subprocess: bool):
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack

    vectorise = SubprocVecEnv if subprocess else None
    return VecFrameStack(make_atari_env(f"ale_py:{BREAKOUT}", ENVS, 0, vec_env_cls=vectorise), 4)


def sb3_stepping() -> float:
    return stepping(sb3_breakout(subprocess=True), 4)


def sb3_learning(model, updates: int) -> float:
    batch = model.n_steps * model.n_envs
    model.learn(batch)
    start = time.perf_counter()
    model.learn(updates * batch, reset_num_timesteps=False)
    return updates * batch / (time.perf_counter() - start)


def sb3_atari(updates: str) -> float:
    from stable_baselines3 import PPO

    settings = dict(n_steps=128, n_epochs=4, batch_size=256, learning_rate=2.5e-4, ent_coef=0.01)
    model = PPO("CnnPolicy", sb3_breakout(subprocess=True), clip_range=0.1, clip_range_vf=0.1, **settings)
    return sb3_learning(model, int(updates))


def sb3_mujoco(updates: str, threads: str = "") -> float:
    """In-process, as its makers advise for cheap envs."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    if threads:
        torch.set_num_threads(int(threads))
    env = VecNormalize(make_vec_env("Reacher-v4", ENVS, 0))
    return sb3_learning(PPO("MlpPolicy", env, n_steps=256, clip_range_vf=0.2, device="cpu"), int(updates))


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
