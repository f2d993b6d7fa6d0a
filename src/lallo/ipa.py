"""One spelling for each IPA label, however it was typed."""

import unicodedata


def normalise(label: str) -> str:
    """Compose accents, drop enclosing /slashes/ or [brackets], and write the IPA's ɡ as g."""
    label = label.strip()
    if len(label) > 2 and label[0] + label[-1] in ("//", "[]"):
        label = label[1:-1].strip()
    return unicodedata.normalize("NFC", label.replace("ɡ", "g"))
