"""A recipe's scaling of rewards."""

from baselines_compat.training.hooks import Hook
from baselines_compat.training.normalization import ScaleRewards
from baselines_compat.training.trainer import Trainer
from launchers.recipes.recipe import Recipe


def reward_hooks(recipe: Recipe, trainer: Trainer) -> list[Hook]:
    scaling, algorithm = recipe.normalization, trainer.algorithm
    if scaling is None or not scaling.norm_reward:
        return []
    envs = len(algorithm.streams.envs)
    return [ScaleRewards(envs, scaling.gamma, algorithm.world, scaling.clip_reward, scaling.epsilon)]
