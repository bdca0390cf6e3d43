"""A recipe's scaling of rewards."""

from baselines_compat.algorithms.off_policy import OffPolicy
from baselines_compat.training.hooks import Hook
from baselines_compat.training.normalization import ScaleRewards, TrackReturns
from baselines_compat.training.trainer import Trainer
from launchers.recipes.recipe import Recipe


def reward_hooks(recipe: Recipe, trainer: Trainer) -> list[Hook]:
    """As under `VecNormalize`, an off-policy buffer holds raw rewards, and ACER's holds them as they were scaled."""
    if recipe.rewards is None:
        return []
    algorithm, (gamma, clip, variance_floor) = trainer.algorithm, recipe.rewards
    arguments = (len(algorithm.streams.envs), gamma, algorithm.world, clip, variance_floor)
    if not isinstance(algorithm, OffPolicy):
        return [ScaleRewards(*arguments)]
    returns = TrackReturns(*arguments)
    algorithm.scale_rewards = returns.scaled
    return [returns]
