"""An old built-in env, played by its successor on the old random stream."""

import contextlib
import copy
import io
from typing import Any

import numpy as np

from baselines_compat.envs import display, seeding
from baselines_compat.envs.error import DependencyNotInstalled
from baselines_compat.envs.from_gymnasium import FromGymnasium
from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.suites import overrides
from baselines_compat.support import notices
from baselines_compat.support.user_code import is_ours


class _Stream(np.random.RandomState):
    """The old stream, answering to today's method name."""

    integers = np.random.RandomState.randint

    def choice(self, a: Any, *args: Any, **options: Any) -> Any:
        """One item of a list is the same draw, without the checks that take most of a step of Blackjack."""
        if type(a) is list and a and not (args or options) and (items := np.array(a)).ndim == 1:
            return items[self.randint(len(a))]
        return super().choice(a, *args, **options)

    def __reduce__(self) -> Any:
        return _Stream, (), self.get_state()


def import_quietly(module: str, extra: str) -> None:
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # gymnasium-robotics prints news of other envs.
            notices.require(module, extra)
    except notices.MissingExtra as error:
        raise DependencyNotInstalled(str(error)) from None


class Revived(FromGymnasium):
    today: str  # The successor's id, or that id without its version for the newest.
    settings: dict[str, Any] = {}  # The arguments that make it behave as the old env did.
    positional: tuple[str, ...] = ()
    needs: tuple[str, str] | None = None  # A module, and the extra that brings it.
    switches: tuple[str, ...] = ()  # The successor's arguments that a subclass of the old env set as class attributes.
    _written: dict[str, Any]  # What each of our classes had before any script ran.

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if is_ours(cls.__module__):
            cls._written = dict(vars(cls))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._make_successor(*args, **kwargs)
        self._settle_spaces()

    def _make_successor(self, *args: Any, today: str | None = None, **kwargs: Any) -> None:
        import gymnasium
        from gymnasium.envs import registration

        if self.needs:
            import_quietly(*self.needs)
        today = today or self.today
        if today not in gymnasium.registry:
            today = f"{today}-v{registration.find_highest_version(None, today)}"
        spec = gymnasium.registry[today]
        given = {name: getattr(type(self), name) for name in self.switches if hasattr(type(self), name)}
        given |= dict(zip(self.positional[: len(args)], args, strict=True)) | kwargs
        entry_point: Any = spec.entry_point
        super().__init__(registration.load_env_creator(entry_point)(**spec.kwargs | self.settings | given))
        self._hand_over_overrides()
        Revived.seed(self)

    def _settle_spaces(self, has_changed: bool = False) -> None:
        if has_changed or self._own_members() or not is_independent(self):
            self._measure_spaces()

    def _measure_spaces(self) -> None:
        """Some old envs took their spaces from what their methods and constants gave, which a script may replace."""

    def _own_members(self) -> list[str]:
        """The names that a user's subclass defines, or that a script has added to one of our classes."""
        mro = type(self).__mro__
        return [
            name
            for members in map(vars, mro[: mro.index(Revived)])
            for name, member in members.items()
            if not name.startswith(("__", "_written")) and member is not members.get("_written", {}).get(name)
        ]

    def _hand_over_overrides(self) -> None:
        """A helper such as `_get_obs`, or a constant, is used only by the successor."""
        overrides.hand_over(self, [name for name in self._own_members() if not hasattr(Revived, name)])

    def _complete(self) -> None:
        """A checkpoint has made the successor, without what it cannot hold. That comes from one that is made anew."""
        for name, part in vars(copy.copy(self._bare)).items():
            vars(self._bare).setdefault(name, part)

    def seed(self, seed: int | None = None) -> list[int]:
        self._bare.np_random, seed = seeding.np_random(seed, _kind=_Stream)
        return [seed]

    def reset(self, **kwargs: Any) -> Any:
        return self._observe(self._inner.reset(**kwargs)[0])

    def _render_as(self, mode: str) -> Any:
        if mode == "rgb_array":
            self._prepare_drawing()
        return super()._render_as(mode)

    def _prepare_drawing(self) -> None:
        display.pygame()
