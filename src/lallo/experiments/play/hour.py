"""Long play on the virtual clock, in a crowd and an echo, with a visitor who is often away."""

import tempfile
import time
from pathlib import Path

from lallo import api
from lallo.experiments.bench.timing import peak_mb
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.play import scenes
from lallo.experiments.play.visits import WORDS, TurnMonitor, is_reply_to, recorded_words
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table
from lallo.game.noticing import IMITATED, REPEATED
from lallo.game.turn import Turn
from lallo.msgs.learning import Progress
from lallo.nodes.graph import application
from lallo.sim.icub import IcubSim
from lallo.wire.in_process import InProcess

_ROOM = {"noise_db": -39, "reverberation_s": 0.6, "echo_db": -6, "delay_s": 0.2}
"""The crowd is about 15 dB below the visitor."""
_LEAVES = 0.05


def long_play(robot: Path | None, split: Split, minutes: float) -> list[Measure]:
    """Memory is the process's peak, so it needs a process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        api.save_robot(api.load_robot(robot), scratch)
        write_wav(noise := Path(scratch, "crowd.wav"), scenes.NOISE_RMS * scenes.crowd(split))
        takes = [(one.file, "visitor", one.label) for one in recorded_words(split)]
        write_table(manifest := Path(scratch, "takes.csv"), ("file", "speaker", "label"), takes)
        body = {"words": WORDS, "leaves": _LEAVES, "fps": 0, "room": _ROOM | {"noises": [noise]}}
        body["manifests"] = [manifest]
        app = application("sim", {"recorder": {"robot": scratch}, "icub_sim": body})
        watch, peaks_mb = TurnMonitor(), []
        noticed: dict[int, Turn] = {}
        with InProcess(app, watch) as world:
            world.watch(Progress, lambda now: noticed.update({t.number: t for t in now.recent}))
            before_s = time.process_time()
            for _ in range(4):
                world.run(limit_s=15 * minutes)
                peaks_mb.append(peak_mb())
            cores = (time.process_time() - before_s) / (60 * minutes)
            simulator = world.nodes["icub_sim"]
    assert isinstance(simulator, IcubSim)
    answers = [turn for turn in noticed.values() if turn.attempts and turn.rules.is_rewarded]
    stray = [turn for turn in answers if not any(is_reply_to(turn, a) for a in simulator.truth)]
    lessons = [turn for turn in answers if turn.name]
    reasons = [turn.verdict.reason for turn in lessons]
    return [
        ("answers to the background or to itself", len(stray), len(answers)),
        (
            "lessons from the background or from itself",
            sum(bool(t.name) for t in stray),
            len(lessons),
        ),
        ("lessons from being imitated", reasons.count(IMITATED), len(lessons)),
        ("lessons from repetition", reasons.count(REPEATED), len(lessons)),
        ("invitations", sum(turn.rules.hears_itself for turn in noticed.values()), len(noticed)),
        ("cores, with the simulator and no camera", cores, 1),
        *((f"peak memory after {n} of 4 quarters, MB", mb, 1) for n, mb in enumerate(peaks_mb, 1)),
    ]
