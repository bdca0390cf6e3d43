# shellcheck shell=bash
project facebookresearch/torchbeast 0af07b0 torchbeast
needs gitpython

trains 'Steps [1-9]' -m torchbeast.monobeast --env PongNoFrameskip-v4 --savedir runs
