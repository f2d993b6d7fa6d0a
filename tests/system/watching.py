"""Watching the whole robot from outside, and preparing what it needs."""

import time
from collections import defaultdict

import numpy as np
from testbed import PATIENCE_S, tool

from lallo.msgs.body import LedCode, SpeakerSound
from lallo.msgs.game import STARTING, Cue
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Speaking
from lallo.msgs.turn import PlayedTurn
from lallo.wire.node import Node, Settings

QUICK_STUDY = """\
robot = "accumulates"
babbles = 100
calibration = []
inventory = ["i", "a", "u"]

[timing]
room_s = 1

[[block]]
games = ["imitate_caregiver", "imitate_robot"]
turns = 5000
"""


class Watcher(Node[Settings]):
    name = "watcher"
    inputs = (
        Cue,
        Progress,
        Understood,
        Speaking,
        SpeakerSound,
        LedCode,
        Lips,
        PlayedTurn,
        Heartbeat,
    )

    def __init__(self):
        super().__init__(Settings())
        self.seen = defaultdict(list)
        self.beats = {}
        self.cue = STARTING
        self.progress = Progress("")

    def receive(self, message, now_s):
        match message:
            case Heartbeat():
                self.beats[message.module] = message
            case Cue():
                self.cue = message
            case Progress():
                self.progress = message
            case PlayedTurn():
                self.seen[PlayedTurn].append(message.turn)
                return ()
        self.seen[type(message)].append(message)
        return ()

    def wait_for(self, condition, what, patience_s=2 * PATIENCE_S):
        deadline_s = time.monotonic() + patience_s
        while not (result := condition()):
            statuses = {name: beat.status for name, beat in self.beats.copy().items()}
            assert not [text for text in statuses.values() if text.startswith("failed")], statuses
            assert time.monotonic() < deadline_s, f"no {what}: {self.cue} {statuses}"
            time.sleep(0.1)
        return result

    def faults(self):
        statuses = [f"{beat.module}: {beat.status}" for beat in self.beats.copy().values()]
        return [text for text in statuses if "last: " in text or "overflowed" in text]


def quick_study(folder, text=QUICK_STUDY):
    (folder / "quick.toml").write_text(text)
    return folder / "quick.toml"


def recorded(folder):
    """The recorder's settings for a long session with a simulated man."""
    return {
        "out": str(folder / "study"),
        "study": str(quick_study(folder)),
        "participant": ("man1",),
        "consent": ("features", "audio"),
    }


def manage(application_xml, *actions):
    return tool("yarpmanager-console", "--application", application_xml, *actions, "--exit")


def pcm(audio):
    return np.rint(np.clip(audio, -1, 1) * 32767).astype(np.int16)
