"""Random histories of a study. After every step its views agree, and the forgotten are gone."""

import csv
import json
import os
import random
import re
import shutil
import wave
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count

import parselmouth
import pytest
from parselmouth.praat import call

from lallo.arrays import RATE_HZ
from lallo.game.history import amended, played
from lallo.records.access import reading
from lallo.records.corrections import correct
from lallo.records.erasure import forget, undo
from lallo.records.export import export
from lallo.records.participant_log import ParticipantLog, turn_stem
from lallo.records.replay import replay
from lallo.records.robots import load_robot
from lallo.records.study_folder import StudyFolder
from lallo.report.cohorts import cohorts_of
from lallo.report.session_report import write_report

# No pseudonym is part of another, and each is too long to turn up in a recording by chance.
PEOPLE = ("child11", "child12", "woman13", "woman14", "woman15", "child16", "child17", "woman18")
HELD_OUT = "woman13"
STEPS = ("session", "rename", "correct", "undo", "forget", "report", "export")


class Killed(BaseException):
    pass


@contextmanager
def killed_after(changes):
    """From that change to the disk onwards every change fails, so nothing is cleared up."""
    made = count()

    def dying(function):
        def change(*arguments, **options):
            if next(made) >= changes:
                raise Killed
            return function(*arguments, **options)

        return change

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, dying(getattr(os, name)))
        yield


class History:
    def __init__(self, study, rng, play):
        self.study, self.rng, self._play = study, rng, play
        self.to_come, self.forgotten = list(PEOPLE), set()
        self.secrets = {person: {person} for person in PEOPLE}
        """Each person's pseudonym, the names typed for them, and stretches of their recordings."""
        self._numbers = count()

    def new_path(self):
        return self.study.parent / f"copy{next(self._numbers)}"

    def present(self):
        folders = self.study.glob("participants/*/log.jsonl")
        return sorted({log.parent.name for log in folders} - self.forgotten)

    def typed_name(self, person):
        self.secrets[person].add(name := f"Typed{next(self._numbers):03d}")
        return name

    def session(self, renaming=False):
        is_new = self.to_come and (len(self.present()) < 2 or self.rng.random() < 0.6)
        person = self.to_come.pop(0) if is_new else self.rng.choice(self.present())
        log = self.study / "participants" / person / "log.jsonl"
        turns = log.read_bytes().count(b'"turn":{') if log.exists() else 0
        called = self.typed_name(person) if self.rng.random() < 0.5 else ""
        turns += self.rng.randint(1, 3)
        with self._play(self.study, person, turns, called=called) as world:
            sounds = load_robot(StudyFolder(self.study).home(person) / "robot").lexicon.entries
            if renaming and sounds:
                old = self.rng.choice(sounds).label
                world.command("recorder", ["name", old, self.typed_name(person)])

    def rename(self):
        self.session(renaming=True)

    def export(self):
        with reading(self.study) as folder:
            export(folder, out := self.new_path())
        return out

    def report(self):
        with reading(self.study) as folder:
            write_report(folder, self.study / "report.html")

    def correct(self):
        if files := sorted(self.export().rglob("*.TextGrid")):
            file = self.rng.choice(files)
            grid = parselmouth.read(str(file))
            edits = (2, self.typed_name(file.parent.name)), (2, ""), (3, "rejected")
            tier, text = self.rng.choices(edits, (3, 1, 1))[0]
            call(grid, "Set interval text", tier, 1, text)
            grid.save(str(file))
            correct(self.study, [file])

    def undo(self):
        with reading(self.study) as folder:
            turns = [turn for log in folder.logs.values() for turn in amended(log.entries)]
        if turns:
            turn = self.rng.choice(turns)
            undo(self.study, turn.participant, turn.number)

    def forget(self):
        if len(self.present()) > 1:
            person = self.rng.choice(self.present())
            home = self.study / "participants" / person
            self.secrets[person].update(voice_in(home))
            try:
                forget(self.study, person)
            finally:
                if (home / "forgetting").exists() or not (home / "log.jsonl").exists():
                    self.forgotten.add(person)


def voice_in(home):
    """From the middle of each reply, the bytes that any copy or clip of it would hold."""
    for turn in played(ParticipantLog(home).entries):
        if turn.game != "babble" and turn.reply.end_s:
            with wave.open(str(turn_stem(home, turn.number).with_suffix(".wav"))) as file:
                file.setpos(round((turn.reply.start_s + turn.reply.end_s) / 2 * RATE_HZ))
                yield file.readframes(32)


def check(history):
    """On a copy, so that the next step meets whatever the last one left unfinished."""
    study, out = shutil.copytree(history.study, history.new_path()), history.new_path()
    with reading(study) as folder:
        export(folder, out)
    with (out / "turns.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    lessons = Counter(row["lesson"] for row in rows if row["lesson"])
    assert len(rows) == sum(len(played(log.entries)) for log in folder.logs.values())
    assert sum(cohort.rewarded for cohort in cohorts_of(folder)) == lessons["rewarded"]

    homes = [folder.home(owner) / "robot" for owner in folder.robot_owners if rows]
    robots = [load_robot(home) for home in homes]
    assert sum(robot.lessons for robot in robots) == lessons.total()
    rewards = sum(sound.count for robot in robots for sound in robot.lexicon.entries)
    assert rewards == lessons["rewarded"]

    if (study / "report.html").exists():
        page = (study / "report.html").read_text("utf-8")
        assert sum(map(int, re.findall(r"<b>(\d+)</b>turns? played", page))) == len(rows)
        assert sum(map(int, re.findall(r"<b>(\d+)</b>rewarded", page))) == rewards
        assert sum(map(int, re.findall(r"had (\d+) lessons?", page))) == lessons.total()
        for sound in (sound for robot in robots for sound in robot.lexicon.entries):
            assert f">{sound.label}</span> ({sound.count})" in page

    paths = [*study.rglob("*"), *out.rglob("*")]
    assert not [path for path in paths if path.suffix == ".part"]
    everything = json.dumps([str(path) for path in paths]).encode()
    everything += b"".join(path.read_bytes() for path in paths if path.is_file())
    secrets = (secret for person in history.forgotten for secret in history.secrets[person])
    assert [s for s in secrets if (s.encode() if isinstance(s, str) else s) in everything] == []
    return folder


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 40))]
)
def test_report_export_and_robot_agree_and_the_forgotten_are_gone(tmp_path, create, session, seed):
    rng = random.Random(seed)
    design = {
        "robot": "fresh" if seed % 3 == 2 else "accumulates",
        "held_out": [HELD_OUT],
        "inventory": ["i", "a"],
        "timing": {"room_s": 0, "rest_s": 0},
    }
    history = History(create(tmp_path / "study", **design).path, rng, session)
    history.rename()
    history.session()
    for step in rng.sample(STEPS * 2, 2 * len(STEPS)):
        is_interrupted = rng.random() < 0.4
        print(step, "interrupted" * is_interrupted)
        with killed_after(rng.randrange(12) if is_interrupted else float("inf")):
            getattr(history, step)()
        check(history)
    history.forget()
    history.report()
    assert history.forgotten
    assert [decision for decision in replay(check(history)) if not decision.same] == []
