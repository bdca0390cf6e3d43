# shellcheck shell=bash
project germain-hug/Deep-RL-Keras a50cc30
needs pandas tqdm

check main.py --type A2C --env CartPole-v1 --nb_episodes 20
check main.py --type A3C --env CartPole-v1 --nb_episodes 20 --n_threads 2
check main.py --type DDQN --env CartPole-v1 --batch_size 8 --nb_episodes 3 --with_PER --dueling
check main.py --type DDPG --env LunarLanderContinuous-v2 --nb_episodes 2
