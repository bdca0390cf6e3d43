# The settings of `python -m baselines.run --alg=ppo2` on MuJoCo, as a recipe.
Reacher-v2: &mujoco
  n_timesteps: 1000000
  policy: MlpPolicy
  normalize: true
  n_envs: 1
  n_steps: 2048
  nminibatches: 32
  noptepochs: 10
  gamma: 0.99
  lam: 0.95
  ent_coef: 0.0
  learning_rate: lin_3e-4
  cliprange: 0.2
Hopper-v2: *mujoco
