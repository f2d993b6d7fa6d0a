"""A study's turns: the robot babbles, the caregiver imitates it, or it imitates them."""

from dataclasses import replace

from lallo import ipa
from lallo.game.inputs import Script
from lallo.game.play import Play
from lallo.game.replies import JITTER_S
from lallo.game.speaking import window
from lallo.game.study import face_of
from lallo.game.turn import Reply, Verdict
from lallo.hearing.endpoints import LONGEST_S
from lallo.learning.presets import parts_of
from lallo.msgs.game import Reward
from lallo.msgs.speech import Imitate, Speak

_MORE_SPEECH_S = 0.25
_PAGE_LAG_S = 1.0
_TYPING_S, _LONGEST_TYPING_S = 2.0, 30.0


class Babbling(Play):
    def _play(self) -> Script[None]:
        yield self._cue("robot")
        goal = self._study.babbling == "goal"
        yield from self._say(Speak(0, "goal" if goal else "babble", "", self._seed()))
        yield from self._inputs.wait(lambda: not self._inputs.sounding, LONGEST_S)
        start_s, end_s = window(self._room, self._spoken[0])
        sounds = [understood.heard.utterance for understood in self._inputs.heard]
        if not self._room.hears_itself or not sounds:
            verdict = Verdict("silent", "the microphone did not hear the robot")
        elif sounds[0].start_s < start_s - JITTER_S or sounds[-1].end_s > end_s + JITTER_S:
            verdict = Verdict("rejected", "another sound overlapped the robot's")
        else:
            verdict = Verdict("accepted", "the robot heard itself")
        self._keep_signals()
        start_s, end_s = self.turn.robot_start_s, self.turn.robot_end_s - self._room.tail_s
        self.turn = replace(self.turn, verdict=verdict, reply=Reply(start_s, end_s))


class CaregiverImitates(Play):
    def _play(self) -> Script[None]:
        yield self._cue("robot")
        yield from self._say(
            Speak(0, "corner" if self.turn.card else "prompt", self.turn.card, self._seed())
        )
        yield from self._listen()
        if self._reply is not None:
            # Nobody waits for an answer here, so there is time to see whether the talk goes on.
            yield from self._inputs.pause(_MORE_SPEECH_S)
            yield from self._inputs.wait(lambda: not self._inputs.sounding, LONGEST_S)
            went_on = any(len(later.heard.track) for later in self._inputs.heard)
            self.turn = replace(self.turn, reply=replace(self.turn.reply, went_on=went_on))
            self._judge()
        self._keep_signals()


class RobotImitates(Play):
    def _play(self) -> Script[None]:
        if parts_of(self._study.preset).says_anything_back:
            self.turn = replace(self.turn, is_word=self._expects_word())
        yield from self._example()
        yield from self._listen()
        if self._reply is not None:
            self._judge()
        if self._reply is None or self.turn.verdict.outcome == "rejected":
            self._keep_signals()
            return
        heard = self._reply.heard
        for attempt in range(self._study.attempts):
            yield self._cue("robot", attempt)
            yield from self._say(Imitate(0, heard.track, attempt, self._seed(attempt)))
            if attempt == 0:
                latency_s = self._spoken[0].time_s - heard.utterance.end_s
                self.turn = replace(self.turn, latency_s=latency_s)
                self._keep_signals()
            if not self._asks_for_reward():
                return
            reward = yield from self._await_reward(attempt)
            if reward is None:  # no answer is not a no, and leaves an earlier no standing
                return
            self._take_reward(reward)
            if reward.approved:
                return

    def _expects_word(self) -> bool:
        return ipa.is_word(self.turn.card)

    def _asks_for_reward(self) -> bool:
        return self.turn.rules.is_rewarded

    def _example(self) -> Script[None]:
        """The participant's page plays the card's sound. Nothing heard meanwhile is a reply."""
        inputs, study = self._inputs, self._study
        if (face := face_of(study.card, self.turn.card, study.language)) and face.sound_s:
            yield self._cue("example")
            yield from inputs.pause(face.sound_s + _PAGE_LAG_S)
            yield from inputs.wait(lambda: not inputs.sounding, LONGEST_S)
            self._pass_over_earlier_sounds()

    def _await_reward(self, attempt: int) -> Script[Reward | None]:
        yield self._cue("reward", attempt)
        yield from self._inputs.wait(lambda: self._given(attempt), self._study.timing.reward_s)
        return (yield from self._await_name(attempt))

    def _await_name(self, attempt: int) -> Script[Reward | None]:
        """A name that is being typed holds the turn, so that it is not cut short."""
        inputs = self._inputs

        def has_whole_name() -> bool:
            reward = self._given(attempt)
            needs_none = reward is not None and (bool(reward.name) or not reward.approved)
            return needs_none or inputs.now_s > inputs.named_s + _TYPING_S

        yield from inputs.wait(has_whole_name, _LONGEST_TYPING_S)
        return self._given(attempt)

    def _given(self, attempt: int) -> Reward | None:
        return self._inputs.reward_for(self.turn.participant, self.turn.number, attempt)

    def _take_reward(self, reward: Reward) -> None:
        turn, naming = self.turn, self._inputs.naming
        typed = naming.name if naming.is_for(turn.participant, turn.number) else ""
        self.turn = replace(
            turn,
            reward="yes" if reward.approved else "no",
            reward_source=reward.source,
            name=(reward.name or typed or turn.card) if reward.approved else "",
        )


PLAYS: dict[str, type[Play]] = {
    "nobody": Babbling,
    "caregiver": CaregiverImitates,
    "robot": RobotImitates,
}
"""By a game's imitator."""
