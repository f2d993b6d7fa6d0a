"""Of two faces the tracker reports the one that speaks, or else the larger."""

import cv2
import numpy as np
import pytest

from lallo.arrays import RATE_HZ
from lallo.files.audio import write_wav
from lallo.files.video import track_video, writing_video
from lallo.msgs.body import EyeImage
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking
from lallo.nodes.lip_tracker import LipTrackerNode, LipTrackerSettings
from lallo.sim.face import Face
from lallo.vision.tracker import LipTracker
from lallo.voice.trajectory import through

FPS = 20
TIMES_S = np.arange(2 * FPS) / FPS
MIDDLE_PX = 200


def syllables(from_s, until_s, per_s):
    """The mouth's opening at each time."""
    return lambda t: np.sin(np.pi * per_s * (t - from_s)) ** 2 * ((t > from_s) & (t < until_s))


def voice(opening, seconds=2):
    time_s = np.arange(seconds * RATE_HZ) / RATE_HZ
    room = np.random.default_rng(0).normal(0, 1e-3, len(time_s))
    return np.float32(0.2 * np.sin(2 * np.pi * 800 * time_s) * opening(time_s) + room)


def scene(small, large, times_s=TIMES_S):
    """The smaller face is on the left. With an opening of None, a face is turned away."""
    faces = Face(1), Face(2)

    def half(face, opening, scale):
        rgb = face.draw(opening or 0, away=opening is None)
        move = cv2.getRotationMatrix2D((160, 120), 0, scale)
        return cv2.warpAffine(rgb, move, (320, 240), borderMode=cv2.BORDER_REPLICATE)[:, 60:260]

    return [
        (t, np.hstack([half(faces[0], small(t), 0.75), half(faces[1], large(t), 1.1)]))
        for t in times_s
    ]


SMALL, LARGE = syllables(0.3, 1.8, 4), syllables(0.5, 1.9, 2.9)


@pytest.fixture(scope="module")
def both_move():
    return scene(SMALL, LARGE)


def sides(seen):
    return "".join("LR"[lips.face.x > MIDDLE_PX] if lips.found else "-" for lips in seen)


@pytest.mark.parametrize(
    ("sound", "side"),
    [([voice(SMALL)], "L"), ([voice(LARGE)], "R"), ([voice(np.zeros_like)], "R"), ([], "R")],
    ids=["the smaller speaks", "the larger speaks", "room noise", "no sound"],
)
def test_the_speaker_is_followed_from_the_first_picture(both_move, sound, side):
    assert sides(LipTracker().follow(both_move, sound)) == side * len(TIMES_S)


def test_a_video_file_with_its_recording(both_move, tmp_path):
    with writing_video(tmp_path / "a.mp4") as add_frame:
        for time_s, rgb in both_move:
            add_frame(time_s, rgb)
    write_wav(tmp_path / "a.wav", voice(SMALL))
    heard, silent = (track_video(tmp_path / "a.mp4", sound=s) for s in (tmp_path / "a.wav", None))
    assert np.corrcoef(heard.opening, SMALL(TIMES_S))[0, 1] > 0.9
    assert np.corrcoef(silent.opening, LARGE(TIMES_S))[0, 1] > 0.9


def test_two_people_take_turns():
    first, second = syllables(0.2, 1.2, 4), syllables(1.8, 2.8, 4)
    frames = scene(first, second, np.arange(3 * FPS) / FPS)
    seen = sides(LipTracker().follow(frames, [voice(lambda t: first(t) + second(t), 3)]))
    assert (seen[:24], seen[37:]) == ("L" * 24, "R" * 23)


def test_a_speaker_who_comes_in_later_is_found():
    speech = syllables(0.5, 3, 4)
    frames = scene(lambda t: speech(t) if t > 0.3 else None, lambda t: 0, np.arange(50) / FPS)
    assert sides(LipTracker().follow(frames, [voice(speech, 3)]))[30:] == "L" * 20


def test_with_no_sound_a_larger_face_that_comes_in_takes_over():
    frames = scene(lambda t: 0, lambda t: 0 if t > 0.3 else None, np.arange(40) / 5)
    seen = sides(LipTracker().follow(frames))
    assert (seen[:2], seen[-15:]) == ("LL", "R" * 15)


@pytest.mark.parametrize(("robot_speaks", "side"), [(False, "L"), (True, "R")])
def test_the_module_turns_to_a_voice_that_is_not_its_own(both_move, robot_speaks, side):
    node, sound, seen = LipTrackerNode(LipTrackerSettings(overlay_fps=0)), voice(SMALL), []
    node.start(0)
    if robot_speaks:
        list(node.receive(Speaking(1, 0, through([0] * 6, [1]), sound), 0))
    for (time_s, rgb), block in zip(both_move, np.split(sound, len(TIMES_S)), strict=True):
        seen += node.receive(EyeImage(100 + time_s, rgb), time_s)
        list(node.receive(Audio(time_s, block), time_s + 1 / FPS))
    assert sides(lips for lips in seen if isinstance(lips, Lips))[20:] == side * 20
