"""Typed IPA to the labels of phonemes."""

import re
from collections.abc import Collection

from lallo.errors import LalloError
from lallo.ipa import normalise

_SILENT = "ˈˌ'’.‿-,;!?\"“”/[]"
"""Stress, syllable breaks, brackets and punctuation."""


def spell(text: str, labels: Collection[str]) -> list[list[str]]:
    """Each word as labels, the longest that fits first. A length mark repeats its sound."""
    # The text is all IPA, so every colon in it is a length mark.
    known = {label.replace(":", "ː"): label for label in labels}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    words = []
    for typed in normalise(text).split():
        word: list[str] = []
        for token in re.findall(f"{longest_first}|.", typed.replace(":", "ː")):
            if token in known:
                word.append(known[token])
            elif token == "ː" and word:
                word.append(word[-1])
            elif token not in _SILENT:
                raise LalloError(
                    f"cannot say {token!r} in {typed[:40]!r}. Use these sounds: {' '.join(labels)}"
                )
        words.append(word)
    return words
