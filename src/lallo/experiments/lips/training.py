"""Training the lip segmenter."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from lallo.arrays import Array
from lallo.experiments.lips.examples import Example, drawn_examples
from lallo.experiments.lips.variations import varied
from lallo.pretraining.precision import FAST
from lallo.vision.segmenter import ERROR_UNIT_PX, LAYERS, MASKS, WINDOW, features

BATCH = 48
FRESH = 16
"""New examples a step. The rest of a batch is replayed: augmenting costs more than a step."""
REPLAYED = 12_000
DRAWN_SHARE = 0.1

_STEP = WINDOW.pixels_per_face / MASKS.pixels_per_face
_X = (torch.arange(MASKS.columns) - MASKS.middle.real)[None, None, :] * _STEP
_Y = (torch.arange(MASKS.rows) - MASKS.middle.imag)[None, :, None] * _STEP


def train_segmenter(
    speakers: Mapping[str, Sequence[Example]], steps: int, seed: int
) -> dict[str, Array]:
    """Weights for `Segmenter`. Speakers are drawn by the root of their number of examples."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    groups = [*speakers.values(), drawn_examples(60, rng)]
    shares = np.sqrt([len(examples) for examples in speakers.values()])
    shares = np.append((1 - DRAWN_SHARE) * shares / shares.sum(), DRAWN_SHARE)
    inputs = np.zeros((REPLAYED, WINDOW.rows, WINDOW.columns, 2), np.float16)
    truths = np.zeros((REPLAYED, 7), np.float32)
    made = 0

    network = _network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 8e-3, total_steps=steps, pct_start=0.1
    )
    for _ in trange(steps, desc="training the segmenter", leave=False, disable=None):
        for group in rng.choice(len(groups), FRESH, p=shares):
            patch, truth = varied(groups[group][rng.integers(len(groups[group]))], rng)
            inputs[made % REPLAYED], truths[made % REPLAYED] = features(patch), truth
            made += 1
        batch = rng.integers(min(made, REPLAYED), size=BATCH)
        with torch.autocast("cpu", enabled=torch.bfloat16 == FAST):
            scores = network(torch.from_numpy(inputs[batch]).float().permute(0, 3, 1, 2))
        optimiser.zero_grad()
        _loss(scores.float(), torch.from_numpy(truths[batch])).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
    return _weights(network.eval())


def _network() -> nn.Sequential:
    layers: list[nn.Module] = []
    before = 2
    for channels, stride, dilation in LAYERS:
        convolution = nn.Conv2d(before, channels, 3, stride, dilation, dilation)
        layers += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        before = channels
    last = nn.Conv2d(before, 10, 1)
    assert last.bias is not None
    nn.init.constant_(last.bias[:8], -2.0)
    return nn.Sequential(*layers, last)


def _loss(scores: Tensor, truth: Tensor) -> Tensor:
    """The reference gives sizes and not pixels, so pixels are asked to fill plain shapes.

    The lips fill an ellipse. The aperture fills a lens, a little above its centre since the lower
    lip is the fuller one. Without that shape, any dark or bright line can count towards the area.
    """
    x, y, width, height, angle, inner, present = truth.T[..., None, None]
    lip_scores, inner_scores = functional.pixel_shuffle(scores[:, :8], 2).unbind(1)
    presence, log_error = scores[:, 8:].mean(dim=(2, 3), keepdim=True).unbind(1)
    along = (_X - x) * angle.cos() + (_Y - y) * angle.sin()
    across = (_Y - y) * angle.cos() - (_X - x) * angle.sin()
    radius = torch.hypot(2 * along / width, 2 * across / height)
    ellipse = torch.sigmoid((1 - radius) * height) * present
    half_gap = 0.75 * inner / (0.85 * width) * (1 - (along / (0.425 * width)) ** 2).relu()
    above, below = (torch.sigmoid((across + 0.5 + side * half_gap) / 0.7) for side in (1, -1))
    lens = (above - below) * present

    def total(pixels: Tensor) -> Tensor:
        return pixels.sum(dim=(1, 2), keepdim=True)

    lips = lip_scores.sigmoid()
    aperture = lips * inner_scores.sigmoid()
    area = total(aperture) * _STEP**2
    error = (area - inner) / ERROR_UNIT_PX
    seen_width = 4 * (total(lips * along**2) / (total(lips) + 1e-3) + 1e-3).sqrt()
    sizes = (
        (error**2 + 0.1).sqrt() / (1 + inner / 150)
        + 0.1 * (seen_width - width).abs()
        + 0.1 * (error.detach().abs() * (-log_error).exp() + log_error)  # Laplace likelihood
    )
    loss: Tensor = (
        6 * functional.binary_cross_entropy_with_logits(lip_scores, ellipse)
        + 15 * functional.binary_cross_entropy(aperture, lens)
        + functional.binary_cross_entropy_with_logits(presence, present)
        + (present * sizes).mean()
    )
    return loss


def _weights(network: nn.Sequential) -> dict[str, Array]:
    """With each batch normalisation folded into its convolution."""
    folded = [
        nn.utils.fuse_conv_bn_eval(layer, after)
        for layer, after in itertools.pairwise(network)
        if isinstance(layer, nn.Conv2d) and isinstance(after, nn.BatchNorm2d)
    ]
    state = nn.Sequential(*folded, network[-1]).state_dict()
    return {name: np.ascontiguousarray(value.numpy(), np.float16) for name, value in state.items()}
