"""Goal babbling on the real tracts: offline, from the command line, and live."""

import csv

import numpy as np
import pytest

from lallo.cli import goal_babble
from lallo.errors import LalloError
from lallo.experiments.goals import people as goal_people
from lallo.experiments.goals.silence import voicing_by_area
from lallo.files.audio import write_wav
from lallo.goal_babbling import trials as goal_trials
from lallo.goal_babbling.replay import nearest_vowels, praat_formants_hz, preset_formants_hz
from lallo.goal_babbling.robot import check_replaceable
from lallo.goal_babbling.trials import Setting, learn_vowels, run_trials
from lallo.goal_babbling.world import TractSpec, build_world, open_tract
from lallo.learning.goals import features
from lallo.learning.goals.learner import distances
from lallo.learning.goals.live import GoalBabbler
from lallo.learning.goals.skill_babbling import MotorNoise
from lallo.learning.goals.tract import VTL_VOICED_CM2
from lallo.learning.goals.trial import TOLERANCE
from lallo.learning.lexicon import CORNERS
from lallo.learning.motor_cluster import vowel_takes
from lallo.learning.training import learn, newborn
from lallo.records.robots import load_robot, save_robot
from lallo.voice import static
from lallo.voice import vocaltractlab as vtl
from lallo.voice.synthesizer import synthesize
from lallo.voice.voices import VOICES


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def presets_hz():
    pytest.importorskip("vocaltractlab_cython")
    return np.array([praat_formants_hz(vtl.synthesize(s, 0.15)) for s in vtl.vowel_shapes()])


@pytest.mark.parametrize("geometry", ["fitted", "exact", "full"])
def test_the_fast_path_has_vocaltractlabs_formants_and_closures(presets_hz, geometry):
    shapes = vtl.vowel_shapes()
    excerpts = open_tract(TractSpec("vtl", geometry)).excerpts
    assert features.formants_hz(excerpts(shapes)) == pytest.approx(presets_hz, rel=0.06)
    shapes[:, vtl.PARAMETERS.index("LD")] = -0.3
    assert not excerpts(shapes).any()


def test_learned_vowels_survive_vocaltractlabs_own_synthesis(presets_hz):
    world, _ = build_world("vtl", "fitted", "default", seed=0)
    trial = learn_vowels(world, Setting(), seed=0, number=1)
    assert trial.converged
    sounds = [vtl.synthesize(shape, 0.15) for shape in world.tract.shapes(trial.actions)]
    replayed_hz = np.array([praat_formants_hz(sound) for sound in sounds])
    assert nearest_vowels(replayed_hz, presets_hz).tolist() == list(range(6))


def test_the_papers_space_on_vocaltractlabs_synthesis_keeps_the_vowels_apart(
    presets_hz, monkeypatch
):
    monkeypatch.setattr("lallo.goal_babbling.world.EXAMPLES", 12)
    goals = build_world("vtl", "full", "paper", seed=0)[0].goals
    apart = distances(goals.centres, goals.centres)
    assert apart[2, 3] > 0.3  # [e] and [i], which the ladder alone puts within 0.2
    assert apart[np.triu_indices(6, 1)].min() > 2 * TOLERANCE


def test_vocaltractlab_voices_tubes_down_to_the_papers_floor(presets_hz):
    rows = list(voicing_by_area(seed=0, shapes_per_row=5))
    below, above = ([r[3] for r in rows if (r[0] >= VTL_VOICED_CM2) == side] for side in (0, 1))
    assert np.mean(below) < 50 < 75 < np.mean(above)


def test_trials_repeat_for_a_seed_and_resume(tmp_path, monkeypatch):
    world, _ = build_world("maeda", "exact", "paper", seed=0)
    setting = Setting(MotorNoise(), max_iterations=5, replay_s=0.15)

    def shapes(folder, trials, seed=0):
        outcomes = run_trials(
            world, setting, trials=trials, seed=seed, out=tmp_path / folder, jobs=1, name=""
        )
        return [outcome.shapes.tolist() for outcome in outcomes]

    whole = shapes("whole", 3)
    assert whole[0] != whole[1]
    assert shapes("resumed", 2, seed=1) != whole[:2]
    shapes("resumed", 2)
    run = []
    monkeypatch.setattr(
        goal_trials, "learn_vowels", lambda *given: (run.append(given[-1]), learn_vowels(*given))[1]
    )
    assert shapes("resumed", 3) == whole
    assert run == [3]


def test_the_command_leaves_tables_sounds_figures_and_a_robot(tmp_path):
    goal_babble.main(tmp_path)
    (trial,) = rows(tmp_path / "trials.csv")
    assert (trial["converged"], int(trial["sounds"])) == ("1", 10 * int(trial["iterations"]) + 1)
    assert all(row["nearest"] == row["vowel"] for row in rows(tmp_path / "vowels.csv"))
    assert len(list(tmp_path.glob("*.wav"))) == 6
    assert len(list(tmp_path.glob("*.png"))) == 2
    shapes = {r["vowel"]: [*map(float, [*r.values()][2:])] for r in rows(tmp_path / "shapes.csv")}
    phonemes = {p.name: p.position for p in load_robot(tmp_path / "robot").phonemes}
    assert phonemes.keys() == shapes.keys()
    assert phonemes["u"] == pytest.approx(shapes["u"], abs=1e-3)
    check_replaceable(tmp_path)


def test_a_woman_learns_vowels_with_her_own_tract(tmp_path):
    goal_babble.main(tmp_path, voice="woman")
    vowels = {row["vowel"]: row for row in rows(tmp_path / "vowels.csv")}
    assert all(row["nearest"] == vowel for vowel, row in vowels.items())
    assert int(vowels["i"]["f2"]) > 1.1 * preset_formants_hz(TractSpec("maeda"))[3, 1]
    assert load_robot(tmp_path / "robot").voice == VOICES["woman"]
    with pytest.raises(LalloError, match="one speaker"):
        goal_babble.main(tmp_path, tract="vtl", voice="child")


def test_the_command_keeps_a_robot_that_it_did_not_make(tmp_path):
    save_robot(newborn(), tmp_path / "robot")
    (tmp_path / "finished").mkdir()
    with pytest.raises(LalloError, match="not made by goal babbling"):
        goal_babble.main(tmp_path)


def test_labels_cannot_escape_the_folder_and_silent_files_are_named(tmp_path, capsys):
    corners, lines = CORNERS, ["file,speaker,label"]
    for number, label in enumerate(["../i", "$a$\\x", "./.i"] * 2):
        position = 0.8 * corners[number % 3] + 0.02 * number
        write_wav(tmp_path / f"{number}.wav", static.sounds(position)[0])
        lines.append(f"{number}.wav,speaker,{label}")
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("\n".join(lines))
    goal_babble.main(tmp_path / "out", ambient=[manifest], max_iterations=3)
    assert len({path.name.lower() for path in (tmp_path / "out").glob("*.wav")}) == 3
    write_wav(tmp_path / "silent.wav", np.zeros(8000, np.float32))
    manifest.write_text("\n".join([*lines, "silent.wav,speaker,../i"]))
    with pytest.raises(LalloError, match="without 1 of the recordings"):
        goal_babble.main(tmp_path / "rest", ambient=[manifest], max_iterations=3)
    assert "silent.wav has no vowel" in capsys.readouterr().err
    assert rows(tmp_path / "rest" / "shapes.csv") == rows(tmp_path / "out" / "shapes.csv")


def test_peoples_vowels_are_learned_without_a_caregiver(data, monkeypatch):
    monkeypatch.setattr(goal_people, "ITERATIONS_AMONG_PEOPLE", 30)
    manifest = data / "speech" / "hillenbrand" / "manifest.csv"
    _, (_, speakers, right, *_) = goal_people.judged_vowels(manifest, trials=1, seed=0)
    assert speakers == 45
    assert right >= 8


def test_live_babbling_through_a_noisy_microphone_teaches_the_robot():
    rng, robot = np.random.default_rng(0), newborn()
    babbler, lessons = GoalBabbler(robot, rng), []
    assert babbler.hear(np.ones(8000, np.float32)) == ()  # it has said nothing yet
    for _ in range(3):  # a dead microphone at first
        babbler.propose()
        assert babbler.hear(np.zeros(0, np.float32)) == ()
    while len(babbler.reached) < 8 and babbler.sounds < 200:
        audio = np.pad(synthesize(babbler.propose()), 2000)
        lessons += babbler.hear((audio + rng.normal(0, 0.001, len(audio))).astype(np.float32))
    assert len(babbler.reached) == 8
    taught = learn(robot, lessons)
    positions = vowel_takes(taught.lexicon)[1]
    assert len(positions) == len(lessons)
    f1, f2 = static.formants(positions)[:, :2].T
    assert np.ptp(f1) > 200
    assert np.ptp(f2) > 600
