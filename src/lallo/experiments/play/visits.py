"""A visitor who knows no protocol teaches five words, and then says them anew."""

import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import soxr

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.experiments.bench.timing import process_cpu_s
from lallo.experiments.imitation import material
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.play.null_sink import null_sink
from lallo.files.audio import write_wav
from lallo.files.manifest import Recording
from lallo.game.turn import Turn
from lallo.learning.percept import LIKELY
from lallo.msgs.body import SpeakerSound
from lallo.msgs.game import Cue, Reward
from lallo.msgs.turn import PlayedTurn
from lallo.nodes.graph import CORE, application
from lallo.nodes.monitor import MonitorNode
from lallo.sim.acts import Act, read_acts
from lallo.sim.caregiver import Voicing
from lallo.sim.talkers import RecordedVoices
from lallo.sim.walk_in import WalkIn
from lallo.wire.children import Process, spawn, stop
from lallo.wire.launcher import Launcher
from lallo.wire.node import Messages

WORDS = ("yes", "stop", "left", "down", "go")
TEACHING_S, _TESTING_S, _STARTUP_S = 300.0, 150.0, 300.0
_LAG_S = 0.7
"""A sound card may play a sound so much later than it was asked to."""
_TEACHERS = 4


class TurnMonitor(MonitorNode):
    inputs = (*MonitorNode.inputs, PlayedTurn)

    def __init__(self) -> None:
        super().__init__()
        self.turns: list[Turn] = []
        self.first_turn_s = math.inf

    def receive(self, message: object, now_s: float) -> Messages:
        if isinstance(message, PlayedTurn):
            self.turns.append(message.turn)
        elif isinstance(message, Cue) and message.in_turn:
            self.first_turn_s = min(self.first_turn_s, now_s)
        return super().receive(message, now_s)


class _VisitorMonitor(TurnMonitor):
    """Queues cues and loudspeaker blocks for a visitor in another thread."""

    inputs = (*TurnMonitor.inputs, SpeakerSound)
    outputs = (Reward,)

    def __init__(self) -> None:
        super().__init__()
        self.noticed: SimpleQueue[tuple[Cue | SpeakerSound, float]] = SimpleQueue()

    def receive(self, message: object, now_s: float) -> Messages:
        if isinstance(message, Cue | SpeakerSound):
            self.noticed.put((message, now_s))
        return super().receive(message, now_s)


def is_reply_to(turn: Turn, act: Act) -> bool:
    """Whether the sound that the robot heard in this turn was the visitor's."""
    start_s, end_s = turn.time_s + turn.reply.start_s, turn.time_s + turn.reply.end_s
    return act.kind == "reply" and start_s < act.end_s + _LAG_S and act.start_s < end_s


def scores(watch: TurnMonitor, acts: Sequence[Act], teaching_s: float) -> Iterator[Measure]:
    """A new take that gets no answer counts as wrongly named."""
    taught_s, answers = watch.first_turn_s + teaching_s, [t for t in watch.turns if t.label]
    rewarded = [turn.name for turn in watch.turns if turn.reward == "yes"]
    yield "words taught", len({*rewarded} & {*WORDS}), len(WORDS)
    yield "rewards", len(rewarded), sum(a.kind == "reply" and a.start_s < taught_s for a in acts)
    # The last take's turn is not over.
    takes = [act for act in acts if act.kind == "reply" and act.start_s > taught_s + 1][:-1]
    right = [
        max(
            (t.confidence for t in answers if is_reply_to(t, act) and t.label == act.said),
            default=-1,
        )
        for act in takes
    ]
    yield "new takes named, %", 100 * float(np.mean(np.array(right) >= 0)), len(takes)
    yield "named and shown, %", 100 * float(np.mean(np.array(right) >= LIKELY)), len(takes)


def on_simulator(robot: Path | None) -> list[Measure]:
    """Over YARP, with the camera. It enters a private network for good."""
    with tempfile.TemporaryDirectory() as scratch:
        api.save_robot(api.load_robot(robot), scratch)
        truth, watch = Path(scratch, "truth.jsonl"), TurnMonitor()
        body = {"words": WORDS, "teaching_s": TEACHING_S, "truth_logs": [truth]}
        app = application("sim", {"recorder": {"robot": scratch}, "icub_sim": body})
        with Launcher(app, watch) as world:
            _await_first_turn(world, watch)
            before_s = _cpu_s(world)
            world.run(limit_s=TEACHING_S + _TESTING_S)
            cores = (_cpu_s(world) - before_s) / (TEACHING_S + _TESTING_S)
        load = "cores, without the simulator", cores, len(CORE)
        return [*scores(watch, read_acts(truth), TEACHING_S), load]


def on_laptop(robot: Path | None, split: Split) -> list[Measure]:
    """Four real speakers teach, and others give the new takes. For a process of its own."""
    with tempfile.TemporaryDirectory() as scratch, null_sink() as environment:
        os.environ.update(environment)
        api.save_robot(api.load_robot(robot), scratch)
        app = application("laptop", {"recorder": {"robot": scratch}, "laptop": {"camera": "none"}})
        visitor, watch = _recorded_visitor(split), _VisitorMonitor()
        acts: list[Act] = []
        players: list[Process] = []
        with Launcher(app, watch) as world:
            _await_first_turn(world, watch)
            while world.now_s < watch.first_turn_s + TEACHING_S + _TESTING_S:
                world.run(limit_s=0.05)
                for action in _visitor_actions(visitor, watch, world.now_s):
                    if isinstance(action, Act):
                        acts.append(action)
                    elif isinstance(action, Reward):
                        world.send(action)
                    else:
                        write_wav(path := Path(scratch, f"{len(acts)}.wav"), action.spoken.audio)
                        players.append(spawn(["paplay", "--latency-msec=100", str(path)]))
            stop(players)
        return list(scores(watch, acts, TEACHING_S))


def recorded_words(split: Split) -> list[Recording]:
    takes = [one for one in material.recordings("commands-en") if one.label in WORDS]
    speakers = material.speakers_in(takes, split)
    return [one for one in takes if one.speaker in speakers]


def _recorded_visitor(split: Split) -> WalkIn:
    own = recorded_words(split)
    speakers = sorted({one.speaker for one in own})
    whole = [name for name in speakers if sum(one.speaker == name for one in own) == len(WORDS)]
    teaching, later = (
        RecordedVoices(
            [
                replace(one, speaker="all")
                for one in own
                if (one.speaker in whole[:_TEACHERS]) == wanted
            ]
        ).talker("all")
        for wanted in (True, False)
    )
    return WalkIn(teaching, np.random.default_rng(0), WORDS, TEACHING_S, later_talker=later)


def _visitor_actions(
    visitor: WalkIn, watch: _VisitorMonitor, now_s: float
) -> Iterator[Voicing | Act | Reward]:
    while not watch.noticed.empty():
        message, at_s = watch.noticed.get()
        if isinstance(message, Cue):
            yield from visitor.see(message, at_s)
        else:
            audio = (message.samples.mean(axis=0) / 32768).astype(np.float32)
            yield from visitor.hear(soxr.resample(audio, message.rate_hz, RATE_HZ), at_s + 0.3)
    yield from visitor.tick(now_s)


def _await_first_turn(world: Launcher, watch: TurnMonitor) -> None:
    if not world.run(lambda: watch.first_turn_s < math.inf, _STARTUP_S):
        raise LalloError(f"free play did not begin ({watch.status()}). Run it again.")


def _cpu_s(world: Launcher) -> float:
    return sum(process_cpu_s(world.processes[name].pid) for name in CORE)
