"""One turn of each game: speak, wait out the echo, cue, listen, judge, respond."""

from dataclasses import replace
from functools import partial

from lallo import ipa
from lallo.arrays import RATE_HZ
from lallo.game.acquaintance import Acquaintance
from lallo.game.judge import is_noise, judge_turn
from lallo.game.measures import measure
from lallo.game.replies import JITTER_S, examine, is_only_the_robot
from lallo.game.room import Room
from lallo.game.schedule import seed_for
from lallo.game.speaking import begin_speech, wait_out, window
from lallo.game.stage import Script, Stage
from lallo.game.study import Study, face_of
from lallo.game.takes import cut_take
from lallo.game.turn import PlayedTurn, Reply, Take, Turn, Verdict
from lallo.hearing.endpoints import LONGEST_S
from lallo.learning.presets import parts_of
from lallo.msgs.game import Cue, Phase, Reward
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Imitate, Speak, Speaking

_MORE_SPEECH_S = 0.25
_STALE_S = 1.0
_FREE_REWARD_S = 15.0
_PAGE_LAG_S = 1.0
_TYPING_S, _LONGEST_TYPING_S = 2.0, 30.0


class Play:
    """Plays one turn. `turn` is filled in as it goes, and `begun` stays as it was given."""

    def __init__(
        self, stage: Stage, study: Study, room: Room, known: Acquaintance, turn: Turn
    ) -> None:
        self._stage, self._study, self._room, self._known = stage, study, room, known
        self.begun = self.turn = turn
        self._take = Take()
        self._began_s = stage.tape_end_s
        self._spoken: list[Speaking] = []
        self._reply: Understood | None = None

    def script(self) -> Script[PlayedTurn]:
        stage = self._stage
        if not self.turn.participant and stage.heard:  # a visitor does not wait for a cue
            sound = stage.heard[-1].heard.utterance
            if stage.tape_end_s - sound.end_s < _STALE_S:
                self._began_s = min(self._began_s, sound.start_s - JITTER_S)
        else:
            stage.heard.clear()
        match self.turn.game:
            case "babble":
                yield from self._babble()
            case "calibrate" | "imitate_robot":
                yield from self._caregiver_imitates()
            case "imitate_caregiver" | "test":
                yield from self._robot_imitates()
        said = tuple(speech.trajectory for speech in self._spoken)
        return PlayedTurn(self.turn, replace(self._take, said=said))

    def _babble(self) -> Script[None]:
        yield self._cue("robot")
        goal = self._study.babbling == "goal"
        yield from self._say(Speak(0, "goal" if goal else "babble", "", self._seed()))
        yield from self._stage.wait(lambda: not self._stage.sounding, LONGEST_S)
        start_s, end_s = window(self._room, self._spoken[0])
        sounds = [understood.heard.utterance for understood in self._stage.heard]
        if not self._room.hears_itself or not sounds:
            verdict = Verdict("silent", "the microphone did not hear the robot")
        elif sounds[0].start_s < start_s - JITTER_S or sounds[-1].end_s > end_s + JITTER_S:
            verdict = Verdict("rejected", "another sound overlapped the robot's")
        else:
            verdict = Verdict("accepted", "the robot heard itself")
        self._keep_signals()
        start_s, end_s = self.turn.robot_start_s, self.turn.robot_end_s - self._room.tail_s
        self.turn = replace(self.turn, verdict=verdict, reply=Reply(start_s, end_s))

    def _caregiver_imitates(self) -> Script[None]:
        yield self._cue("robot")
        yield from self._say(
            Speak(0, "corner" if self.turn.card else "prompt", self.turn.card, self._seed())
        )
        yield from self._listen()
        if self._reply is not None:
            # Nobody waits for an answer here, so there is time to see whether the talk goes on.
            yield from self._stage.pause(_MORE_SPEECH_S)
            yield from self._stage.wait(lambda: not self._stage.sounding, LONGEST_S)
            went_on = any(len(later.heard.track) for later in self._stage.heard)
            self.turn = replace(self.turn, reply=replace(self.turn.reply, went_on=went_on))
            self._judge()
        self._keep_signals()

    def _robot_imitates(self) -> Script[None]:
        if parts_of(self._study.preset).says_anything_back:
            in_free_play = not self.turn.participant
            self.turn = replace(self.turn, is_word=in_free_play or ipa.is_word(self.turn.card))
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
            wish = Imitate(0, heard.track, attempt, self._seed(attempt))
            yield from self._say(wish)
            if attempt == 0:
                latency_s = self._spoken[0].time_s - heard.utterance.end_s
                self.turn = replace(self.turn, latency_s=latency_s)
                self._keep_signals()
            if self.turn.game == "test" or not (self.turn.participant or self.turn.is_word):
                return
            reward = yield from self._await_reward(attempt)
            if reward is None:  # no answer is not a no, and leaves an earlier no standing
                return
            self._take_reward(reward)
            if reward.approved:
                return

    def _example(self) -> Script[None]:
        """The participant's page plays the card's sound. Nothing heard meanwhile is a reply."""
        stage, study = self._stage, self._study
        if (face := face_of(study.card, self.turn.card, study.language)) and face.sound_s:
            yield self._cue("example")
            yield from stage.pause(face.sound_s + _PAGE_LAG_S)
            yield from stage.wait(lambda: not stage.sounding, LONGEST_S)
            stage.heard.clear()
            self._began_s = stage.tape_end_s

    def _judge(self) -> None:
        verdict = judge_turn(self.turn, self._known, self._study.judging)
        self.turn = replace(self.turn, verdict=verdict)

    def _say(self, wish: Speak | Imitate) -> Script[None]:
        speech = yield from begin_speech(self._stage, wish)
        self._spoken.append(speech)
        yield from wait_out(self._stage, self._room, speech)
        model = measure(speech.audio, 0, len(speech.audio) / RATE_HZ)
        self.turn = replace(self.turn, model=model, attempts=len(self._spoken))

    def _listen(self) -> Script[None]:
        """Take the first utterance. A cough or a knock counts only if nothing better follows."""
        stage = self._stage
        yield from stage.wait(lambda: not stage.sounding, LONGEST_S)
        yield self._cue("caregiver")
        deadline_s = stage.now_s + self._study.timing.reply_s
        while True:
            yield from stage.wait(lambda: stage.heard, deadline_s - stage.now_s)
            yield from stage.wait(lambda: stage.heard or not stage.sounding, LONGEST_S)
            if not stage.heard:
                return
            understood = stage.heard.popleft()
            sound = understood.heard.utterance
            if is_only_the_robot(sound, stage, self._room, self._began_s):
                continue
            if self.turn.is_word and not len(understood.heard.track):
                if stage.now_s > deadline_s:
                    return
                continue
            self._reply = understood
            self.turn = replace(
                self.turn,
                reply=examine(sound, stage, self._room, self._known.ceiling_hz),
                label=understood.percept.label,
                confidence=understood.percept.confidence,
                robot=understood.robot,
            )
            is_reply = self.turn.is_word or not is_noise(self.turn.reply, self._study.judging)
            if is_reply or stage.now_s > deadline_s:
                return

    def _await_reward(self, attempt: int) -> Script[Reward | None]:
        """A name that is being typed holds the turn, so that it is not cut short."""
        stage = self._stage
        given = partial(stage.reward_for, self.turn.participant, self.turn.number, attempt)

        def has_whole_name() -> bool:
            reward = given()
            needs_none = reward is not None and (bool(reward.name) or not reward.approved)
            return needs_none or stage.now_s > stage.named_s + _TYPING_S

        yield self._cue("reward", attempt)
        if self.turn.participant:
            yield from stage.wait(given, self._study.timing.reward_s)
        else:
            yield from stage.wait(lambda: given() or self._is_spoken_to(), _FREE_REWARD_S)
            if self._is_spoken_to():
                return given()
        yield from stage.wait(has_whole_name, _LONGEST_TYPING_S)
        return given()

    def _is_spoken_to(self) -> bool:
        """Since the robot's own voice left the room."""
        stage, quiet_s = self._stage, window(self._room, self._spoken[-1])[1]
        last = stage.heard[-1].heard if stage.heard else None
        return last is not None and last.utterance.start_s > quiet_s and len(last.track) > 0

    def _take_reward(self, reward: Reward) -> None:
        turn, naming = self.turn, self._stage.naming
        typed = naming.name if naming.is_for(turn.participant, turn.number) else ""
        self.turn = replace(
            turn,
            reward="yes" if reward.approved else "no",
            reward_source=reward.source,
            name=(reward.name or typed or turn.card) if reward.approved else "",
        )

    def _keep_signals(self) -> None:
        robot_s = window(self._room, self._spoken[0]) if self._spoken else None
        sound = self._reply.heard.utterance if self._reply else None
        self.turn, self._take = cut_take(self._stage, self.turn, self._began_s, robot_s, sound)

    def _seed(self, attempt: int = 0) -> int:
        return seed_for(self._study, self.turn.participant, self.turn.number, attempt)

    def _cue(self, phase: Phase, attempt: int = 0) -> Cue:
        turn = self.turn
        now_s = self._stage.now_s
        return Cue(now_s, turn.participant, turn.number, attempt, turn.game, phase, turn.card, "")
