"""The errors that commands print without a traceback."""


class UserError(ValueError):
    """A problem that the user can fix. The message names the cause and the way out."""


class FailedCheck(UserError, AssertionError):
    """Where the old libraries had an `assert`, which scripts catch to skip a setting."""


class WrongType(UserError, TypeError):
    """Where they raised a `TypeError`."""


class Unsupported(UserError, NotImplementedError):
    """Where they raised a `NotImplementedError`."""


class NotFound(UserError, KeyError, IndexError):
    """Where they failed to look something up."""

    __str__ = ValueError.__str__  # A `KeyError` would quote its message.


class WorkerError(RuntimeError):
    """A worker died or hung. As the `__cause__` of an env's own exception, it holds the worker's traceback."""
