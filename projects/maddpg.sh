# shellcheck shell=bash
project openai/maddpg 3ceefa0
# It also needs a clone of openai/multiagent-particle-envs.
git -C "${checkouts:?}/multiagent-particle-envs" archive 83ba4d1 multiagent | tar -x
export PYTHONPATH=$PWD SUPPRESS_MA_PROMPT=1

few=(--scenario simple --batch-size 32 --exp-name simple --save-dir policy/ --plots-dir ./)
check experiments/train.py "${few[@]}" --num-episodes 200
resumes 150 experiments/train.py "${few[@]}"
