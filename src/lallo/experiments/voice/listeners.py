"""Speech recognisers that we did not train, made to choose a syllable's consonant.

Each is told the vowel, and gives a score to every consonant. All three know only English, so a
syllable is offered in each of its English spellings and their probabilities are added.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from lallo.arrays import Array
from lallo.experiments.recognisers import PocketSphinx, Whisper, bench_package

CONSONANTS = "bdgptkmns"
VOWELS = "aiu"

Listener = Callable[[Array, str], Array]
"""From audio and its vowel to a score for each of CONSONANTS; the highest is the choice."""

_SPELLINGS = {
    "a": ("a", "ah", "ar", "aw"),
    "i": ("ee", "e", "ea", "i"),
    "u": ("oo", "u", "o", "ew"),
}
_ARPABET = {"a": "AA", "i": "IY", "u": "UW"}


def wav2vec2() -> Listener:
    import torch

    name = "facebook/wav2vec2-base-960h"
    transformers = bench_package("transformers")
    model = transformers.Wav2Vec2ForCTC.from_pretrained(name).eval()
    letters = transformers.Wav2Vec2CTCTokenizer.from_pretrained(name).get_vocab()

    @torch.inference_mode()
    def listen(audio: Array, vowel: str) -> Array:
        samples = torch.from_numpy((audio - audio.mean()) / audio.std()).float()
        frames = model(samples[None]).logits.log_softmax(-1).transpose(0, 1)
        words = [[letters[letter] for letter in f"{word.upper()}|"] for word in _words(vowel)]
        losses = torch.nn.functional.ctc_loss(
            frames.expand(-1, len(words), -1),
            torch.tensor([letter for word in words for letter in word]),
            torch.full((len(words),), len(frames)),
            torch.tensor([len(word) for word in words]),
            reduction="none",
        )
        return _by_consonant(-losses.numpy())

    return listen


def whisper() -> Listener:
    judge = Whisper("tiny")
    return lambda audio, vowel: _by_consonant(judge.log_probabilities(audio, _words(vowel)))


def pocketsphinx() -> Listener:
    judge = PocketSphinx()
    for consonant, (vowel, phone) in product(CONSONANTS, _ARPABET.items()):
        judge.decoder.add_word(f"{consonant}_{vowel}", f"{consonant.upper()} {phone}", False)

    def listen(audio: Array, vowel: str) -> Array:
        heard = judge.choice(audio, [f"{consonant}_{vowel}" for consonant in CONSONANTS])[:1]
        return np.array([float(consonant == heard) for consonant in CONSONANTS])

    return listen


LISTENERS = {"wav2vec2": wav2vec2, "whisper": whisper, "pocketsphinx": pocketsphinx}


def _words(vowel: str) -> list[str]:
    """The same number of spellings for each consonant. English has c for /k/ before a and o."""
    return [
        ("c" if consonant == "k" and ending[0] in "ao" and ending != "ah" else consonant) + ending
        for consonant in CONSONANTS
        for ending in _SPELLINGS[vowel]
    ]


def _by_consonant(log_probabilities: Array) -> Array:
    scores: Array = np.logaddexp.reduce(log_probabilities.reshape(len(CONSONANTS), -1), axis=1)
    return scores
