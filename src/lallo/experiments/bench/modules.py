"""Each feature through its ports. Rates count the CPU time of all the modules on the way."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import soxr

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.bench import peers
from lallo.experiments.bench.driver import Modules, running
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import BenchRow
from lallo.learning.token import Token
from lallo.learning.training import learn_word
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.learning import TrainingJob
from lallo.msgs.speech import Articulation, Imitate
from lallo.records.robots import robot_bytes
from lallo.sim.face import Face
from lallo.teaching.recordings import teach
from lallo.wire.isolation import private_yarp_obstacle

_HEARING = ("microphone", "mfcc", "sound_motor", "recognizer")
_SPEAKING = ("position_generator", "synthesizer")
_MICROPHONES = {
    "40 ms blocks": (RATE_HZ, 1, 640),
    "500 ms blocks": (RATE_HZ, 1, 8000),
    "44.1 kHz stereo, 100 ms blocks": (44_100, 2, 4410),
}
"""Each one's rate, channels, and samples in a block."""
_UNIT = "x real time"
_LOADING_S = 2.0


def measure(quick: bool) -> Iterator[BenchRow]:
    if obstacle := private_yarp_obstacle():
        print(f"Modules are not timed, since {obstacle}.", file=sys.stderr)
        return
    repeats, tokens = 1 if quick else 5, spoken_vowels(3, np.random.default_rng(0))
    robot = _taught()
    with running(*_HEARING, *_SPEAKING, "learner", "lip_tracker") as modules:
        modules.ask([TrainingJob("taught", robot_bytes(robot), "default", 0, 0)])
        time.sleep(_LOADING_S)
        yield from _recognition(modules, [token.audio for token in tokens] * repeats)
        yield from _speaking(modules, robot, tokens, repeats)
        yield from _lips(modules, repeats)
        yield from _lessons(modules, robot, tokens)


def _recognition(modules: Modules, seconds: list[Array]) -> Iterator[BenchRow]:
    """Each second of sound holds one vowel."""
    offline = peers.praat_analysis(seconds[0])
    for size, (rate_hz, channels, block) in _MICROPHONES.items():
        sounds = [(soxr.resample(s, RATE_HZ, rate_hz) * 32767).astype(np.int16) for s in seconds]
        requests = (
            [
                MicrophoneSound(modules.stamp_after(block / rate_hz), rate_hz, samples)
                for samples in sound.reshape(-1, 1, block).repeat(channels, axis=1)
            ]
            for sound in sounds
        )
        rate = len(seconds) / modules.cpu_s(_HEARING, requests)
        for peer in (offline, peers.praat_in_blocks(np.concatenate(seconds[:9]), block / rate_hz)):
            yield BenchRow("recognition", "ports", size, rate, _UNIT, *peer)


def _speaking(
    modules: Modules, robot: api.Robot, tokens: list[Token], repeats: int
) -> Iterator[BenchRow]:
    sound_peer, _ = peers.vocaltractlab_calls()
    for size, text, count in (("one word", "bada", 200), ("50 words", "bada gu " * 25, 8)):
        said = api.say(text)
        requests = [[Articulation(0, said.trajectory, said.voice)]] * count * repeats
        rate = len(requests) * said.trajectory.duration_s / modules.cpu_s(["synthesizer"], requests)
        yield BenchRow("moving tract to sound", "ports", size, rate, _UNIT, *sound_peer)
    for vowels, count in ((1, 200), (20, 10)):
        speech = np.concatenate([token.audio[4000:-4000] for token in tokens[:vowels]])
        track = max(api.motor_tracks(robot, np.pad(speech, 4000), RATE_HZ), key=len)
        duration_s, asked = track.trajectory().duration_s, [[Imitate(0, track, 0, 0)]] * count
        rate = count * repeats * duration_s / modules.cpu_s(_SPEAKING, asked * repeats)
        size = f"{duration_s:.1f} s"
        yield BenchRow("motor track to imitation", "ports", size, rate, _UNIT, *sound_peer)


def _lips(modules: Modules, repeats: int) -> Iterator[BenchRow]:
    for width, height in ((320, 240), (640, 480)):
        face = Face(0, (width, height))
        images = [face.draw(opening) for opening in np.sin(np.linspace(0, np.pi, 25))]
        peer = peers.mediapipe_on_images(np.array([images * 10]))
        images *= 20 * repeats
        requests = ([EyeImage(modules.stamp_after(0.04), rgb)] for rgb in images)
        rate = len(images) / modules.cpu_s(["lip_tracker"], requests)
        yield BenchRow("lip tracker", "ports", f"{width}x{height}", rate, "frames/s", *peer)


def _lessons(modules: Modules, robot: api.Robot, tokens: list[Token]) -> Iterator[BenchRow]:
    """From a lesson at the learner's port to the new robot at its output."""
    said = api.imitate(robot, tokens[0].audio, RATE_HZ).trajectory
    vowels = [token.rewarding(said) for token in tokens]
    words = [replace(lesson, name="new", new_entry="word") for lesson in vowels]
    larger, take = robot, robot.lexicon.of_kind("word")[0].heard[0]
    for number in range(len(robot.lexicon.words), 500):
        larger = learn_word(larger, f"word{number}", take)
    for stored in (robot, larger):
        size = f"{len(stored.lexicon.words)} words"
        job = TrainingJob("", robot_bytes(stored), "default", 0, 0)
        for kind, lessons in (("vowel", vowels), ("word", words)):
            jobs = [[replace(job, key=str(n), lessons=(one,))] for n, one in enumerate(lessons)]
            rate = len(jobs) / modules.cpu_s(["learner"], jobs)
            yield BenchRow(f"learning a {kind}", "ports", size, rate, "lessons/s")


def _taught() -> api.Robot:
    """It knows nine vowels, and as many words."""
    rng = np.random.default_rng(1)
    tokens = spoken_vowels(2, rng)
    robot = teach(api.load_robot(), tokens, rng)[0]
    for number, token in enumerate(tokens[:9]):
        twice = np.tile(token.audio[4000:-4000], 2)
        robot = api.teach_sound(robot, f"word{number}", twice, RATE_HZ)
    return robot
