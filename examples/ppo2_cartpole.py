"""Train, save, load and evaluate, as stable-baselines 2 scripts do."""

from stable_baselines import PPO2
from stable_baselines.common import make_vec_env
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.policies import MlpPolicy

model = PPO2(MlpPolicy, make_vec_env("CartPole-v1", n_envs=4), seed=0, verbose=1)
model.learn(total_timesteps=25000, log_interval=10)
model.save("ppo2_cartpole")

mean, deviation = evaluate_policy(PPO2.load("ppo2_cartpole"), make_vec_env("CartPole-v1", seed=1))
print(f"Mean return: {mean:.1f}")
