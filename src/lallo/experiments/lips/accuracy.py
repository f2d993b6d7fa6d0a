"""The lip tracker against reference tracks: accuracy, drift and recovery."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lallo.arrays import Array
from lallo.experiments.lips.clips import FRAME_S, VIEWS, Clip, framed, view_of
from lallo.files.video import stream_video
from lallo.vision.lips import LipTrack
from lallo.vision.tracker import LipTracker

TrackerFor = Callable[[str], LipTracker]
"""Makes a new tracker for a speaker: in cross-validation, one that never saw them."""

COVER_EVERY = 5
"""In a long video, the face is covered for a second in every fifth clip."""


@dataclass(frozen=True)
class ClipScore:
    clip: Clip
    view: str
    track: LipTrack

    @property
    def opening_r(self) -> float:
        return correlation(self.track.opening, self.clip.reference["inner_over_face"])

    @property
    def width_r(self) -> float:
        return correlation(self.track.width, self.clip.reference["mouth_width"])


@dataclass(frozen=True)
class LongRun:
    minute_r: list[float]
    """The median correlation over the uncovered clips of each minute."""
    minute_offset: list[float]
    """The mean distance from the ellipse to the reference mouth in each minute, in face widths."""
    recoveries_s: list[float]
    found_while_covered: float


def correlation(ours: Array, reference: Array) -> float:
    """Pearson's r. A frame without a face counts as 0, and so does the r of a constant track."""
    return float(np.corrcoef(ours, reference)[0, 1]) if np.ptp(ours) else 0.0


def score_clips(
    clips: Sequence[Clip], tracker_for: TrackerFor, seed: int, views: Sequence[str] = VIEWS
) -> list[ClipScore]:
    rng = np.random.default_rng(seed)
    cases = tqdm(list(itertools.product(views, clips)), "clips", leave=False, disable=None)
    return [
        ClipScore(clip, view, tracker_for(clip.speaker).track(view_of(clip, view, rng)))
        for view, clip in cases
    ]


def long_run(clips: Sequence[Clip], tracker: LipTracker, minutes: int, seed: int) -> LongRun:
    """One tracker on the clips played round and round at 320x240, with the head swaying."""
    rng = np.random.default_rng(seed)
    frames = [[rgb for _, rgb in stream_video(clip.video)] for clip in clips]
    scores: list[list[tuple[float, float]]] = [[] for _ in range(minutes)]
    recoveries_s, while_covered = [], []
    clock = _clock()
    for turn in itertools.count():
        clip, images = clips[turn % len(clips)], frames[turn % len(clips)]
        start = rng.integers(5, 20) if turn % COVER_EVERY == COVER_EVERY - 1 else len(images)
        covered = range(start, start + round(1 / FRAME_S))
        seen, offsets = [], []
        for index, (rgb, truth) in enumerate(zip(images, clip.reference, strict=True)):
            time_s, sway = next(clock)
            image, to_view = framed(clip, rgb, (320, 240), 80, sway)
            x, y = to_view @ (truth["mouth_x"], truth["mouth_y"], 1)
            if index in covered:
                image[max(0, round(y) - 85) : round(y) + 35, round(x) - 55 : round(x) + 55] = (
                    rng.integers(-8, 8, 3) + np.array([190, 140, 120])  # a hand's colour
                )
            seen.append(lips := tracker.push(image, time_s))
            if lips.found:
                offsets.append(math.hypot(lips.ellipse.x - x, lips.ellipse.y - y) / 80)
        if time_s >= 60 * minutes:
            break
        if start < len(images):
            while_covered += [seen[index].found for index in covered]
            waits = (i for i, lips in enumerate(seen[covered.stop :]) if lips.found)
            recoveries_s.append(FRAME_S * next(waits, math.inf))
        else:
            r = correlation(LipTrack.of(seen).opening, clip.reference["inner_over_face"])
            scores[int(time_s // 60)].append((r, float(np.mean(offsets or [math.inf]))))
    return LongRun(
        [float(np.median([r for r, _ in minute])) for minute in scores],
        [float(np.mean([offset for _, offset in minute])) for minute in scores],
        recoveries_s,
        float(np.mean(while_covered)),
    )


def _clock() -> Iterator[tuple[float, Array]]:
    """Time and sway, which run on across the cuts between clips."""
    for frame in itertools.count():
        time_s = frame * FRAME_S
        yield time_s, np.sin(2 * math.pi * np.array([0.47, 0.31, 0.39, 0.23]) * time_s)
