"""Typed IPA to the labels of phonemes."""

import re
from collections.abc import Collection

from lallo.errors import LalloError
from lallo.ipa import normalise

_LONG = "ː:"
_SILENT = "ˈˌ'’.‿-,;!?\"“”/[]"
"""Stress, syllable breaks, brackets and punctuation."""


def spell(text: str, labels: Collection[str]) -> list[list[str]]:
    """Each word as labels, the longest that fits first. A length mark repeats its sound."""
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    words = []
    for typed in normalise(text).split():
        word: list[str] = []
        for token in re.findall(f"{longest_first}|.", typed):
            if token in labels:
                word.append(token)
            elif token in _LONG and word:
                word.append(word[-1])
            elif token not in _SILENT:
                raise LalloError(
                    f"cannot say {token!r} in {typed[:40]!r}. Use these sounds: {' '.join(labels)}"
                )
        words.append(word)
    return words
