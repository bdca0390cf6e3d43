"""Observation and action spaces. A seeded space draws the samples that old gym drew."""

from __future__ import annotations

import functools
import math
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import seeding

_LIBRARIES = (__name__, "gym.spaces.", "gymnasium.spaces.")
_KINDS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary", "Tuple", "Dict")


def kind_of(space: object) -> str | None:
    """The standard space that this one is or derives from, be it ours, gymnasium's or a real gym's."""
    cls: type = type(space)
    return _kind_of_class(cls)


@functools.cache
def _kind_of_class(cls: type) -> str | None:
    names = (base.__name__ for base in cls.__mro__ if base.__module__.startswith(_LIBRARIES))
    return next((name for name in names if name in _KINDS), None)


def classes_of(space: Any) -> Any:
    """How many values a Discrete has, or each entry of a MultiDiscrete. Any other space gives None."""
    kind = kind_of(space)
    return space.n if kind == "Discrete" else space.nvec if kind == "MultiDiscrete" else None


def parts_of(space: Any) -> Any:
    """The parts of a Dict by their keys, or of a Tuple by their positions. Any other space gives None."""
    parts = getattr(space, "spaces", None)
    return parts if parts is None or isinstance(parts, Mapping) else dict(enumerate(parts))


def convert(space: Any, library: Any, convert_part: Callable[[Any], Any]) -> Any:
    """The same space from the classes of `library`, which is this module or gymnasium's. None if it has no such."""
    match kind_of(space):
        case "Box":
            return library.Box(space.low, space.high, space.shape, space.dtype)
        case "Discrete":
            return library.Discrete(int(space.n))
        case "MultiDiscrete":
            return library.MultiDiscrete(space.nvec)
        case "MultiBinary":
            return library.MultiBinary(space.n)
        case "Tuple":
            return library.Tuple(map(convert_part, space.spaces))
        case "Dict":
            return library.Dict(OrderedDict((key, convert_part(part)) for key, part in space.spaces.items()))
    return None


class Space:
    _STATE_KEYS = "shape dtype _shape _np_random"
    _shape: Any = None
    _np_random: np.random.RandomState | None = None

    def __init__(self, shape: Sequence[int] | None = None, dtype: Any = None, seed: int | None = None) -> None:
        self.shape = shape
        self.dtype: Any = None if dtype is None else np.dtype(dtype)
        if seed is not None:
            self.seed(seed)

    @property
    def shape(self) -> Any:
        return self._shape

    @shape.setter
    def shape(self, shape: Sequence[int] | None) -> None:
        self._shape = None if shape is None else tuple(shape)

    @property
    def np_random(self) -> np.random.RandomState:
        if self._np_random is None:
            if seeding.for_spaces.is_seeded:
                return seeding.for_spaces.stream
            self._np_random, _ = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, stream: np.random.RandomState) -> None:
        self._np_random = stream

    def seed(self, seed: int | None = None) -> list[int]:
        self._np_random, seed = seeding.np_random(seed)
        return [seed]

    def sample(self) -> Any:
        raise NotImplementedError

    def contains(self, x: Any) -> bool:
        raise NotImplementedError

    def __contains__(self, x: Any) -> bool:
        return self.contains(x)

    def to_jsonable(self, sample_n: Any) -> Any:
        return np.array(sample_n).tolist()

    def from_jsonable(self, sample_n: Any) -> Any:
        return [np.asarray(sample) if self.shape else sample for sample in sample_n]

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles hold `shape` or `_shape`, depending on the release that wrote them.
        for name, value in state.items():
            setattr(self, name, value)


class Box(Space):
    """Arrays between `low` and `high`, which may be infinite."""

    def __init__(
        self, low: Any, high: Any, shape: Sequence[int] | None = None, dtype: Any = np.float32, seed: int | None = None
    ) -> None:
        if shape is None:
            shape = np.broadcast_shapes(np.shape(low), np.shape(high))
        if dtype is None:
            dtype = np.uint8 if np.all(np.equal(high, 255)) else np.float32
        super().__init__(shape, dtype, seed)
        self.low, self.high = self._bound(low), self._bound(high)

    def _bound(self, value: Any) -> np.ndarray:
        bound = np.broadcast_to(value, self.shape)
        if self.dtype.kind in "iu" and bound.dtype.kind == "f":
            infinite, limits = np.isinf(bound), np.iinfo(self.dtype)
            extreme = np.where(bound > 0, self.dtype.type(limits.max), self.dtype.type(limits.min))
            return np.where(infinite, extreme, np.where(infinite, 0, bound).astype(self.dtype))
        return bound.astype(self.dtype)

    @property
    def bounded_below(self) -> np.ndarray:
        return self.low > -np.inf

    @property
    def bounded_above(self) -> np.ndarray:
        return self.high < np.inf

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if not name.startswith("bounded_")})

    def is_bounded(self, manner: str = "both") -> bool:
        below, above = bool(self.bounded_below.all()), bool(self.bounded_above.all())
        answers = {"both": below and above, "below": below, "above": above}
        if manner not in answers:
            raise ValueError(f"manner is one of {list(answers)}, not {manner!r}")
        return answers[manner]

    def sample(self) -> np.ndarray:
        whole = self.dtype.kind != "f"
        low, high = self.low, self.high + np.float64(1) if whole else self.high
        # The usual case needs no masks.
        if not whole and self.shape and math.isfinite((span := np.subtract(high, low, dtype=float)).sum()):
            return (low + span * self.np_random.random_sample(self.shape)).astype(self.dtype)
        below, above = self.bounded_below, self.bounded_above
        free, floored, capped, boxed = ~below & ~above, below & ~above, ~below & above, below & above
        draw, sample = self.np_random, np.empty(self.shape)
        sample[free] = draw.normal(size=free.sum())
        sample[floored] = low[floored] + draw.exponential(size=floored.sum())
        sample[capped] = self.high[capped] - draw.exponential(size=capped.sum())
        sample[boxed] = draw.uniform(low[boxed], high[boxed])
        return (np.floor(sample) if whole else sample).astype(self.dtype)

    def contains(self, x: Any) -> bool:
        x = np.asarray(x)
        return bool(x.shape == self.shape and np.all(x >= self.low) and np.all(x <= self.high))

    def __repr__(self) -> str:
        return f"Box{self.shape}"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Box)
            and self.shape == other.shape
            and np.allclose(self.low, other.low)
            and np.allclose(self.high, other.high)
        )


class Discrete(Space):
    """The whole numbers from 0 to `n - 1`."""

    def __init__(self, n: int, seed: int | None = None) -> None:
        super().__init__((), np.int64, seed)
        self.n = n

    def sample(self) -> int:
        return self.np_random.randint(self.n)

    def contains(self, x: Any) -> bool:
        whole = isinstance(x, int) or (isinstance(x, np.generic | np.ndarray) and x.dtype.kind in "iu" and not x.shape)
        return bool(whole and 0 <= x < self.n)

    def __repr__(self) -> str:
        return f"Discrete({self.n})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Discrete) and self.n == other.n


class MultiDiscrete(Space):
    """One whole number below each entry of `nvec`."""

    def __init__(self, nvec: Any, dtype: Any = np.int64, seed: int | None = None) -> None:
        self.nvec = np.asarray(nvec, dtype=dtype)
        # Before gym 0.9.6, each row was a lowest and a highest value. No count is below 1.
        if self.nvec.shape[1:] == (2,) and (self.nvec[:, 0] < 1).any():
            self.low, self.high = self.nvec.T
            if self.low.any():
                raise ValueError(
                    f"A MultiDiscrete starts at 0, and not at {self.low}. Add that to the actions in step()."
                )
            self.nvec, self.num_discrete_space = self.high + 1, len(self.high)
        super().__init__(self.nvec.shape, dtype, seed)

    def sample(self) -> np.ndarray:
        return (self.np_random.random_sample(self.shape) * self.nvec).astype(self.dtype)

    def contains(self, x: Any) -> bool:
        x = np.asarray(x)
        return bool(x.shape == self.shape and np.all(x >= 0) and np.all(x < self.nvec))

    def __getitem__(self, index: Any) -> Space:
        nvec = self.nvec[index]
        part = MultiDiscrete(nvec, self.dtype) if nvec.ndim else Discrete(int(nvec))
        part.np_random.set_state(self.np_random.get_state())
        return part

    def __len__(self) -> int:
        return len(self.nvec)

    def __repr__(self) -> str:
        return f"MultiDiscrete({self.nvec})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MultiDiscrete) and np.array_equal(self.nvec, other.nvec)


class MultiBinary(Space):
    """`n` bits."""

    def __init__(self, n: Any, seed: int | None = None) -> None:
        super().__init__(np.atleast_1d(n).tolist(), np.int8, seed)
        self.n = n

    def sample(self) -> np.ndarray:
        return self.np_random.randint(2, size=self.shape, dtype=self.dtype)

    def contains(self, x: Any) -> bool:
        return bool(np.shape(x) == self.shape and np.isin(x, (0, 1)).all())

    def __repr__(self) -> str:
        return f"MultiBinary({self.n})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MultiBinary) and self.shape == other.shape


def _own_seeds(seed: int, count: int) -> list[int]:
    """A seed for each part. Only the late releases, whose constructors took a seed, kept the parts' streams apart."""
    return seeding.np_random(seed)[0].randint(np.iinfo(np.int64).max, size=count, dtype=np.int64).tolist()


class Tuple(Space, Sequence):
    """A tuple with one element from each space."""

    def __init__(self, spaces: Iterable[Space], seed: Any = None) -> None:
        self.spaces: Any = tuple(spaces)
        seeds: Any = _own_seeds(seed, len(self)) if isinstance(seed, int) else seed
        super().__init__(seed=seeds)

    def seed(self, seed: Any = None) -> list[int]:
        """`seed` is for every part, or a list with one for each."""
        seeds = seed if isinstance(seed, list) else [seed] * len(self)
        return [used for space, own in zip(self.spaces, seeds, strict=True) for used in space.seed(own)]

    def sample(self) -> tuple:
        return tuple(space.sample() for space in self.spaces)

    def contains(self, x: Any) -> bool:
        fits = isinstance(x, tuple | list) and len(x) == len(self)
        return fits and all(space.contains(part) for space, part in zip(self.spaces, x, strict=True))

    def to_jsonable(self, sample_n: Any) -> list:
        return [space.to_jsonable([sample[i] for sample in sample_n]) for i, space in enumerate(self.spaces)]

    def from_jsonable(self, sample_n: Any) -> list:
        return list(zip(*(space.from_jsonable(sample_n[i]) for i, space in enumerate(self.spaces)), strict=True))

    def __getitem__(self, index: Any) -> Any:
        return self.spaces[index]

    def __len__(self) -> int:
        return len(self.spaces)

    def __repr__(self) -> str:
        return f"Tuple({', '.join(map(str, self.spaces))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tuple) and tuple(self.spaces) == tuple(other.spaces)


class Dict(Space):
    """A dict with one value from each space. The keys of a plain dict are sorted; any other order is kept."""

    def __init__(self, spaces: Any = None, seed: Any = None, **spaces_kwargs: Space) -> None:
        if isinstance(seed, Space):
            spaces_kwargs["seed"], seed = seed, None
        spaces = spaces_kwargs if spaces is None else spaces
        if isinstance(spaces, dict) and not isinstance(spaces, OrderedDict):
            spaces = sorted(spaces.items())
        self.spaces: OrderedDict[Any, Any] = OrderedDict(spaces)
        if isinstance(seed, int):
            seed = dict(zip(self, _own_seeds(seed, len(self)), strict=True))
        super().__init__(seed=seed)

    def seed(self, seed: Any = None) -> list[int]:
        """`seed` is for every part, or a dict with one for each."""
        seeds = seed if isinstance(seed, dict) else dict.fromkeys(self, seed)
        return [used for key, space in self.items() for used in space.seed(seeds[key])]

    def sample(self) -> OrderedDict:
        return OrderedDict((key, space.sample()) for key, space in self.spaces.items())

    def contains(self, x: Any) -> bool:
        fits = isinstance(x, Mapping) and x.keys() == self.spaces.keys()
        return fits and all(space.contains(x[key]) for key, space in self.spaces.items())

    def to_jsonable(self, sample_n: Any) -> dict:
        return {key: space.to_jsonable([sample[key] for sample in sample_n]) for key, space in self.spaces.items()}

    def from_jsonable(self, sample_n: Any) -> list:
        columns = [space.from_jsonable(sample_n[key]) for key, space in self.spaces.items()]
        return [dict(zip(self.spaces, row, strict=True)) for row in zip(*columns, strict=True)]

    def __getitem__(self, key: Any) -> Any:
        return self.spaces[key]

    def __setitem__(self, key: Any, space: Space) -> None:
        self.spaces[key] = space

    def __iter__(self) -> Iterator[Any]:
        return iter(self.spaces)

    def __len__(self) -> int:
        return len(self.spaces)

    def keys(self) -> Iterable[Any]:
        return self.spaces.keys()

    def values(self) -> Iterable[Space]:
        return self.spaces.values()

    def items(self) -> Iterable[tuple[Any, Space]]:
        return self.spaces.items()

    def __repr__(self) -> str:
        return f"Dict({', '.join(f'{key}:{space}' for key, space in self.spaces.items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dict) and self.spaces == other.spaces
