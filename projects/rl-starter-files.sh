# shellcheck shell=bash
project lcswillems/rl-starter-files e604b36
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains '^U 2 ' -m scripts.train --algo ppo --env MiniGrid-DoorKey-5x5-v0 --model DoorKey --frames 80000
