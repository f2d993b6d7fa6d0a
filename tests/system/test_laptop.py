"""The laptop body through real PortAudio. A private PulseAudio null sink is the room."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from testbed import lallo, wait_for

from lallo.arrays import RATE_HZ
from lallo.devices.playback import Playback
from lallo.devices.webcam import Webcam
from lallo.errors import LalloError
from lallo.experiments.play.null_sink import null_sink, null_sink_obstacle
from lallo.files.audio import write_wav
from lallo.files.video import writing_video
from lallo.game.history import played
from lallo.game.room import locate
from lallo.msgs.senses import Audio
from lallo.nodes.laptop import LaptopNode, LaptopSettings, check_devices
from lallo.nodes.microphone import MicrophoneNode, MicrophoneSettings
from lallo.records.study_folder import StudyFolder
from lallo.sim.face import Face
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.wire.children import spawn, stop
from lallo.wire.in_process import InProcess

STUDY = """
robot = "accumulates"
babbles = 0
calibration = []
inventory = ["a"]
timing = { room_s = 0.5, reply_s = 20, reward_s = 0.2 }
block = [{ games = ["imitate_caregiver"], turns = 3 }]
"""


@pytest.fixture(scope="module")
def sound_card():
    """For child processes, ALSA then has one device, which hears what it plays."""
    if obstacle := null_sink_obstacle():
        pytest.skip(obstacle)
    with null_sink() as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    path, face = tmp_path_factory.mktemp("camera") / "face.mp4", Face(0)
    with writing_video(path) as add:
        for number in range(10):
            add(number / 10, face.draw(number / 10, 0.5))
    return path


def in_fresh_process(function, *arguments):
    """PortAudio lists its devices once in a process."""
    code = f"import test_laptop; test_laptop.{function.__name__}(*{arguments!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def hear_own_sound(input_device):
    sent = np.random.default_rng(0).normal(0, 0.1, RATE_HZ).cumsum().astype(np.float32)
    sent = np.r_[sent[4:] - sent[:-4], np.zeros(4, np.float32)] / 2
    body = LaptopNode(LaptopSettings(camera="none"))
    microphone = MicrophoneNode(MicrophoneSettings(input_device=input_device))
    with InProcess([body, microphone], real_time=True) as world:
        blocks, fits = world.tap(Audio), []
        assert world.run(lambda: len(blocks) > 25, 60)
        for _ in range(5):  # a busy machine can leave a gap in the sound
            playback = Playback(RATE_HZ, 1, 1.0)
            blocks.clear()
            sent_s = playback.add(sent, world.now_s)
            while world.now_s < sent_s + 2:
                for sound in playback.due(world.now_s):
                    world.send(sound)
                world.run(limit_s=0.02)
            at_s, fit = locate(sent, np.concatenate([block.samples for block in blocks]))
            fits.append((fit, blocks[0].time_s + at_s - sent_s))
            if fit > 0.7:
                break
    print(fits, body.status())
    fit, delay_s = max(fits)
    assert fit > 0.7
    assert 0 < delay_s < 1


@pytest.mark.parametrize("input_device", ["", "default"], ids=["laptop", "own microphone"])
def test_a_sound_played_in_blocks_comes_back_whole(sound_card, input_device):
    in_fresh_process(hear_own_sound, input_device)


def ask_for_missing_devices(film):
    for settings in ({"input_device": "headset"}, {"output_device": "99"}):
        with pytest.raises(LalloError, match=r"put_device to one of: 0 \(default\)\.$"):
            check_devices(LaptopSettings(**settings))
    check_devices(LaptopSettings(camera=film))
    # Only a process with one thread may enter the session's private network.
    assert len(list(Path("/proc/self/task").iterdir())) == 1


def test_a_missing_device_gets_the_list_of_those_found(sound_card, film):
    in_fresh_process(ask_for_missing_devices, str(film))


def test_a_video_file_plays_in_real_time_and_loops(film):
    webcam, images = Webcam(str(film), 15), []
    wait_for(lambda: images.extend(webcam.take()) or len(images) > 12, "a second round")
    webcam.close()
    assert images[0].rgb.shape == (240, 320, 3)
    assert images[0].time_s + 1 < images[-1].time_s <= time.time()


def test_a_bad_video_is_an_error_and_a_missing_webcam_is_not(tmp_path):
    (tmp_path / "face.mp4").write_text("not a video")
    with pytest.raises(LalloError, match="not audio or video"):
        Webcam(str(tmp_path / "face.mp4"), 15)
    webcam = Webcam("63", 15)
    wait_for(lambda: webcam.status == "no camera 63", "the search for the camera")
    assert webcam.take() == []
    webcam.close()


def test_a_whole_session_hears_a_voice_sees_a_face_and_answers(sound_card, film, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    vowel = speak(person("woman1"), "a", np.random.default_rng(0)).audio
    out = tmp_path / "study"
    write_wav(tmp_path / "a.wav", np.tile(np.r_[vowel, np.zeros(3 * RATE_HZ)], 50))
    voice = spawn(["paplay", "--latency-msec=100", str(tmp_path / "a.wav")], quiet=True)
    try:
        done = lallo(
            "session", "--body", "laptop", "--out", out, "--study", tmp_path / "study.toml",
            "--consent", "features,audio", "--set", f"laptop.camera={film}",
        )  # fmt: skip
    finally:
        stop([voice])
    assert done.returncode == 0, done.stderr
    entries = StudyFolder(out).log("P01").entries
    assert entries[0].run["devices"].startswith("laptop")
    answered = [turn for turn in played(entries) if turn.attempts]
    assert answered
    for turn in answered:  # hers, and never the robot's own voice at 120 Hz
        assert turn.reply.measures.f0_hz == pytest.approx(person("woman1").f0_hz, rel=0.25)
    assert max(turn.face_seen for turn in answered) > 0.5
