"""What the robot learns in free play: from a reward, from being imitated, and from repetition."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from lallo.arrays import Array
from lallo.game.turn import Turn
from lallo.learning.robot import Robot
from lallo.learning.track import MotorTrack
from lallo.learning.word_recogniser import distances
from lallo.msgs.turn import PlayedTurn
from lallo.voice.trajectory import Trajectory

IMITATED, REPEATED = "an imitation of the robot", "heard again and again"
"""A turn's reason, once the robot has noticed it."""

_UNNAMED = "#w"
_MOST_UNNAMED = 20
"""Beyond so many, only a reward adds a word."""
_LEAST_SNR_DB = 12.0
"""A sound with a lower SNR may be background speech, and is learned only by a reward."""
_IMITATED_WITHIN_S = 4.0
_IMITATION, _SAME_WORD = 0.36, 0.32
"""The largest `word_recogniser.distances` for an imitation, and for a repetition."""
_REPEATS, _MOST_KEPT = 3, 30
"""A sound becomes a word once it occurs this often among so many recent unknown sounds."""
_NAMING_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Noticed:
    turn: Turn
    """With the name of the word that it teaches, if any."""
    takes: tuple[Trajectory, ...] = ()
    """How the robot said it back."""
    was_called: str = ""
    """The unnamed word that now has this name."""


class Noticing:
    def __init__(self, longest_s: float) -> None:
        """Speech that lasts longer is conversation, and teaches nothing."""
        self._longest_s = longest_s
        self._invitation: PlayedTurn | None = None
        self._unknown: deque[Trajectory] = deque(maxlen=_MOST_KEPT)

    def notice(self, played: PlayedTurn, robot: Robot) -> Noticed:
        turn, said = played.turn, played.take.said
        if turn.rules.hears_itself:
            self._invitation = played
            return Noticed(turn)
        if not (said and turn.is_word and turn.reply.measures.duration_s <= self._longest_s):
            return Noticed(replace(turn, name=""))
        invitation, self._invitation = self._invitation, None
        known = robot.lexicon.likely_word(turn.label, turn.confidence)
        if turn.reward == "yes":
            names_it = (
                turn.name and known.startswith(_UNNAMED) and turn.confidence >= _NAMING_CONFIDENCE
            )
            named = replace(turn, name=turn.name or known or _new_name(robot))
            return Noticed(named, said[-1:], known if names_it else "")
        if turn.reward == "no" or turn.reply.snr_db < _LEAST_SNR_DB:
            return Noticed(turn)
        has_room = sum(word.startswith(_UNNAMED) for word in robot.lexicon.words) < _MOST_UNNAMED
        if invitation and _imitates(played, invitation, robot):
            own = robot.likely_word(MotorTrack.of(invitation.take.said[0]))
            if known in ("", own) and (own or has_room):
                return Noticed(_because(IMITATED, turn, own or _new_name(robot)), said[:1])
        if not known and has_room and (takes := self._repetitions(said[0], robot)):
            return Noticed(_because(REPEATED, turn, _new_name(robot)), takes)
        return Noticed(turn)

    def _repetitions(self, said: Trajectory, robot: Robot) -> tuple[Trajectory, ...]:
        """All the takes of this sound once there are enough. Until then it is remembered."""
        earlier = list(self._unknown)
        is_same = _distances(said, earlier, robot) < _SAME_WORD if earlier else np.zeros(0, bool)
        if is_same.sum() + 1 < _REPEATS:
            self._unknown.append(said)
            return ()
        self._unknown = deque((earlier[n] for n in np.flatnonzero(~is_same)), _MOST_KEPT)
        return *(earlier[n] for n in np.flatnonzero(is_same)), said


def _imitates(reply: PlayedTurn, invitation: PlayedTurn, robot: Robot) -> bool:
    began_s = reply.turn.time_s + reply.turn.reply.start_s
    ended_s = invitation.turn.time_s + invitation.turn.robot_end_s
    if began_s > ended_s + _IMITATED_WITHIN_S:
        return False
    return bool(_distances(reply.take.said[0], invitation.take.said, robot)[0] < _IMITATION)


def _distances(said: Trajectory, others: Sequence[Trajectory], robot: Robot) -> Array:
    return distances(MotorTrack.of(said), list(map(MotorTrack.of, others)), robot.forward)


def _new_name(robot: Robot) -> str:
    return next(name for n in count(1) if (name := f"{_UNNAMED}{n}") not in robot.lexicon.words)


def _because(reason: str, turn: Turn, name: str) -> Turn:
    return replace(turn, name=name, verdict=replace(turn.verdict, reason=reason))
