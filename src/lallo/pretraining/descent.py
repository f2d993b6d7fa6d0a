"""Gradient descent on a `ConvNet`, with many clips packed end to end in each batch."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lallo.learning.convnet import ConvNet, Operations, hidden_layer, output_layer
from lallo.pretraining.clips import Columns
from lallo.pretraining.precision import FAST

BATCH_FRAMES = 3072

_PER_BLOCK = ("mix", "mix_bias", "update")
_MOMENTUM, _DECAY = 0.9, 0.05
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class ClipBatch:
    """Clips as tensors. A convolution does not reach from one clip into the next."""

    def __init__(self, clips: Sequence[Columns]) -> None:
        self._columns = {
            name: torch.from_numpy(np.concatenate([clip[name] for clip in clips], dtype=np.float32))
            for name in clips[0]
        }
        lengths = [len(next(iter(clip.values()))) for clip in clips]
        self.owners = torch.from_numpy(np.repeat(np.arange(len(clips)), lengths))
        self._same_clip: dict[int, Tensor] = {}

    @staticmethod
    def drawn(draw: Callable[[], Columns], frames: int = BATCH_FRAMES) -> "ClipBatch":
        """Of exactly that many frames, since torch caches a matrix kernel for each shape."""
        clips = []
        while frames > 0:
            clips.append({name: rows[:frames] for name, rows in draw().items()})
            frames -= len(next(iter(clips[-1].values())))
        return ClipBatch(clips)

    def __getitem__(self, name: str) -> Tensor:
        return self._columns[name]

    def change(self, values: Tensor) -> Tensor:
        """First differences over time, (frames - 1, columns), with zeros between clips."""
        return (values[1:] - values[:-1]) * self.same_clip(1)

    def same_clip(self, frames: int) -> Tensor:
        """1 where the row that many frames later is of the same clip."""
        if frames not in self._same_clip:
            is_same = self.owners[frames:] == self.owners[:-frames]
            self._same_clip[frames] = is_same[:, None].to(FAST)
        return self._same_clip[frames]

    def with_neighbours(self, rows: Tensor, frames: int) -> Tensor:
        context: Tensor = _Neighbours.apply(rows.to(FAST), frames, self.same_clip(frames))  # type: ignore[no-untyped-call]
        return context


class _Neighbours(torch.autograd.Function):
    """Autograd's own gradient of slices and padding takes a third of the training time."""

    @staticmethod
    def forward(ctx, rows: Tensor, frames: int, same_clip: Tensor) -> Tensor:  # type: ignore[no-untyped-def]
        ctx.frames, ctx.same_clip = frames, same_clip
        context = rows.new_empty(len(rows), 3, rows.shape[1])
        context[:frames, 0], context[:, 1], context[-frames:, 2] = 0, rows, 0
        torch.mul(rows[:-frames], same_clip, out=context[frames:, 0])
        torch.mul(rows[frames:], same_clip, out=context[:-frames, 2])
        return context.flatten(1)

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, None, None]:  # type: ignore[no-untyped-def]
        before, here, after = gradient.chunk(3, dim=1)
        total = here.clone()
        total[: -ctx.frames].addcmul_(before[ctx.frames :], ctx.same_clip)
        total[ctx.frames :].addcmul_(after[: -ctx.frames], ctx.same_clip)
        return total, None, None


def _normalised(rows: Tensor) -> Tensor:
    return functional.layer_norm(rows, rows.shape[1:], eps=1e-6)


class Model:
    """A `ConvNet` as tensors."""

    def __init__(self, network: ConvNet, trainable: bool = True) -> None:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.tensor(array, dtype=torch.float32, requires_grad=trainable)

        self._blocks = {name: list(map(tensor, network.weights[name])) for name in _PER_BLOCK}
        self._ends = {n: tensor(a) for n, a in network.weights.items() if n not in _PER_BLOCK}
        self.matrices = [self._ends["input"], *self._blocks["mix"], *self._blocks["update"]]
        self.others = [t for name, t in self._ends.items() if name != "input"]
        self.others += self._blocks["mix_bias"]

    def __call__(self, inputs: Tensor, batch: ClipBatch) -> Tensor:
        # The residual stream and the outputs stay in single precision.
        weights = {name: [row.to(FAST) for row in rows] for name, rows in self._blocks.items()}
        ends = self._ends | {"input": self._ends["input"].to(FAST)}
        operations = Operations(_normalised, batch.with_neighbours, functional.silu)
        outputs: Tensor = output_layer(ends, hidden_layer(ends | weights, inputs, operations))
        return outputs

    def network(self) -> ConvNet:
        """In single precision, to be trained further."""
        weights = self._ends | {name: torch.stack(rows) for name, rows in self._blocks.items()}
        return ConvNet({name: tensor.detach().numpy().copy() for name, tensor in weights.items()})


def descend(
    model: Model,
    loss: Callable[[], Tensor],
    rates: Iterable[float],
    also: Sequence[Tensor] = (),
) -> None:
    """One step at each learning rate.

    The hidden matrices follow Muon (Jordan et al. 2024), and the rest, with `also`, follows Adam.
    """
    adam = torch.optim.Adam([*model.others, *also], betas=(0.9, 0.98), fused=True)
    momenta = [torch.zeros_like(matrix) for matrix in model.matrices]
    for step, rate in enumerate(rates):
        rate *= min(1, (step + 1) / 20)  # the momenta start afresh
        if not (value := loss()).isfinite():  # one bad batch would spoil every weight
            continue
        value.backward()
        torch.nn.utils.clip_grad_norm_([*model.matrices, *model.others], 1.0)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        adam.zero_grad()
        with torch.no_grad():
            for matrix, momentum in zip(model.matrices, momenta, strict=True):
                assert matrix.grad is not None
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = _orthogonalised(matrix.grad.lerp_(momentum, _MOMENTUM))
                # This factor gives a step the size that Adam's would have (Liu et al. 2025).
                matrix.mul_(1 - rate * _DECAY).sub_(
                    direction, alpha=rate * 0.2 * max(matrix.shape) ** 0.5
                )
                matrix.grad = None


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Its singular values brought near 1. torch's Muon does so in bfloat16, which CPUs may lack."""
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall: Tensor = ((matrix.T if is_wide else matrix) / (matrix.norm() + 1e-12)).to(FAST)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(4):
        gram = tall.T @ tall
        tall = tall.addmm(tall, gram.addmm(gram, gram, beta=cubic, alpha=quintic), beta=linear)
    return tall.T if is_wide else tall
