"""The modules against YARP's own C++ devices, which share none of our simulator's mistakes."""

import csv
import io
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import soundfile
import soxr
from test_laptop import sound_card  # noqa: F401 (a fixture)
from testbed import descendants, host, isolated, lallo, running, tool, wait_for
from watching import QUICK_STUDY, Watcher, manage, pcm, quick_study

from lallo.game import history
from lallo.learning.lesson import Lesson
from lallo.learning.prompts import held
from lallo.learning.training import babble, learn, newborn
from lallo.msgs.lips import Lips
from lallo.msgs.speech import Speaking
from lallo.msgs.turn import PlayedTurn
from lallo.nodes.graph import NODES, application
from lallo.nodes.site import Site, site_application
from lallo.records.robots import save_robot
from lallo.records.study_folder import StudyFolder
from lallo.sim.face import Face
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.wire import head
from lallo.wire.application import BodyPorts, Module
from lallo.wire.head_settings import Head
from lallo.wire.isolation import PrivateYarp
from lallo.wire.launcher import Launcher
from lallo.wire.yarpmanager import application_xml, devices_xml

PORTS = BodyPorts()
HEAD = Head(microphone_rate_hz=48_000, speaker_rate_hz=48_000, speaker_channels=2)
RFE_PORTS = BodyPorts(face="/rfe/raw/in")


def from_file(wav):
    """The head's own wrapper and its options, with a file in place of the sound card."""
    options = f"--file_name {wav} --driver_frame_size 960 --period 0.02"
    return replace(head.microphone(HEAD), driver="audioFromFileDevice", driver_options=options)


def to_file(wav):
    options = f"--file_name {wav} --save_mode overwrite_file"
    return replace(head.speaker(HEAD), driver="audioToFileDevice", driver_options=options)


def camera(driver, options):
    return head.Device("frameGrabber_nws_yarp", PORTS.eye, "--period 0.033", driver, options)


def serial_face(ports):
    """A face board on a pseudo-terminal: the device, and a function for the bytes so far."""
    master, slave = os.openpty()
    os.set_blocking(master, False)
    received = bytearray()

    def read():
        with open(master, "rb", buffering=0, closefd=False) as line:
            received.extend(line.read() or b"")
        return received.decode()

    return head.face(ports, os.ttyname(slave)), read


def teach_corners(folder, rng):
    robot = babble(newborn("default", 0), 100, 0)
    lessons = []
    for vowel, corner in zip("iau", robot.phonemes, strict=True):
        for _ in range(3):
            voice = speak(person("man2"), vowel, rng)
            audio = np.pad(voice.audio, 4000) + rng.normal(0, 1e-3, len(voice.audio) + 8000)
            span_s = 0.25, 0.25 + voice.duration_s
            said = held(robot, corner.position)
            lessons.append(
                Lesson("rewarded", "man2", audio.astype(np.float32), *span_s, said, vowel)
            )
    save_robot(learn(robot, lessons), folder)


def write_speech(wav, rng):
    vowels = [speak(person("man1"), v, rng, duration_s=s) for v, s in (("i", 0.4), ("a", 1.4))]
    audio = np.concatenate([np.pad(vowel.audio, (32000, 16000)) for vowel in vowels])
    audio = soxr.resample(audio, 16000, 48_000)
    soundfile.write(wav, audio[:, None] + rng.normal(0, 1e-3, (len(audio), 2)), 48_000, "PCM_16")


def write_face(movie):
    face, writer = Face(0), cv2.VideoWriter(movie, cv2.VideoWriter.fourcc(*"MJPG"), 30, (320, 240))
    for opening in np.sin(np.linspace(0, np.pi, 30)):
        writer.write(face.draw(opening, 0.5)[..., ::-1].copy())
    writer.release()


@pytest.fixture(params=["this YARP", pytest.param("another YARP", marks=pytest.mark.slow)])
def heads_yarp(request):
    """The folder in which the head's YARP is installed."""
    if request.param == "this YARP":
        return Path(sys.prefix)
    if not (prefix := os.environ.get("LALLO_HEAD_YARP")):
        pytest.skip("set LALLO_HEAD_YARP to the folder in which another YARP is installed")
    return Path(prefix)


def running_from(prefix, *command):
    return running("env", f"PATH={prefix}/bin", f"YARP_DATA_DIRS={prefix}/share/yarp", *command)


@pytest.mark.timeout(600)
@isolated
def test_the_robot_converses_through_stock_devices(tmp_path, heads_yarp):
    from lallo.wire.network import is_alive

    rng = np.random.default_rng(0)
    teach_corners(tmp_path / "robot", rng)
    write_speech(tmp_path / "in.wav", rng)
    write_face(str(tmp_path / "face.avi"))
    (classic, classic_bytes), (rfe, rfe_bytes) = serial_face(PORTS), serial_face(RFE_PORTS)
    is_old = (heads_yarp / "share/yarp/plugins/opencv_grabber.ini").exists()
    grabber = "opencv_grabber" if is_old else "openCVGrabber"
    eye = camera(grabber, f"--movie {tmp_path / 'face.avi'} --loop true")
    devices = [from_file(tmp_path / "in.wav"), to_file(tmp_path / "out.wav"), eye, classic, rfe]
    (tmp_path / "head.xml").write_text(devices_xml("head", "", devices, "head"))

    study = quick_study(tmp_path, QUICK_STUDY.replace("room_s = 1", "room_s = 0"))
    recorder = {"robot": str(tmp_path / "robot"), "study": str(study)}
    robot = site_application(Site(host="desk", head=HEAD), "icub", recorder)
    rfe_mouth = Module("rfe_mouth", NODES["mouth"], {"board": "rfe"}, "desk")
    (tmp_path / "robot.xml").write_text(application_xml(robot, ""))
    second = replace(robot, name="second", modules=(rfe_mouth,), body=RFE_PORTS)
    (tmp_path / "second.xml").write_text(application_xml(second, ""))
    applications = [tmp_path / f"{name}.xml" for name in ("head", "second", "robot")]

    watcher = Watcher()

    def answered():
        return [turn for turn in watcher.seen[PlayedTurn] if turn.attempts]

    with (
        PrivateYarp(),
        running_from(heads_yarp, "yarprun", "--server", "/head"),
        running("yarprun", "--server", "/desk"),
        host(watcher),
    ):
        wait_for(lambda: is_alive("/head") and is_alive("/desk"), "yarprun")
        for xml in applications:
            manage(xml, "--run", "--connect")
        watcher.wait_for(
            lambda: len({turn.label for turn in answered()} - {""}) >= 2, "two answers"
        )
        turns = answered()
        speeches = watcher.seen[Speaking][: len(turns)]
        faults = watcher.faults()
        assert manage(applications[-1], "--check_state").count("<RUNNING>") == len(robot.modules)
        for xml in reversed(applications):
            manage(xml, "--stop")
        wait_for(lambda: len(descendants()) <= 6, "every module and device to end")

    assert not faults
    for turn in (turn for turn in turns if turn.rules.imitator == "robot"):  # it may speak first
        assert turn.label == ("a" if turn.reply.measures.duration_s > 0.9 else "i")
    played, rate_hz = soundfile.read(tmp_path / "out.wav", dtype="int16")
    assert (rate_hz, played.shape[1]) == (48_000, 2)
    assert max(len(speech.audio) for speech in speeches) > 16_000
    answers = [pcm(soxr.resample(speech.audio, 16_000, 48_000)) for speech in speeches]
    assert np.concatenate(answers).repeat(2).tobytes() in played.tobytes()
    assert any(lips.found for lips in watcher.seen[Lips])
    for text, codes in ((classic_bytes(), "M08 M16 M0B"), (rfe_bytes(), "M00 M03 M01")):
        assert {text[at : at + 3] for at in range(0, len(text), 3)} == set(codes.split())


def doctor(*options):
    result = lallo("doctor", *options)
    return result, {row["check"]: row for row in csv.DictReader(io.StringIO(result.stdout))}


@isolated
def test_the_doctor_names_the_faults_of_a_badly_set_up_head(tmp_path):
    from lallo.wire.network import is_alive, join

    noise = np.random.default_rng(0).normal(0, 0.01, (44100, 2))
    soundfile.write(tmp_path / "in.wav", noise * [1, 0], 48_000, "PCM_16")
    bayer = camera("fakeFrameGrabber", "--capabilities RAW --bayer true --mode grid")
    with (
        PrivateYarp() as server,
        running("yarpdev", *from_file(tmp_path / "in.wav").arguments()),
        running("yarpdev", *to_file(tmp_path / "out.wav").arguments()),
        running("yarpdev", *bayer.arguments()),
    ):
        join()
        wait_for(lambda: all(map(is_alive, (PORTS.microphone, PORTS.speaker, PORTS.eye))), "ports")
        result, rows = doctor()
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        for check, found in {
            "face port": "does not answer",
            "microphone level": "channel 1 is dead",
            "camera colour": "grey",
            "speaker to microphone": "not heard",
        }.items():
            assert (rows[check]["result"], found in rows[check]["found"]) == ("FAIL", True)
            assert rows[check]["cure"]

        session = "session", "--body", "icub", "--out", tmp_path / "study", "--consent", "features"
        refused = lallo(*session, "--set", "microphone.input_device=headset")
        assert "checks: face port, camera colour. Mend it, or add --no-check" in refused.stderr
        assert not (tmp_path / "study").exists()

        carrier = rows["camera colour"]["cure"].split()[-1].rstrip(".")
        assert doctor("--silent", "--eye-carrier", carrier)[1]["camera colour"]["result"] == "ok"
        assert "doctor" not in tool("yarp", "name", "list")

        server.stop_server()
        result, rows = doctor()
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        assert "Start 'yarpserver'" in result.stderr


@isolated
def test_the_doctor_measures_the_simulated_robots_delay():
    watcher = Watcher()
    with (
        PrivateYarp(),
        host(watcher),
        running("lallo", "node", "icub_sim", "--fps", 30, "--room", '{"delay_s": 0.8}'),
    ):
        watcher.wait_for(
            lambda: "icub_sim" in watcher.beats and watcher.beats["icub_sim"].ready, "robot"
        )
        _, rows = doctor()
    delay = rows["speaker to microphone"]
    assert 780 < int(delay["found"].split()[0]) < 1400
    assert "--playback_network_buffer_size" in delay["cure"]
    for check in ("microphone level", "microphone clipping", "camera colour", "/lallo/icub_sim"):
        assert rows[check]["result"] == "ok"
    assert rows["mouth"]["result"] == "look"


@pytest.mark.slow
@pytest.mark.usefixtures("sound_card")
@isolated
def test_the_heads_own_command_lines_play_a_session_on_a_virtual_sound_card(tmp_path, heads_yarp):
    from lallo.wire.network import is_alive, join

    # The conda environment's ALSA has no plugins of its own.
    os.environ["ALSA_PLUGIN_DIR"] = str(next(Path("/usr/lib").glob("*/alsa-lib")))
    os.chdir(tmp_path)
    rates = "--microphone-rate", 48_000, "--speaker-rate", 48_000, "--speaker-channels", 2
    assert lallo("launch", "--out", "site", "--board", "rfe", *rates).returncode == 0
    ears, voice, _ = ElementTree.parse("site/applications/lallo-icub-head.xml").iter("parameters")
    face, face_bytes = serial_face(PORTS)
    teach_corners(tmp_path / "robot", np.random.default_rng(0))
    vowel = speak(person("woman1"), "a", np.random.default_rng(0)).audio
    soundfile.write("a.wav", np.tile(np.pad(vowel, (0, 48_000)), 100), 16_000)
    study = quick_study(tmp_path, 'senses = "audio"\n' + QUICK_STUDY)
    with (
        PrivateYarp(),
        running_from(heads_yarp, "yarpdev", *ears.text.split()),
        running_from(heads_yarp, "yarpdev", *voice.text.split()),
        running_from(heads_yarp, "yarpdev", *face.arguments()),
        running("paplay", "--latency-msec=100", "a.wav"),
    ):
        join()
        wait_for(lambda: all(map(is_alive, (PORTS.microphone, PORTS.speaker, PORTS.face))), "ports")
        result, rows = doctor("--site", "site")
        assert face_bytes() == 3 * "M03M00"
        session = lallo(
            "session", "--body", "icub", "--site", "site", "--robot", "robot", "--study", study,
            "--turns", 6, "--out", "study", "--consent", "features,audio",
        )  # fmt: skip
    print(result.stdout)
    for check in ("microphone rate", "microphone blocks", "speaker to microphone"):
        assert rows[check]["result"] == "ok"
    assert rows["microphone rate"]["found"].startswith("48000 Hz")
    assert session.returncode == 0, session.stderr
    assert "cannot hear itself" not in session.stderr
    assert "M01" in face_bytes()
    turns = history.played(StudyFolder(tmp_path / "study").log("P01").entries)
    assert any(turn.attempts and turn.label for turn in turns)


@pytest.mark.slow
@pytest.mark.timeout(900)
@isolated
def test_the_game_outlasts_a_stalled_camera_and_a_stalled_or_restarted_microphone(tmp_path):
    write_speech(tmp_path / "in.wav", np.random.default_rng(0))
    write_face(str(tmp_path / "face.avi"))
    ears = from_file(tmp_path / "in.wav").arguments()
    eye = camera("openCVGrabber", f"--movie {tmp_path / 'face.avi'} --loop true").arguments()
    study = quick_study(tmp_path, QUICK_STUDY.replace("room_s = 1", "room_s = 0"))
    robot, watcher = application("icub", {"recorder": {"study": str(study)}}), Watcher()

    def more(kind):
        count = len(watcher.seen[kind])
        watcher.wait_for(lambda: len(watcher.seen[kind]) > count + 1, kind.__name__)

    with (
        PrivateYarp(),
        Launcher(robot, watcher),
        running("yarpdev", *eye) as grabber,
        running("yarpdev", *ears) as recorder,
    ):
        more(Speaking)
        grabber.send_signal(signal.SIGSTOP)
        more(Speaking)
        grabber.send_signal(signal.SIGCONT)
        more(Lips)
        recorder.send_signal(signal.SIGSTOP)
        watcher.wait_for(lambda: "microphone" in watcher.cue.note, "pause")
        recorder.send_signal(signal.SIGCONT)
        more(Speaking)
        recorder.kill()
        watcher.wait_for(lambda: "microphone" in watcher.cue.note, "pause")
        with running("yarpdev", *ears):
            more(Speaking)
        assert not watcher.faults()
