"""`pyvirtualdisplay`, where there is no Xvfb. Old gym needed a screen to draw its frames, and ours does not."""

from typing import Any


class Display:
    def __init__(self, *args: Any, **options: Any) -> None:
        self.is_started = False

    def start(self) -> "Display":
        self.is_started = True
        return self

    def stop(self, *error: Any) -> "Display":
        self.is_started = False
        return self

    def is_alive(self) -> bool:
        return self.is_started

    __enter__ = start

    def __exit__(self, *error: Any) -> None:
        self.stop()
