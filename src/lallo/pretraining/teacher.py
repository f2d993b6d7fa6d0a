"""A pretrained speech model, whose hidden layers say how alike two sounds are.

It is used in training only. Its features, reduced to principal components, are the `embedding`.
"""

import importlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.hearing.frames import HOP
from lallo.pretraining.precision import FAST

DIMENSIONS = 160

_DEPTHS = (3 / 12, 6 / 12, 8 / 12)
"""Early layers tell vowels apart, and middle ones consonants. The last ones spell English."""
_HOP, _FIRST_CENTRE = 320, 200
_NOISE_DB = -55
"""Below the peak. Digital silence is unlike anything that such a model was trained on."""
_MARGIN = 4 * _HOP


class Teacher:
    """A model of wav2vec2's family, by its name on the Hugging Face hub or by its folder."""

    def __init__(self, name: str) -> None:
        try:
            transformers = importlib.import_module("transformers")
        except ImportError:
            raise LalloError(
                "a teacher needs the package transformers. Install it, or use --teacher none."
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._model: Any = transformers.AutoModel.from_pretrained(name, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise LalloError(f"cannot load the teacher {name}: {cause}") from None
        if getattr(self._model.config, "inputs_to_logits_ratio", None) != _HOP:
            raise LalloError(f"{name} is not a speech model like wav2vec2. Give one that is.")
        layers = self._model.eval().encoder.layers
        self._taps = [round(depth * len(layers)) for depth in _DEPTHS]
        del layers[self._taps[-1] :]
        self._model.to(FAST)

    def hidden(self, audio: Array, frames: int) -> Array:
        """(frames, features) at the centres of lallo's own frames. Each layer has unit length."""
        # torch caches a kernel for each input length, so lengths are rounded up.
        after = _MARGIN + -len(audio) % (4 * _HOP)
        padded = np.pad(audio / max(np.abs(audio).max(), 1e-6), (_MARGIN, after))
        padded += np.random.default_rng(0).normal(0, 10 ** (_NOISE_DB / 20), len(padded))
        samples = torch.from_numpy((padded - padded.mean()) / padded.std()).to(FAST)
        with torch.inference_mode():
            states = self._model(samples[None], output_hidden_states=True).hidden_states
        layers = [
            torch.nn.functional.normalize(states[tap][0].float(), dim=1) for tap in self._taps
        ]
        features = torch.cat(layers, dim=1).numpy()
        places = ((np.arange(frames) + 1) * HOP + _MARGIN - _FIRST_CENTRE) / _HOP
        whole, part = places.astype(int), (places % 1).astype(np.float32)[:, None]
        between: Array = (1 - part) * features[whole] + part * features[whole + 1]
        return between


def principal_axes(hidden: Iterable[Array]) -> Array:
    """(features + 1, DIMENSIONS): an affine map from hidden features to the embedding.

    It is PCA, with each component scaled by variance ** -0.25 so that the first few do not
    dominate.
    """
    rows = np.concatenate(list(hidden))
    mean = rows.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(rows, rowvar=False))
    variances, axes = variances[::-1][:DIMENSIONS].clip(1e-12), axes[:, ::-1][:, :DIMENSIONS]
    axes = axes * variances**-0.25 / np.sqrt(np.sqrt(variances).sum())
    return np.vstack([axes, -mean @ axes], dtype=np.float32)


def embedded(hidden: Array, axes: Array) -> Array:
    """Rows of about unit length."""
    embedding: Array = hidden @ axes[:-1] + axes[-1]
    return embedding.astype(np.float16)
