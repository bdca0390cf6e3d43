"""Calling a function from a recording, where torch spends longer on each call than on its sums."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from baselines_compat.optimization.kernel import Kernel, kernel_for
from baselines_compat.optimization.recording import CannotRecord, Recording, Results

Argument = Tensor | tuple[Tensor | None, ...] | None  # The tuple is a named one.
# A recording takes as long as about this many calls, and so does not pay where settings change more often.
_CALLS_TO_PAY = 20


class Tape:
    """Plays one function. A recording gives the very bits of a plain call, which is checked. A kernel nearly does."""

    def __init__(self) -> None:
        self._settings: object = None
        self._shapes: list[torch.Size | None] = []
        self._calls = 0  # Those since the settings or the shapes changed.
        self._record_at = 4
        self._recording: Recording | None = None
        self._kernel: Kernel | None = None

    def __reduce__(self) -> tuple:
        return Tape, ()  # A copy of a model has other tensors.

    def play(
        self, function: Callable[..., Results], arguments: Sequence[Argument], settings: object, compiled: bool = False
    ) -> Results:
        """`settings` stands for all that the function reads, but for tensors' values. Unequal ones end a recording.

        A kernel serves from the very first call, so that a resumed run rounds as an undisturbed one does.
        """
        leaves = [leaf for argument in arguments for leaf in (argument if isinstance(argument, tuple) else [argument])]
        shapes = [None if leaf is None else leaf.shape for leaf in leaves]
        inputs = [leaf for leaf in leaves if leaf is not None]
        if (settings, compiled) != self._settings or shapes != self._shapes:
            self._forget()
            self._settings, self._shapes = (settings, compiled), shapes
            if compiled:
                self._compile(function, arguments, inputs)
        if self._kernel is not None:
            return self._kernel.play(inputs)
        self._calls += 1
        if self._recording is not None:
            return self._recording.play(inputs)
        if self._calls == self._record_at:
            self._recording = _checked_recording(function, arguments, inputs)
        return function(*arguments)

    def _compile(self, function: Callable[..., Results], arguments: Sequence[Argument], inputs: list[Tensor]) -> None:
        if recording := _checked_recording(function, arguments, inputs):
            with contextlib.suppress(CannotRecord):
                self._kernel = kernel_for(recording)

    def _forget(self) -> None:
        if self._recording is not None and self._calls < self._record_at + _CALLS_TO_PAY:
            self._record_at *= 2
        self._calls = 0
        self._recording = self._kernel = None


def _checked_recording(
    function: Callable[..., Results], arguments: Sequence[Argument], inputs: list[Tensor]
) -> Recording | None:
    try:
        recording = Recording(lambda copies: function(*_with(arguments, iter(copies))), inputs)
    except CannotRecord:
        return None
    played = [tensor.clone() for tensor in (*recording.play(inputs).values(), *recording.changed)]
    called = (*function(*arguments).values(), *recording.changed)
    return recording if all(map(torch.equal, played, called)) else None


def _with(arguments: Sequence[Argument], tensors: Iterator[Tensor]) -> Iterator[Argument]:
    """The same arguments, with these tensors in place of theirs."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield type(argument)(*_with(argument, tensors))  # type: ignore[arg-type]
        else:
            yield None if argument is None else next(tensors)
