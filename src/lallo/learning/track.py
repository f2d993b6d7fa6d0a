"""The motor track: every control of the voice over time, with its uncertainty."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.hearing.frames import HOP_S
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory
from lallo.voice.voices import F0_RANGE_HZ

CONTROLS = (*maeda.PARAMETERS, "loudness", "voicing", "velum")
POSITION = slice(0, len(maeda.PARAMETERS))
LOUDNESS, VOICING, VELUM = range(POSITION.stop, len(CONTROLS))

STEPS_PER_FRAME = round(HOP_S / STEP_S)
SILENT = 0.02
"""A lower loudness is synthesized as 0."""
_CLEAR_VOICE, _LEAST_VOICED_FRAMES = 0.4, 3
"""Speech has loudness * voicing above the first, in at least this many frames."""
_LARGEST = 100
"""Far beyond any control's range, and well within that of the float16 in which tracks are kept."""

# A network's outputs pass through tanh, to a middle and a half range for each control.
_MIDDLES = np.array([0.0] * POSITION.stop + [1.0, 0.5, 0.5], np.float32)
_HALF_RANGES = np.array([maeda.LIMIT] * POSITION.stop + [1.0, 0.5, 0.5], np.float32)
_GAINS = np.array([1 / maeda.LIMIT] * POSITION.stop + [1.0] * 3, np.float32)
_OFFSETS = np.array([0.0] * POSITION.stop + [-0.7, 0.5, -1.0], np.float32)


def controls_of(outputs: Any, xp: Any = np) -> Any:
    """From a network's outputs to controls within their ranges. `xp` is NumPy or torch."""
    middles, half_ranges, gains, offsets = map(
        xp.asarray, (_MIDDLES, _HALF_RANGES, _GAINS, _OFFSETS)
    )
    return middles + half_ranges * xp.tanh(outputs[:, : len(CONTROLS)] * gains + offsets)


def resampled(rows: Array, places: Array) -> Array:
    """Linear interpolation between rows."""
    whole = places.astype(int).clip(0, len(rows) - 1)
    part = (places - whole).astype(np.float32).reshape(-1, *[1] * (rows.ndim - 1))
    between: Array = rows[whole] * (1 - part) + rows[np.minimum(whole + 1, len(rows) - 1)] * part
    return between


@dataclass(frozen=True, eq=False)
class MotorTrack:
    """One row for each 15 ms frame. It is empty for a sound that is not speech."""

    start_s: float = 0.0
    """The time of the first row."""
    controls: Array = field(default_factory=lambda: np.zeros((0, len(CONTROLS)), np.float32))
    """(frames, CONTROLS), in the units of a `Trajectory`."""
    f0_hz: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    scales: Array = field(default_factory=lambda: np.zeros((0, len(CONTROLS)), np.float32))
    """The expected absolute error of each control: the scale of a Laplace distribution."""

    @staticmethod
    def of(trajectory: Trajectory) -> "MotorTrack":
        """The track of the robot's own speech. Its scales are 0."""
        rows = slice(min(STEPS_PER_FRAME, len(trajectory)) - 1, None, STEPS_PER_FRAME)
        source = trajectory.loudness, trajectory.voicing, trajectory.velum
        controls = np.column_stack([trajectory.positions[:, POSITION], *source])[rows]
        controls, f0_hz = controls.astype(np.float32), trajectory.f0_hz[rows].astype(np.float32)
        return MotorTrack(HOP_S, controls, f0_hz, np.zeros_like(controls))

    def __len__(self) -> int:
        return len(self.controls)

    def __getitem__(self, rows: slice) -> "MotorTrack":
        start_s = self.start_s + rows.indices(len(self))[0] * HOP_S
        return MotorTrack(start_s, self.controls[rows], self.f0_hz[rows], self.scales[rows])

    @property
    def time_s(self) -> Array:
        return self.start_s + np.arange(len(self)) * HOP_S

    @property
    def positions(self) -> Array:
        return self.controls[:, POSITION]

    @property
    def loudness(self) -> Array:
        return self.controls[:, LOUDNESS]

    @property
    def voicing(self) -> Array:
        return self.controls[:, VOICING]

    @property
    def is_loud(self) -> Array:
        """(frames,): where the voice has over 40% of its greatest amplitude."""
        return np.asarray(self.loudness > 0.4 * self.loudness.max(initial=0))

    @property
    def is_speech(self) -> bool:
        return int((self.loudness * self.voicing > _CLEAR_VOICE).sum()) >= _LEAST_VOICED_FRAMES

    @property
    def usual_f0_hz(self) -> float:
        """The geometric mean of the pitch, weighted by loudness * voicing²."""
        weights = self.loudness * self.voicing**2 + 1e-9
        return float(np.exp(np.average(np.log(self.f0_hz), weights=weights)))

    def transposed(self, factor: float) -> "MotorTrack":
        return replace(self, f0_hz=np.clip(self.f0_hz * factor, *F0_RANGE_HZ))

    def stretched(self, factor: float) -> "MotorTrack":
        """That many times as long."""
        places = np.linspace(0, len(self) - 1, round(len(self) * factor))
        columns = self.controls, self.f0_hz, self.scales
        return MotorTrack(self.start_s, *(resampled(rows, places) for rows in columns))

    def trajectory(self) -> Trajectory:
        """For the synthesizer. It starts one frame before the first row, and ends one after."""
        frames = np.arange(1, (len(self) + 1) * STEPS_PER_FRAME + 1) / STEPS_PER_FRAME
        knots = np.column_stack([self.controls, self.f0_hz])
        knots = np.pad(knots, ((1, 1), (0, 0)), "edge").astype(float)
        knots[[0, -1], LOUDNESS] = 0
        knots[knots[:, LOUDNESS] < SILENT, LOUDNESS] = 0
        steps = resampled(knots, frames)
        loudness, voicing, velum, f0_hz = steps[:, LOUDNESS:].T.clip(0)
        return Trajectory(steps[:, POSITION], f0_hz, loudness, voicing.clip(0, 1), velum.clip(0, 1))


def checked(track: object, whose: str = "the track") -> MotorTrack:
    """For a track that was built outside lallo. Scales that were left out become zeros."""
    if not isinstance(track, MotorTrack):
        raise LalloError(f"{whose} is a {type(track).__name__}. Give a MotorTrack.")
    controls, f0_hz, scales = (
        np.asarray(rows, np.float32) for rows in (track.controls, track.f0_hz, track.scales)
    )
    scales = scales if scales.size else np.zeros_like(controls)
    if f0_hz.ndim != 1 or not controls.shape == scales.shape == (len(f0_hz), len(CONTROLS)):
        raise LalloError(
            f"{whose} has controls of shape {controls.shape}, scales of {scales.shape} and f0_hz "
            f"of {f0_hz.shape}. Give (frames, {len(CONTROLS)}) for the first two, and (frames,)."
        )
    in_range = (np.abs(controls) <= _LARGEST).all() and (controls[:, LOUDNESS:] >= 0).all()
    if not in_range:
        raise LalloError(
            f"{whose} has a NaN, a control beyond {_LARGEST}, "
            "or a negative loudness, voicing or velum."
        )
    if not (np.isfinite(f0_hz) & (f0_hz > 0)).all():
        raise LalloError(f"{whose} needs a pitch above 0 in every frame, voiced or not.")
    if not (np.isfinite(track.start_s) and (np.isfinite(scales) & (scales >= 0)).all()):
        raise LalloError(f"{whose} needs a finite start_s, and finite scales of 0 or more.")
    return MotorTrack(track.start_s, controls, f0_hz, scales)
