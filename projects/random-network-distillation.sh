# shellcheck shell=bash
project openai/random-network-distillation f75c0f1efa473d5109d487062fd8ed49ddce6634
needs psutil

# It needs a number here for each rank, even without a GPU.
export CUDA_VISIBLE_DEVICES=0,1
# It counts steps only as episodes end, and this flag shortens those.
few=(--num_env 4 --num-timesteps 1 --max_episode_steps 100)
check run_atari.py --gamma_ext 0.999 "${few[@]}"
ranks=2 check run_atari.py --gamma_ext 0.999 "${few[@]}"
resumes 54 run_atari.py --gamma_ext 0.999 --num_env 4 --max_episode_steps 100
