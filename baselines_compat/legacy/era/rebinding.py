"""Gives the era to the names that a script's modules bound before they imported an old library."""

import sys
from typing import Any

from baselines_compat.legacy.era import own, restoring
from baselines_compat.legacy.era.removed_names import NOT_STARRED


def rebind() -> None:
    loaded = {root: sys.modules[root] for root in restoring.ROOTS if sys.modules.get(root)}
    namespaces = _own_namespaces()
    for root, module in loaded.items():
        olds = {id(module): restoring.view(root)}
        # A type has other names too, as `bool_` for `bool`, which keep their meaning.
        changed = restoring.changed_functions(root).items()
        olds |= {id(vars(module)[name]): old for name, old in changed if not isinstance(old, type)}
        for namespace in namespaces:
            if root in NOT_STARRED:
                _redo_star_import(namespace, root)
            namespace.update({name: olds[id(value)] for name, value in namespace.items() if id(value) in olds})


def _own_namespaces() -> list[dict[str, Any]]:
    # A lazy module would load if it were asked for its `__dict__` in the usual way.
    modules = (module for module in list(sys.modules.values()) if issubclass(type(module), type(sys)))
    namespaces = [object.__getattribute__(module, "__dict__") for module in modules]
    # Code that `exec` or `runpy` runs may be in no module.
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        namespaces.append(frame.f_globals)
    return [namespace for namespace in namespaces if own.is_own_namespace(namespace)]


def _redo_star_import(namespace: dict[str, Any], root: str) -> None:
    module = sys.modules[root]
    if not namespace.keys() >= set(module.__all__):
        return
    for name in NOT_STARRED[root]:
        if name in module.__all__ and namespace[name] is getattr(module, name):
            del namespace[name]
    view = restoring.view(root)
    namespace.update({name: getattr(view, name) for name in view.__all__ if name not in namespace})
