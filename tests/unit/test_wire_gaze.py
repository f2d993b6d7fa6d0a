from typing import get_args

import pytest

from lallo.msgs.body import GazeTarget
from lallo.msgs.game import Cue, Game, Phase
from lallo.msgs.lips import Lips, Outline
from lallo.nodes.gaze import GazeNode, GazeSettings
from lallo.wire.bottles import parse
from lallo.wire.codec import to_bytes


def face_at(x, y, width=88.0):
    return Lips(0.0, True, face=Outline(x, y, width, width))


def cue(phase="robot", game="imitate_robot"):
    return Cue(0.0, "P01", 0, 0, game, phase, "", "")


def moves(*events):
    node = GazeNode(GazeSettings(image_width=640, image_height=480))
    return [target for now_s, message in events for target in node.receive(message, now_s)]


def test_the_target_is_in_the_calibrations_pixels_with_a_depth_from_the_face():
    [target] = moves((0.0, face_at(560, 240)), (0.1, cue()))
    assert target == GazeTarget("left", 280, 120, pytest.approx(440 * 0.16 / 88))
    assert [type(item) for item in parse(to_bytes(target))] == [str, float, float, float]


def test_it_holds_still_whenever_the_robot_listens():
    moving = {
        (phase, game)
        for phase in get_args(Phase)
        for game in get_args(Game)
        if moves((0.0, face_at(560, 240)), (0.1, cue(phase, game)), (0.2, face_at(560, 240)))
    }
    addressed = "imitate_robot", "imitate_caregiver", "play", "invite"
    assert moving == {("robot", game) for game in addressed}


@pytest.mark.parametrize(
    ("lips", "age_s"),
    [
        (face_at(340, 250), 0.1),
        (face_at(560, 240), 2.0),
        (face_at(900, 240), 0.1),
        (face_at(float("nan"), 240), 0.1),
        (face_at(560, float("nan")), 0.1),
        (Lips(0.0), 0.1),
    ],
    ids=["centred", "stale", "outside", "no x", "no y", "no face"],
)
def test_it_does_not_move_without_need_or_knowledge(lips, age_s):
    assert not moves((0.0, lips), (age_s, cue()))


def test_a_face_seen_during_a_movement_is_not_chased():
    face = face_at(560, 240)
    assert len(moves((0.0, face), (0.1, cue()), (0.5, face), (0.6, cue()))) == 1
    assert len(moves((0.0, face), (0.1, cue()), (3.0, face), (3.1, cue()))) == 2
