import os
import random
import signal
import subprocess
import sys
import time

import pytest

from lallo.files.video import track_video
from lallo.game.history import lesson_kind, played
from lallo.records.replay import replay
from lallo.records.robots import load_robot, save_robot
from lallo.records.study_folder import StudyFolder
from lallo.wire.isolation import private_yarp_obstacle


def command(out, *options, body="sim"):
    return [
        sys.executable,
        "-P",
        "-m",
        "lallo",
        "session",
        "--body",
        body,
        "--out",
        str(out),
        *options,
    ]


def run(words):
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("body", "options", "said"),
    [
        ("laptop", [], "consent"),
        ("sim", ["--study", "absent.toml"], "absent.toml"),
        ("sim", ["--robot", "absent"], "no robot"),
        ("sim", ["--set", "mouth.board=new"], "'classic' or 'rfe'"),
        ("sim", ["--set", "nose.board=rfe"], "no module nose"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, body, options, said):
    result = run(command(tmp_path / "study", *options, body=body))
    assert result.returncode == 1
    assert said in result.stderr
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "study").exists()


def test_a_participant_is_never_overwritten(study):
    result = run(command(study, "--fast", "--participant", "man1"))
    assert result.returncode == 1
    assert "--resume" in result.stderr


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_kill_9_at_random_moments_loses_no_finished_turn(tmp_path, babbled, kills):
    out, rng = tmp_path / "study", random.Random(0)
    log = out / "participants" / "man1" / "log.jsonl"
    save_robot(babbled, tmp_path / "robot")
    resume = command(out, "--fast", "--resume", "--robot", str(tmp_path / "robot"))
    kept = b""
    for _ in range(kills):
        with subprocess.Popen([*resume, "--turns", "5000"], stderr=subprocess.DEVNULL) as session:
            turns = kept.count(b'"turn":')
            while not log.exists() or log.read_bytes().count(b'"turn":') <= turns:
                assert session.poll() is None
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.4))
            seen = log.read_bytes().rpartition(b"\n")[0]
            session.kill()
        assert log.read_bytes().startswith(seen)
        assert seen.startswith(kept)
        kept = seen
    (log.parent / "turns" / f".{'0' * 16}.part").write_bytes(b"RIFF")
    total = kept.count(b'"turn":') + 3
    assert run([*resume, "--turns", str(total)]).returncode == 0
    assert not list(out.rglob("*.part"))
    turns = played(StudyFolder(out).log("man1").entries)
    assert [turn.number for turn in turns] == list(range(total))
    rewards = sum(lesson_kind(turn) == "rewarded" for turn in turns)
    assert load_robot(out / "robot").lexicon.rewards == rewards
    assert all(decision.same for decision in replay(StudyFolder(out)))


@pytest.mark.yarp
@pytest.mark.timeout(90)
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=lambda one: one.name)
def test_a_private_network_leaves_no_folder_however_it_ends(tmp_path, ending):
    if obstacle := private_yarp_obstacle():
        pytest.skip(obstacle)
    script = (
        "from lallo.wire.isolation import PrivateYarp\n"
        "with PrivateYarp(): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-P", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as network:
        network.stdout.readline()
        assert list(tmp_path.glob("lallo-yarp-*"))
        network.send_signal(ending)
        network.wait()
    while list(tmp_path.iterdir()):  # the test's time limit ends this if the folder stays
        time.sleep(0.01)


def test_resume_with_a_mistyped_pseudonym_enrols_nobody(study):
    result = run(command(study, "--fast", "--resume", "--participant", "man2"))
    assert "It has: man1, woman1" in result.stderr
    assert not (study / "participants" / "man2").exists()


def test_faces_are_filmed_only_with_consent(study):
    assert not list(study.rglob("*.mp4"))
    options = "--participant", "child1", "--consent", "features,video", "--turns", "2"
    assert run(command(study, "--fast", *options)).returncode == 0
    films = sorted(study.glob("participants/child1/turns/*.mp4"))
    assert [film.stem for film in films] == ["00000", "00001"]
    assert track_video(films[0]).found.any()


def test_a_list_can_be_set(study):
    habits = "--set", "icub_sim.habits=silent", "--set", "icub_sim.awkward=1"
    assert (
        run(command(study, "--fast", "--participant", "man3", "--turns", "1", *habits)).returncode
        == 0
    )
    (turn,) = played(StudyFolder(study).log("man3").entries)
    assert turn.verdict.outcome == "silent"


def test_a_card_that_the_simulator_cannot_say_is_refused(tmp_path):
    (tmp_path / "study.toml").write_text('robot = "fresh"\ninventory = ["a", "I"]')
    result = run(command(tmp_path / "study", "--fast", "--study", str(tmp_path / "study.toml")))
    assert "cannot say 'I'" in result.stderr
    assert not (tmp_path / "study").exists()
