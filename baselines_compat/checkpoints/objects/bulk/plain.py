"""Which containers hold a lot of plain data. A sample tells, since a walk must not look at a million items."""

import enum
import math
from collections.abc import Container, Sequence
from typing import Any

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.classification import Classifier, Kinds
from baselines_compat.checkpoints.objects.memory import libraries

_FEWEST_ITEMS = 16
# Fewer than these may be a population, of which a running loop holds a sorted copy that no variable names.
_FEWEST_MUTABLE_ITEMS = 2048
_FEWEST_OBJECTS = 1024
_VALUE_WEIGHT = 0.25  # A number is quicker to walk than an object.
_SAMPLES = 8
_VISITS_PER_ITEM = 100
PLAIN_KINDS = frozenset((kinds.Items, kinds.Entries, kinds.Attributes, kinds.Slots))


class Size(enum.Enum):
    """Any gives a right checkpoint. But what is saved as columns is made anew, and what is walked is kept."""

    SMALL = "it is walked, as is one that is not plain"
    LARGE = "its items are walked, and the sequences within them are saved as columns"
    LONG = "it is saved as columns"


def plain_kinds(obj: Any, classifier: Classifier) -> Kinds:
    """The kinds of an object that is no more than its items and attributes, as all of its class are. Else none."""
    found, cls = classifier.kinds_of(obj), type(obj)
    is_plain = found and PLAIN_KINDS.issuperset(found) and not classes.is_env(cls)
    return found if is_plain and found == classifier.kinds_of_instances(cls) else ()


def size_of(items: Sequence[Any], classifier: Classifier, known: Container[int], is_in_large: bool) -> Size:
    """The items may refer to any object whose `id` is `known`."""
    if len(items) < _FEWEST_ITEMS:
        return Size.SMALL
    sample = _sample(items)
    objects = len(items) / len(sample) * sum(_Scales(classifier, known).weigh(item, is_item=True) for item in sample)
    if objects == math.inf or (objects < _FEWEST_OBJECTS and not is_in_large):
        return Size.SMALL
    are_values = all(_is_tuple(item) or type(item) in values.PRIMITIVES or values.take_apart(item) for item in sample)
    return Size.LONG if is_in_large or are_values or len(items) >= _FEWEST_MUTABLE_ITEMS else Size.LARGE


def _is_tuple(value: Any) -> bool:
    return type(value) is tuple or values.is_namedtuple(type(value))


def _sample(items: Sequence[Any]) -> Sequence[Any]:
    if len(items) <= _SAMPLES:
        return items
    return [items[(len(items) - 1) * step // (_SAMPLES - 1)] for step in range(_SAMPLES)]


class _Scales:
    def __init__(self, classifier: Classifier, known: Container[int]) -> None:
        self._classifier, self._known = classifier, known
        self._visits = 0

    def weigh(self, value: Any, is_item: bool = False) -> float:
        """About how many objects it holds, or infinity if some are not plain."""
        self._visits += 1
        if type(value) in values.PRIMITIVES or isinstance(value, float) or self._visits > _VISITS_PER_ITEM:
            return _VALUE_WEIGHT
        if _is_tuple(value):
            weights = list(map(self.weigh, _sample(value)))
            return sum(weights) / max(len(weights), 1) * len(value)
        if id(value) in self._known and not is_item:
            return _VALUE_WEIGHT
        if libraries.is_bare(value):
            return 1
        if parts := values.take_apart(value):
            return self.weigh(parts[1])
        if not (found := plain_kinds(value, self._classifier)):
            return math.inf
        try:
            return 1 + sum(self.weigh(field) for kind in found for field in kind().read(value).values())
        except Exception:  # The walk will meet the same error, and name the object.
            return math.inf
