"""Follows the runs of each session: it counts their seeded draws, and marks the state that cannot be read."""

import gc
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from baselines_compat.legacy.tensorflow.api import Operation, Session, Tensor
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.legacy.tensorflow.resume import draws, plumbing
from baselines_compat.legacy.tensorflow.resume.plumbing import attached

# TensorFlow calls these stateful, but they keep nothing from one run to the next except in variables.
_HARMLESS = re.compile(
    r".*Variable.*|VarHandleOp|VarIsInitializedOp|Resource(Apply|Sparse|Scatter|Gather|Strided|Count).*|(Eager)?PyFunc"
    r"|TensorArray.*|Stack.*|Assert|CheckNumerics.*|Print.*|Timestamp|Empty|(Read|Write)File|Save.*|Restore.*"
    r"|MergeV2Checkpoints|.*Summary.*|HashTable.*|InitializeTable.*|LookupTable(Find|Size).*"
    r"|If|While|Case|StatefulPartitionedCall"
)
_lock = threading.RLock()


class _Plan(NamedTuple):
    """What goes with a run of certain fetches and feeds."""

    adders: list[Operation]
    unreadable: list[str]


class _Counters(dict[str, draws.Counter]):
    """Those of a graph, by the names of their operations."""


class Record:
    """What a session has run."""

    def __init__(self) -> None:
        self.marks = plumbing.Marks()
        self._plans: dict[tuple, _Plan] = {}
        self._counters: dict[str, draws.Counter] = {}

    def plan(self, session: Session, wanted: list[Any], fed: list[Tensor]) -> _Plan:
        key = (*map(id, wanted), None, *map(id, fed))
        if key not in self._plans:
            with _lock:
                ops = [op for op in _needed(wanted, fed) if op._is_stateful and _keeps_state(op.node_def, op.graph)]
                counters = self._start(session, list(filter(draws.can_count, ops)))
                others = [f"state of {op.name}" for op in ops if not draws.can_count(op)]
                self._plans[key] = _Plan([counter.add for counter in counters], others)
        return self._plans[key]

    def follow(self, plan: _Plan, run: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        for name in plan.unreadable:
            self.marks.touch(name)
        try:
            return run(*args, **kwargs)
        except Exception:
            if plan.adders:
                self.marks.touch("draws of a run that failed")
            raise

    def _start(self, session: Session, ops: list[Operation]) -> list[draws.Counter]:
        of_graph = attached(_Counters, session.graph)
        of_graph.update({op.name: draws.Counter(op) for op in ops if op.name not in of_graph})
        new = {op.name: of_graph[op.name] for op in ops if op.name not in self._counters}
        plumbing.run(session, targets=[counter.assign for counter in new.values()])
        self._counters.update(new)
        return [of_graph[op.name] for op in ops]

    def steps(self, session: Session) -> dict[str, int]:
        counts = plumbing.run(session, [counter.steps for counter in self._counters.values()])
        return dict(zip(self._counters, map(int, counts), strict=True))

    def advance(self, session: Session, steps: Mapping[str, int]) -> bool:
        """Returns whether each stream has come to its place. A stream cannot go back."""
        # An operation that the loop made is not there now, and was a loss if the script still held it.
        self._start(session, [op for op in session.graph.get_operations() if op.name in steps and draws.can_count(op)])
        now = self.steps(session)
        for name, start in now.items():
            if start < steps.get(name, 0):
                self._counters[name].advance(session, start, steps[name])
        return all(start <= steps.get(name, 0) for name, start in now.items())


def _needed(wanted: Iterable[Any], fed: Iterable[Tensor]) -> Iterator[Operation]:
    """The operations that a run reaches."""
    seen = set(map(id, fed))
    pending = list(wanted)
    while pending:
        if id(item := pending.pop()) in seen:
            continue
        seen.add(id(item))
        if hasattr(item, "op"):
            pending.append(item.op)
        else:
            pending += [*item.inputs, *item.control_inputs]
            yield item


def _keeps_state(node: Any, graph: Any) -> bool:
    """Whether a node, or a function that it calls, has state that bears on a seeded script and is in no variable."""
    called = [function.name for attr in node.attr.values() for function in (attr.func, *attr.list.func)]
    bodies = [function.cached_definition.node_def for name in called if (function := graph._get_function(name))]
    if any(_keeps_state(inner, graph) for body in bodies for inner in body):
        return True
    if "seed2" in node.attr:
        return draws.is_seeded(node)
    return bool(graph.op_def_for_type(node.op).is_stateful) and not _HARMLESS.fullmatch(node.op)


def watch() -> None:
    from tensorflow.python.client.session import BaseSession
    from tf_keras.src.backend import GraphExecutionFunction

    @around(BaseSession, "_do_run")
    def run(original: Any, session: Session, handle: Any, targets: list, fetches: list, feeds: dict, *rest: Any) -> Any:
        record = attached(Record, session)
        plan = record.plan(session, targets + fetches, [feed.deref() for feed in feeds])
        if handle is None:
            targets = targets + plan.adders
        elif plan.adders:
            record.marks.touch("draws of partial_run")
        return record.follow(plan, original, session, handle, targets, fetches, feeds, *rest)

    @around(BaseSession, "make_callable")
    def make_callable(original: Any, session: Session, fetches: Any, feed_list: Any = None, **kwargs: Any) -> Any:
        return original(session, fetches, feed_list or (), **kwargs)  # With a list of feeds, it goes through `run`.

    @around(BaseSession, "_make_callable_from_options")
    def make_for_keras(original: Any, session: Session, options: Any) -> Any:
        find, links = session.graph.as_graph_element, options.tensor_connection
        wanted = [*options.fetch, *options.target, *(link.from_tensor for link in links)]
        fed = [*options.feed, *(link.to_tensor for link in links)]
        record = attached(Record, session)
        plan = record.plan(session, list(map(find, wanted)), list(map(find, fed)))
        options.target.extend(adder.name for adder in plan.adders)
        call = original(session, options)
        return lambda *args, **kwargs: record.follow(plan, call, *args, **kwargs)

    # A script that names its own state may have used Keras before now.
    for function in gc.get_objects():
        if type(function) is GraphExecutionFunction:
            function._callable_fn = None
