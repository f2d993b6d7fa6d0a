from collections import Counter
from itertools import islice

import pytest

from lallo.errors import LalloError
from lallo.game.schedule import Trial, next_trial, schedule, trial_count
from lallo.game.study import Study
from lallo.records.study_file import read_study

STUDY = 'robot = "fresh"\ninventory = ["a", "ɛ"]\n[[block]]\ngames = ["test"]\nturns = 4\n'


def trials(study, participant, count=None):
    return list(islice(schedule(study, participant), count or trial_count(study)))


def test_cards_are_balanced_and_shuffled_anew_for_each_participant():
    study = Study(robot="fresh")
    first, second = trials(study, "P01"), trials(study, "P02")
    assert first == trials(study, "P01") != second
    assert Counter(t.card for t in first if t.game == "test") == dict.fromkeys("ieaou", 4)


def test_a_longer_session_repeats_no_practice_or_calibration():
    later = trials(Study(robot="fresh"), "P01", 300)[5:]
    assert not any(trial.practice or trial.game == "calibrate" for trial in later)


def test_a_held_out_participant_only_tests():
    own = trials(Study(robot="accumulates", held_out=("P09",)), "P09")
    assert all(trial.game == "test" or trial.practice for trial in own)


def test_silence_gets_one_repeat_and_is_then_skipped():
    silent = [Trial(4, "imitate_robot").turn("P", number) for number in range(2)]
    assert [next_trial(silent[:count]) for count in (1, 2)] == [4, 5]


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + STUDY,
        STUDY.replace("\n", "\r\n"),
        STUDY.replace('robot = "fresh"', 'Robot = "Fresh "').replace("block", "Block"),
        STUDY.replace("4", '"4"  # four'),
    ],
)
def test_a_study_file_as_typed_equals_the_clean_one(tmp_path, typed):
    (tmp_path / "clean.toml").write_bytes(STUDY.encode())
    (tmp_path / "typed.toml").write_bytes(typed.encode())
    assert read_study(tmp_path / "typed.toml") == read_study(tmp_path / "clean.toml")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"fresh"', '"new"', "'robot' is 'new'.*'fresh' or 'accumulates'"),
        ('robot = "fresh"', "", "'robot' is missing.*fresh, accumulates"),
        ("robot =", "robots =", "'robots' is not a key.*robot, name"),
        ('"test"', '"tests"', r"'block\[1\].games\[1\]' is 'tests'.*'imitate_robot'"),
        ("turns = 4", "turn = 4", r"'block\[1\].turn' is not a key.*games, turns"),
        ("turns = 4", "turns = 0", r"'block\[1\].turns' is 0.*greater than or equal to 1"),
        ('["a", "ɛ"]', '"a ɛ"', "'inventory' is 'a ɛ'. Give a list"),
        ('"a", "ɛ"', '" ", "ɛ"', r"'inventory\[1\]' is ' '.*cannot be a phoneme's name"),
        ('"a", "ɛ"', '"a, ɛ"', "its own quotes"),
        ("[[block]]", "[block]", r"\[\[block\]\] sections"),
        ('"fresh"', "“fresh”", "line 1.*straight quotes"),
        ("turns = 4", "turns = 4\n[timing]\nreply_s = nan", "'timing.reply_s'"),
    ],
)
def test_a_mistake_is_named_with_its_key_and_the_allowed_values(tmp_path, old, new, said):
    (tmp_path / "study.toml").write_bytes(STUDY.replace(old, new).encode())
    with pytest.raises(LalloError, match=said):
        read_study(tmp_path / "study.toml")
