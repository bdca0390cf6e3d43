"""DQN in plain torch, whose loop is resumable. Stop it at any time, and run the same command again.

python examples/torch_dqn.py [STEPS]
sbatch slurm/script.sh examples/torch_dqn.py 10000000
"""

import collections
import copy
import random
import sys

import numpy as np
import torch
from torch import nn

from baselines_compat import make_atari_env, resumable, set_global_seeds

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
LEARNING_STARTS, TRAIN_EVERY, TARGET_EVERY, GAMMA = 1000, 4, 1000, 0.99


def make_network(actions):
    convolutions = [nn.Conv2d(4, 32, 8, 4), nn.ReLU(), nn.Conv2d(32, 64, 4, 2), nn.ReLU(), nn.Conv2d(64, 64, 3)]
    return nn.Sequential(
        *convolutions, nn.ReLU(), nn.Flatten(), nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, actions)
    )


def pixels(states):
    """A state is a tuple of four frames, which it shares with its neighbours."""
    return torch.as_tensor(np.array(states)) / 255


def learn(network, target, optimizer, batch):
    states, actions, rewards, next_states, dones = zip(*batch)
    with torch.no_grad():
        next_values = target(pixels(next_states)).max(1).values
    targets = torch.tensor(rewards) + GAMMA * ~torch.tensor(dones) * next_values
    values = network(pixels(states))[range(len(batch)), actions]
    optimizer.zero_grad()
    nn.functional.smooth_l1_loss(values, targets).backward()
    optimizer.step()


def main():
    set_global_seeds(0)
    env = make_atari_env("BreakoutNoFrameskip-v4", num_env=1, seed=0)
    network = make_network(env.action_space.n)
    target = copy.deepcopy(network)
    optimizer = torch.optim.Adam(network.parameters(), 1e-4)
    replay, returns = collections.deque(maxlen=100_000), []
    state = (env.reset()[0, :, :, 0].copy(),) * 4

    names = ["env", "network", "target", "optimizer", "replay", "returns", "state"]
    for step in resumable(range(STEPS), *names, folder="dqn-state"):
        if random.random() < max(0.01, 1 - step / (0.1 * STEPS + LEARNING_STARTS)):
            action = random.randrange(env.action_space.n)
        else:
            action = network(pixels([state])).argmax().item()
        (frame,), (reward,), (done,), (info,) = env.step([action])
        frame = frame[:, :, 0].copy()
        next_state = (frame,) * 4 if done else (*state[1:], frame)
        replay.append((state, action, float(reward), next_state, bool(done)))
        state = next_state
        if "episode" in info:
            returns.append(info["episode"]["r"])
            print(f"step {step}: return {returns[-1]}", flush=True)
        if step >= LEARNING_STARTS and step % TRAIN_EVERY == 0:
            learn(network, target, optimizer, random.sample(replay, 32))
        if step % TARGET_EVERY == 0:
            target.load_state_dict(network.state_dict())

    torch.save(network.state_dict(), "dqn.pt")
    env.close()
    print(f"Mean return: {np.mean(returns[-100:]):.1f}")


if __name__ == "__main__":
    main()
