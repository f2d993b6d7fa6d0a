"""The loss of the sound-motor map, which learns the tutor's tracks from augmented sound."""

import torch
from torch import Tensor
from torch.nn import functional

from lallo.hearing.features import REFERENCE_HZ
from lallo.learning.sound_motor import LOG_SCALES, OCTAVES, OUTPUTS
from lallo.learning.track import LOUDNESS, controls_of
from lallo.pretraining import losses
from lallo.pretraining.descent import ClipBatch, Model

_WEIGHTS = torch.tensor([0.3, 0.4, 0.3, 0.25, 0.4, 0.2, 1.0, 0.8, 0.6])
"""Of the error in each of the nine controls."""
_IN_PAUSES = torch.tensor([0.1] * LOUDNESS + [2.0, 0.1, 0.1])
"""Factors on `_WEIGHTS` in a pause, where only the loudness matters."""
_COPYING_WHEN_IMITATING = 0.3
"""The weight of the copying loss in frames that also have the acoustic loss."""


def copying_loss(controls: Tensor, wanted: Tensor, pause: Tensor) -> Tensor:
    errors = functional.smooth_l1_loss(controls, wanted, reduction="none", beta=0.05)
    return (errors * (1 - pause + pause * _IN_PAUSES)) @ _WEIGHTS


def distillation_loss(
    student: Model, forward: Model | None, channels: Tensor, batch: ClipBatch
) -> Tensor:
    """The sum of the losses on the controls, their Laplace scales, the pitch and the embedding.

    With a forward map, the acoustic loss against the clean recording and the effort loss are added.
    """
    outputs = student(batch["features"], batch)
    controls, pause = controls_of(outputs, torch), batch["pause"][:, None]
    copying = copying_loss(controls, batch["controls"], pause)
    log_scales = outputs[:, LOG_SCALES]
    scale_loss = (controls.detach() - batch["controls"]).abs().add(
        0.01
    ) / log_scales.exp() + log_scales
    octaves = (batch["f0_hz"] / REFERENCE_HZ).log2()
    pitch_loss = functional.smooth_l1_loss(
        outputs[:, OCTAVES], octaves, reduction="none", beta=0.05
    )
    loss: Tensor = 0.05 * scale_loss.mean(1) + pitch_loss * (
        0.7 * batch["voiced"] + 0.05 * (1 - pause[:, 0])
    )
    # Predicting the teacher's embedding too tells the hidden layers more than nine controls do.
    embedding = outputs[:, OUTPUTS:] / losses.EMBEDDING_GAIN
    wanted = functional.normalize(batch["embedding"], dim=1)
    loss += ((embedding - wanted).square() * (1 - pause)).sum(1)
    if forward is None:
        return (loss + copying).mean()
    sound = losses.PredictedSound.of(forward, controls, batch)
    acoustic = losses.acoustic_loss(sound, batch, channels) * batch["natural"]
    loss += acoustic + copying * (1 - (1 - _COPYING_WHEN_IMITATING) * batch["natural"])
    return loss.mean() + losses.effort_loss(controls, batch)
