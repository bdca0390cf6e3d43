"""Which containers hold a lot of plain data. A sample tells, since a walk must not look at a million items."""

import math
from collections.abc import Container, Sequence
from typing import Any

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.bulk import libraries
from baselines_compat.checkpoints.objects.classification import Classifier, Kinds

FEWEST_ITEMS = 16
_FEWEST_OBJECTS = 1024
_VALUE_WEIGHT = 0.25  # A number is quicker to walk than an object.
_SAMPLES = 8
_DEEPEST = 12
_VISITS_PER_ITEM = 200
PLAIN_KINDS = frozenset((kinds.Items, kinds.Entries, kinds.Attributes, kinds.Slots))


def plain_kinds(obj: Any, classifier: Classifier) -> Kinds:
    """The kinds of an object that is no more than its items and attributes, as all of its class are. Else none."""
    found, cls = classifier.kinds_of(obj), type(obj)
    is_plain = found and PLAIN_KINDS.issuperset(found) and not classes.is_env(cls)
    return found if is_plain and found == classifier.kinds_of_instances(cls) else ()


def is_long_and_plain(items: Sequence[Any], classifier: Classifier, known: Container[int]) -> bool:
    """The items may refer to any object whose `id` is `known`.

    Either answer gives a right checkpoint. But items that are saved as columns are made anew, and not kept.
    """
    if len(items) < FEWEST_ITEMS:
        return False
    weights = [_Scales(classifier, known).weigh(item, 0) for item in _sample(items)]
    return _FEWEST_OBJECTS <= sum(weights) / len(weights) * len(items) < math.inf


def _sample(items: Sequence[Any]) -> Sequence[Any]:
    if len(items) <= _SAMPLES:
        return items
    return [items[(len(items) - 1) * step // (_SAMPLES - 1)] for step in range(_SAMPLES)]


class _Scales:
    def __init__(self, classifier: Classifier, known: Container[int]) -> None:
        self._classifier, self._known = classifier, known
        self._seen: set[int] = set()

    def weigh(self, value: Any, depth: int) -> float:
        """About how many objects it holds, or infinity if some are not plain."""
        if type(value) in values.PRIMITIVES or depth > _DEEPEST or len(self._seen) > _VISITS_PER_ITEM:
            return _VALUE_WEIGHT
        if type(value) is tuple or values.is_namedtuple(type(value)):
            weights = [self.weigh(item, depth + 1) for item in _sample(value)]
            return sum(weights) / max(len(weights), 1) * len(value)
        if id(value) in self._seen or (depth and id(value) in self._known) or isinstance(value, float):
            return _VALUE_WEIGHT
        self._seen.add(id(value))
        if libraries.is_bare(value):
            return 1
        if parts := values.take_apart(value):
            return self.weigh(parts[1], depth + 1)
        if not (found := plain_kinds(value, self._classifier)):
            return math.inf
        try:
            return 1 + sum(self.weigh(field, depth + 1) for kind in found for field in kind().read(value).values())
        except Exception:  # The walk will meet the same error, and name the object.
            return math.inf
