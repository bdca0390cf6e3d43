"""An old script for two ranks, which write to the same paths. Rank 1's returns are 100 higher."""

from baselines.ppo2 import ppo2
from mpi4py import MPI
from stable_baselines import DDPG, PPO1, PPO2, logger
from stable_baselines.bench import Monitor
from stable_baselines.common.callbacks import CheckpointCallback, EvalCallback
from stable_baselines.common.vec_env import VecNormalize

from tests.legacy.toys import env_for, quick, vector

rank = MPI.COMM_WORLD.Get_rank()
for algorithm in (PPO1, DDPG, PPO2):
    name = algorithm.__name__
    logger.configure(f"{name}/log{rank}", ["csv"])
    eval_env = env_for(algorithm, bonus=100 * rank)
    callbacks = [EvalCallback(eval_env, None, 1, 10, name, name), CheckpointCallback(20, name)]
    env = env_for(algorithm, bonus=100 * rank)
    model = quick(algorithm, env, verbose=int(rank == 0), tensorboard_log=name, seed=rank)
    MPI.COMM_WORLD.Barrier()
    model.learn(40, callbacks, log_interval=1)
    model.save(f"{name}/final")

logger.configure(f"ppo2/log{rank}", ["csv"])
env = VecNormalize(vector(Monitor(env_for(PPO2, bonus=100 * rank), None)))
ppo2.learn(network="mlp", env=env, total_timesteps=40, nsteps=20, noptepochs=1, log_interval=1)
env.save("statistics.pkl")
