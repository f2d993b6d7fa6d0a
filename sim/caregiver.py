"""A simulated participant, who follows the cues and knows the robot only by its sound."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.game.games import GAMES
from lallo.msgs.game import Cue, Reward
from lallo.sim.acts import HABITS, Act, Habit
from lallo.sim.listener import Listener, Transcription
from lallo.sim.phonetics import PAUSE
from lallo.sim.speech import Spoken, cough
from lallo.sim.talkers import Talker, is_word, read_aloud
from lallo.sim.word_matcher import WordMatcher

_REACTION_S = (0.25, 0.6)
_LATE_S = (1.5, 4.0)
_WRONG_VOWEL_BARK = 1.5
_MEMORY_S = 6.0
_HEAD_TURN_S = 0.25
_CORNERS_HZ = {"i": (250, 2400), "a": (800, 1300), "u": (280, 750)}


@dataclass(frozen=True)
class Voicing:
    """A sound that the caregiver makes."""

    start_s: float
    spoken: Spoken

    @property
    def end_s(self) -> float:
        return self.start_s + self.spoken.duration_s


class SimulatedCaregiver:
    """Decides at each cue what they will do and when. Their decisions are yielded at once."""

    def __init__(
        self,
        talker: Talker,
        rng: np.random.Generator,
        awkward: float = 0.0,
        habits: Sequence[Habit] = HABITS,
    ) -> None:
        self._talker = talker
        self._rng = rng
        self._awkward = awkward
        self._habits = habits
        self._listener = Listener(talker.vowels_hz)
        self._word_matcher = WordMatcher()
        self._robot_sound: deque[tuple[float, Array]] = deque()
        self._voicings: deque[Voicing] = deque(maxlen=3)
        self._cue: Cue | None = None
        self._habit: Habit | Literal["attentive"] | None = None
        self._asked: tuple[str, ...] = ()
        self._interrupted = False
        self._busy_until_s = -np.inf
        self._away_s = (0.0, 0.0)

    def see(self, cue: Cue, now_s: float) -> Iterator[Voicing | Act | Reward]:
        previous, self._cue = self._cue, cue
        same = previous is not None and replace(previous, time_s=cue.time_s) == cue
        if cue == previous or (same and now_s < self._busy_until_s):
            return
        if cue.phase == "robot":
            self._forget_before(now_s)
            imitates = GAMES[cue.game].imitator == "caregiver"
            self._habit = self._choose_habit(cue) if imitates else None
            self._interrupted = False
        elif cue.phase == "caregiver":
            habit, self._habit = self._habit or self._choose_habit(cue), None
            if habit != "talking_over":
                yield from self._reply(cue, habit, now_s)
        elif cue.phase == "reward":
            yield from self._reward(cue, now_s)

    def hear(self, audio: Array, start_s: float) -> Iterator[Voicing | Act]:
        """Take in a block from the robot's loudspeaker."""
        self._robot_sound.append((start_s, audio))
        self._forget_before(start_s - _MEMORY_S)
        if self._cue and self._habit == "talking_over" and not self._interrupted:
            self._interrupted = True
            vowel = self._any_vowel()
            spoken = self._talker.say(vowel, self._rng, self._rng.uniform(0.7, 1.2))
            start_s += self._rng.uniform(0.1, 0.3)
            yield from self._act(self._cue, "talking_over", (), vowel, spoken, start_s)

    def tick(self, now_s: float) -> Iterator[Voicing | Act | Reward]:
        """What they do unasked."""
        return iter(())

    def lips_at(self, time_s: float) -> tuple[float, float]:
        """The opening and width of their mouth."""
        shapes = [voicing.spoken.lips_at(time_s - voicing.start_s) for voicing in self._voicings]
        return max(shapes, default=(0.0, 0.5), key=lambda s: s[0] + abs(s[1] - 0.5))

    def away_at(self, time_s: float) -> float:
        """0 while they face the robot, and 1 when they have turned their back."""
        inside_s = min(time_s - self._away_s[0], self._away_s[1] - time_s)
        return float(np.clip(inside_s / _HEAD_TURN_S, 0, 1))

    def _choose_habit(self, cue: Cue) -> Habit | Literal["attentive"]:
        possible = [
            habit
            for habit in self._habits
            if not (habit == "talking_over" and cue.phase != "robot")
            and not (habit == "wrong_vowel" and _shows_the_robots_vowel(cue))
        ]
        if possible and self._rng.random() < self._awkward:
            return possible[self._rng.integers(len(possible))]
        return "attentive"

    def _reply(
        self, cue: Cue, habit: Habit | Literal["attentive"], now_s: float
    ) -> Iterator[Voicing | Act]:
        rng, duration_s = self._rng, None
        if GAMES[cue.game].imitator == "caregiver" and not cue.card:
            meant, heard_s = self._imitation()
            duration_s = heard_s * rng.lognormal(0.1, 0.15)
        else:
            meant = self._asked = self._read(cue.card) or self._any_vowel()
        said: tuple[str, ...] = ()
        spoken = None
        if habit == "coughing":
            spoken = cough(rng)
        elif habit == "chatting":
            spoken = self._talker.chat(rng)
        elif habit != "silent" and self._talker.can_say(meant):
            said = self._mistake(meant) if habit == "wrong_vowel" else meant
            spoken = self._talker.say(said, rng, duration_s)
        start_s = now_s + rng.uniform(*(_LATE_S if habit == "late" else _REACTION_S))
        if habit == "looking_away" and spoken:
            self._away_s = (now_s - _HEAD_TURN_S / 2, start_s + spoken.duration_s + 0.5)
        yield from self._act(cue, habit, meant, said, spoken, start_s)

    def _act(
        self,
        cue: Cue,
        habit: Habit | Literal["attentive"],
        meant: Sequence[str],
        said: Sequence[str],
        spoken: Spoken | None,
        start_s: float,
    ) -> Iterator[Voicing | Act]:
        if self._voicings:  # their sounds cannot overlap
            start_s = max(start_s, self._voicings[-1].end_s + 0.2)
        end_s = start_s
        if spoken:
            if is_word(said):
                self._word_matcher.remember(said[0], spoken.audio)
            self._voicings.append(Voicing(start_s, spoken))
            yield self._voicings[-1]
            end_s += spoken.duration_s
            if spoken.segments:
                start_s, end_s = (
                    start_s + spoken.segments[0].start_s,
                    start_s + spoken.segments[-1].end_s,
                )
        self._busy_until_s = end_s + 0.5
        names = "".join(meant), "".join(said)
        yield Act(
            cue.participant, cue.turn, cue.attempt, cue.game, "reply", habit, *names, start_s, end_s
        )

    def _reward(self, cue: Cue, now_s: float) -> Iterator[Act | Reward]:
        card = "" if GAMES[cue.game].is_free else cue.card
        meant = self._read(card) or self._asked
        if is_word(meant):
            approved = meant[0] in self._word_matcher.near_words(self._robot_audio())
            taken_for = meant if approved else ()
        else:
            heard = self._listen()
            approved = heard.passes_for([phoneme for phoneme in meant if phoneme != PAUSE])
            taken_for = heard.phonemes
        at_s = self._busy_until_s = now_s + self._rng.uniform(*_REACTION_S)
        turn = cue.participant, cue.turn, cue.attempt
        names = "".join(meant), "".join(taken_for)
        yield Act(*turn, cue.game, "reward", "attentive", *names, at_s, at_s, approved)
        yield Reward(*turn, approved, "" if card else "".join(meant), "simulated")

    def _imitation(self) -> tuple[tuple[str, ...], float]:
        """What they take the robot to have said, and how long it lasted."""
        heard = self._listen()
        if heard.held:  # a vowel that drifts is rewarded as one vowel, and so is imitated as one
            candidates = (*heard.phonemes, *sorted(heard.held))
            return (next(vowel for vowel in candidates if vowel in heard.held),), heard.duration_s
        words = self._word_matcher.near_words(self._robot_audio())[:1]
        return tuple(words) or heard.phonemes, heard.duration_s

    def _listen(self) -> Transcription:
        return self._listener.hear(self._robot_audio())

    def _robot_audio(self) -> Array:
        blocks = [audio for _, audio in self._robot_sound]
        silence = np.zeros(RATE_HZ // 20, np.float32)
        return np.concatenate([silence, *blocks, silence])

    def _forget_before(self, time_s: float) -> None:
        while self._robot_sound and self._robot_sound[0][0] < time_s:
            self._robot_sound.popleft()

    def _read(self, card: str) -> tuple[str, ...]:
        if card in self._talker.vowels_hz:
            return (card,)
        if card in _CORNERS_HZ:  # a language without [a] still has a most open vowel
            return (self._listener.identify(np.array(_CORNERS_HZ[card]))[0],)
        return read_aloud(card)

    def _any_vowel(self) -> tuple[str, ...]:
        return (str(self._rng.choice(list(self._talker.vowels_hz))),)

    def _mistake(self, meant: tuple[str, ...]) -> tuple[str, ...]:
        """The same word with vowels that are clearly other ones, or another word of theirs."""
        if is_word(meant):
            words = [word for word in self._word_matcher.words if word != meant[0]]
            return (str(self._rng.choice(words)),) if words else meant
        others = {
            phoneme: str(self._rng.choice(unlike))
            for phoneme in dict.fromkeys(meant)
            if phoneme in self._talker.vowels_hz
            and (unlike := self._listener.unlike(phoneme, _WRONG_VOWEL_BARK))
        }
        return tuple(others.get(phoneme, phoneme) for phoneme in meant)


def _shows_the_robots_vowel(cue: Cue) -> bool:
    return GAMES[cue.game].imitator == "caregiver" and bool(cue.card)
