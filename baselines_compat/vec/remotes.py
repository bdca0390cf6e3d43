"""The old SubprocVecEnv's pipes, through which scripts command one env, as in `remotes[0].send(("reset", None))`."""

from collections.abc import Callable
from typing import Any

from baselines_compat.support.errors import UserError
from baselines_compat.vec import batch


def _render(env: Any, data: Any) -> Any:
    """The data is nothing, a mode, or arguments and keywords, by the old library's release."""
    if isinstance(data, tuple):
        return env.render(*data[0], **{"mode": "rgb_array", **data[1]})
    return env.render(mode=data or "rgb_array")


_COMMANDS: dict[str, Callable[[Any, Any], Any]] = {
    "step": batch.step_and_reset,
    "reset": lambda env, _: env.reset(),
    "seed": lambda env, seed: env.seed(seed),
    "render": _render,
    "get_spaces": lambda env, _: (env.observation_space, env.action_space),
    "get_attr": getattr,
    "set_attr": lambda env, pair: setattr(env, *pair),
    "env_method": lambda env, call: getattr(env, call[0])(*call[1], **call[2]),
}


class Remote:
    """`run(function)` returns `function(env)` from the worker. A command runs as it is sent, and its reply waits."""

    def __init__(self, run: Callable[[Callable[[Any], Any]], Any], replies: list[Any]) -> None:
        self._run, self._replies = run, replies

    def send(self, message: tuple[str, Any]) -> None:
        command, data = message
        if command not in _COMMANDS:
            raise UserError(f"A remote takes {', '.join(_COMMANDS)}, not {command!r}. Use env_method() or close().")
        obey = _COMMANDS[command]
        self._replies.append(self._run(lambda env: obey(env, data)))

    def poll(self, timeout: float | None = 0.0) -> bool:
        return bool(self._replies)

    def recv(self) -> Any:
        if not self._replies:
            raise UserError("No reply is waiting. Call send() first, or step_wait() after step_async().")
        return self._replies.pop(0)
