"""What a card shows. Few people read IPA, so the common vowels have a spelling and a keyword."""

from collections.abc import Sequence

from lallo.game.study import CardFace, Language, face_of

# A spelling is left out where a reader would say the letter's name, or another vowel.
_VOWELS: dict[Language, dict[str, tuple[str, str]]] = {
    "en": {
        "i": ("ee", "s[ee]"),
        "ɪ": ("ih", "s[i]t"),
        "e": ("ay", "d[ay]"),
        "ɛ": ("eh", "b[e]d"),
        "æ": ("", "c[a]t"),
        "a": ("ah", "f[a]ther"),
        "ɑ": ("ah", "f[a]ther"),
        "ɒ": ("", "h[o]t"),
        "ɔ": ("aw", "s[aw]"),
        "o": ("oh", "g[o]"),
        "ʊ": ("", "b[oo]k"),
        "u": ("oo", "f[oo]d"),
        "ʌ": ("uh", "c[u]p"),
        "ə": ("uh", "[a]bout"),
        "ɜ": ("er", "h[er]"),
        "ɝ": ("er", "h[er]"),
    },
    "pt": {
        "i": ("i", "v[i]"),
        "e": ("ê", "v[ê]"),
        "ɛ": ("é", "p[é]"),
        "a": ("á", "p[á]"),
        "ɐ": ("â", "c[a]ma"),
        "ɔ": ("ó", "av[ó]"),
        "o": ("ô", "av[ô]"),
        "u": ("u", "t[u]"),
        "ɨ": ("", "d[e]"),
    },
    "it": {
        "i": ("i", "v[i]no"),
        "e": ("é", "perch[é]"),
        "ɛ": ("è", "caff[è]"),
        "a": ("a", "c[a]sa"),
        "ɔ": ("ò", "per[ò]"),
        "o": ("ó", "s[o]le"),
        "u": ("u", "l[u]na"),
    },
}


def shown_face(faces: Sequence[CardFace], card: str, language: Language) -> CardFace:
    """The study's own face, or else the built-in one, or else the bare name."""
    face = face_of(faces, card, language) or CardFace.model_construct(name=card)
    if face.spelling or face.keyword or face.picture:
        return face
    spelling, keyword = _VOWELS[language].get(card.removesuffix("ː"), (card, ""))
    return face.model_copy(update={"spelling": spelling, "keyword": keyword})
