"""An assignment to a name of an old module reaches the code that reads the name here, or is refused.

An assignment takes effect for the constants of the Box2D, classic control and toy text envs; for gym's `register`,
`make`, logger, and wrappers other than `TimeLimit`; for stable-baselines' algorithms; for baselines' `learn` functions,
the steps of its `run` and HER's defaults; for the plotters' `COLORS`, `EPISODES_WINDOW` and `window_func`; and for any
new name in a package.
"""

import functools
import importlib.util
import re
import sys
import traceback
from types import ModuleType
from typing import Any

from baselines_compat.legacy.era import own
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours

# The module that each of these comes from reads it at every use, as the old module did.
_READ_AT_HOME = re.compile(
    r"gym\.logger\.MIN_LEVEL"
    r"|(stable_)?baselines\.results_plotter\.(COLORS|EPISODES_WINDOW|window_func)"
    r"|baselines\.common\.plot_util\.COLORS"
    r"|baselines\.her\.experiment\.config\.DEFAULT(_ENV)?_PARAMS"
    r"|baselines\.run\.(build_env|get_alg_module|get_env_type|get_learn_function|parse_cmdline_kwargs|train)"
)
# Only the script reads these, and `baselines.run` a learner's `learn`. Or they change no result.
_READ_IN_PLACE = re.compile(
    r"gym\.(make|(envs\.(registration\.)?)?register|wrappers\.(?!TimeLimit)\w+|(logger|error|version)\.\w+)"
    r"|gym\.envs\.classic_control\.rendering\.\w+"
    r"|stable_baselines\.\w+"
    r"|stable_baselines\.common\.buffers\.Memory"  # rl-baselines-zoo adds this name, for its oldest pickles.
    r"|baselines\.[\w.]+\.learn"
)
_GYMS = ("baselines_compat.envs.", "baselines_compat.legacy.gym.")
_WITH_CONSTANTS = re.compile(r"gym\.envs\.(box2d|classic_control|toy_text)\.\w+")


def successor_with(module: str, name: str) -> ModuleType | None:
    """gymnasium's module of an old env, if it has this constant."""
    if not (name.isupper() and _WITH_CONSTANTS.fullmatch(module)):
        return None
    path = module.replace("gym", "gymnasium", 1)
    successor = importlib.import_module(path) if importlib.util.find_spec(path) else None
    return successor if hasattr(successor, name) else None


def pass_on(module: str, name: str, value: Any, home: str | None, is_addition: bool) -> None:
    """`home` is the module that the name is served from, if it is served. An addition is a package's new name."""
    path = f"{module}.{name}"
    if successor := successor_with(module, name):
        setattr(successor, name, value)
    elif home and (home.startswith("gymnasium.") or _READ_AT_HOME.fullmatch(path)):
        setattr(importlib.import_module(home), name, value)
    elif not (_READ_IN_PLACE.fullmatch(path) or is_addition):
        raise UserError(
            f"Assigning to {path} would change nothing, since baselines-compat's code does not read that name. "
            "Call your own version directly, pass it as an argument, or override a method in a subclass."
        )
    elif path == "gym.make":
        _watch_helpers()


@functools.cache
def _watch_helpers() -> None:
    """The old libraries' helpers made their envs through `gym.make`. Ours do not, so they must not pass over one."""
    from baselines_compat.envs import registration

    find = registration.registry.spec

    def spec(path: str) -> Any:
        if sys.modules["gym"].make is not registration.make and (helper := _helper_under_way()):
            raise UserError(
                f"{helper} would make {path} without the function that was assigned to gym.make. Make the env with "
                "gym.make yourself, or register your version under an id of its own."
            )
        return find(path)

    registration.registry.spec = spec  # type: ignore[method-assign]


def _helper_under_way() -> str | None:
    """The function of ours that the script has called, unless it is one of gym's."""
    called = None
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if own.is_own(frame):
            break
        called = frame if is_ours(frame.f_globals.get("__name__")) else called
    return None if called is None or called.f_globals["__name__"].startswith(_GYMS) else called.f_code.co_name
