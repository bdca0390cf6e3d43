"""`python without_us.py CASES`: what exported files answer, in a process that cannot import this project.

CASES is a pickled list of (target, file, observations, more). It is replaced by the list of answers.
"""

import importlib.util
import io
import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
import stable_baselines3
import torch


def play(step, observations, state):
    """With a state, the observations are the steps of some envs."""
    if state is None:
        return {"actions": step(observations)[0], "first": step(observations[:1])[0]}
    rows = []
    for batch in observations:
        actions, state = step(batch, state)
        rows.append(actions)
    return {"actions": np.array(rows), "state": state}


def of_torch(file, observations, state):
    policy = torch.export.load(file).module()

    def step(*inputs):
        outputs = policy(*map(torch.from_numpy, inputs))
        return [part.numpy() for part in ([outputs] if state is None else outputs)]

    return play(step, observations, state)


def of_onnx(file, observations, state):
    session = onnxruntime.InferenceSession(file)
    names = ["actions"] if state is None else ["actions", "next_state"]
    return play(
        lambda *inputs: session.run(names, dict(zip(["observations", "state"], inputs, strict=False))),
        observations,
        state,
    )


@torch.no_grad()
def values(model, observations):
    policy, inputs = model.policy, model.policy.obs_to_tensor(observations)[0]
    if hasattr(policy, "q_net"):
        return [policy.q_net(inputs), policy.q_net_target(inputs)]
    if hasattr(policy, "critic"):
        actions = policy.actor(inputs, True) if hasattr(policy.actor, "log_std") else policy.actor(inputs)
        return [*policy.critic(inputs, actions), *policy.critic_target(inputs, actions)]
    return [policy.predict_values(inputs)]


def of_sb3(file, observations, algorithm):
    model = getattr(stable_baselines3, algorithm).load(file)
    answers = play(lambda batch: model.predict(batch, deterministic=True), observations, None)
    answers["values"] = [part.numpy() for part in values(model, observations)]
    answers["extractor"], answers["gamma"] = model.policy.features_extractor_class.__name__, model.gamma
    if "-trains-" in file:
        on_policy = {"n_steps": 64} if algorithm == "PPO" else {"learning_starts": 1, "batch_size": 4}
        model = type(model).load(file, gymnasium.make("Pendulum-v1"), **on_policy)
        model.learn(3).save(saved := io.BytesIO())
        answers["trained"] = type(model).load(saved).predict(observations, deterministic=True)[0]
    return answers


if __name__ == "__main__":
    assert not any(map(importlib.util.find_spec, ["baselines_compat", "launchers", "gym"]))
    onnxruntime.disable_telemetry_events()
    path = Path(sys.argv[1])
    answers = [globals()[f"of_{target}"](*case) for target, *case in pickle.loads(path.read_bytes())]
    path.write_bytes(pickle.dumps(answers))
