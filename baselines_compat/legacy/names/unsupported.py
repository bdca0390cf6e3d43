"""Old names that import, and fail only when they are used."""

from typing import NoReturn

TENSORFLOW = (
    "!belongs to a TensorFlow graph. Run pip install 'baselines-compat[tensorflow]', and start the script with "
    "python -m baselines_compat. Or pass a torch module's class, as in policy_kwargs={'cnn_extractor': YourModule}."
)
INTERNAL = "!was a part of the old implementation that has no counterpart here."


class NeedsGraph(NotImplementedError):
    """Only TensorFlow can build what the script asks for. With the extra, whoever catches this has it do so."""


def unsupported(path: str, reason: str) -> type:
    """A class, so that a script may also derive from it or test for it."""

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"{path} {reason}")

    return type(path.rpartition(".")[2], (), {"__new__": refuse, "__doc__": f"Not supported: it {reason}"})
