"""The old libraries' logger, which a loop uses without holding it, and may replace."""

from baselines_compat.logs.logger import Logger


class CurrentLogger:
    _STATE_KEYS = "logger"

    @property
    def logger(self) -> Logger:
        return Logger.CURRENT

    @logger.setter
    def logger(self, logger: Logger) -> None:
        Logger.CURRENT = logger


def forget_later_charts() -> None:
    """A TensorBoard that is running has read the steps that are about to come again."""
    for output in Logger.CURRENT.output_formats:
        if hasattr(output, "forget_from"):
            output.forget_from(output.step)
