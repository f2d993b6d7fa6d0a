"""The turns of free play: the robot says back what it hears, and speaks first when left alone."""

import math
from collections.abc import Callable
from dataclasses import replace

from lallo.game.inputs import GameInputs, Script
from lallo.game.play import Play
from lallo.game.replies import JITTER_S
from lallo.game.schedule import Trial
from lallo.game.speaker_model import SpeakerModel
from lallo.game.speaking import window
from lallo.game.study import Study
from lallo.game.study_turns import RobotImitates
from lallo.game.turn import Verdict
from lallo.learning.percept import LIKELY
from lallo.msgs.game import Cue, Phase, Reward, Room
from lallo.msgs.speech import Speak
from lallo.msgs.turn import PlayedTurn

_STALE_S = 1.0
_REWARD_S = 10.0
_IN_COMPANY_S, _ALONE_S = 10.0, 40.0
"""The silence before an invitation. Each one that goes unanswered adds as much again."""
_MOST_UNANSWERED = 2
_SEEN_WITHIN_S, _HEARD_WITHIN_S = 5.0, 30.0
_BABBLE_EVERY = 3


class FreeTurns:
    """Chooses each turn, by how long it has been quiet and whether anyone is there."""

    def __init__(self, inputs: GameInputs) -> None:
        self._inputs = inputs
        self._turns = self._invitations = self._unanswered = 0
        self._last_turn_s, self._spoken_to_s = math.inf, -math.inf
        self._had_company = self._timed_out = False

    def next_play(self, study: Study, room: Room) -> Play:
        self._last_turn_s = min(self._last_turn_s, self._inputs.now_s)
        number, self._turns = self._turns, self._turns + 1
        if self._timed_out:
            self._timed_out, self._invitations = False, self._invitations + 1
            return Invitation(self._inputs, study, room, number, self._invitations)
        return SayingBack(self._inputs, study, room, number, self._is_time_to_invite)

    def note(self, played: PlayedTurn) -> None:
        turn = played.turn
        self._timed_out = turn.verdict.outcome == "silent"
        if not turn.attempts:
            return
        self._last_turn_s = self._inputs.now_s
        if turn.rules.hears_itself:
            self._unanswered = min(self._unanswered + 1, _MOST_UNANSWERED)
        else:
            self._unanswered, self._spoken_to_s = 0, self._inputs.now_s

    def _is_time_to_invite(self) -> bool:
        now_s = self._inputs.now_s
        is_seen = now_s - self._inputs.face_seen_s < _SEEN_WITHIN_S
        has_company = is_seen or now_s - self._spoken_to_s < _HEARD_WITHIN_S
        if has_company and not self._had_company:
            self._unanswered = 0
        self._had_company = has_company
        silence_s = (_IN_COMPANY_S if has_company else _ALONE_S) * (1 + self._unanswered)
        return now_s > self._last_turn_s + silence_s


class Invitation(Play):
    """The robot says something that it knows, or now and then babbles."""

    def __init__(
        self, inputs: GameInputs, study: Study, room: Room, number: int, count: int
    ) -> None:
        super().__init__(inputs, study, room, SpeakerModel(), Trial(0, "invite").turn("", number))
        self._babbles = count % _BABBLE_EVERY == 0

    def _play(self) -> Script[None]:
        yield self._cue("robot")
        yield from self._say(Speak(0, "babble" if self._babbles else "prompt", "", self._seed()))
        self._keep_signals()
        self.turn = replace(self.turn, verdict=Verdict("accepted", "the robot spoke first"))


class SayingBack(RobotImitates):
    """A visitor waits for no cue, and may go on talking instead of giving a reward."""

    def __init__(
        self, inputs: GameInputs, study: Study, room: Room, number: int, is_late: Callable[[], bool]
    ) -> None:
        super().__init__(inputs, study, room, SpeakerModel(), Trial(0, "play").turn("", number))
        self._is_late = is_late

    def _pass_over_earlier_sounds(self) -> None:
        """Speech that has only just ended is still answered."""
        spoken = [one.heard.utterance for one in self._inputs.heard if len(one.heard.track)]
        if spoken and self._inputs.audio_end_s - spoken[-1].end_s < _STALE_S:
            self._began_s = min(self._began_s, spoken[-1].start_s - JITTER_S)

    def _expects_word(self) -> bool:
        return True

    def _asks_for_reward(self) -> bool:
        return self.turn.is_word

    def _listen(self) -> Script[None]:
        yield self._cue("caregiver")
        yield from self._take_reply(self._is_late)

    def _await_reward(self, attempt: int) -> Script[Reward | None]:
        yield self._cue("reward", attempt)
        yield from self._inputs.wait(
            lambda: self._given(attempt) or self._is_spoken_to(), _REWARD_S
        )
        if self._is_spoken_to():
            return self._given(attempt)
        return (yield from self._await_name(attempt))

    def _is_spoken_to(self) -> bool:
        """Since the robot's own voice left the room."""
        quiet_s = window(self._room, self._spoken[-1])[1]
        heard = (understood.heard for understood in self._inputs.heard)
        return any(one.utterance.start_s > quiet_s and len(one.track) for one in heard)

    def _cue(self, phase: Phase, attempt: int = 0) -> Cue:
        """The card shows the word that the robot recognised, if it has a name."""
        is_known = self.turn.confidence >= LIKELY and not self.turn.label.startswith("#")
        return replace(super()._cue(phase, attempt), card=self.turn.label if is_known else "")
