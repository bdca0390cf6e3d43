"""Which ids preprocessing can start from."""

from baselines_compat import envs
from baselines_compat.envs import atari_ids
from baselines_compat.envs.registration import EnvSpec
from baselines_compat.errors import UserError


def frame_by_frame_spec(env_id: str) -> EnvSpec:
    """The spec of an Atari id that shows every frame. Any other id is refused."""
    spec = envs.spec(env_id)
    if spec.entry_point != atari_ids.ENTRY_POINT:
        raise UserError(f"{env_id} is not an Atari game. Use an id such as BreakoutNoFrameskip-v4.")
    instead = f"Use {atari_ids.title(spec.kwargs['game'])}NoFrameskip-v4."
    if spec.kwargs.get("frameskip") != 1:
        raise UserError(f"{env_id} skips frames itself, and the preprocessing would skip them again. {instead}")
    return spec
