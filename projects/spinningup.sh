# shellcheck shell=bash
project openai/spinningup 038665d spinup setup.py
needs joblib psutil scipy seaborn==0.8.1 six
# This stands for the guide's `pip install -e .`, which would leave the environment pointing at a temporary folder.
export PYTHONPATH=$PWD MPLBACKEND=agg

few=(--epochs 2 --steps_per_epoch 400 --data_dir data)
for library in tf1 pytorch; do
    for algorithm in vpg ppo trpo; do
        # The project has no TRPO in torch.
        [[ $algorithm$library != trpopytorch ]] || continue
        check -m spinup.run "${algorithm}_$library" --env CartPole-v0 --cpu 2 --exp_name "${algorithm}_$library" "${few[@]}"
    done
    # These refuse more than one rank.
    for algorithm in ddpg td3 sac; do
        check -m spinup.run "${algorithm}_$library" --env Pendulum-v0 --hid '[32,32]' --update_after 300 \
            --num_test_episodes 1 --exp_name "${algorithm}_$library" "${few[@]}"
    done
done
check -m spinup.run ppo --hid '[32,32]' --env LunarLander-v2 --exp_name installtest --gamma 0.999 "${few[@]}"
check -m spinup.run test_policy data/installtest/installtest_s0 --episodes 1
check -m spinup.run test_policy data/sac_tf1/sac_tf1_s0 --episodes 1
check -m spinup.run plot data/installtest/installtest_s0
check -m spinup.run plot data/ppo data/vpg --smooth 2

long=(--env CartPole-v0 --cpu 1 --steps 400 --epochs 50)
resumes 1200 spinup/algos/pytorch/ppo/ppo.py "${long[@]}"
resumes 1200 spinup/algos/tf1/ppo/ppo.py "${long[@]}"
# This one trains in a child process, so the runner says that nothing is being saved.
resumes 1200 -m spinup.run ppo_pytorch --env CartPole-v0 --steps_per_epoch 400 --data_dir data
