"""The steps that every game's turn is made of: speak, wait out the echo, cue, listen, judge."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from lallo.arrays import RATE_HZ
from lallo.game.inputs import GameInputs, Script
from lallo.game.judge import is_noise, judge_turn
from lallo.game.measures import measure
from lallo.game.replies import examine, is_only_the_robot
from lallo.game.schedule import seed_for
from lallo.game.speaker_model import SpeakerModel
from lallo.game.speaking import begin_speech, wait_out, window
from lallo.game.study import Study
from lallo.game.takes import cut_take
from lallo.game.turn import Take, Turn
from lallo.hearing.endpoints import LONGEST_S
from lallo.msgs.game import Cue, Phase, Room
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Imitate, Speak, Speaking
from lallo.msgs.turn import PlayedTurn


class Play(ABC):
    """Plays one turn. `turn` is filled in as it goes, and `begun` stays as it was given."""

    def __init__(
        self, inputs: GameInputs, study: Study, room: Room, known: SpeakerModel, turn: Turn
    ) -> None:
        self._inputs, self._study, self._room, self._known = inputs, study, room, known
        self.begun = self.turn = turn
        self._take = Take()
        self._began_s = inputs.audio_end_s
        self._spoken: list[Speaking] = []
        self._reply: Understood | None = None

    def script(self) -> Script[PlayedTurn]:
        self._pass_over_earlier_sounds()
        yield from self._play()
        said = tuple(speech.trajectory for speech in self._spoken)
        return PlayedTurn(self.turn, replace(self._take, said=said))

    @abstractmethod
    def _play(self) -> Script[None]: ...

    def _pass_over_earlier_sounds(self) -> None:
        self._inputs.heard.clear()
        self._began_s = self._inputs.audio_end_s

    def _judge(self) -> None:
        verdict = judge_turn(self.turn, self._known, self._study.judging)
        self.turn = replace(self.turn, verdict=verdict)

    def _say(self, message: Speak | Imitate) -> Script[None]:
        speech = yield from begin_speech(self._inputs, message)
        self._spoken.append(speech)
        yield from wait_out(self._inputs, self._room, speech)
        model = measure(speech.audio, 0, len(speech.audio) / RATE_HZ)
        self.turn = replace(self.turn, model=model, attempts=len(self._spoken))

    def _listen(self) -> Script[None]:
        inputs = self._inputs
        yield from inputs.wait(lambda: not inputs.sounding, LONGEST_S)
        yield self._cue("caregiver")
        deadline_s = inputs.now_s + self._study.timing.reply_s
        yield from self._take_reply(lambda: inputs.now_s >= deadline_s)

    def _take_reply(self, is_late: Callable[[], bool]) -> Script[None]:
        """Take the first utterance. A cough or a knock counts only if nothing better follows."""
        inputs = self._inputs
        while True:
            yield from inputs.wait(lambda: inputs.heard or is_late(), math.inf)
            yield from inputs.wait(lambda: inputs.heard or not inputs.sounding, LONGEST_S)
            if not inputs.heard:
                return
            understood = inputs.heard.popleft()
            if is_only_the_robot(understood.heard.utterance, inputs, self._room, self._began_s):
                continue
            if self._note_reply(understood) or is_late():
                return

    def _note_reply(self, understood: Understood) -> bool:
        """Whether it is the reply, and not a noise before it."""
        if self.turn.is_word and not len(understood.heard.track):
            return False
        self._reply, sound = understood, understood.heard.utterance
        self.turn = replace(
            self.turn,
            reply=examine(sound, self._inputs, self._room, self._known.ceiling_hz),
            label=understood.percept.label,
            confidence=understood.percept.confidence,
            robot=understood.robot,
        )
        return self.turn.is_word or not is_noise(self.turn.reply, self._study.judging)

    def _keep_signals(self) -> None:
        robot_s = window(self._room, self._spoken[0]) if self._spoken else None
        sound = self._reply.heard.utterance if self._reply else None
        self.turn, self._take = cut_take(self._inputs, self.turn, self._began_s, robot_s, sound)

    def _seed(self, attempt: int = 0) -> int:
        return seed_for(self._study, self.turn.participant, self.turn.number, attempt)

    def _cue(self, phase: Phase, attempt: int = 0) -> Cue:
        turn = self.turn
        now_s = self._inputs.now_s
        return Cue(now_s, turn.participant, turn.number, attempt, turn.game, phase, turn.card, "")
