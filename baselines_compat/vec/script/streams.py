"""The random streams that importing the user's modules gives a fresh worker, and that a fork must make up for.

A fork imports nothing. So it misses a seed that a module sets on import, and has only copies of a module's generators.
"""

import ast
import importlib
import random
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from baselines_compat.envs.global_streams import GlobalStreams, States
from baselines_compat.support.user_code import is_users_module
from baselines_compat.vec.script.effects import effect
from baselines_compat.vec.script.source import Source, called_name, source_of, users_source, walk, with_imports

_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)
_MAKERS = ("numpy.random.RandomState", "numpy.random.default_rng", "random.Random")
_SEEDERS = ("seed", "set_state", "setstate", "bit_generator")


def may_seed_on_import(modules: Iterable[str]) -> bool:
    """Whether importing these runs some of the user's code, and that code calls a function that seeds."""
    sources = [source for name in with_imports(modules) if (source := users_source(name))]
    # A module that is still being imported is the one that makes these workers.
    if any(getattr(source.module.__spec__, "_initializing", False) for source in sources):
        return False
    return any(map(_seeds, sources)) and any(effect(source, node) for source in sources for node in walk(source.top))


def _seeds(source: Source) -> bool:
    calls = (node for node in ast.walk(source.tree) if isinstance(node, ast.Call))
    return any("seed" in called_name(call) and source.origin(call.func) for call in calls)


def seeded_by_importing(modules: Iterable[str]) -> States:
    """Only a fresh worker can tell."""
    streams = GlobalStreams()
    streams.use()
    for name in modules:
        importlib.import_module(name)
    return streams.seeded_states()


def unseeded_generators() -> list[Any]:
    """The user's globals that were made as in `rng = RandomState()`, and that no line can have seeded since."""
    modules = [module for name, module in list(sys.modules.items()) if is_users_module(name)]
    held = [
        (module, name, value)
        for module in modules
        for name, value in vars(module).items()
        if type(value) in _GENERATORS and module.__name__ != "__main__"
    ]
    if not held:
        return []
    sources = {module: source for module in modules if (source := source_of(module))}
    if len(sources) < len(set(modules)):
        return []
    return [
        generator
        for module, name, generator in held
        if _is_made_unseeded(sources[module], name)
        and sum(_count_other_uses(source.tree, name) for source in sources.values()) == 1
    ]


def _is_made_unseeded(source: Source, name: str) -> bool:
    for statement in source.top:
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call(func=maker, args=[], keywords=[])):
                if target == name and source.origin(maker) in _MAKERS:
                    return True
    return False


def _count_other_uses(tree: ast.AST, name: str) -> int:
    """The mentions of a generator that do more than draw from it, such as the line that makes it."""
    nodes = list(_outside_envs(tree))
    drawn_from = {node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr not in _SEEDERS}
    return sum(_mentions(node, name) and node not in drawn_from for node in nodes)


def _mentions(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.alias(name=word, asname=str()):
            return word == name
    return isinstance(node, ast.Constant) and node.value == name


def _outside_envs(node: ast.AST) -> Iterator[ast.AST]:
    """What an env in the script's process does to its module is not meant for the workers."""
    if not (isinstance(node, ast.ClassDef) and any(getattr(part, "name", "") == "reset" for part in node.body)):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_envs(child)


def reseed(generators: Iterable[Any]) -> None:
    """From the system's entropy."""
    for generator in generators:
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = np.random.default_rng().bit_generator.state
        else:
            generator.seed()
