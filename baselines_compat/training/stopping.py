"""How a hook ends the training early. Importing this loads no torch."""


class Stop(Exception):
    """A hook ends the training, as a signal or a script's callback asked it to."""
