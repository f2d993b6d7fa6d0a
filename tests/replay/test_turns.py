import pytest

from lallo.errors import LalloError
from lallo.experiments.turn_taking import awkward_session, first_words, play
from lallo.game.history import amended, played
from lallo.game.study import Study
from lallo.msgs.game import Amendment, Command, Reward
from lallo.msgs.speech import Speaking
from lallo.msgs.turn import PlayedTurn
from lallo.nodes.graph import application
from lallo.records.replay import replay
from lallo.records.robots import load_robot, save_robot
from lallo.records.study_folder import StudyFolder
from lallo.wire.in_process import InProcess

CARDS = {"block": [{"games": ["imitate_caregiver"], "turns": 4}]}


def entries(path):
    return StudyFolder(path).log("man1").entries


def reach(world, phase, turn):
    cue = lambda: world.monitor.cue  # noqa: E731
    assert world.run(lambda: (cue().phase, cue().turn) == (phase, turn), 60)


def test_a_newborn_learns_five_vowels_in_five_minutes(babbled):
    taught_s, named = first_words(babbled, "woman4", seed=4)
    assert taught_s < 300
    assert sum(named) >= 0.9 * len(named)


@pytest.mark.parametrize("recorded", [False, True])
def test_an_awkward_caregiver_is_told_from_an_attentive_one(babbled, recorded, request):
    if recorded:
        manifest = request.getfixturevalue("data") / "speech" / "hillenbrand" / "manifest.csv"
        judged = awkward_session(babbled, "m13", 70, 4, manifest)
    else:
        judged = awkward_session(babbled, "man4", 100, seed=4)
    true, others = ([j.accepted for j in judged if j.faithful == kind] for kind in (True, False))
    assert sum(true) >= 0.9 * len(true) > 40
    assert sum(others) <= 0.1 * len(others) > 1
    assert not any(j.own_voice_learned for j in judged)


@pytest.mark.parametrize(("delay_s", "room_s"), [(0.06, 1), (5.0, 1), (1.0, 0)])
def test_its_own_voice_is_never_a_reply_however_late_it_comes(babbled, delay_s, room_s):
    """The stock player holds sound for 5 s. Uncalibrated, only the waveform gives it away."""
    block = {"games": ["imitate_robot"], "turns": 4}
    design = {"robot": "fresh", "calibration": [], "timing": {"room_s": room_s}, "block": [block]}
    body = {"awkward": 1, "habits": ["silent"], "fps": 0, "room": {"delay_s": delay_s}}
    judged = play(Study.model_validate(design), babbled, "man1", 4, **body)
    assert len(judged) == 4
    assert not any(j.accepted for j in judged)


def test_a_reward_counts_only_for_the_turn_that_it_names(tmp_path, playing):
    with playing(tmp_path, design=CARDS | {"attempts": 1}, fps=0) as world:
        reach(world, "reward", 1)
        world.send(Reward("man1", 0, 0, True, "late", "key"))
        with pytest.raises(LalloError, match="not waiting"):
            world.command("conductor", ["reward", "0", "yes"])
        world.command("conductor", ["reward", "1", "yes", "mine"])
        world.send(Reward("man1", 1, 0, True, "twice", "key"))
        assert world.finish()
    turns = played(entries(tmp_path))
    assert (turns[1].name, turns[1].reward_source) == ("mine", "rpc")
    assert not {"late", "twice"} & {turn.name for turn in turns}


def test_pause_repeat_skip_and_stop(tmp_path, playing):
    with playing(tmp_path, design=CARDS, fps=0) as world:
        reach(world, "caregiver", 0)
        world.send(Command("pause"))
        spoken = world.tap(Speaking)
        world.run(limit_s=10)
        assert (world.monitor.cue.phase, spoken) == ("paused", [])
        world.send(Command("resume"))
        reach(world, "reward", 0)
        world.send(Command("repeat"))
        reach(world, "caregiver", 0)
        reach(world, "caregiver", 1)
        world.send(Command("skip"))
        reach(world, "caregiver", 2)
        world.send(Command("stop"))
        assert world.finish()
    turns = played(entries(tmp_path))
    assert [(t.number, t.trial, t.verdict.outcome) for t in turns] == [
        (0, 0, "accepted"),
        (1, 1, "skipped"),
    ]
    assert all(decision.same for decision in replay(StudyFolder(tmp_path)))


def test_a_restarted_conductor_stays_paused(tmp_path, playing):
    with playing(tmp_path, design=CARDS, fps=0) as world:
        reach(world, "caregiver", 1)
        world.send(Command("pause"))
        world.run(limit_s=1)
        conductor = world.nodes["conductor"]
        conductor.__init__(conductor.settings)
        world.run(limit_s=1)
        world.send(world.monitor.progress)  # as the latched port does for a new reader
        spoken = world.tap(Speaking)
        world.run(limit_s=10)
        assert (world.monitor.cue.phase, spoken) == ("paused", [])
        world.send(Command("resume"))
        assert world.finish()


def test_a_robot_that_does_not_speak_pauses_the_game(tmp_path, playing):
    with playing(tmp_path, fps=0) as world:
        world.nodes["synthesizer"].receive = lambda *_: ()
        world.run(limit_s=30)
        assert "does not speak" in world.monitor.cue.note


def test_live_undo_and_naming_reach_the_robot_and_replay(tmp_path, playing):
    with playing(tmp_path, design=CARDS, fps=0) as world:
        reach(world, "caregiver", 2)
        undone = world.monitor.progress.recent[0].name
        world.send(Amendment("undo", "man1", 0))
        reach(world, "rest", 2)
        old = world.monitor.progress.recent[-1].name
        with pytest.raises(LalloError, match="unknown"):
            world.command("recorder", ["name", "unknown", "other"])
        world.command("recorder", ["name", old, "renamed"])
        assert world.finish()
    names = {phoneme.name for phoneme in load_robot(tmp_path / "robot").phonemes}
    assert "renamed" in names
    assert not {undone, old} & names
    assert [turn.number for turn in amended(entries(tmp_path))] == [1, 2, 3]
    assert all(decision.same for decision in replay(StudyFolder(tmp_path)))


def test_goal_babbling_fills_the_motor_cluster_through_the_ports(tmp_path, playing):
    design = {"babbling": "goal", "block": [{"games": ["babble"], "turns": 60}]}
    with playing(tmp_path, design=design, fps=0) as world:
        assert world.finish()
    kept = [turn for turn in amended(entries(tmp_path)) if turn.reward_source == "goal"]
    assert load_robot(tmp_path / "robot").lexicon.rewards == len(kept) >= 3


def test_free_play_answers_and_keeps_nothing(tmp_path, babbled, monkeypatch):
    save_robot(babbled, tmp_path / "robot")
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.chdir(tmp_path)
    options = {"recorder": {"robot": "robot"}, "icub_sim": {"fps": 0}}
    with InProcess(application("sim", options)) as world:
        turns = world.tap(PlayedTurn)
        assert world.run(lambda: sum(played.turn.attempts for played in turns) >= 3, 60)
    assert sorted(tmp_path.rglob("*")) == before
