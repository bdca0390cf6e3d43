"""The old libraries' logger and Python's, which a loop uses without holding them, and may change."""

import logging
import os

from baselines_compat.checkpoints.objects.kinds.modes import working_folder
from baselines_compat.logs.logger import Logger


class CurrentLogger:
    _STATE_KEYS = "logger file_handlers"

    def __init__(self) -> None:
        self._folder = working_folder() or os.sep  # The loop may leave it.

    @property
    def logger(self) -> Logger:
        return Logger.CURRENT

    @logger.setter
    def logger(self, logger: Logger) -> None:
        Logger.CURRENT = logger

    @property
    def file_handlers(self) -> tuple[tuple, ...]:
        """Those of Python's loggers, so that one that the loop has added goes on writing."""
        loggers = {"": logging.root, **logging.root.manager.loggerDict}
        return tuple(
            (name, os.path.relpath(handler.baseFilename, self._folder), handler.level, *_format_of(handler))
            for name, logger in loggers.items()
            for handler in getattr(logger, "handlers", ())
            if type(handler) is logging.FileHandler
        )

    @file_handlers.setter
    def file_handlers(self, saved: tuple[tuple, ...]) -> None:
        present = {handler[:2] for handler in self.file_handlers}
        for name, path, level, *format_ in saved:
            if (name, path) not in present:
                # It must open its file only after that has been restored.
                handler = logging.FileHandler(os.path.join(self._folder, path), delay=True)
                handler.setLevel(level)
                handler.setFormatter(logging.Formatter(*format_))
                logging.getLogger(name).addHandler(handler)


def _format_of(handler: logging.Handler) -> tuple[str | None, str | None, str]:
    formatter = handler.formatter or logging.Formatter()
    style = {logging.StrFormatStyle: "{", logging.StringTemplateStyle: "$"}.get(type(formatter._style), "%")
    return formatter._fmt, formatter.datefmt, style


def forget_later_charts() -> None:
    """A TensorBoard that is running has read the steps that are about to come again."""
    for output in Logger.CURRENT.output_formats:
        if hasattr(output, "forget_from"):
            output.forget_from(output.step)
