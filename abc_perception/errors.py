"""The one error family that commands and nodes report as a message, without a traceback."""


class InputError(ValueError):
    """Something the user supplied can't be used. The message names the cause."""


REFUSED = 2
"""The exit status of every program after an InputError."""
INTERRUPTED = 130
