"""Caregivers' clips, each imitated by the robot before the study and after it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.game.turn import Turn
from lallo.hearing.endpoints import Utterance
from lallo.learning.robot import Robot
from lallo.learning.saying_back import say_back_all
from lallo.records.outcomes import Outcome, target_of
from lallo.records.study_folder import StudyFolder
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import concatenate

MOST_CLIPS = 16
_MARGIN_S = 0.15


@dataclass(frozen=True)
class Imitation:
    outcome: Outcome
    sounds: dict[str, Array]
    """caregiver, before and after."""


def imitations(
    folder: StudyFolder, outcomes: Sequence[Outcome], before: Robot, after: Robot
) -> list[Imitation]:
    usable = [
        outcome
        for outcome in outcomes
        if not outcome.undone
        and not outcome.turn.rules.hears_itself
        and outcome.turn.verdict.outcome == "accepted"
        and folder.log(outcome.turn.participant).has_audio
    ]
    found = []
    for outcome in sample(usable, np.random.default_rng(folder.study.seed)):
        clip, sound = _clip(folder, outcome.turn)
        sounds = {"caregiver": clip}
        for when, robot in (("before", before), ("after", after)):
            if said := list(say_back_all(robot, [sound], robot.voice)):
                sounds[when] = synthesize(concatenate(said), robot.voice)
        found.append(Imitation(outcome, sounds))
    return found


def sample(outcomes: Sequence[Outcome], rng: np.random.Generator) -> list[Outcome]:
    """One turn for each target, drawn at random and spread over the speakers.

    Tests come first, since the robot never learned from them. Whether any other turn was learned
    from must play no part: those that were not are the ones whose imitation was refused.
    """
    shuffled = [outcomes[index] for index in rng.permutation(len(outcomes))]
    targets = list(dict.fromkeys(target_of(outcome.turn) for outcome in shuffled))
    chosen, heard_from = [], Counter[str]()
    for target in sorted([target for target in targets if target][:MOST_CLIPS] or targets):
        outcome = min(
            (outcome for outcome in shuffled if target_of(outcome.turn) == target),
            key=lambda o: (
                o.turn.practice,
                not o.turn.rules.is_scored,
                heard_from[o.turn.participant],
            ),
        )
        heard_from[outcome.turn.participant] += 1
        chosen.append(outcome)
    return chosen


def _clip(folder: StudyFolder, turn: Turn) -> tuple[Array, Utterance]:
    reply, audio = turn.reply, folder.log(turn.participant).take(turn.number).audio
    from_s = max(0.0, reply.start_s - _MARGIN_S)
    clip = audio[round(from_s * RATE_HZ) : round((reply.end_s + _MARGIN_S) * RATE_HZ)]
    return clip, Utterance.within(clip, reply.start_s - from_s, reply.end_s - from_s)
