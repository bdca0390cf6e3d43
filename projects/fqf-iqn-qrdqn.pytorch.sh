# shellcheck shell=bash
project toshikwa/fqf-iqn-qrdqn.pytorch 11d70bb
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains 'Episode: 56' train_fqf.py --cuda --env_id PongNoFrameskip-v4 --seed 0 --config config/fqf.yaml
