# shellcheck shell=bash
project google/dopamine 1cbed6c '*.py' '*.gin'
needs flax gin-config tensorflow-probability

trains 'Steps executed: 2[1-9][0-9]{3}' -m dopamine.discrete_domains.train --base_dir runs --gin_files dopamine/agents/dqn/configs/dqn.gin
