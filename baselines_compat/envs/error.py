"""Errors of the env layer."""

from baselines_compat.support.errors import UserError


class Error(Exception):
    """The base of every env error."""


class Unregistered(Error, UserError):
    """A name that the registry does not hold."""


class UnregisteredEnv(Unregistered):
    """No env has this id."""


class DeprecatedEnv(Error, UserError):
    """The env exists, but in other versions."""


class DependencyNotInstalled(Error, UserError):
    """The env needs a package that is missing."""


class ResetNeeded(Error, AssertionError):
    """`step()` came before `reset()`."""


class UnsupportedMode(Error):
    """The env cannot render in this mode."""
