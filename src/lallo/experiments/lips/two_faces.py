"""A speaker beside a larger face: how often the tracker reports the speaker."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.lips.clips import Clip, framed
from lallo.files.audio import read_audio
from lallo.files.video import stream_video
from lallo.msgs.lips import Lips
from lallo.vision.tracker import LipTracker

_HALF, _SPEAKER_PX, _OTHER_PX = (200, 240), 65, 90

Frames = list[tuple[float, Array]]


def speaker_shares(clips: Sequence[Clip], seed: int) -> Iterator[tuple[str, str, int, float]]:
    """What the other does, the kind of input, the clips, and the share of the loud frames.

    In order of name, settings were chosen on every second speaker. These are the others.
    """
    rng = np.random.default_rng(seed)
    speakers = sorted({clip.speaker for clip in clips})[1::2]
    heard = [c for c in clips if c.speaker in speakers and c.video.with_suffix(".wav").exists()]
    shares: dict[tuple[str, str], list[float]] = {}
    for clip in heard:
        others = [other for other in heard if other.speaker != clip.speaker]
        ours, theirs = _half(clip, _SPEAKER_PX), _half(others[rng.integers(len(others))], _OTHER_PX)
        sound = read_audio(clip.video.with_suffix(".wav"))
        noisy = rng.normal(theirs[0][1], 3, (25, *theirs[0][1].shape))
        still = [(0.0, rgb) for rgb in noisy.clip(0, 255).astype(np.uint8)]
        for doing, beside in (("still", still), ("talking", theirs)):
            frames = [(t, np.hstack([a, b])) for (t, a), (_, b) in zip(ours, cycle(beside))]
            for kind, seen in (
                ("file", list(LipTracker().follow(frames, [sound]))),
                ("live", _live(frames, sound)),
            ):
                shares.setdefault((doing, kind), []).append(_share(seen, sound))
    for (doing, kind), values in shares.items():
        yield doing, kind, len(values), float(np.mean(values))


def _half(clip: Clip, face_px: int) -> Frames:
    return [(t, framed(clip, rgb, _HALF, face_px)[0]) for t, rgb in stream_video(clip.video)]


def _live(frames: Frames, sound: Array) -> list[Lips]:
    tracker, seen, heard = LipTracker(), [], 0
    for time_s, rgb in frames:
        until = max(heard, round(time_s * RATE_HZ))
        tracker.hear(sound[heard:until], heard / RATE_HZ)
        seen.append(tracker.push(rgb, time_s))
        heard = until
    return seen


def _share(seen: Sequence[Lips], sound: Array) -> float:
    loud_s = np.flatnonzero(np.abs(sound) > 0.2 * np.abs(sound).max()) / RATE_HZ
    spoken = [lips for lips in seen if loud_s[0] <= lips.time_s <= loud_s[-1]]
    return float(np.mean([lips.found and lips.face.x < _HALF[0] for lips in spoken]))
