"""A YAML loader whose Python objects come from a `Maker`."""

import functools
from collections.abc import Iterator
from typing import Any

import yaml

from baselines_compat.legacy.era.loading.maker import Maker
from baselines_compat.legacy.era.loading.refusal import Refused


class Loader(yaml.FullLoader):
    """`FullLoader` adds tuples and complex numbers to plain YAML. Its tags that name something are replaced."""

    def __init__(self, stream: Any) -> None:
        super().__init__(stream)
        self._maker = Maker()
        tags = {
            "name": Loader._name,
            "module": Loader._module,
            "object": Loader._object,
            "object/apply": functools.partial(Loader._reduced, is_call=True),
            "object/new": functools.partial(Loader._reduced, is_call=False),
        }
        # The tags that the script has added so far are kept.
        ours = {f"tag:yaml.org,2002:python/{tag}:": constructor for tag, constructor in tags.items()}
        self.yaml_multi_constructors = yaml.FullLoader.yaml_multi_constructors | ours

    def get_single_data(self) -> Any:
        loaded = super().get_single_data()
        self._maker.finish()
        return loaded

    def _find(self, path: str) -> Any:
        module, _, name = path.rpartition(".")
        return self._maker.find(module or "builtins", name)

    def _name(self, path: str, node: Any) -> Any:
        return self._find(path)

    def _module(self, path: str, node: Any) -> Any:
        raise Refused(f"names the module {path}")

    def _object(self, path: str, node: Any) -> Iterator[Any]:
        made = self._maker.new(self._find(path), ())
        yield made  # Its attributes may lead back to it.
        self._maker.set_state(made, self.construct_mapping(node, deep=hasattr(made, "__setstate__")))

    def _reduced(self, path: str, node: Any, is_call: bool) -> Any:
        """The parts are those of `__reduce__`'s result."""
        if isinstance(node, yaml.SequenceNode):
            parts: dict[Any, Any] = {"args": self.construct_sequence(node, deep=True)}
        else:
            parts = self.construct_mapping(node, deep=True)
        if parts.get("kwds"):
            raise Refused(f"passes keywords to {path}")
        made = (self._maker.call if is_call else self._maker.new)(self._find(path), parts.get("args", ()))
        if parts.get("state"):
            made = self._maker.set_state(made, parts["state"])
        if "listitems" in parts:
            self._maker.check_container(made, "extend")
            made.extend(parts["listitems"])
        for key, value in parts.get("dictitems", {}).items():
            self._maker.check_container(made, "__setitem__")
            made[key] = value
        return made
