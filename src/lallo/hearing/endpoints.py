"""Endpoint detection: where sounds start and end, against an adaptive noise floor."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.background import Hiss, LevelSpread, NoiseFloor
from lallo.hearing.frames import HOP, HOP_S, Frames
from lallo.hearing.frontend import FrontEnd, frames_of

MARGIN = 10
"""Frames kept on each side of a sound. A pause of this length (150 ms) also ends it."""
LONGEST_S = 10.0
"""A longer sound is cut at a pause before this, which bounds memory."""

_START_DB, _KEEP_DB = 6.0, 4.0
"""The SNR over the noise floor that starts a sound, and that keeps it going."""
_START_SDS, _KEEP_SDS = 3.6, 2.2
"""The same in standard deviations above the background's median, which decides in a crowd."""
_RANGE_DB = 22.0
"""Whatever is this far below a sound's peak is taken for its echo."""
_SHORTEST_FRAMES = 3
_RUNNING_FRAMES, _RUNNING_PAUSE_FRAMES = 60, 26
"""A sound this long with a dip of _DIP_DB is running speech, which only this longer pause ends."""
_DIP_DB = 8.0
_MASKED_FRAMES = 15
"""The pause that ends a sound whose SNR is below _RANGE_DB, since noise may hide its faint end."""
_FADE_DB = 0.1
"""The fall of the peak level per frame in running speech, since a sentence ends softly."""
_CUT_SEARCH_FRAMES = 200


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


class Endpointer:
    """Reports a sound once `pause` or more quiet frames follow it, with `pause` frames before."""

    def __init__(self, pause: int = MARGIN) -> None:
        self._pause, self._has_dipped, self._is_running = pause, False, False
        self._floor, self._spread, self._hiss = NoiseFloor(), LevelSpread(), Hiss()
        self._kept = Frames.empty()
        self._first: int | None = None
        self._last = self._near = 0
        """The sound's last loud row, and how many of its frames exceeded _START_SDS."""
        self._began_early = False
        """The sound began before the background was known."""
        self._peak_db = self._snr_db = -np.inf
        self._dip_db = np.inf

    @property
    def in_speech(self) -> bool:
        return self._first is not None and self._near >= _SHORTEST_FRAMES

    def push(self, frames: Frames) -> list[Utterance]:
        found = []
        columns = self._floor.push(frames), frames.level_db, frames.voicing
        heard = zip(*(column.tolist() for column in columns), self._hiss.push(frames), strict=True)
        offset = len(self._kept)
        self._kept = Frames.joined([self._kept, frames])
        for row, (snr_db, level_db, voicing, is_hiss) in enumerate(heard, offset):
            self._spread.push(level_db, voicing)
            crowd_db = self._spread.above_db(_KEEP_SDS)
            if self._first is None:
                # The last sound's peak fades as its echo does, so that the echo starts nothing.
                self._peak_db -= 1.0
                if snr_db < _START_DB or level_db < max(self._peak_db - _RANGE_DB, crowd_db):
                    continue
                self._first, self._peak_db, self._snr_db = row, level_db, snr_db
                self._last, self._has_dipped, self._is_running = row, False, False
                self._near, self._began_early, self._dip_db = 0, not self._spread.is_known, np.inf
            self._peak_db -= _FADE_DB * self._is_running
            is_loud = snr_db > _KEEP_DB and level_db > max(self._peak_db - _RANGE_DB, crowd_db)
            is_near = is_loud and level_db > self._spread.above_db(_START_SDS)
            self._near += is_near
            is_faint = is_loud or (is_hiss and self.in_speech)
            if is_near or (is_faint and row - self._last <= self._pause):
                self._has_dipped |= row - self._last > 1 or level_db > self._dip_db + _DIP_DB
                if level_db < self._peak_db - _DIP_DB:
                    self._dip_db = min(self._dip_db, level_db)
                self._is_running = self._has_dipped and row - self._first >= _RUNNING_FRAMES
                self._last = row
                self._peak_db = max(self._peak_db, level_db)
                self._snr_db = max(self._snr_db, min(snr_db, level_db - self._spread.above_db(0)))
            if row - self._last >= self._closing_pause():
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

    def _closing_pause(self) -> int:
        is_masked = self._snr_db < _RANGE_DB
        return max(
            self._pause, _RUNNING_PAUSE_FRAMES * self._is_running, _MASKED_FRAMES * is_masked
        )

    def _cut(self, row: int) -> list[Utterance]:
        """Close the sound at its quietest recent moment, and begin the next one there."""
        levels_db = np.convolve(
            self._kept.level_db[row - _CUT_SEARCH_FRAMES : row], np.ones(7), "same"
        )
        quietest = row - _CUT_SEARCH_FRAMES + 3 + int(levels_db[3:-3].argmin())
        last, self._last = self._last, min(self._last, quietest)
        found = self._close(quietest + 1)
        if last > quietest:
            self._first, self._last = quietest + 1, last
        return found

    def _close(self, stop: int) -> list[Utterance]:
        first, long_enough, self._first = self._first, self.in_speech, None
        if first is None or not long_enough:
            return []
        levels_db = self._kept.level_db[first : self._last + 1]
        near = np.flatnonzero(levels_db > self._spread.above_db(_START_SDS))
        if self._began_early and len(near) < _SHORTEST_FRAMES:
            return []  # it was the background, before that was known
        # A ripple of the noise may have opened the sound before the speech came.
        lead = max(0, int(near[0]) - MARGIN) if len(near) else 0
        first += lead + int((levels_db[lead:] > self._peak_db - _RANGE_DB - 8).argmax())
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
