"""The one exception that users are meant to see."""


class LalloError(Exception):
    """Bad input or a broken set-up. The message is one line that names the cause and the cure."""
