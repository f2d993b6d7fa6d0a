"""The one exception that users are meant to see."""


class LalloError(Exception):
    """Bad input or a broken set-up. The message is one line that names the cause and the cure."""


def explain(error: LalloError | OSError) -> str:
    """The line that a user is shown."""
    if isinstance(error, LalloError):
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. Check the path, its rights and the disk."
