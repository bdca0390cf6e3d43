# shellcheck shell=bash
project sfujim/TD3 34770ccdcb51df6f6c7d85c1ba7e40d71b940d16

few=(--start_timesteps 200 --max_timesteps 300 --eval_freq 300)
check main.py --env HalfCheetah-v2 "${few[@]}"
# run_experiments.sh repeats this one for each env and seed.
check main.py --policy TD3 --env Hopper-v3 --seed 0 "${few[@]}"
resumes 600 main.py --env Hopper-v3 --start_timesteps 200 --eval_freq 300
