# shellcheck shell=bash
project pranz24/pytorch-soft-actor-critic 308b109023563601e1d253d7acd8bfa9e528c75e

few=(--start_steps 200 --num_steps 330)
check main.py --env-name Humanoid-v2 --alpha 0.05 "${few[@]}"
check main.py --env-name Humanoid-v2 --alpha 0.05 --tau 1 --target_update_interval 1000 "${few[@]}"
check main.py --env-name Humanoid-v2 --policy Deterministic --tau 1 --target_update_interval 1000 "${few[@]}"
resumes 600 main.py --env-name Hopper-v2 --start_steps 200
