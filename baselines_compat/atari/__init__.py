"""Atari: the emulator env, the classic wrappers, and the fused pipeline that equals them."""

from baselines_compat.atari.env import AtariEnv
from baselines_compat.atari.pipeline import make_pipeline
from baselines_compat.atari.protocol import PROTOCOLS, Protocol, get_protocol
from baselines_compat.atari.wrappers import make_atari, wrap_deepmind

__all__ = ["PROTOCOLS", "AtariEnv", "Protocol", "get_protocol", "make_atari", "make_pipeline", "wrap_deepmind"]
