"""A visitor who knows no protocol. They speak when they like, and go by what they hear."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.msgs.game import Cue, Reward
from lallo.sim.acts import Act
from lallo.sim.caregiver import SimulatedCaregiver, Voicing
from lallo.sim.speech import cough
from lallo.sim.talkers import Talker

_REACTION_S, _PAUSE_S, _ABSENCE_S = (0.4, 1.0), (0.8, 2.5), (60.0, 240.0)
_ANSWER_WITHIN_S, _SILENCE_S = 1.5, 25.0
_PRESSES, _REPEATS, _CHATS, _COUGHS, _FALLS_SILENT = 0.7, 0.4, 0.08, 0.05, 0.03
"""The probability of each, whenever they have the opportunity."""


class WalkIn(SimulatedCaregiver):
    """Teaches `words` for `teaching_s`, and then says them in turn and presses nothing."""

    def __init__(
        self,
        talker: Talker,
        rng: np.random.Generator,
        words: Sequence[str],
        teaching_s: float = math.inf,
        leaves: float = 0.0,
        later_talker: Talker | None = None,
    ) -> None:
        """`leaves` is the chance that they go away for some minutes instead of speaking."""
        super().__init__(talker, rng)
        self.taught_until_s = math.inf
        self._words, self._teaching_s, self._leaves = words, teaching_s, leaves
        self._later_talker = later_talker or talker
        self._next_s, self._robot_end_s = math.inf, -math.inf
        self._word, self._tests = words[0], 0
        self._awaits_answer = self._was_addressed = False

    def see(self, cue: Cue, now_s: float) -> Iterator[Voicing | Act | Reward]:
        """They start 1 s after the robot's first turn. Of the page they use only the buttons."""
        self._cue = cue
        if cue.in_turn and self._next_s == math.inf:
            self._next_s, self.taught_until_s = now_s + 1, now_s + self._teaching_s
        return iter(())

    def hear(self, audio: Array, start_s: float) -> Iterator[Voicing | Act]:
        if start_s > self._robot_end_s + 1:
            self._forget_before(start_s)
        self._robot_end_s = start_s + len(audio) / RATE_HZ
        if math.isfinite(self._next_s) and not self.away_at(start_s):
            self._was_addressed = True
            self._next_s = self._robot_end_s + self._rng.uniform(*_REACTION_S)
        return super().hear(audio, start_s)

    def tick(self, now_s: float) -> Iterator[Voicing | Act | Reward]:
        if self._cue is None or now_s < self._next_s:
            return
        cue, was_addressed, self._was_addressed = self._cue, self._was_addressed, False
        is_teaching = now_s < self.taught_until_s
        if self._awaits_answer:
            self._awaits_answer, self._next_s = False, now_s + self._rng.uniform(*_PAUSE_S)
            can_press = is_teaching and was_addressed and cue.phase == "reward" and self._asked
            if can_press and self._rng.random() < _PRESSES:
                yield from self._reward(cue, now_s)
        elif not is_teaching:
            self._talker, self._tests = self._later_talker, self._tests + 1
            yield from self._say(cue, (self._words[self._tests % len(self._words)],), now_s)
        elif was_addressed and self._talker.can_say(heard := self._imitation()[0]):
            yield from self._say(cue, heard, now_s)
            self._asked = ()  # it is the robot's own sound, and needs no name
        else:
            yield from self._do_as_they_like(cue, now_s)

    def _do_as_they_like(self, cue: Cue, now_s: float) -> Iterator[Voicing | Act]:
        rng = self._rng
        if rng.random() < self._leaves:
            self._next_s = now_s + rng.uniform(*_ABSENCE_S)
            self._away_s = (now_s, self._next_s)
        elif rng.random() < _FALLS_SILENT:
            self._next_s = now_s + _SILENCE_S
        elif rng.random() < _COUGHS:
            yield from self._act(cue, "coughing", (), (), cough(rng), now_s)
            self._await_answer(())
        elif rng.random() < _CHATS:
            yield from self._act(cue, "chatting", (), (), self._talker.chat(rng), now_s)
            self._await_answer(())
        else:
            self._word = self._word if rng.random() < _REPEATS else str(rng.choice(self._words))
            yield from self._say(cue, (self._word,), now_s)

    def _say(self, cue: Cue, said: tuple[str, ...], now_s: float) -> Iterator[Voicing | Act]:
        yield from self._act(cue, "attentive", said, said, self._talker.say(said, self._rng), now_s)
        self._await_answer(said)

    def _await_answer(self, asked: tuple[str, ...]) -> None:
        self._asked, self._awaits_answer = asked, True
        self._next_s = self._voicings[-1].end_s + _ANSWER_WITHIN_S
