"""What a script can use without holding it in a variable."""

import random
import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import extensions, kinds
from baselines_compat.envs import seeding

_LATE_STREAMS = kinds.LateStreams()


def global_roots() -> dict[str, Any]:
    """The global random streams, and whatever else the loaded libraries keep globally."""
    roots = {"random": vars(random)["_inst"], "np.random": np.random.mtrand._rand}
    roots |= {"gym.spaces.prng": seeding.for_spaces, "gym.spaces.prng.np_random": seeding.for_spaces.stream}
    if torch := sys.modules.get("torch"):
        roots["torch.random"] = torch.default_generator
    return roots | {"torch's random streams": _LATE_STREAMS} | extensions.roots
