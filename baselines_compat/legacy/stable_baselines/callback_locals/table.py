"""Each algorithm's view."""

from baselines_compat.legacy.stable_baselines.callback_locals import cycles, rollouts, segments, steps
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import View

VIEWS: dict[str, type[View]] = {
    "PPO2": rollouts.PPO2View,
    "A2C": rollouts.A2CView,
    "ACKTR": rollouts.ACKTRView,
    "ACER": rollouts.ACERView,
    "PPO1": segments.SegmentView,
    "TRPO": segments.SegmentView,
    "GAIL": segments.GAILView,
    "DQN": steps.DQNView,
    "SAC": steps.TwinnedView,
    "TD3": steps.TwinnedView,
    "DDPG": cycles.DDPGView,
}
