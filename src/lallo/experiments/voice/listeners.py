"""Speech recognisers that we did not train, made to choose a syllable's consonant.

Each is told the vowel, and gives a score to every consonant. All three know only English, so a
syllable is offered in each of its English spellings and their probabilities are added.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError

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
    transformers = _bench_package("transformers")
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
    import torch

    name = "openai/whisper-tiny"
    transformers = _bench_package("transformers")
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name).eval()
    processor = transformers.WhisperProcessor.from_pretrained(name)
    tokenizer = processor.tokenizer
    prompt = tokenizer.convert_tokens_to_ids(
        ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    )

    @torch.inference_mode()
    def listen(audio: Array, vowel: str) -> Array:
        features = processor(audio, sampling_rate=RATE_HZ, return_tensors="pt").input_features
        heard = model.model.encoder(features).last_hidden_state
        words = [
            tokenizer.encode(f" {word.capitalize()}.", add_special_tokens=False)
            for word in _words(vowel)
        ]
        # All words go through the decoder as one sequence, each seeing only the prompt and itself.
        tokens = torch.tensor(prompt + [token for word in words for token in word])
        owner = torch.tensor([-1] * len(prompt) + [n for n, word in enumerate(words) for _ in word])
        rank = torch.tensor([*range(-len(prompt), 0), *(n for w in words for n in range(len(w)))])
        visible = ((owner[:, None] == owner) | (owner < 0)) & (rank[:, None] >= rank)
        states = model.model.decoder(
            input_ids=tokens[None],
            position_ids=rank[None] + len(prompt),
            attention_mask=torch.where(visible, 0.0, -torch.inf)[None, None],
            encoder_hidden_states=heard,
            use_cache=False,
        ).last_hidden_state[0]
        spoken = torch.nonzero(owner >= 0)[:, 0]
        previous = torch.where(rank[spoken] == 0, len(prompt) - 1, spoken - 1)
        chances = model.proj_out(states).log_softmax(-1)[previous, tokens[spoken]]
        return _by_consonant(np.bincount(owner[spoken].numpy(), chances.numpy()))

    return listen


def pocketsphinx() -> Listener:
    decoder = _bench_package("pocketsphinx").Decoder(
        lm=None, cmn="batch", bestpath=False, beam=1e-80, wbeam=1e-60, pbeam=1e-80, loglevel="FATAL"
    )
    for vowel, phone in _ARPABET.items():
        words = [f"{consonant}_{vowel}" for consonant in CONSONANTS]
        for word in words:
            decoder.add_word(word, f"{word[0].upper()} {phone}", False)
        decoder.add_jsgf_string(vowel, f"#JSGF V1.0; grammar g; public <s> = {' | '.join(words)};")

    def listen(audio: Array, vowel: str) -> Array:
        decoder.activate_search(vowel)
        decoder.reinit_feat()  # forget the previous recording's noise
        decoder.start_utt()
        decoder.process_raw((audio * 32767).astype("<i2").tobytes(), full_utt=True)
        decoder.end_utt()
        heard = decoder.hyp().hypstr[:1] if decoder.hyp() else ""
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


def _by_consonant(log_chances: Array) -> Array:
    scores: Array = np.logaddexp.reduce(log_chances.reshape(len(CONSONANTS), -1), axis=1)
    return scores


def _bench_package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise LalloError(f"{name} is not installed. Run: pip install '.[bench]'") from error
