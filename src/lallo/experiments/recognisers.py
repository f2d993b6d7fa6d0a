"""Speech recognisers that we did not train, as judges of the robot's voice."""

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError

_MARGIN_S = 0.2
_PEAK = 0.5
_NOISE_DB = -55
"""Below the peak. Digital silence is unlike anything that a recogniser was trained on."""


def presented(audio: Array, rng: np.random.Generator) -> Array:
    """Audio as every judge gets it: peak-normalised, with 0.2 s margins and faint white noise."""
    padded = np.pad(audio / np.abs(audio).max(), round(_MARGIN_S * RATE_HZ))
    return (_PEAK * (padded + rng.normal(0, 10 ** (_NOISE_DB / 20), len(padded)))).astype("f")


class Whisper:
    def __init__(self, size: str) -> None:
        from lallo.pretraining.precision import FAST

        name, transformers = f"openai/whisper-{size}", bench_package("transformers")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
        self._model.eval().requires_grad_(False).to(FAST)
        self._processor = transformers.WhisperProcessor.from_pretrained(name)

    def log_probabilities(self, audio: Array, words: Sequence[str]) -> Array:
        """The log probability that each English word is the whole transcript: (words,)."""
        import torch

        tokenizer, model = self._processor.tokenizer, self._model
        prompt = tokenizer.convert_tokens_to_ids(
            ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
        )
        spelled = [tokenizer.encode(f" {w.capitalize()}.", add_special_tokens=False) for w in words]
        # All words go through the decoder as one sequence, each seeing only the prompt and itself.
        tokens = torch.tensor(prompt + [token for word in spelled for token in word])
        owner = torch.tensor([-1] * len(prompt) + [n for n, w in enumerate(spelled) for _ in w])
        rank = torch.tensor([*range(-len(prompt), 0), *(n for w in spelled for n in range(len(w)))])
        visible = ((owner[:, None] == owner) | (owner < 0)) & (rank[:, None] >= rank)
        states = model.model.decoder(
            input_ids=tokens[None],
            position_ids=rank[None] + len(prompt),
            attention_mask=torch.where(visible, 0.0, -torch.inf)[None, None].to(model.dtype),
            encoder_hidden_states=model.model.encoder(self._features(audio)).last_hidden_state,
            use_cache=False,
        ).last_hidden_state[0]
        spoken = torch.nonzero(owner >= 0)[:, 0]
        previous = torch.where(rank[spoken] == 0, len(prompt) - 1, spoken - 1)
        log_probs = model.proj_out(states).float().log_softmax(-1)[previous, tokens[spoken]]
        return np.bincount(owner[spoken].numpy(), log_probs.numpy())

    def choice(self, audio: Array, words: Sequence[str]) -> str:
        return words[int(self.log_probabilities(audio, words).argmax())]

    def transcript(self, audio: Array, language: str) -> str:
        most = 10 + 10 * len(audio) // RATE_HZ
        tokens = self._model.generate(self._features(audio), language=language, max_new_tokens=most)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0])

    def _features(self, audio: Array) -> Any:
        inputs = self._processor(audio, sampling_rate=RATE_HZ, return_tensors="pt")
        return inputs.input_features.to(self._model.dtype)


class PocketSphinx:
    def __init__(self) -> None:
        beams = {"beam": 1e-80, "wbeam": 1e-60, "pbeam": 1e-80}
        self.decoder = bench_package("pocketsphinx").Decoder(
            lm=None, cmn="batch", bestpath=False, loglevel="FATAL", **beams
        )

    def choice(self, audio: Array, words: Sequence[str]) -> str:
        """Among the words that its dictionary has. It is empty if none of them fits."""
        decoder = self.decoder
        known = " | ".join(word for word in words if decoder.lookup_word(word))
        decoder.add_jsgf_string("words", f"#JSGF V1.0; grammar g; public <s> = {known};")
        decoder.activate_search("words")
        decoder.reinit_feat()  # forget the previous recording's noise
        decoder.start_utt()
        decoder.process_raw((audio * 32767).astype("<i2").tobytes(), full_utt=True)
        decoder.end_utt()
        return decoder.hyp().hypstr if decoder.hyp() else ""


def bench_package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise LalloError(f"{name} is not installed. Run: pip install '.[bench]'") from error
