"""The table of `lallo reproduce lips`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from lallo.experiments.audiovisual import taught_face_to_face
from lallo.experiments.lips.accuracy import (
    ClipScore,
    LongRun,
    TrackerFor,
    correlation,
    long_run,
    score_clips,
)
from lallo.experiments.lips.clips import VIEWS, Clip
from lallo.experiments.lips.closures import lip_closures
from lallo.experiments.lips.folds import SHIPPED_SPEAKERS, cross_validated
from lallo.experiments.lips.two_faces import speaker_shares
from lallo.learning import training
from lallo.vision.redness import RednessThreshold
from lallo.vision.segmenter import WINDOW
from lallo.vision.tracker import LipTracker

HEADER = ("method", "speakers", "view", "n", "measure", "value")
Row = tuple[str, str, str, int, str, float]
PAPER_READINGS = {
    "paper": RednessThreshold(),
    "paper, smaller window": RednessThreshold(columns=32, rows=18),
    "paper, larger window": RednessThreshold(columns=40, rows=28),
    "paper, window with the nostrils": RednessThreshold(True, WINDOW.columns, WINDOW.rows, 0),
    "paper, sRGB values": RednessThreshold(linear_light=False),
}


def lip_results(
    clips: Sequence[Clip], folds_folder: Path | None, folds: int, minutes: int, seed: int
) -> Iterator[Row]:
    """Speakers whom the segmenter was trained on are never pooled with unseen ones."""
    segmenters = cross_validated(clips, folds_folder, folds, seed) if folds_folder else {}

    def tracker_for(speaker: str) -> LipTracker:
        return LipTracker(segmenter=segmenters.get(speaker))

    def standing(speaker: str) -> str:
        return (
            "trained on" if speaker in SHIPPED_SPEAKERS and speaker not in segmenters else "unseen"
        )

    scores = score_clips(clips, tracker_for, seed)
    clip_counts = Counter(clip.speaker for clip in clips)
    groups = {
        f"all {kind}": [speaker for speaker in clip_counts if standing(speaker) == kind]
        for kind in sorted(set(map(standing, clip_counts)))
    }
    groups |= {f"{s} ({standing(s)})": [s] for s, count in clip_counts.most_common() if count >= 4}
    for name, speakers in groups.items():
        for view in VIEWS:
            chosen = [s for s in scores if s.view == view and s.clip.speaker in speakers]
            for measure, value in _accuracy(chosen, in_full=len(speakers) > 1).items():
                yield "default", name, view, len(chosen), measure, round(value, 3)

    yield from paper_results(clips)

    if minutes:
        speaker = clip_counts.most_common(1)[0][0]
        own = [clip for clip in clips if clip.speaker == speaker]
        run = long_run(own, tracker_for(speaker), minutes, seed)
        name, view = f"{speaker} ({standing(speaker)})", f"{minutes} minutes, swaying"
        for count, measure, value in _endurance(run):
            yield "default", name, view, count, measure, round(value, 3)

    for doing, kind, count, share in speaker_shares(clips, seed):
        view = f"beside a larger face, {doing}, {kind}"
        yield "default", "not tuned on", view, count, "speaker reported", round(share, 3)

    yield from _closures(clips, tracker_for, standing, seed)


def paper_results(clips: Sequence[Clip]) -> Iterator[Row]:
    """The paper's threshold on the clips as recorded, under each reading of what it leaves open."""
    for method, threshold in PAPER_READINGS.items():
        for measure, value in threshold_accuracy(clips, threshold).items():
            yield method, "all", VIEWS[0], len(clips), measure, round(value, 3)


def threshold_accuracy(clips: Sequence[Clip], threshold: RednessThreshold) -> dict[str, float]:
    scores = score_clips(clips, lambda _: LipTracker("paper", threshold), 0, VIEWS[:1])
    by_speaker = {
        speaker: float(np.median([s.opening_r for s in scores if s.clip.speaker == speaker]))
        for speaker in {clip.speaker for clip in clips}
    }
    return _accuracy(scores) | {
        "opening r median over speakers": float(np.median(list(by_speaker.values()))),
        "opening r of the worst speaker": min(by_speaker.values()),
    }


def _closures(
    clips: Sequence[Clip], tracker_for: TrackerFor, standing: Callable[[str], str], seed: int
) -> Iterator[Row]:
    """The robot has had vowels from simulated caregivers, and no consonant or real face."""
    robot = taught_face_to_face(training.babble(training.newborn(seed=seed), seed=seed), seed)
    for kind in sorted({standing(clip.speaker) for clip in clips}):
        chosen = [clip for clip in clips if standing(clip.speaker) == kind]
        for words in lip_closures(robot, chosen, tracker_for):
            for senses, share in (("audio alone", words.heard), ("fused", words.heard_and_seen)):
                measure = f"lips close on {words.words}"
                yield senses, f"all {kind}", VIEWS[0], words.count, measure, round(share, 3)


def _accuracy(scores: Sequence[ClipScore], in_full: bool = True) -> dict[str, float]:
    openings = [score.opening_r for score in scores]
    measures = {"opening r median": float(np.median(openings))}
    if not in_full:
        return measures
    ours = np.concatenate([score.track.opening for score in scores])
    reference = np.concatenate([score.clip.reference["inner_over_face"] for score in scores])
    return measures | {
        "opening r 10th percentile": float(np.percentile(openings, 10)),
        "opening r pooled": correlation(ours, reference),
        "width r median": float(np.median([score.width_r for score in scores])),
        "frames found": float(np.concatenate([score.track.found for score in scores]).mean()),
    }


def _endurance(run: LongRun) -> Iterator[tuple[int, str, float]]:
    for name, minute in (("first", 0), ("last", -1)):
        yield 1, f"opening r median in the {name} minute", run.minute_r[minute]
        yield 1, f"mouth offset in the {name} minute (face widths)", run.minute_offset[minute]
    covers = len(run.recoveries_s)
    yield covers, "frames found while covered", run.found_while_covered
    yield covers, "median recovery (s)", float(np.median(run.recoveries_s))
    yield covers, "slowest recovery (s)", max(run.recoveries_s)
