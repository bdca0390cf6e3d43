"""What a script with a loop of its own waits for. It runs unchanged on the old stack and here.

It lists the cases that its stack has. Then, for each name that it reads, it prints the calls in a CPU millisecond.
With --today it imports gymnasium and no old library, so it has neither this project nor the era.
"""

import collections
import contextlib
import functools
import importlib
import random  # noqa: F401
import sys
import tempfile
import time
import timeit

import cv2
import numpy as np

TODAY = "--today" in sys.argv
gym = importlib.import_module("gymnasium" if TODAY else "gym")
if TODAY:
    import ale_py  # noqa: F401
SECONDS = 0.025
FOLDER = tempfile.TemporaryDirectory()
BREAKOUT = "BreakoutNoFrameskip-v4"
SUCCESSORS = {
    **{"Pendulum-v0": "Pendulum-v1", "FrozenLake-v0": "FrozenLake-v1", "Taxi-v3": "Taxi-v4"},
    **{"Blackjack-v0": "Blackjack-v1", "LunarLander-v2": "LunarLander-v3"},
    **{"Reacher-v2": "Reacher-v4", "Hopper-v2": "Hopper-v4", "HalfCheetah-v2": "HalfCheetah-v4"},
}


class Missing(Exception):
    """This stack lacks the case."""


def old(module):
    if TODAY:
        raise Missing
    return importlib.import_module(module)


def make(env_id):
    if TODAY:
        env = gym.make("Breakout-v4", obs_type="ram") if "-ram" in env_id else gym.make(SUCCESSORS.get(env_id, env_id))
        env.reset(seed=0)
    else:
        try:
            env = gym.make(env_id)
        except (AttributeError, gym.error.DependencyNotInstalled):  # That is how gym told of no Box2D, or no MuJoCo.
            raise Missing from None
        env.seed(0)
    env.action_space.seed(0)
    return env


def stepping(env, use=None):
    """Random actions, with the resets that they bring."""
    actions = collections.deque(env.action_space.sample() for _ in range(997))
    env.reset()

    def step():
        actions.rotate()
        result = env.step(actions[0])
        if use:
            use(result[0])
        if result[2] or (TODAY and result[3]):
            env.reset()

    return step


def chain(env):
    for _ in range(5):
        env = gym.Wrapper(env)
    return env


def atari_wrapper(name, *args):
    return stepping(getattr(old("stable_baselines.common.atari_wrappers"), name)(make(BREAKOUT), *args))


def deepmind(env_id=BREAKOUT, **options):
    if TODAY:
        env = gym.wrappers.AtariPreprocessing(make(env_id), terminal_on_life_loss=True)
        return gym.wrappers.FrameStackObservation(env, 4)
    wrappers = old("stable_baselines.common.atari_wrappers")
    env = wrappers.wrap_deepmind(wrappers.make_atari(env_id), frame_stack=True, **options)
    env.seed(0)
    return env


class PastedSkip(gym.Wrapper):
    def step(self, action):
        frames, total = collections.deque(maxlen=2), 0.0
        for _ in range(4):
            frame, reward, *rest = self.env.step(action)
            frames.append(frame)
            total += reward
            if rest[0]:
                break
        return (np.max(np.stack(frames), axis=0), total, *rest)


class PastedWarp(gym.ObservationWrapper):
    def observation(self, frame):
        return cv2.resize(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), (84, 84), interpolation=cv2.INTER_AREA)[:, :, None]


def lazy_frames(use):
    frames = [np.zeros((84, 84, 1), np.uint8)] * 4
    lazy = old("stable_baselines.common.atari_wrappers").LazyFrames
    return lambda: use(lazy(frames))


def replay(kind, *settings):
    buffer = getattr(old("stable_baselines.common.buffers"), kind)(10_000, *settings)
    add = functools.partial(buffer.add, np.zeros(4), 1, 1.0, np.ones(4), 0.0)
    for _ in range(10_000):
        add()
    if not settings:
        return lambda: (add(), buffer.sample(32))
    return lambda: (add(), buffer.update_priorities(buffer.sample(32, beta=0.4)[-1], np.random.rand(32) + 0.1))


def normalized():
    vec = old("stable_baselines.common.vec_env")
    env = vec.VecNormalize(vec.DummyVecEnv([lambda: make("CartPole-v1")]))
    env.reset()
    return functools.partial(env.step, [0])


def logging():
    logger = old("stable_baselines.logger")
    logger.configure(FOLDER.name, ["log", "csv"])
    return lambda: ([logger.logkv(key, 0.5) for key in "abcdefgh"], logger.dumpkvs())


def code(statement):
    names = {"x": np.ones(4), "small": np.ones(4, np.float32), "q": np.ones((16, 4)), "rows": [[1.0, 2.0]] * 4}
    names.update(globals(), wide=np.float64(0.5), narrow=np.float32(0.5), memory=list(range(1000)))
    return eval(f"lambda: {statement}", names)


def learning(part):
    try:
        import torch
    except ImportError:
        raise Missing from None
    torch.set_num_threads(1)
    network = torch.nn.Sequential(torch.nn.Linear(4, 64), torch.nn.Tanh(), torch.nn.Linear(64, 2))
    optimizer, x = torch.optim.Adam(network.parameters()), torch.ones(32, 4)
    network(x).sum().backward()
    return {
        "Adam's step": optimizer.step,
        "zero_grad": lambda: (optimizer.zero_grad(), network(x).sum().backward()),
        "operations": lambda: torch.tanh(torch.zeros(4).view(2, 2)).data.cpu().numpy(),
        "Categorical": lambda: torch.distributions.Categorical(logits=x).sample(),
    }[part]


ENVS = """CartPole-v1 Pendulum-v0 MountainCar-v0 MountainCarContinuous-v0 Acrobot-v1 FrozenLake-v0 Taxi-v3 Blackjack-v0
LunarLander-v2 Reacher-v2 Hopper-v2 HalfCheetah-v2 BreakoutNoFrameskip-v4 Breakout-v4 Breakout-ram-v4""".split()
STATEMENTS = (
    *("np.dot(x, x)", "np.array(rows)", "np.zeros(4)", "np.argmax(q[3])", "np.max(q[3])", "np.mean(x)"),
    *("np.clip(wide, -1, 1)", "np.maximum(x, 0)", "wide * 0.99 + 1", "narrow * 0.99 + 1", "small * wide"),
    *("np.random.rand()", "random.random()", "random.randint(0, 3)", "random.sample(memory, 32)", "time.time()"),
)
CASES = {
    **{f"{name} step": lambda name=name: stepping(make(name)) for name in ENVS},
    **{
        f"{name} reset": lambda name=name: make(name).reset
        for name in ("CartPole-v1", "Taxi-v3", "Hopper-v2", BREAKOUT)
    },
    "Discrete.sample": lambda: make("CartPole-v1").action_space.sample,
    "Box.sample": lambda: make("Pendulum-v0").action_space.sample,
    "five Wrappers' step": lambda: stepping(chain(make("CartPole-v1"))),
    "five Wrappers' action_space": lambda: functools.partial(getattr, chain(make("CartPole-v1")), "action_space"),
    "Monitor": lambda: stepping(old("stable_baselines.bench").Monitor(make("CartPole-v1"), f"{FOLDER.name}/0")),
    "VecNormalize": normalized,
    **{name: functools.partial(atari_wrapper, name) for name in ("MaxAndSkipEnv", "WarpFrame", "ScaledFloatFrame")},
    "wrap_deepmind, Breakout": lambda: stepping(deepmind(), np.array),
    "wrap_deepmind, Pong": lambda: stepping(deepmind("PongNoFrameskip-v4"), np.array),
    "pasted Atari wrappers": lambda: stepping(PastedWarp(PastedSkip(make(BREAKOUT)))),
    "LazyFrames": lambda: lazy_frames(np.array),
    "ReplayBuffer": lambda: replay("ReplayBuffer"),
    "PrioritizedReplayBuffer": lambda: replay("PrioritizedReplayBuffer", 0.6),
    "logger": logging,
    **{f"`{statement}`": functools.partial(code, statement) for statement in STATEMENTS},
    **{
        f"torch: {part}": functools.partial(learning, part)
        for part in ("Adam's step", "zero_grad", "operations", "Categorical")
    },
}


def speed(call):
    timer, calls, seconds, batch = timeit.Timer(call, timer=time.thread_time), 0, 0.0, 1
    call()
    # A reset of Atari takes as long as ten steps, so a slow case gets more time to even those out.
    while seconds < SECONDS or (calls < 300 and seconds < 4 * SECONDS):
        seconds += timer.timeit(batch)
        calls, batch = calls + batch, batch + batch // 4 + 1
    return calls / seconds / 1000


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # The libraries print too.
    ready = {}
    for name, prepare in CASES.items():
        with contextlib.suppress(Missing):
            ready[name] = prepare()
    print(*ready, sep="\t", file=answers, flush=True)
    for line in sys.stdin:
        print(speed(ready[line.strip()]), file=answers, flush=True)
