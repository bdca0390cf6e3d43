"""An old script with its own loops, workers and files, for `scripts.soak --loop`. Its argument is a seed's updates."""

import csv
import os
import sys

import gym
import torch
from baselines.bench import Monitor
from baselines.common.vec_env import SubprocVecEnv, VecNormalize


def make_env(seed, index):
    env = gym.make("CartPole-v1")
    env.seed(seed * 10 + index)
    return Monitor(env, f"logs/{seed}-{index}", allow_early_resets=True)


def train(seed, log):
    torch.manual_seed(seed)
    envs = VecNormalize(SubprocVecEnv([lambda index=index: make_env(seed, index) for index in range(2)]))
    network = torch.nn.Sequential(torch.nn.Linear(4, 32), torch.nn.Tanh(), torch.nn.Linear(32, 3))
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda update: 0.999**update)
    observations, best = envs.reset(), float("inf")
    for update in range(int(sys.argv[1])):
        loss = 0
        for _ in range(16):
            outputs = network(torch.tensor(observations).float())
            policy = torch.distributions.Categorical(logits=outputs[:, :2])
            actions = policy.sample()
            observations, rewards, dones, _ = envs.step(actions.numpy())
            following = network(torch.tensor(observations).float())[:, 2].detach()
            error = torch.tensor(rewards).float() + 0.99 * following * ~torch.tensor(dones) - outputs[:, 2]
            loss += (error.square() - error.detach() * policy.log_prob(actions)).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        log.writerow([seed, update, loss.item()])
        if loss.item() < best:
            best = loss.item()
            torch.save(network.state_dict(), "logs/best.pt")
    envs.close()
    return network


if __name__ == "__main__":
    os.makedirs("logs")
    with open("logs/progress.csv", "w", buffering=1) as file:
        writer = csv.writer(file)
        writer.writerow(["seed", "update", "loss"])
        networks = []
        for seed in range(3):
            networks.append(train(seed, writer))
    torch.save([network.state_dict() for network in networks], "logs/final.pt")
    print(sum(weights.sum().item() for network in networks for weights in network.parameters()))
