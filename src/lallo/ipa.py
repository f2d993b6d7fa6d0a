"""One spelling for each label, however it was typed. A label is IPA or any other name."""

import re
import unicodedata
from functools import lru_cache

from lallo.errors import LalloError

LONGEST_NAME = 40

_VOWEL = "[aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏ][\u0300-\u036f]*"
_CONSONANT = "[b-df-hj-np-tv-xzðħŋβθχɓɕɖɗɟɠɢɣɥɦɫɬɭɮɰɱɲɳɴɸɹɺɻɽɾʀʁʂʃʄʈʋʍʎʐʑʒʔʕʙʛʜʝʟ]"
_ONLY_IN_IPA = "[\u0250-\u02af]|[ˈˌː]"
_SAME = str.maketrans(
    {"ɡ": "g", "ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ"}
    | dict.fromkeys("\u035c\u0361")  # tie bars
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff")  # unseen, and come along when pasting
)
_LOOKALIKES = str.maketrans("εαǝә’ʼː", "ɛɑəə'':")
_JOINERS = str.maketrans("", "", "\u200c\u200d")
"""Unseen too, but part of the spelling of Persian and of Indian scripts."""


@lru_cache(4096)
def normalise(label: str) -> str:
    """Join the spellings that can only mean one thing, and leave any other name as it is.

    Accents are composed, and enclosing /slashes/ or [brackets] dropped. In IPA, a colon after a
    vowel is the length mark, and a single syllable has no stress mark.
    """
    text = " ".join(unicodedata.normalize("NFD", label).translate(_SAME).split())
    while len(text) > 2 and text[0] + text[-1] in ("//", "[]"):
        text = text[1:-1].strip()
    if re.fullmatch(r"[^A-Z\d_]+", text):
        one_syllable = " " not in text and len(re.findall(f"(?:{_VOWEL}[:ː]*)+", text)) == 1
        if one_syllable:
            text = re.sub(f"[ˈˌ]|^['’](?={_VOWEL}[:ː]?$)", "", text)
        if one_syllable or re.search(_ONLY_IN_IPA, text):
            text = re.sub(f"({_VOWEL}):", r"\1ː", text)
    text = unicodedata.normalize("NFC", text)
    return text if text == label else normalise(text)  # one change can uncover another


def likeness(label: str) -> str:
    """Equal for normalised labels that may or may not be one, such as Stop and stop."""
    return label.lower().translate(_LOOKALIKES)


def is_consonant(label: str) -> bool:
    """Whether a normalised label is one IPA consonant, with any diacritics."""
    letters = unicodedata.normalize("NFD", label)
    return bool(re.fullmatch(f"(?:t[sʃɕ]|d[zʒʑ]|{_CONSONANT})[\u02b0-\u036f]*", letters))


def is_vowel(label: str) -> bool:
    """Whether a normalised label is one IPA vowel, with any diacritics and length."""
    return bool(re.fullmatch(f"{_VOWEL}[ːˑ˞]*", unicodedata.normalize("NFD", label)))


def is_syllable(label: str) -> bool:
    """Whether a normalised label is one IPA consonant and a vowel."""
    return any(is_consonant(label[:at]) and is_vowel(label[at:]) for at in range(1, len(label)))


def open_syllables(name: str) -> list[tuple[str, str]]:
    """The consonant and the vowel of each syllable of a name such as ba-da. Others have none."""
    letters = re.sub("[-. ]", "", unicodedata.normalize("NFD", name))
    found = re.findall(f"([bdgptkmnŋfsx])({_VOWEL}[ːˑ˞]*)", letters)
    is_all = "".join(map("".join, found)) == letters
    return (
        [(onset, unicodedata.normalize("NFC", vowel)) for onset, vowel in found] if is_all else []
    )


def is_word(card: str) -> bool:
    """False for what the robot learns phoneme by phoneme: one of them, or open syllables."""
    return bool(card) and not (is_vowel(card) or is_consonant(card) or open_syllables(card))


def check_name(name: str) -> None:
    """A label that begins with # is a phoneme's number, so no name may."""
    shown = name.translate(_JOINERS)
    if not shown or len(name) > LONGEST_NAME or name.startswith("#") or not shown.isprintable():
        raise LalloError(
            f"{name[:LONGEST_NAME]!r} cannot be a phoneme's name. Give one line of up to "
            f"{LONGEST_NAME} characters with no # first, such as a or ɛ."
        )
