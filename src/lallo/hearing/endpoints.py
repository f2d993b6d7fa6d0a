"""Where sounds start and end, against a noise floor that moves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import mel
from lallo.hearing.frames import HOP, HOP_S, VOICED, Frames
from lallo.hearing.frontend import FrontEnd, frames_of

MARGIN = 10
"""Frames kept on each side of a sound. A pause of this length (150 ms) also ends it."""
LONGEST_S = 10.0
"""A longer sound is cut at a pause before this, which bounds memory."""

_BANK = mel.filter_bank(8, 120, 4000).astype(np.float32)
_START_DB = 6.0
_KEEP_DB = 4.0
_RANGE_DB = 22.0
"""Whatever is this far below a sound's peak is taken for its echo."""
_QUIETEST_DB = -80.0
_SHORTEST = 3
_CLEARLY_VOICED = 0.7
_OPENING = 4
"""Frames until the pitch window is full, and voicing can be trusted."""
_RUNNING, _RUNNING_PAUSE = 60, 17
"""A sound of this many frames, with a dip in it, is running speech. A longer pause ends that."""
_FADE_DB = 0.1
"""By which the peak of running speech falls each frame, since a sentence ends softly."""
_HISS_BINS = slice(96, 240)
"""From 3 to 7.5 kHz."""
_HISS_ABOVE_DB, _HISS_RANGE_DB, _HISS_FADE_DB = 8.0, 10.0, 0.4
_CUT_WITHIN = 200
_STEADY = 200
"""Frames after which an unbroken periodic sound is a machine's hum."""


@dataclass(frozen=True, eq=False)
class Utterance:
    """One sound, which may be speech, a cough or a slammed door."""

    frames: Frames
    """With a margin before and after the sound."""
    start_s: float
    end_s: float
    snr_db: float

    @staticmethod
    def within(audio: Array, start_s: float, end_s: float) -> "Utterance":
        """A sound whose times are already known."""
        return Utterance(frames_of(audio), start_s, end_s, snr_db=np.inf)

    @property
    def inside(self) -> Array:
        """Which of the frames belong to the sound itself."""
        return (self.frames.time_s >= self.start_s) & (self.frames.time_s <= self.end_s)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


class NoiseFloor:
    """Follows the background in eight bands: quickly, except under a voice."""

    def __init__(self) -> None:
        self._floor: Array | None = None
        self._heard = 0
        self._periodic = 0

    def push(self, frames: Frames) -> Array:
        """How far each frame stands above the background, in dB."""
        bands_db = 10 * np.log10(frames.power @ _BANK)
        floors_db = np.empty_like(bands_db)
        for row, voicing in enumerate(frames.voicing.tolist()):
            floors_db[row] = self._follow(bands_db[row], voicing)
        # A vowel fills few bands, and noise ripples in all: take the three that stand out most.
        excess_db = np.sort(bands_db - floors_db, axis=1)[:, -3:].mean(axis=1)
        return np.where(frames.level_db > _QUIETEST_DB, excess_db, 0.0)

    def _follow(self, bands_db: Array, voicing: float) -> Array:
        self._periodic = self._periodic + 1 if voicing > VOICED else max(0, self._periodic - 20)
        self._heard += 1
        if self._heard <= _OPENING and voicing > _CLEARLY_VOICED:
            self._floor = None  # what passed for noise was a vowel's onset: the clip is cut tightly
        if self._floor is None:
            if voicing > _CLEARLY_VOICED and self._heard < _STEADY:
                return bands_db - 2 * _START_DB  # the recording opens in the middle of a vowel
            self._floor = bands_db.copy()
        rise = 0.004 if 0 < self._periodic < _STEADY else 0.05
        step_db = bands_db - self._floor
        self._floor += np.maximum(np.minimum(step_db, 12) * rise, 0) + 0.12 * np.minimum(step_db, 0)
        return self._floor


class Hiss:
    """Finds fricatives and bursts. They can be fainter than a vowel's echo, but are sharper."""

    def __init__(self) -> None:
        self._floor_db, self._peak_db = np.inf, -np.inf

    def push(self, frames: Frames) -> list[bool]:
        found = []
        for level_db in (10 * np.log10(frames.power[:, _HISS_BINS].sum(axis=1))).tolist():
            self._floor_db = min(self._floor_db + 0.1, max(level_db, _QUIETEST_DB))
            self._peak_db = max(self._peak_db - _HISS_FADE_DB, level_db)
            least_db = max(self._floor_db + _HISS_ABOVE_DB, self._peak_db - _HISS_RANGE_DB)
            found.append(level_db > least_db)
        return found


class Endpointer:
    """Reports each sound `pause` frames after its end, with that many before and after it."""

    def __init__(self, pause: int = MARGIN, hiss: Hiss | None = None) -> None:
        """With `hiss`, a sound lasts through a faint last consonant, which an answer must await."""
        self._hiss = hiss
        self._pause, self._has_dipped, self._is_running = pause, False, False
        self._floor = NoiseFloor()
        self._kept = Frames.empty()
        self._first: int | None = None
        self._last = 0
        self._peak_db = self._snr_db = -np.inf

    @property
    def in_speech(self) -> bool:
        return self._first is not None and self._last - self._first + 1 >= _SHORTEST

    def push(self, frames: Frames) -> list[Utterance]:
        found = []
        heard = zip(self._floor.push(frames).tolist(), frames.level_db.tolist(), strict=True)
        hisses = self._hiss.push(frames) if self._hiss else [False] * len(frames)
        offset = len(self._kept)
        self._kept = Frames.joined([self._kept, frames])
        for row, (snr_db, level_db) in enumerate(heard, offset):
            if self._first is None:
                # The last sound's peak fades as its echo does, so that the echo starts nothing.
                self._peak_db -= 1.0
                if snr_db < _START_DB or level_db < self._peak_db - _RANGE_DB:
                    continue
                self._first, self._peak_db, self._snr_db = row, level_db, snr_db
                self._last, self._has_dipped, self._is_running = row, False, False
            self._peak_db -= _FADE_DB * self._is_running
            is_loud = snr_db > _KEEP_DB and level_db > self._peak_db - _RANGE_DB
            if is_loud or hisses[row - offset]:
                self._has_dipped |= row - self._last > 1
                self._is_running = self._has_dipped and row - self._first >= _RUNNING
                self._last = row
                self._peak_db = max(self._peak_db, level_db)
                self._snr_db = max(self._snr_db, snr_db)
            if row - self._last >= max(self._pause, _RUNNING_PAUSE * self._is_running):
                found += self._close(row + 1)
            elif (row - self._first) * HOP_S >= LONGEST_S:
                found += self._cut(row)
        needed = max(0, (len(self._kept) if self._first is None else self._first) - self._pause)
        self._kept = self._kept[needed:]
        self._last -= needed
        if self._first is not None:
            self._first -= needed
        return found

    def flush(self) -> list[Utterance]:
        """The sound that the end of the stream cut short, if any."""
        return self._close(len(self._kept))

    def _cut(self, row: int) -> list[Utterance]:
        """Close the sound at its quietest recent moment, and begin the next one there."""
        levels_db = np.convolve(self._kept.level_db[row - _CUT_WITHIN : row], np.ones(7), "same")
        quietest = row - _CUT_WITHIN + 3 + int(levels_db[3:-3].argmin())
        last, self._last = self._last, min(self._last, quietest)
        found = self._close(quietest + 1)
        if last > quietest:
            self._first, self._last = quietest + 1, last
        return found

    def _close(self, stop: int) -> list[Utterance]:
        first, long_enough, self._first = self._first, self.in_speech, None
        if first is None or not long_enough:
            return []
        # A ripple of the noise may have opened the sound before the speech came.
        loud = self._kept.level_db[first : self._last + 1] > self._peak_db - _RANGE_DB - 8
        first += int(loud.argmax())
        time_s = self._kept.time_s
        start_s, end_s = float(time_s[first] - HOP_S / 2), float(time_s[self._last] + HOP_S / 2)
        frames = self._kept[max(0, first - self._pause) : stop]
        return [Utterance(frames, start_s, end_s, self._snr_db)]


def utterances(blocks: Iterable[Array], pause: int = MARGIN) -> Iterator[Utterance]:
    """Every sound in a stream of audio, in bounded memory."""
    front_end, endpointer = FrontEnd(), Endpointer(pause)
    for block, skipped_s in _from_first_sound(blocks):
        yield from endpointer.push(front_end.push(block).shifted(skipped_s))
    yield from endpointer.flush()


def _from_first_sound(blocks: Iterable[Array]) -> Iterator[tuple[Array, float]]:
    """Cuts opening digital silence to whole hops, so that padding does not move the frames."""
    rest, silent, offset = filter(len, blocks), 0, None
    for block in rest:
        # Taking out a file's DC offset leaves its silence constant, but not zero.
        offset = block[0] if offset is None else offset
        sounding = block != offset
        if not sounding.any():
            silent += len(block)
            continue
        first = int(sounding.argmax())
        silent += first
        kept = HOP * min(silent // HOP, 2 * MARGIN) or silent
        skipped_s = (silent - kept) / RATE_HZ
        yield np.pad(block[first:], (kept, 0), constant_values=offset), skipped_s
        yield from ((later, skipped_s) for later in rest)
