# shellcheck shell=bash
project Kaixhin/Rainbow 1745b18
needs plotly

short=(--T-max 300 --learn-start 200 --memory-capacity 2000 --evaluation-interval 300 --evaluation-episodes 1
    --evaluation-size 20 --max-episode-length 1000)
check main.py "${short[@]}"
check main.py --target-update 2000 --replay-frequency 1 --multi-step 20 --architecture data-efficient \
    --hidden-size 256 --learning-rate 0.0001 --id data-efficient "${short[@]}" --T-max 1700 --learn-start 1680 \
    --evaluation-interval 1700
check main.py --evaluate --model results/default/model.pth "${short[@]}"
resumes 45 main.py --architecture data-efficient --hidden-size 256 --learn-start 200 --memory-capacity 2000 \
    --evaluation-interval 300 --evaluation-episodes 1 --evaluation-size 20 --max-episode-length 1000
