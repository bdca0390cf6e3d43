"""The kinds of state in TensorFlow 1's own objects: its defaults, graphs and sessions."""

import collections
import json
import zlib
from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind, StateDict
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.envs.state import CannotRestore
from baselines_compat.legacy.tensorflow import api, confinement
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.resume import eager_draws, own_files
from baselines_compat.legacy.tensorflow.resume.first_use import Journal, seeds_given
from baselines_compat.legacy.tensorflow.resume.plumbing import SCOPE, attached
from baselines_compat.legacy.tensorflow.resume.runs import Record
from baselines_compat.legacy.tensorflow.resume.stored import Variables
from baselines_compat.legacy.tensorflow.sessions import ALREADY_INITIALIZED
from baselines_compat.support import seeds

# Operations that keep no state add to these collections.
_IDLE_COLLECTIONS = ("cond_context", "while_context", "summaries", "train_op")


class Handle(Kind):
    """Such as a tensor of a graph. It holds nothing, but only the script can make it."""

    def read(self, obj: Any) -> Fields:
        return {}


class TfUnreadable(Handle):
    reason = "which TensorFlow keeps to itself"


class TensorFlow:
    """The root of what TensorFlow and Keras keep for a script without being asked."""


class TfDefaults(Kind):
    """An empty default graph is given as its seed, since the script may not have loaded TensorFlow by the restore."""

    compared = False

    def read(self, obj: Any) -> Fields:
        if not api.is_loaded():
            return {"graph": seeds.graph_seed.value, "entered": ((), ()), "keras_session": None, "keras_seeds": None}
        own_files.flush()
        graphs, sessions, keras = _defaults()
        graph = graphs._global_default_graph  # To ask for it would make one, which rules out eager execution.
        return eager_draws.read() | {
            "graph": graph if graph and graph.version else graph and graph.seed,
            "entered": (tuple(graphs.stack), tuple(sessions.stack)),
            "keras_session": getattr(keras._SESSION, "session", None),
            "keras_seeds": getattr(keras._SEED_GENERATOR, "generator", None),
        }

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "graph" and not api.is_loaded():
            return seeds.graph_seed.set(value)
        api.load()
        graphs, sessions, keras = _defaults()
        if name == "graph" and isinstance(value, tf.Graph):
            graphs._global_default_graph = value
        elif name == "graph":
            if graphs._GetGlobalDefaultGraph().version:
                graphs.reset()
            graphs._GetGlobalDefaultGraph().seed = value
        elif name == "entered":
            # A session that was closed takes itself off.
            for stack, saved in zip((graphs.stack, sessions.stack), value, strict=True):
                stack += [item for item in saved if item not in stack]
        elif name == "keras_session":
            keras._SESSION.session = value
        elif name == "keras_seeds":
            keras._SEED_GENERATOR.generator = value
        else:
            eager_draws.write(name, value)


def _defaults() -> tuple[Any, Any, Any]:
    from tensorflow.python.framework import ops, stack
    from tf_keras.src import backend

    return ops._default_graph_stack, stack._default_session_stack, backend


class TfGraph(Kind):
    """What later operations depend on. A variable or a member of a collection that the loop has made is a loss."""

    compared = False

    def read(self, obj: Any) -> Fields:
        journal = attached(Journal, obj)
        variables = [op for op in attached(Variables, obj).ops(obj) if not journal.has_made(op)]
        keys = [key for key in obj.get_all_collection_keys() if key not in _IDLE_COLLECTIONS]
        members = {key: tuple(item for item in obj.get_collection(key) if not journal.has_made(item)) for key in keys}
        phase = _defaults()[2]._GRAPH_LEARNING_PHASES.get(obj)
        return {f"collection {key}": items for key, items in members.items() if items} | {
            "newest_variable": variables[-1] if variables else None,
            "learning_phase": phase if isinstance(phase, int) else None,
            "first_uses": tuple(journal.entries),
            "py_funcs": tuple(getattr(obj, "_py_funcs_used_in_graph", ())),
            "seed": (obj.seed, seeds_given().get(obj, 0)),
        }

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "first_uses":
            Journal.repeat(obj, value)
        elif name == "learning_phase" and value is not None:
            _defaults()[2]._GRAPH_LEARNING_PHASES[obj] = value
        elif name == "seed":
            obj.seed, seeds_given()[obj] = value
        elif name.startswith("collection "):
            members = obj.get_collection_ref(name.partition(" ")[2])
            members[:] = [*value, *filter(attached(Journal, obj).has_made, members)]

    def delete(self, obj: Any, name: str) -> None:
        self.write(obj, name, ())


class TfGraphNames(StateDict):
    """The names that the loop has used up. Later checkpoints know variables and random operations by theirs."""

    def read(self, obj: Any) -> Fields:
        of_ops = {name: count for name, count in obj._names_in_use.items() if not name.startswith(SCOPE)}
        return {"names": zlib.compress(json.dumps([of_ops, list(_layer_names(obj).items())]).encode(), 1)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        of_ops, of_layers = json.loads(zlib.decompress(value))
        obj._names_in_use.update(of_ops)
        _layer_names(obj).update({tuple(key): count for key, count in of_layers})


def _layer_names(graph: Any) -> dict[tuple[str, str], int]:
    return _defaults()[2].PER_GRAPH_OBJECT_NAME_UIDS.setdefault(graph, collections.defaultdict(int))


class TfSession(Kind):
    """One that was opened in the loop, as Keras's often is, can be opened again if its graph is the default."""

    def read(self, obj: Any) -> Fields:
        if not _is_open(obj):
            return {"closed": obj._closed}
        shapes = [f"{op.name} {op.get_attr('shape')}" for op in attached(Variables, obj.graph).ops(obj.graph)]
        return {"graph": obj.graph, "variables": tuple(shapes)} | attached(Record, obj).marks.by_name

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "closed" and value:
            obj.close()

    def blueprint(self, obj: Any) -> list | None:
        is_plain = _is_open(obj) and type(obj) in (tf.Session, tf.InteractiveSession) and not obj.sess_str
        return [obj._config.SerializeToString().hex()] if is_plain and obj.graph is tf.get_default_graph() else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return cls(config=tf.ConfigProto.FromString(bytes.fromhex(blueprint[0])))


class TfSessionValues(StateDict):
    """These are written last, when Keras has made its variables."""

    def read(self, obj: Any) -> Fields:
        if not _is_open(obj):
            return {}
        spared = tuple(sorted(variable.name for variable in ALREADY_INITIALIZED if variable.graph is obj.graph))
        return {"values": (attached(Variables, obj.graph).read(obj), attached(Record, obj).steps(obj), spared)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        variables, steps, spared = value
        ALREADY_INITIALIZED.update(one for one in obj.graph.get_collection("variables") if one.name in spared)
        has_variables = attached(Variables, obj.graph).write(obj, variables)
        if not (attached(Record, obj).advance(obj, steps) and has_variables):
            raise CannotRestore


def _is_open(session: Any) -> bool:
    return not (session._closed or confinement.is_inherited(session))
