"""The simulated robot and its caregiver, driven through the ports' messages alone."""

import numpy as np
import pytest

from lallo.arrays import RATE_HZ
from lallo.msgs.body import EyeImage, LedCode, MicrophoneSound, SpeakerSound
from lallo.msgs.game import Cue, Reward
from lallo.nodes.microphone import MicrophoneNode, MicrophoneSettings
from lallo.sim.acts import read_acts
from lallo.sim.icub import IcubSim
from lallo.sim.led_face import mouth_for
from lallo.sim.listener import Listener
from lallo.sim.people import person
from lallo.sim.room import Acoustics
from lallo.sim.settings import IcubSimSettings
from lallo.sim.speech import speak
from lallo.wire.in_process import InProcess

DEAD_ROOM = Acoustics(echo_db=-100, fan_db=-120, speaker_gain=1, delay_s=0.1)
PLAIN_HEAD = {
    "fps": 0,
    "rate_hz": RATE_HZ,
    "block_s": 0.02,
    "caregiver_angle_deg": 0,
} | dict.fromkeys(
    ["rate_error_ppm", "clock_offset_s", "clock_drift_ppm", "clock_step_s", "jitter_s"], 0
)


class Stage:
    def __init__(self, **settings):
        self.sim = IcubSim(IcubSimSettings(**{**PLAIN_HEAD, **settings}))
        self.wire = InProcess([self.sim])
        self.blocks = self.wire.tap(MicrophoneSound)
        self.images = self.wire.tap(EyeImage)
        self.rewards = self.wire.tap(Reward)
        self.wait(0.1)

    def wait(self, seconds):
        self.wire.run(limit_s=seconds)

    def cue(self, game, phase, card="", participant="man2", turn=1, attempt=0):
        cue = Cue(self.wire.now_s, participant, turn, attempt, game, phase, card, "")
        self.wire.send(cue)
        return cue

    def play(self, audio):
        for block in np.split((audio * 32768).astype(np.int16), range(1600, len(audio), 1600)):
            self.wire.send(SpeakerSound(self.wire.now_s, RATE_HZ, block[None]))

    def robot_says(self, word, game, **cue):
        self.cue(game, "robot", **cue)
        spoken = speak(person("man1"), word, np.random.default_rng(0))
        self.play(spoken.audio)
        self.wait(spoken.duration_s + 0.4)

    def recorded(self, start_s, end_s):
        rate_hz, first = self.blocks[0].rate_hz, self.blocks[0]
        epoch_s = first.time_s - first.samples.shape[1] / rate_hz
        audio = np.concatenate([block.samples[0] for block in self.blocks]) / 32768
        return audio[round((start_s - epoch_s) * rate_hz) : round((end_s - epoch_s) * rate_hz)]


@pytest.mark.parametrize(("rate_hz", "channels", "block_s"), [(16000, 1, 0.02), (44100, 2, 0.0907)])
def test_queued_blocks_reach_the_microphones_whole_after_the_delay(rate_hz, channels, block_s):
    stage = Stage(room=DEAD_ROOM, rate_hz=rate_hz, channels=channels, block_s=block_s)
    sent_s = stage.wire.now_s
    stage.play(0.3 * np.sin(2 * np.pi * 440 * np.arange(8000) / RATE_HZ))
    stage.wait(1)

    heard = stage.recorded(sent_s + 0.1, sent_s + 0.6)
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(len(heard)) / rate_hz)
    assert np.abs(heard - tone)[100:-100].max() < 2e-3
    assert np.abs(stage.recorded(sent_s, sent_s + 0.09)).max() < 1e-3
    assert list(stage.sim.played_s) == [pytest.approx((sent_s + 0.1, sent_s + 0.6))]
    assert {block.samples.shape for block in stage.blocks} == {(channels, round(block_s * rate_hz))}


@pytest.mark.parametrize(("played", "word"), [("a", "a"), ("u", "u"), ("ia", "ia"), ("aaɐ", "a")])
def test_the_caregiver_imitates_what_the_speaker_played(played, word, tmp_path):
    stage = Stage(room=DEAD_ROOM, truth_logs=(tmp_path / "truth.jsonl",))
    stage.robot_says("e", "babble", turn=0)
    stage.robot_says(played, "imitate_robot")
    cue = stage.cue("imitate_robot", "caregiver")
    stage.wait(0.1)
    stage.wire.send(cue)  # as a latched topic repeats it
    stage.wait(2)

    (act,) = stage.sim.truth
    assert (act.participant, act.turn, act.said, act.faithful) == ("man2", 1, word, True)
    assert Listener().hear(stage.recorded(act.start_s, act.end_s)).phonemes == tuple(word)
    assert read_acts(tmp_path / "truth.jsonl") == [act]


def test_the_usual_head_has_a_clock_and_a_sound_card_of_its_own():
    with InProcess([IcubSim(IcubSimSettings(fps=0))]) as wire:
        blocks, came_s = wire.tap(MicrophoneSound), []
        wire.watch(MicrophoneSound, lambda _: came_s.append(wire.now_s))
        wire.run(limit_s=45)
    assert blocks[0].samples.shape == (2, 4000)
    stamps_s = np.array([block.time_s for block in blocks])
    errors_s = stamps_s - came_s
    assert [errors_s[at] for at in (10, 300, 480)] == pytest.approx([-37, -36.5, -37], abs=0.03)
    period_s = np.median(np.diff(stamps_s))
    assert 4000 / 44_100 / period_s - 1 == pytest.approx(150e-6 - 100e-6, abs=15e-6)


@pytest.mark.parametrize(("first_ear", "side"), [("left", "right"), ("right", "left")])
def test_the_microphones_status_tells_where_the_caregiver_spoke(first_ear, side):
    microphone = MicrophoneNode(MicrophoneSettings(first_ear=first_ear))
    with InProcess([IcubSim(IcubSimSettings(fps=0)), microphone]) as wire:
        wire.send(Cue(0.0, "man1", 0, 0, "test", "caregiver", "a", ""))
        wire.run(limit_s=4)
    *_, angle_deg, _, _, _, told = microphone.status().split()
    assert (int(angle_deg), told) == (pytest.approx(30, abs=8), side)


def test_rewards_go_by_ear_and_name_their_attempt():
    stage = Stage()
    stage.cue("imitate_caregiver", "caregiver", "a")
    stage.wait(1.5)
    for attempt, word in enumerate(["o", "a"]):
        stage.robot_says(word, "imitate_caregiver", card="a", attempt=attempt)
        stage.cue("imitate_caregiver", "reward", "a", attempt=attempt)
        stage.wait(1)
    stage.cue("imitate_caregiver", "robot", "a", attempt=2)  # and the speaker stays silent
    stage.cue("imitate_caregiver", "reward", "a", attempt=2)
    stage.wait(1)
    assert [(r.attempt, r.approved) for r in stage.rewards] == [(0, False), (1, True), (2, False)]


def test_in_free_play_the_caregiver_offers_a_vowel():
    stage = Stage()
    stage.cue("play", "caregiver", participant="")
    stage.wait(1.5)
    (act,) = stage.sim.truth
    assert Listener().hear(stage.recorded(act.start_s, act.end_s)).phonemes == (act.said,)


@pytest.mark.parametrize(
    ("habit", "faithful", "audible"),
    [
        ("late", True, True),
        ("silent", False, False),
        ("coughing", False, True),
        ("chatting", False, True),
        ("wrong_vowel", False, True),
        ("talking_over", False, True),
    ],
)
def test_bad_habits_sound_as_the_truth_log_says(habit, faithful, audible):
    stage = Stage(awkward=1, habits=(habit,), room=DEAD_ROOM.model_copy(update={"speaker_gain": 0}))
    stage.robot_says("a", "imitate_robot")
    cue = stage.cue("imitate_robot", "caregiver")
    stage.wait(5)

    (act,) = stage.sim.truth
    sound = stage.recorded(act.start_s, act.end_s + 0.01)
    assert (act.habit, act.faithful, sound.std() > 0.005) == (habit, faithful, audible)
    assert (Listener().hear(sound).phonemes == ("a",)) == (act.said == "a")
    assert (act.start_s < stage.sim.played_s[0][1]) == (habit == "talking_over")
    assert (act.start_s > cue.time_s + 1.5) == (habit == "late")


@pytest.mark.parametrize("habit", ["late", "looking_away"])
def test_the_eye_loses_only_a_face_that_is_turned_away(habit):
    import cv2

    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    stage = Stage(fps=10, awkward=1, habits=(habit,))
    stage.cue("test", "caregiver", "a")
    stage.wait(4.9)
    act = stage.sim.truth[0]
    image = min(stage.images, key=lambda image: abs(image.time_s - (act.start_s + act.end_s) / 2))
    assert len(cascade.detectMultiScale(image.rgb, minSize=(70, 70))) == (habit == "late")
    assert len(stage.images) == pytest.approx(50, abs=1)


def test_a_recorded_caregiver_says_the_card_in_their_own_voice(data):
    from lallo.files.audio import read_audio

    folder = data / "speech" / "hillenbrand"
    stage = Stage(manifests=(folder / "manifest.csv",), labels=("i", "æ"), room=DEAD_ROOM)
    stage.cue("test", "caregiver", "æ", participant="b01")
    stage.wait(1.5)
    act = stage.sim.truth[0]
    heard = stage.recorded(act.start_s, act.end_s)
    original = read_audio(folder / "audio" / "b01ae.flac")[1152:][: len(heard)]
    assert (
        np.correlate(heard, original[5:-5]).max() > 0.99 * len(heard) * heard.std() * original.std()
    )


@pytest.mark.parametrize(
    ("board", "codes"), [("classic", ["M16", "L02", "M08"]), ("rfe", ["M03", "M08", "M00"])]
)
def test_each_board_follows_its_own_codes(board, codes):
    stage = Stage(board=board)
    shown = []
    for code in codes:
        stage.wire.send(LedCode(code))
        stage.wait(0.05)
        shown.append(stage.sim.mouths[-1][1])
    assert shown == ["open", "open", "closed"]


def test_free_drawing_on_the_rfe_board():
    brows = "Z" + "FF0000000000" * 2
    assert mouth_for(brows + "0103000AE9AE", "rfe") == "open"
    assert mouth_for(brows + "010300040640", "rfe") == "closed"
    assert mouth_for(brows + "FF03000AE9AE", "rfe") is None
    assert mouth_for(brows + "0103000AE9AE", "classic") is None
