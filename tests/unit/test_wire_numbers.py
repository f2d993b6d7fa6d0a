"""NaN, infinity and absurd values in messages that are otherwise those of a real session."""

import dataclasses
import math
import re
import struct

import numpy as np
import pytest

from lallo.experiments.rehearsal import rehearsal
from lallo.game.study import Study
from lallo.msgs.body import GazeTarget
from lallo.msgs.game import Amendment, Command, Naming
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio, Features
from lallo.msgs.topics import TOPICS
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.wire.bottles import MalformedError
from lallo.wire.codec import from_bytes, to_bytes
from lallo.wire.in_process import InProcess
from lallo.wire.native import is_native
from lallo.wire.ranges import check_range

BLOCK = {"games": ["imitate_caregiver", "imitate_robot", "babble"], "turns": 6}
DESIGN = {"robot": "fresh", "calibration": [], "timing": {"room_s": 0.5}, "block": [BLOCK]}


@pytest.fixture(scope="module")
def sent(babbled, tmp_path_factory):
    out, monitor = tmp_path_factory.mktemp("sent") / "study", MonitorNode()
    StudyFolder.create(out, Study.model_validate(DESIGN), babbled)
    with InProcess(rehearsal(out, ["man1"]), monitor) as world:
        messages = world.tap(object)
        assert world.run(lambda: monitor.finished, 100)
    return [message for message in messages if not is_native(type(message))]


def crossed(message):
    arrived = from_bytes(type(message), to_bytes(message))
    check_range(arrived)
    return arrived


def spoiled(part, value):
    """For each float or array of floats, its field's name and a copy that has `value` there."""
    if isinstance(part, float):
        yield "", value
    elif isinstance(part, np.ndarray) and part.dtype.kind == "f" and part.size:
        array = part.copy()
        array.flat[part.size // 2] = value
        yield "", array
    elif isinstance(part, tuple) and part:
        yield from ((name, (first, *part[1:])) for name, first in spoiled(part[0], value))
    elif dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            for name, inner in spoiled(getattr(part, field.name), value):
                copy = object.__new__(type(part))  # a peer does not run the class's own checks
                vars(copy).update(vars(part) | {field.name: inner})
                yield f"{field.name}: {name}", copy


def test_whatever_a_session_sends_is_let_through(sent):
    # Other tests add topics of their own to the table.
    ours = {kind for kind in TOPICS if kind.__module__.startswith("lallo") and not is_native(kind)}
    assert ours - set(map(type, sent)) == {GazeTarget, Command, Amendment, Naming}
    for message in sent:
        assert to_bytes(crossed(message)) == to_bytes(message)


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, 1e30])
def test_every_float_of_every_topic_is_checked_and_named(sent, value):
    fullest = {type(m): m for m in sorted(sent, key=lambda message: len(to_bytes(message)))}
    cases = [case for message in fullest.values() for case in spoiled(message, value)]
    assert len(cases) > 150
    for field, message in cases:
        with pytest.raises(MalformedError, match=f"^{re.escape(field)}expected a finite number"):
            crossed(message)


def test_a_double_that_would_overflow_its_array_is_refused():
    data = to_bytes(Audio(0.0, np.float32([0.5])))
    with pytest.raises(MalformedError, match="samples: expected a finite number"):
        from_bytes(Audio, data.replace(struct.pack("<d", 0.5), struct.pack("<d", 1e39)))


@pytest.mark.parametrize(
    ("kind", "field", "value", "cause"),
    [
        (Features, "frames: spectrum: ", -400.0, "300 dB"),
        (Features, "frames: level_db: ", 1e6, "300 dB"),
        (Lips, "opening: ", 250.0, "pixels"),
    ],
)
def test_a_sense_far_out_of_its_range_is_refused(sent, kind, field, value, cause):
    message = next(message for message in sent if type(message) is kind)
    with pytest.raises(MalformedError, match=cause):
        crossed(dict(spoiled(message, value))[field])
