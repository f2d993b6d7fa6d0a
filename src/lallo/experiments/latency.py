"""How soon the robot answers, over YARP with every module running."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.experiments.rehearsal import rehearsal
from lallo.game.study import Block, Study, Timing
from lallo.msgs.body import SpeakerSound
from lallo.msgs.senses import Heard
from lallo.msgs.speech import Speaking
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.sim.acts import read_acts
from lallo.wire.launcher import Launcher
from lallo.wire.node import Messages

UNANSWERED_S = 1.0


@dataclass(frozen=True)
class Latencies:
    after_speech_s: Array
    """From the true end of the caregiver's speech, which only the simulator knows."""
    after_decision_s: Array
    unanswered: int


class Stopwatch(MonitorNode):
    """Reads the speaker's stream as the robot's player does, in another process."""

    inputs = (*MonitorNode.inputs, SpeakerSound, Heard, Speaking)

    def __init__(self) -> None:
        super().__init__()
        self.sounds_s: list[float] = []
        self.decisions_s: list[float] = []
        self.spoken: list[Speaking] = []

    def receive(self, message: object, now_s: float) -> Messages:
        if isinstance(message, SpeakerSound):
            self.sounds_s.append(now_s)
        elif isinstance(message, Heard):
            self.decisions_s.append(message.decided_s)
        elif isinstance(message, Speaking):
            self.spoken.append(message)
        return super().receive(message, now_s)


def answer_latencies(turns: int, seed: int) -> Latencies:
    """This enters a private network for good, so call it before any thread is started."""
    block = Block(games=("imitate_caregiver",), turns=turns)
    study = Study(robot="fresh", seed=seed, calibration=(), timing=Timing(room_s=1), block=(block,))
    with tempfile.TemporaryDirectory() as scratch:
        out, truth = Path(scratch, "study"), Path(scratch, "truth.jsonl")
        StudyFolder.create(out, study, None)
        body = {"block_s": 0.04, "image_width": 640, "image_height": 480, "fps": 30}
        application = rehearsal(
            out, ["woman1"], 0, ["console"], seed=seed, truth_logs=[truth], **body
        )
        watch = Stopwatch()
        with Launcher(application, watch) as world:
            if not world.run(lambda: watch.finished, 300 + 10 * turns):
                raise LalloError(f"the session did not finish ({watch.status()}). Run it again.")
        ends_s = np.array([act.end_s for act in read_acts(truth) if act.kind == "reply"])
    sounds_s, decisions_s = np.array([*watch.sounds_s, np.inf]), np.array(watch.decisions_s)
    answers_s = sounds_s[np.searchsorted(sounds_s, ends_s)]
    answered = answers_s - ends_s < UNANSWERED_S
    answers_s, ends_s = answers_s[answered], ends_s[answered]
    decided_s = decisions_s[np.searchsorted(decisions_s, answers_s) - 1]
    return Latencies(answers_s - ends_s, answers_s - decided_s, int((~answered).sum()))
