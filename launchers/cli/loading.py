"""Loading torch, which is most of a command's start."""

import gc


def load_torch() -> None:
    """Its modules live for ever, and the garbage collector would go through them again and again as they load."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        import torch  # noqa: F401
    finally:
        # Together, these put every object in the oldest generation without a look at it.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()
