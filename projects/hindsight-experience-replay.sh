# shellcheck shell=bash
project TianhongDai/hindsight-experience-replay fff9994

ranks=1 check train.py --env-name=FetchReach-v1 --n-cycles=10 --n-epochs=1
