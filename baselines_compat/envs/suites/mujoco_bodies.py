"""Looking a robot's bodies up by name only once."""

import functools
from typing import Any

from baselines_compat.envs.independence import layers


def remember(env: Any) -> None:
    """`get_body_com` gives a view into the env's `data`, so this is for an env whose `data` no script can replace."""
    *_, bare = layers(env)
    if hasattr(bare, "get_body_com"):
        bare.get_body_com = functools.cache(bare.get_body_com)
