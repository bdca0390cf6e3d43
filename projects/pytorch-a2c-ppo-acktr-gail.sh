# shellcheck shell=bash
commands() {
    local pong=(--env-name PongNoFrameskip-v4) reacher=(--env-name Reacher-v2) logging=(--log-dir logs --log-interval 1)
    check main.py "${pong[@]}" "${logging[@]}" --num-processes 2 --num-env-steps 100
    check main.py "${pong[@]}" "${logging[@]}" --algo ppo --use-gae --lr 2.5e-4 --clip-param 0.1 --value-loss-coef 0.5 \
        --num-processes 2 --num-steps 32 --num-mini-batch 4 --use-linear-lr-decay --entropy-coef 0.01 --num-env-steps 128
    check main.py "${pong[@]}" "${logging[@]}" --algo acktr --num-processes 2 --num-steps 20 --num-env-steps 80
    check main.py "${reacher[@]}" "${logging[@]}" --num-processes 2 --num-env-steps 400
    check main.py "${reacher[@]}" "${logging[@]}" --algo ppo --use-gae --num-steps 128 --num-processes 1 --lr 3e-4 \
        --entropy-coef 0 --value-loss-coef 0.5 --ppo-epoch 10 --num-mini-batch 32 --gamma 0.99 --gae-lambda 0.95 \
        --use-linear-lr-decay --use-proper-time-limits --num-env-steps 256
    check main.py "${reacher[@]}" "${logging[@]}" --algo acktr --num-processes 2 --num-steps 20 --num-env-steps 400
    # It prints nothing and never ends, so the sign of life is the warning that there is no display.
    DISPLAY='' trains display enjoy.py --load-dir trained_models/a2c "${pong[@]}"
    DISPLAY='' trains display enjoy.py --load-dir trained_models/ppo "${reacher[@]}"
}

# The last commit that used baselines.
project ikostrikov/pytorch-a2c-ppo-acktr-gail 84a7582
needs h5py
commands

# The last commit takes its wrappers and vector envs from a stable-baselines3 of gym's days.
mv "$PWD" "$PWD.baselines"
project ikostrikov/pytorch-a2c-ppo-acktr-gail 41332b7
needs --no-deps stable-baselines3==1.2.0
commands
resumes 60 main.py --env-name PongNoFrameskip-v4 --log-dir logs --num-processes 2
