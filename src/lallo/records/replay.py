"""Makes a session's decisions again from its record, with no robot, YARP or waiting."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lallo.game.history import LogEntry, amended, played
from lallo.game.judge import judge_turn
from lallo.game.measures import measure
from lallo.game.schedule import next_trial, seed_for, trial_at
from lallo.game.speaker_model import SpeakerModel
from lallo.game.study import Judging
from lallo.game.turn import Take, Turn
from lallo.ipa import normalise
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, imitate, with_lips
from lallo.records.curriculum import Curriculum
from lallo.records.participant_log import ParticipantLog
from lallo.records.robots import are_alike, load_robot, robot_bytes, robot_from_bytes
from lallo.records.study_folder import FORGOTTEN, StudyFolder
from lallo.records.training_jobs import present_robot, run_job

_ROBOTS_KEPT = 16
_SAME_POSITION = 0.01


@dataclass(frozen=True)
class Decision:
    participant: str
    turn: int | None
    decision: str
    """trial, verdict, label, imitation or robot."""
    recorded: str
    replayed: str

    @property
    def same(self) -> bool:
        return self.recorded == self.replayed


def replay(folder: StudyFolder, rules: Judging | None = None) -> Iterator[Decision]:
    """With other `rules`, each verdict is made again, while the earlier turns stay as logged."""
    if not folder.has_begun:
        return
    robots = _Robots(folder)
    so_far: dict[str, list[LogEntry]] = {participant: [] for participant in folder.logs}
    # An amendment may come while a turn is under way, so the turn's robot is of any of these.
    since_last_turn: list[Curriculum] = []
    lines = [(entry.serial, entry, log) for log in folder.logs.values() for entry in log.entries]
    for _, entry, log in sorted(lines, key=lambda line: line[0]):
        so_far[log.participant].append(entry)
        if turn := entry.turn:
            robot = next((robots.at(c) for c in since_last_turn if c.key == turn.robot), None)
            for decision in _decisions(folder, log, turn, robot, rules or folder.study.judging):
                yield Decision(log.participant, turn.number, *decision)
            del since_last_turn[:-1]
            since_last_turn[0].add(turn)
        elif not entry.room:  # each participant's turns follow a run entry of theirs
            since_last_turn.append(Curriculum(folder, log.participant, so_far))
    for participant in folder.robot_owners:
        curriculum = Curriculum(folder, participant)
        same = are_alike(present_robot(curriculum), robots.at(curriculum))
        yield Decision(participant, None, "robot", "same", "same" if same else "another")


def _decisions(
    folder: StudyFolder, log: ParticipantLog, turn: Turn, robot: Robot | None, rules: Judging
) -> Iterator[tuple[str, str, str]]:
    """`robot` is None where the one that played had learned from someone since forgotten."""
    before = log.entries[: turn.entries]
    trial = trial_at(folder.study, log.participant, next_trial(played(before)))
    yield (
        "trial",
        f"{turn.game} {normalise(turn.card)}".strip(),
        f"{trial.game} {trial.card}".strip(),
    )
    if turn.rules.hears_itself or turn.verdict.outcome in ("silent", "skipped"):
        return
    known = SpeakerModel.of(amended(before))
    take = log.take(turn.number) if log.has_audio else Take()
    again = turn
    for utterance in take.heard:
        measures = measure(take.audio, turn.reply.start_s, turn.reply.end_s, known.ceiling_hz)
        again = replace(turn, reply=replace(turn.reply, measures=measures))
        if robot is None:
            continue
        seen = robot.vision_motor.estimate(take.lips.between(*utterance.frames.time_s[[0, -1]]))
        track = with_lips(robot, hear_track(robot, utterance), seen)
        percept = robot.recogniser.recognise(track)
        if turn.label != FORGOTTEN:
            yield "label", normalise(turn.label), normalise(percept.label)
        again = replace(again, label=percept.label)
        for attempt, said in enumerate(take.said if turn.rules.imitator == "robot" else ()):
            seed = seed_for(folder.study, log.participant, turn.number, attempt)
            anew = imitate(robot, track, attempt, np.random.default_rng(seed)).positions
            steps = min(len(anew), len(said))
            apart = float(np.abs(anew[:steps] - said.positions[:steps]).max())
            yield "imitation", "same", "same" if apart < _SAME_POSITION else f"{apart:.2f} away"
    recorded, replayed = turn.verdict, judge_turn(again, known, rules)
    yield (
        "verdict",
        f"{recorded.outcome}: {recorded.reason}",
        f"{replayed.outcome}: {replayed.reason}",
    )


class _Robots:
    """Learns each version anew from the starting robot. It trusts no checkpoint."""

    def __init__(self, folder: StudyFolder) -> None:
        self._start = robot_bytes(load_robot(folder.start))
        self._recent: OrderedDict[str, bytes] = OrderedDict()

    def at(self, curriculum: Curriculum) -> Robot:
        steps = curriculum.steps
        done = next((n for n in reversed(range(len(steps))) if steps[n].key in self._recent), 0)
        robot = self._recent.get(steps[done].key, self._start)
        for step in range(done, len(steps) - 1):
            job = curriculum.job_between(robot, step, step + 1)
            robot = self._recent[job.key] = run_job(job)
            if len(self._recent) > _ROBOTS_KEPT:
                self._recent.popitem(last=False)
        return robot_from_bytes(robot)
