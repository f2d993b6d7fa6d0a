"""The default map from the sound around a release to the gesture that would make it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import Frames
from lallo.hearing.onsets import Syllable
from lallo.hearing.surroundings import smooth_curves
from lallo.learning.consonants.gestures import OPEN
from lallo.learning.consonants.network import BANDS, ConsonantNetwork
from lallo.learning.network import Progress

_BEFORE, _AFTER = 7, 11
"""Frames kept on each side of the onset: from 105 ms before it to 150 ms after."""
_VIEW = np.arange(-5, 9)
"""Those that the network sees at once. The rest leave room to shift and stretch them."""
_LOW_HZ, _HIGH_HZ = 100.0, 7600.0
_REFERENCE_HZ, _PITCH_EXPONENT = 200.0, 0.15
_DEPTH_DB, _STEP_DB = 100.0, 0.5
_RANGE_DB = 65.0
_TILT_DB = np.linspace(-8, 12, BANDS, dtype=np.float32)
"""Speech falls off with frequency, and so do noises. This levels them."""
_NEPER = np.float32(np.log(10) / 10)

_KEPT_OWN, _KEPT_OTHERS = 8, 48
"""How many examples of each cell are remembered, to be rehearsed beside new ones."""
_BATCH = 48
_BULK = 100
_RATE, _LESSON_RATE = 4e-3, 1.5e-3


def patch(frames: Frames, syllable: Syllable) -> Array:
    """The spectrogram around a syllable's onset, as bytes: (frames, bands)."""
    warp = (syllable.f0_hz / _REFERENCE_HZ) ** _PITCH_EXPONENT
    bank = mel.filter_bank(BANDS, _LOW_HZ, _HIGH_HZ, warp)
    rows = syllable.onset + np.arange(-_BEFORE, _AFTER)
    bands = frames[rows.clip(0, len(frames) - 1)].power @ (bank / (bank.sum(axis=0) + 1e-9))
    bands[rows < 0] = 0  # a recording that opens on the burst had silence before it
    levels_db = 10 * np.log10(bands / bands[_BEFORE:].max() + 1e-12)
    return np.asarray(np.rint((levels_db + _DEPTH_DB) / _STEP_DB).clip(0, 255), np.uint8)


@dataclass(frozen=True)
class ConsonantEar:
    network: ConsonantNetwork
    patches: Array = field(default_factory=lambda: np.zeros((0, _BEFORE + _AFTER, BANDS), np.uint8))
    cells: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """What the robot's own tract did, in the sound or in its imitation."""
    own: Array = field(default_factory=lambda: np.zeros(0, bool))

    def __call__(self, patches: Array) -> Array:
        """The probability of each cell, for each patch. Each is heard at three shifts."""
        views = _decibels(patches)[:, _BEFORE + _VIEW + np.arange(-1, 2)[:, None]]
        scores = self.network(_images(views.reshape(-1, len(_VIEW), BANDS)))
        scores = scores.reshape(len(patches), 3, -1).mean(axis=1, dtype=float)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def taught(
        self,
        examples: Sequence[tuple[Array, int]],
        own: bool,
        steps: int,
        rng: np.random.Generator,
        progress: Progress | None = None,
    ) -> "ConsonantEar":
        """Train on patches with their cells, and on those remembered. Then forget the surplus."""
        patches, cells = zip(*examples, strict=True)
        ear = ConsonantEar(
            self.network,
            np.concatenate([self.patches, patches]),
            np.append(self.cells, cells),
            np.append(self.own, [own] * len(cells)),
        )
        if steps:
            rate = _RATE if len(cells) > _BULK else _LESSON_RATE
            chances = ear._chances()
            network = self.network.trained(
                lambda: ear._batch(chances, rng), steps, rate, rng, progress
            )
            ear = replace(ear, network=network)
        return ear._thinned(rng)

    @property
    def _groups(self) -> Array:
        groups: Array = 2 * self.cells + self.own
        return groups

    def _chances(self) -> Array:
        """Every cell is rehearsed alike, and the robot's own voice less as others' are known."""
        counts = np.bincount(self._groups)[self._groups]
        chances: Array = np.where(self.own, 1.0, np.minimum(2 + counts, 30)) / counts
        chances[self.own & (self.cells == OPEN)] *= 3
        return np.asarray(chances / chances.sum())

    def _batch(self, chances: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        rows = rng.choice(len(chances), _BATCH, p=chances)
        images = _images(_imagined(_decibels(self.patches[rows]), rng))
        targets = np.eye(OPEN + 1)[self.cells[rows]]
        # Blends of two examples (mixup) keep the probabilities modest.
        share = rng.beta(0.3, 0.3, (_BATCH, 1)).astype(np.float32)
        return (
            images[::-1] + share[..., None] * (images - images[::-1]),
            targets[::-1] + share * (targets - targets[::-1]),
        )

    def _thinned(self, rng: np.random.Generator) -> "ConsonantEar":
        kept = np.ones(len(self.cells), bool)
        for group in np.unique(self._groups).tolist():
            rows = rng.permutation(np.flatnonzero(self._groups == group))
            kept[rows[_KEPT_OWN if group % 2 else _KEPT_OTHERS :]] = False
        return ConsonantEar(self.network, self.patches[kept], self.cells[kept], self.own[kept])


def _decibels(patches: Array) -> Array:
    return patches.astype(np.float32) * _STEP_DB - _DEPTH_DB


def _images(views_db: Array) -> Array:
    peak_db = views_db[:, _VIEW >= 0].max(axis=(1, 2), keepdims=True)
    levelled_db = np.maximum(views_db - peak_db, -_RANGE_DB) + _TILT_DB
    images: Array = (levelled_db.mT + 35) / 15
    return images


def _imagined(patches_db: Array, rng: np.random.Generator) -> Array:
    """Views of the same onsets at other speeds, from other tracts, and in other surroundings."""
    count, length, _ = patches_db.shape
    speed, delay, shift = rng.standard_normal((3, count, 1), np.float32)
    frames = _BEFORE + _VIEW * np.exp(0.15 * speed) + 0.6 * delay
    views_db = _between(frames, length) @ patches_db
    views_db = views_db @ _between(np.arange(BANDS) + 0.6 * shift, BANDS).mT
    colours_db, noises_db = smooth_curves(rng, 2 * count, BANDS, 8).reshape(2, count, 1, BANDS)
    power = np.exp(_NEPER * (views_db + 4 * colours_db))

    lags = np.arange(len(_VIEW))[:, None] - np.arange(len(_VIEW))
    echo_db = rng.uniform(-45, -5, (count, 1, 1)) - rng.uniform(1.5, 6, (count, 1, 1)) * lags.clip(
        0
    )
    power += (np.exp(_NEPER * echo_db) * (lags > 0)).astype(np.float32) @ power

    floors_db = rng.uniform(-85, -30, (count, 1, 1)).astype(np.float32) - _TILT_DB + 6 * noises_db
    power += np.exp(_NEPER * (floors_db + 2 * rng.standard_normal(power.shape, np.float32)))
    return np.asarray(np.log(power) / _NEPER)


def _between(places: Array, size: int) -> Array:
    """Matrices that interpolate `size` rows at these fractional places."""
    apart = places.clip(0, size - 1)[..., None] - np.arange(size)
    return np.asarray(np.maximum(0, 1 - np.abs(apart)), np.float32)
