"""`np.random` and `random` for each of several envs in one process, as if each had a process of its own.

In a shared worker this costs about 50 µs a step, for an env that is not built in.
"""

import random
from typing import Any, NamedTuple

import numpy as np

NumpyState = dict[str, Any]
_WORDS = 624  # The length of a Mersenne Twister's state, and its position just after seeding.


class MT19937(np.random.MT19937):
    """numpy's generator, under the name that numpy checks, with a state that can be passed over.

    numpy gives and takes its cached Gaussian only together with the generator's state, and copying that state takes
    longer than a step of most envs.
    """

    passed_over = False

    @property
    def state(self) -> Any:
        return {"bit_generator": "MT19937", "state": None} if MT19937.passed_over else super().state

    @state.setter
    def state(self, value: Any) -> None:
        if not MT19937.passed_over:
            np.random.MT19937.state.__set__(self, value)  # type: ignore[attr-defined]


def numpy_state() -> NumpyState:
    return np.random.get_state(legacy=False)  # type: ignore[return-value]


class States(NamedTuple):
    """Those of `np.random` and `random`. None stands for the system's entropy."""

    numpy: NumpyState | None = None
    python: tuple | None = None


class GlobalStreams:
    """One env's pair of streams. Each starts from the state given for it, or else from the system's entropy."""

    _in_use: "GlobalStreams | None" = None

    def __init__(self, numpy: NumpyState | None = None, python: tuple | None = None) -> None:
        name = "MT19937" if numpy is None else numpy["bit_generator"]
        self._generator = MT19937() if name == "MT19937" else getattr(np.random, name)()
        if numpy is not None:
            self._generator.state = numpy
        self._numpy = numpy
        self._is_python_given = python is not None
        self._python = python or random.Random().getstate()

    def use(self) -> None:
        """Make these the process's global streams, until others are used."""
        before = GlobalStreams._in_use
        if before is self:
            return
        MT19937.passed_over = True
        try:
            if before is not None:
                before._generator = np.random.get_bit_generator()  # type: ignore[attr-defined]
                before._numpy, before._python = numpy_state(), random.getstate()
            np.random.set_bit_generator(self._generator)  # type: ignore[attr-defined]
            if self._numpy is not None and self._numpy["has_gauss"]:
                np.random.set_state(self._numpy)
            random.setstate(self._python)
        finally:
            MT19937.passed_over = False
        GlobalStreams._in_use = self

    def seeded_states(self) -> States:
        """Of these streams, which are in use and new, the state of each that was given one, or has been seeded."""
        python = random.getstate()
        is_python_seeded = self._is_python_given or (python != self._python and python[1][-1] == _WORDS)
        numpy = numpy_state() if self._generator.seed_seq is None else self._numpy
        return States(numpy, python if is_python_seeded else None)
