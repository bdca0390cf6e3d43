"""The env arguments, wrappers and extractor that a model's file names.

Code, and an argument that could name a file, is used only if the command line repeats it.
"""

import dataclasses
import re
import shlex
from typing import Any

from baselines_compat.checkpoints.model_file import CUSTOM, ModelFile
from baselines_compat.support.errors import UserError
from launchers.evaluate import modules
from launchers.presets import calls, layers
from launchers.presets.base import Options
from launchers.presets.calls import Call


def is_inert(value: Any) -> bool:
    """Numbers and single words cannot name a file to open, or a thing to import."""
    if isinstance(value, list | tuple):
        return all(map(is_inert, value))
    return bool(re.fullmatch(r"[\w-]*", value)) if isinstance(value, str) else not isinstance(value, dict)


class OwnParts:
    """The `model` with any extractor put in, and the `options` that make its env. `used` are the flags that apply.

    A flag's other value takes the place of the file's, unless the flags say `as_trained`, as for many models at once.
    """

    def __init__(self, model: ModelFile, flags: Options) -> None:
        self._flags = flags
        self._may_change = not flags.get("as_trained")
        self._missing: list[str] = []
        self.used: set[str] = set()
        self.options = self._env_options(model.settings) if "launcher" in model.settings else {}
        extractor = self._extractor(model)
        if self._missing:
            raise UserError(
                "The model learnt with code or arguments that are never taken on a file's word. "
                f"If you trust them, add {' '.join(dict.fromkeys(self._missing))}"
            )
        self.model = model
        if extractor is not None:
            changes = {"extractor": layers.load_extractor(extractor), "extractor_kwargs": extractor.kwargs}
            self.model = dataclasses.replace(model, architecture=dataclasses.replace(model.architecture, **changes))

    def _ask_for(self, flag: str, value: str) -> None:
        self._missing.append(f"{flag} {shlex.quote(value)}")

    def _env_options(self, settings: Options) -> Options:
        for module in modules.not_imported(self._flags.get("env") or settings["env"]):
            self._ask_for("--import", module)
        stored = list(map(Call.parse, settings.get("wrapper", [])))
        self.used |= {call.name for call in stored}
        kept = [call for call in stored if call.name not in self._flags["without"]]
        options = {
            "env_arg": self._env_arguments(calls.arguments(settings.get("env_arg", []))),
            "wrapper": [str(self._vouched(call, "--wrapper", self._flags["wrappers"])) for call in kept],
            "frame_stack": settings.get("frame_stack"),
        }
        return {name: value for name, value in options.items() if value}

    def _env_arguments(self, stored: dict[str, Any]) -> list[str]:
        given = [pair for pair in map(calls.argument, self._flags["env_args"]) if self._applies(stored, *pair)]
        self.used |= {f"--env-arg {name}" for name, _ in given}
        doubtful = {name: value for name, value in stored.items() if not is_inert(value) and name not in dict(given)}
        for text in calls.written(doubtful):
            self._ask_for("--env-arg", text)
        return calls.written(stored | dict(given))

    def _applies(self, stored: dict[str, Any], name: str, value: Any) -> bool:
        return self._may_change or (name, value) in stored.items()

    def _extractor(self, model: ModelFile) -> Call | None:
        name = str(model.architecture.extractor)
        if not name.startswith(CUSTOM):
            return None
        # Only a launcher's model names the module too.
        stored = layers.users_extractor(model.settings) if "launcher" in model.settings else None
        stored = stored or Call(f"MODULE:{name.removeprefix(CUSTOM)}", model.architecture.extractor_kwargs)
        self.used.add(f"--extractor {stored.name}")
        return self._vouched(stored, "--extractor", self._flags["extractors"])

    def _vouched(self, stored: Call, flag: str, texts: list[str]) -> Call:
        """The path is the user's, so that a module may move."""
        doubtful = {name: value for name, value in stored.kwargs.items() if not is_inert(value)}
        named = [call for call in map(Call.parse, texts) if call.name == stored.name]
        agreeing = [call for call in named if all(pair in stored.kwargs.items() for pair in call.kwargs.items())]
        for call in agreeing + named * self._may_change:
            if doubtful.keys() <= call.kwargs.keys():
                return Call(call.path, stored.kwargs | call.kwargs)
        if not stored.is_built_in:
            self._ask_for(flag, str(Call(stored.path, doubtful)))
        return stored
