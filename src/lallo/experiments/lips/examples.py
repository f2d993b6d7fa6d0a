"""Training examples for the lip segmenter: mouths cut from real clips and drawn faces."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.experiments.lips.clips import Clip
from lallo.files.video import stream_video
from lallo.sim.face import Face
from lallo.vision.faces import faces_in_pass
from lallo.vision.head import HeadTracker
from lallo.vision.pose import Pose, Window

SOURCE = Window(112, 112, 110)


@dataclass(frozen=True)
class Example:
    """An upright view centred on a mouth. Lengths are in widths of the face box."""

    image: Array
    width: float
    outer_area: float
    inner_area: float


def clip_examples(clip: Clip) -> list[Example]:
    examples, head = [], None
    for (_, rgb), truth in zip(stream_video(clip.video), clip.reference, strict=False):
        if head is None and (face := _largest_face(rgb)):
            head = HeadTracker(rgb, face)
        if head and head.follow(rgb):
            centre = complex(truth["mouth_x"] - 0.5, truth["mouth_y"] - 0.5)
            sizes = truth["mouth_width"], truth["outer_area"], truth["inner_area"]
            examples.append(_example(rgb, Pose(centre, head.pose.axis), *sizes))
    return examples


def drawn_examples(people: int, rng: np.random.Generator) -> list[Example]:
    """Drawn faces add skin tones, and mouths wider open than in read sentences."""
    examples = []
    for seed in rng.integers(2**32, 2**33, people):
        person = Face(int(seed))
        if face := _largest_face(person.draw(0)):
            for opening, width in rng.uniform((-0.25, 0), (1.2, 1), (12, 2)):
                centre, *sizes = person.mouth_px(opening, width)
                pose = Pose(centre, face.axis)
                examples.append(_example(person.draw(opening, width), pose, *sizes))
    return examples


def _largest_face(rgb: Array) -> Pose | None:
    return next((face for number in (0, 1) for face in faces_in_pass(rgb, number)), None)


def _example(rgb: Array, pose: Pose, width: float, outer: float, inner: float) -> Example:
    size = abs(pose.axis)
    return Example(SOURCE.cut(rgb, pose), width / size, outer / size**2, inner / size**2)
