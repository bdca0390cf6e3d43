# shellcheck shell=bash
project google-research/batch-ppo 3d09705
[[ -z ${INSTALL:-} ]] || python -m launchers.install ruamel.yaml tensorflow-probability

trains 'normalized advantage' -m agents.scripts.train --logdir=runs --config=pendulum
