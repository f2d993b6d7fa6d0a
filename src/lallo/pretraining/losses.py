"""The losses: the forward map's error, an imitation's acoustic distance, and its effort."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.learning.forward_map import BANDS, ENVELOPE_CENTRE, gaps_cm, motor_features
from lallo.learning.track import LOUDNESS, POSITION, VELUM, VOICING
from lallo.pretraining.clips import Clips, Columns
from lallo.pretraining.descent import ClipBatch, Model

EMBEDDING_GAIN = 8.0
"""Brings an embedding's elements to about the size of the other inputs and outputs."""
_AUDIBLE_BELS = -4.8
_GAIN_BASIS = torch.tensor(np.column_stack([np.ones(BANDS), 4 * mel.cosines(BANDS, 5)]).T).float()
"""(6, BANDS): a constant and five cosines, which span a recording's frequency response."""
_WARP_PROFILE = torch.tensor(np.sin(np.linspace(0.3, np.pi, BANDS))).float()
_SPEED_COSTS = torch.tensor([0.5, 0.25, 0.25, 0.15, 0.12, 0.4, 0.6, 0.6, 1.5])
"""The weight of each control's squared velocity and acceleration."""
_PHARYNX, _TONGUE = slice(2, 11), slice(13, 24)
_PRIOR_FRAMES = 300
"""A recording's mean embedding is shrunk to the corpus's by a prior worth this many frames."""


@dataclass(frozen=True)
class PredictedSound:
    """What the forward map predicts for each frame."""

    envelope: Tensor
    voiced_logit: Tensor
    embedding: Tensor

    @staticmethod
    def of(forward: Model, controls: Tensor, batch: ClipBatch) -> "PredictedSound":
        outputs = forward(motor_features(controls, torch), batch)
        envelope, embedding = outputs[:, :BANDS] + ENVELOPE_CENTRE, outputs[:, BANDS + 1 :]
        return PredictedSound(envelope, 3 * outputs[:, BANDS], embedding / EMBEDDING_GAIN)


def sound_features(batch: ClipBatch) -> Tensor:
    """A clean recording in the layout of the forward map's outputs."""
    parts = batch["envelope"] - ENVELOPE_CENTRE, 2 * batch["voiced"][:, None] - 1
    return torch.cat([*parts, batch["embedding"] * EMBEDDING_GAIN], 1)


def prediction_loss(forward: Model, batch: ClipBatch) -> Tensor:
    sound = PredictedSound.of(forward, batch["controls"], batch)
    envelope = functional.smooth_l1_loss(sound.envelope, batch["envelope"], beta=0.2)
    voiced = functional.binary_cross_entropy_with_logits(sound.voiced_logit, batch["voiced"])
    embedding = (sound.embedding - batch["embedding"]).square().sum(1).mean()
    return 3 * envelope + 0.2 * voiced + embedding


def as_targets(speech: Clips) -> Clips:
    """Add the columns `floor` (noise envelope) and `pause`, and centre each speaker's embedding."""
    floors, pauses = [], []
    for phrase in speech:
        envelope = phrase["envelope"].astype(np.float32)
        floor = np.percentile(envelope, 5, axis=0).clip(None, envelope.max() - 2.5)
        floors.append(np.broadcast_to(floor.astype(np.float16), envelope.shape))
        quiet = (envelope - np.maximum(floor, _AUDIBLE_BELS)).max(axis=1) < 0.9
        # A closure is as quiet as a pause, but shorter, and breath must build up before a burst.
        pauses.append(ndimage.binary_erosion(quiet, iterations=3, border_value=1))
    pause = np.concatenate(pauses)
    embedding, recordings = speech.columns["embedding"].copy(), speech.columns["recording"]
    mean = embedding[~pause].mean(axis=0, dtype=float)
    for recording in np.unique(recordings):
        rows = recordings == recording
        spoken = embedding[rows & ~pause].astype(np.float32)
        offset = spoken.sum(axis=0) - len(spoken) * mean
        embedding[rows] -= (offset / (len(spoken) + _PRIOR_FRAMES)).astype(np.float16)
    return speech.with_columns(floor=np.concatenate(floors), pause=pause, embedding=embedding)


def target_columns(phrase: Columns) -> Columns:
    names = "envelope", "voiced", "embedding", "floor", "pause", "recording"
    return {name: phrase[name] for name in names}


def new_channels(recordings: int) -> Array:
    """(recordings, 7) nuisance parameters: six weights of `_GAIN_BASIS`, and a warp."""
    return np.zeros((recordings, len(_GAIN_BASIS) + 1), np.float32)


def acoustic_loss(sound: PredictedSound, target: ClipBatch, channels: Tensor) -> Tensor:
    """(frames,): the distance of the predicted sound from the recorded one.

    It sums the errors in log envelope, loudness (power ** 0.25), the envelope's change and voicing,
    and the embeddings' cosine distance. The recording's `channels` are applied to the prediction
    first.
    """
    gain = channels[:, :1] - channels[:, :1].mean()  # zero mean fixes the robot's own level
    channel = 2 * torch.cat([gain, channels[:, 1:]], 1)[target["recording"].long()]
    (slope,) = torch.gradient(sound.envelope, dim=1)
    warped = sound.envelope + channel[:, -1:].tanh() * _WARP_PROFILE * slope
    equalised = warped + channel[:, :-1] @ _GAIN_BASIS
    # Add the recording's noise and a hearing threshold, so that errors below them do not count.
    faintest = 10**_AUDIBLE_BELS
    predicted = (10**equalised + 10 ** target["floor"] + faintest).log10()
    recorded = (10 ** target["envelope"] + faintest).log10()
    error = predicted - recorded
    loss: Tensor = functional.smooth_l1_loss(predicted, recorded, reduction="none", beta=0.3).mean(
        1
    )
    # Loudness weights the formant peaks more than the valleys between them.
    loss += 24 * (10 ** (0.25 * predicted) - 10 ** (0.25 * recorded)).square().mean(1)
    loss += 0.5 * functional.pad(target.change(error).abs().mean(1), (0, 1))
    loss += 0.15 * functional.binary_cross_entropy_with_logits(
        sound.voiced_logit, target["voiced"], reduction="none", pos_weight=torch.tensor(2.0)
    )
    loss += 0.01 * channel.square().sum(1)
    if sound.embedding.shape[1]:
        length = (sound.embedding.square().sum(1) + 0.1).sqrt()
        along = (sound.embedding * functional.normalize(target["embedding"], dim=1)).sum(1)
        loss += 2 * (1 - along / length) * (1 - 0.8 * target["pause"])
    return loss


def effort_loss(controls: Tensor, target: ClipBatch) -> Tensor:
    """A scalar that keeps a track like speech.

    It penalises speed, acceleration, extreme positions, articulators pressed through a wall, a
    narrow pharynx, an open velum, devoicing of voiced frames, and loudness in pauses.
    """
    speed = target.change(controls)
    acceleration = (speed[1:] - speed[:-1]) * target.same_clip(2)
    roughness = (speed.square().mean(0) + acceleration.square().mean(0)) / 2
    gaps = gaps_cm(controls, torch)
    posture = (
        0.003 * controls[:, POSITION].square().sum(1)
        + (-0.05 - gaps).relu().square().sum(1)
        + (0.3 - gaps[:, _PHARYNX]).relu().square().sum(1)
        + 0.04 * controls[:, VELUM]
        + 0.1 * (controls[:, LOUDNESS] - 1.2).relu().square()
    )
    # Without a cost on lip closure, the network closes the lips for every consonant.
    lips_shut = torch.exp(-functional.softplus(gaps[:, -1], beta=30) / 0.2)
    tongue_shut = torch.exp(-gaps[:, _TONGUE].detach().amin(1).relu() / 0.25)
    posture += lips_shut * (0.07 + 0.6 * tongue_shut)
    voice = 0.05 * target["voiced"] * (1 - controls[:, VOICING]).square()
    breath = 0.15 * target["pause"] * (controls[:, LOUDNESS] + 0.003).sqrt()
    total: Tensor = roughness @ _SPEED_COSTS + (posture + voice + breath).mean()
    return total
