"""Calling a function from a recording, where torch spends longer on each call than on its sums."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from baselines_compat.optimization.recording import CannotRecord, Recording, Results

Argument = Tensor | tuple[Tensor | None, ...] | None  # The tuple is a named one.
# A recording takes as long as about this many calls, and so does not pay where settings change more often.
_CALLS_TO_PAY = 20


class Tape:
    """Plays one function. Its results are the very bits of a plain call, which is checked for each recording."""

    def __init__(self) -> None:
        self._settings: object = None
        self._shapes: list[torch.Size | None] = []
        self._calls = 0  # Those since the settings or the shapes changed.
        self._record_at = 4
        self._recording: Recording | None = None

    def __reduce__(self) -> tuple:
        return Tape, ()  # A copy of a model has other tensors.

    def play(self, function: Callable[..., Results], arguments: Sequence[Argument], settings: object) -> Results:
        """`settings` stands for all that the function reads, but for tensors' values. Unequal ones end a recording."""
        leaves = [leaf for argument in arguments for leaf in (argument if isinstance(argument, tuple) else [argument])]
        shapes = [None if leaf is None else leaf.shape for leaf in leaves]
        if settings != self._settings or shapes != self._shapes:
            self._forget()
            self._settings, self._shapes = settings, shapes
        self._calls += 1
        inputs = [leaf for leaf in leaves if leaf is not None]
        if self._recording is not None and self._calls > self._record_at + 1:
            return self._recording.play(inputs)
        if self._recording is not None:
            return self._check(self._recording, lambda: function(*arguments), inputs)
        if self._calls == self._record_at:
            with contextlib.suppress(CannotRecord):
                self._recording = Recording(lambda copies: function(*_with(arguments, iter(copies))), inputs)
        return function(*arguments)

    def _forget(self) -> None:
        if self._recording is not None and self._calls < self._record_at + _CALLS_TO_PAY:
            self._record_at *= 2
        self._calls = 0
        self._recording = None

    def _check(self, recording: Recording, call: Callable[[], Results], inputs: list[Tensor]) -> Results:
        played = [tensor.clone() for tensor in (*recording.play(inputs).values(), *recording.changed)]
        results = call()
        if not all(map(torch.equal, played, (*results.values(), *recording.changed))):
            self._recording = None
        return results


def _with(arguments: Sequence[Argument], tensors: Iterator[Tensor]) -> Iterator[Argument]:
    """The same arguments, with these tensors in place of theirs."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield type(argument)(*_with(argument, tensors))  # type: ignore[arg-type]
        else:
            yield None if argument is None else next(tensors)
