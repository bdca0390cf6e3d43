"""`tf.contrib.training.HParams`."""

import json
import re
from collections.abc import Mapping
from typing import Any

_ASSIGNMENT = re.compile(r"\s*([\w.]+)\s*=\s*(?:\[([^\]]*)\]|([^,\[]*))(?:,|$)")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def _from_text(kind: type, text: str) -> Any:
    return _BOOLEANS.get(text.lower(), text) if kind is bool else kind(text)


class HParams:
    """Named settings, each of which keeps the type of its first value."""

    def __init__(self, **values: Any) -> None:
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        for name, value in values.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise ValueError(f"The hyperparameter {name} exists already, or its name is reserved.")
        is_list = isinstance(value, list | tuple)
        self._hparam_types[name] = type(value[0] if is_list and value else value), is_list
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        kind, is_list = self._hparam_types[name]
        parts = value if isinstance(value, list) else [value]
        parts = [float(part) if kind is float and type(part) is int else part for part in parts]
        if is_list != isinstance(value, list) or not (kind is type(None) or all(isinstance(p, kind) for p in parts)):
            raise ValueError(f"The hyperparameter {name} is like {getattr(self, name)!r}, and cannot be {value!r}.")
        setattr(self, name, parts if is_list else parts[0])

    def del_hparam(self, name: str) -> None:
        if self._hparam_types.pop(name, None):
            delattr(self, name)

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> "HParams":
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def parse(self, values: str) -> "HParams":
        """From text such as `rate=0.1,sizes=[64,64]`."""
        if unread := _ASSIGNMENT.sub("", values).strip():
            raise ValueError(f"Hyperparameters are written as name=value or name=[a,b], unlike {unread!r}.")
        for match in _ASSIGNMENT.finditer(values):
            name, listed, single = match.groups()
            if name not in self:
                raise ValueError(f"There is no hyperparameter {name}.")
            kind, _ = self._hparam_types[name]
            parts = [_from_text(kind, text) for text in ([single] if listed is None else re.findall("[^, ]+", listed))]
            self.set_hparam(name, parts[0] if listed is None else parts)
        return self

    def parse_json(self, values_json: str) -> "HParams":
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: int | None = None, separators: Any = None, sort_keys: bool = False) -> str:
        plain = {name: value for name, value in self.values().items() if not callable(value)}
        return json.dumps(plain, indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        return self.values().get(key, default)

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in sorted(self.values().items()))
