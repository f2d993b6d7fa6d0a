"""One spelling for each IPA label, however it was typed."""

import unicodedata

from lallo.errors import LalloError

LONGEST_NAME = 40


def normalise(label: str) -> str:
    """Compose accents, drop enclosing /slashes/ or [brackets], and write the IPA's ɡ as g."""
    label = label.strip()
    if len(label) > 2 and label[0] + label[-1] in ("//", "[]"):
        label = label[1:-1].strip()
    return unicodedata.normalize("NFC", label.replace("ɡ", "g"))


def check_name(name: str) -> None:
    """A label that begins with # is a phoneme's number, so no name may."""
    if not 0 < len(name) <= LONGEST_NAME or name.startswith("#") or not name.isprintable():
        raise LalloError(
            f"{name[:LONGEST_NAME]!r} cannot be a phoneme's name. Give one line of up to "
            f"{LONGEST_NAME} characters with no # first, such as a or ɛ."
        )
