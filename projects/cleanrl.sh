# shellcheck shell=bash
# The last commit on gym 0.21. Its lock file names this stable-baselines3, which runs on the gym that we serve.
project vwxyzjn/cleanrl 40cd2d167b7eeb48f090987c52480b7226c20f46 cleanrl
needs --no-deps stable-baselines3==1.2.0
needs pybullet seaborn tensorboard 'setuptools<81'

breakout=(--env-id BreakoutNoFrameskip-v4) duck=(--env-id MinitaurBulletDuckEnv-v0)
replay=(--total-timesteps 300 --learning-starts 280 --buffer-size 1000)
rollouts=(--total-timesteps 256 --num-envs 4 --num-steps 32)

check cleanrl/ppo.py --seed 1 --env-id CartPole-v0 --total-timesteps 2048 --capture-video
check cleanrl/dqn.py --env-id CartPole-v1 "${replay[@]}"
check cleanrl/c51.py --env-id CartPole-v1 "${replay[@]}"
check cleanrl/dqn_atari.py "${breakout[@]}" "${replay[@]}"
check cleanrl/c51_atari.py "${breakout[@]}" "${replay[@]}"
check cleanrl/ppo_atari.py "${breakout[@]}" "${rollouts[@]}"
check cleanrl/ppo_atari_lstm.py "${breakout[@]}" "${rollouts[@]}"
check cleanrl/td3_continuous_action.py "${duck[@]}" "${replay[@]}"
check cleanrl/ddpg_continuous_action.py "${duck[@]}" "${replay[@]}"
check cleanrl/sac_continuous_action.py "${duck[@]}" "${replay[@]}"
check cleanrl/ppo_continuous_action.py "${rollouts[@]}"
check cleanrl/ppo_memory_env_lstm.py "${rollouts[@]}"
check cleanrl/rnd_ppo.py "${breakout[@]}" --total-timesteps 64 --num-envs 2 --num-steps 16
check cleanrl/apex_dqn_atari.py "${breakout[@]}" --total-timesteps 1000 --learning-starts 200 --buffer-size 1000 \
    --num-actors 1 --num-data-processors 1 --batch-size 16

resumes 750 cleanrl/ppo.py --env-id CartPole-v0
resumes 900 cleanrl/dqn.py --env-id CartPole-v1 --learning-starts 1000
resumes 96 cleanrl/ppo_atari.py "${breakout[@]}" --num-envs 2 --num-steps 16
