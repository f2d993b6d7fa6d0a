"""One turn of each game: speak, wait out the echo, cue, listen, judge, respond."""

from dataclasses import replace

import numpy as np

from lallo.arrays import RATE_HZ
from lallo.game.acquaintance import Acquaintance
from lallo.game.judge import judge_sound, judge_turn
from lallo.game.measures import LEAD_S, measure
from lallo.game.room import Room, likeness
from lallo.game.schedule import Trial, seed_for
from lallo.game.speaking import begin_speech, wait_out, window
from lallo.game.stage import Script, Stage
from lallo.game.study import Study
from lallo.game.turn import PlayedTurn, Reply, Take, Turn, Verdict
from lallo.hearing.endpoints import LONGEST_S
from lallo.msgs.game import Cue, Phase, Reward
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Imitate, Speak, Speaking

_JITTER_S = 0.12
"""How much later than measured the robot's voice may end, and still be only the robot's."""
_MORE_SPEECH_S = 0.25
_MARGIN_S = 0.4
_FEW_FRAMES = 3
_NOISES = ("too short", "not voiced", "it was the robot's own voice")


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

    @staticmethod
    def blank(participant: str, number: int, trial: Trial) -> Turn:
        silent = Verdict("silent", "no reply in time")
        return Turn(
            participant, number, trial.number, trial.game, trial.card, trial.practice, silent
        )

    def script(self) -> Script[PlayedTurn]:
        self._stage.heard.clear()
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
        elif sounds[0].start_s < start_s - _JITTER_S or sounds[-1].end_s > end_s + _JITTER_S:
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
            went_on = any(later.heard.estimate.is_speech for later in self._stage.heard)
            self.turn = replace(self.turn, reply=replace(self.turn.reply, went_on=went_on))
            self._judge()
        self._keep_signals()

    def _robot_imitates(self) -> Script[None]:
        yield from self._listen()
        if self._reply is not None:
            self._judge()
        if self._reply is None or self.turn.verdict.outcome == "rejected":
            self._keep_signals()
            return
        heard = self._reply.heard
        for attempt in range(self._study.attempts):
            yield self._cue("robot", attempt)
            wish = Imitate(0, heard.estimate, attempt, self._seed(attempt))
            yield from self._say(wish)
            if attempt == 0:
                latency_s = self._spoken[0].time_s - heard.utterance.end_s
                self.turn = replace(self.turn, latency_s=latency_s)
                self._keep_signals()
            if self.turn.game == "test" or not self.turn.participant:
                return
            yield from self._await_reward(attempt)
            if self.turn.reward != "no":  # no answer is not a no
                return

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
            if self._is_only_the_robot(understood):
                continue
            self._reply = understood
            self.turn = replace(
                self.turn,
                reply=self._examine(understood),
                label=understood.percept.label,
                confidence=understood.percept.confidence,
                robot=understood.robot,
            )
            reason = judge_sound(self.turn.reply, self._study.judging).reason
            if reason not in _NOISES or stage.now_s > deadline_s:
                return

    def _windows(self) -> list[tuple[float, float]]:
        return [window(self._room, speech) for speech in self._stage.spoken]

    def _is_only_the_robot(self, understood: Understood) -> bool:
        sound = understood.heard.utterance
        free_s = max([self._began_s, *(end_s for _, end_s in self._windows())])
        if sound.start_s > free_s:
            return False
        # A surge of the fan can draw out the robot's own sound, but it has no voice.
        voiced_s = sound.frames.time_s[sound.frames.voiced & sound.inside]
        return bool((voiced_s > free_s + _JITTER_S).sum() < _FEW_FRAMES)

    def _examine(self, understood: Understood) -> Reply:
        """Times are on the capture clock, until `_keep_signals` cuts the turn's audio."""
        sound = understood.heard.utterance
        zero_s, with_lead = self._stage.audio(sound.start_s - LEAD_S, sound.end_s)
        span_s = sound.start_s - zero_s, sound.end_s - zero_s
        audio = self._stage.audio(sound.start_s, sound.end_s)[1]
        # What did not come back when it was due may be coming back now.
        astray = [
            own
            for own in self._stage.spoken
            if not (self._room.hears_itself and self._stage.heard_between(*window(self._room, own)))
        ]
        return Reply(
            sound.start_s,
            sound.end_s,
            sound.snr_db,
            overlapped=any(sound.start_s < end_s for _, end_s in self._windows()),
            own_voice=max([likeness(audio, own.audio) for own in astray], default=0.0),
            measures=measure(with_lead, *span_s, self._known.ceiling_hz),
        )

    def _await_reward(self, attempt: int) -> Script[None]:
        def given() -> list[Reward]:
            wanted = self.turn.participant, self.turn.number, attempt
            return [r for r in self._stage.rewards if (r.participant, r.turn, r.attempt) == wanted]

        yield self._cue("reward", attempt)
        if (yield from self._stage.wait(given, self._study.timing.reward_s)):
            reward = given()[0]
            name = (reward.name or self.turn.card) if reward.approved else ""
            self.turn = replace(
                self.turn,
                reward="yes" if reward.approved else "no",
                reward_source=reward.source,
                name=name,
            )
        else:
            self.turn = replace(self.turn, reward="none", reward_source="")

    def _keep_signals(self) -> None:
        """Cut the turn's audio and lips, and move every time onto the clock of that audio."""
        stage, turn = self._stage, self.turn
        start_s = self._began_s
        if self._reply is not None:
            start_s = min(start_s, self._reply.heard.utterance.start_s - _MARGIN_S)
        zero_s, audio = stage.audio(start_s, stage.tape_end_s)
        lips = stage.lips(zero_s, stage.tape_end_s).shifted(-zero_s)
        self._take, turn = Take(audio, lips=lips), replace(turn, time_s=zero_s)
        if self._spoken:
            first_s, last_s = window(self._room, self._spoken[0])
            turn = replace(turn, robot_start_s=first_s - zero_s, robot_end_s=last_s - zero_s)
        if self._reply is not None:
            sound = self._reply.heard.utterance
            start_s, end_s = sound.start_s - zero_s, sound.end_s - zero_s
            sound = replace(
                sound, frames=sound.frames.shifted(-zero_s), start_s=start_s, end_s=end_s
            )
            self._take = replace(self._take, heard=(sound,))
            found = lips.between(start_s, end_s).found
            turn = replace(
                turn,
                reply=replace(turn.reply, start_s=start_s, end_s=end_s),
                face_seen=float(found.mean()) if len(found) else 0.0,
            )
        self.turn = turn
        # Only the two utterances are kept: whatever else was said in the room is silenced.
        time_s, wanted = np.arange(len(audio)) / RATE_HZ, np.zeros(len(audio), bool)
        spans_s = (turn.robot_start_s, turn.robot_end_s), (turn.reply.start_s, turn.reply.end_s)
        for first_s, last_s in spans_s:
            if last_s > first_s:
                wanted |= (time_s > first_s - _MARGIN_S) & (time_s < last_s + _MARGIN_S)
        self._take = replace(self._take, audio=np.where(wanted, audio, np.float32(0)))

    def _seed(self, attempt: int = 0) -> int:
        return seed_for(self._study, self.turn.participant, self.turn.number, attempt)

    def _cue(self, phase: Phase, attempt: int = 0) -> Cue:
        turn = self.turn
        now_s = self._stage.now_s
        return Cue(now_s, turn.participant, turn.number, attempt, turn.game, phase, turn.card, "")
