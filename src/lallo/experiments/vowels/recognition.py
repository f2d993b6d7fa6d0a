"""Vowels from unseen speakers: ours beside the paper's figures, and beside the sound itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lallo.experiments.acoustic_route import AcousticVowels
from lallo.experiments.vowels import directions, scores
from lallo.experiments.vowels.corpus import NOISES, Split, Stimulus, VowelCorpus
from lallo.experiments.vowels.scores import TaughtRobot, answers, frame_answers
from lallo.experiments.vowels.voices import ALTERATIONS
from lallo.hearing.nucleus import has_vowel
from lallo.learning.robot import Robot
from lallo.learning.settings import Preset
from lallo.learning.training import babble, newborn
from lallo.teaching.games import play
from lallo.teaching.recordings import stand_in_for, teach
from lallo.teaching.scores import Answer, Score, percent_right

_HELD = next(iter(ALTERATIONS))
_COMPARED_DRAWS = 3


@dataclass(frozen=True)
class VowelResult:
    speakers: str
    """real or simulated. The two are never pooled."""
    method: str
    measure: str
    score: Score
    published: float = np.nan


class Experiment:
    def __init__(self, split: Split = "reporting", draws: int = 10, seed: int = 0) -> None:
        self._split, self._draws, self._seed = split, draws, seed
        self._babbled: dict[Preset, Robot] = {}
        self._taught: dict[tuple[Preset, int], TaughtRobot] = {}

    def paper(self) -> Iterator[VowelResult]:
        """The paper's own experiment, by its method, on real speakers."""
        never_imitated = list(map(self._never_imitated, self._corpus.draws[: self._draws]))
        for stage, taught_robots, published in (
            ("babbling", never_imitated, 17.5),
            ("imitation", self._taught_robots("paper"), 57.7),
        ):
            frames = percent_right(frame_answers(taught_robots, self._corpus.nine))
            yield VowelResult("real", "paper", f"frames right after {stage} (%)", frames, published)
            vowels = percent_right(answers(taught_robots, self._corpus.quiet))
            yield VowelResult("real", "paper", f"vowels right after {stage} (%)", vowels)
        settings = replace(taught_robots[0].robot.settings, distance="mahalanobis")
        taught_robots = [
            replace(one, robot=replace(one.robot, settings=settings)) for one in taught_robots
        ]
        frames = percent_right(frame_answers(taught_robots, self._corpus.nine))
        yield VowelResult("real", "paper, Mahalanobis", "frames right after imitation (%)", frames)

    def default(self) -> Iterator[VowelResult]:
        yield from (VowelResult("real", "default", *measured) for measured in self._default())

    def voices(self) -> Iterator[VowelResult]:
        """Vowels as caregivers really say them, to robots that were taught plain ones."""
        corpus, taught_robots = self._corpus, self._taught_robots("default")
        conditions = {how: corpus.altered(how) for how in ALTERATIONS}
        for how, trials in (conditions | {"sustained-vowels": corpus.sustained}).items():
            given = answers(taught_robots, trials)
            yield VowelResult("real", "default", f"{how} (%)", percent_right(given))
            wrong = scores.percent_confidently_wrong(given)
            yield VowelResult("real", "default", f"{how}, wrong at over 0.9 (%)", wrong)
        rng, consonants = np.random.default_rng(self._seed), corpus.consonant_tokens()
        before = taught_robots[:_COMPARED_DRAWS]
        after = [replace(one, robot=teach(one.robot, consonants, rng)[0]) for one in before]
        for when, robots in (("before", before), ("after", after)):
            score = percent_right(answers(robots, conditions[_HELD]))
            yield VowelResult(
                "real", "default", f"held, {when} ten consonants are taught (%)", score
            )

    def ablations(self) -> Iterator[VowelResult]:
        """The motor track, the sound itself and the paper's method, from the same lessons."""
        corpus, draws = self._corpus, min(self._draws, _COMPARED_DRAWS)
        conditions = {
            "vowels right (%)": corpus.quiet,
            "at 10 dB, three noises (%)": [t for name in NOISES for t in corpus.noisy[name]],
            "in rooms of RT60 0.4 s (%)": corpus.room,
            "held (%)": corpus.altered(_HELD),
            "on mrt-words (%)": corpus.rhyme_words,
        }
        routes: dict[str, Callable[[Sequence[Stimulus]], Iterable[Answer]]] = {
            "motor track": partial(answers, self._taught_robots("default", draws)),
            "acoustic features": partial(self._by_sound, corpus.draws[:draws]),
            "paper": partial(answers, self._taught_robots("paper", draws)),
        }
        for route, answer in routes.items():
            for measure, trials in conditions.items():
                yield VowelResult("real", route, measure, percent_right(answer(trials)))

    def microphones(self) -> Iterator[VowelResult]:
        taught_robots = self._taught_robots("default")
        for where, trials in directions.conditions(self._corpus, self._seed):
            yield VowelResult(
                "real", "default", f"{where} (%)", percent_right(answers(taught_robots, trials))
            )

    def simulated(self) -> Iterator[VowelResult]:
        """The nine Portuguese vowels, with a drawn face whose pixels go through the lip tracker."""
        from lallo.experiments.audiovisual import (
            QUIET_DB,
            acceptance_by_attempt,
            taught_face_to_face,
            vision_gain,
        )

        presets: tuple[Preset, ...] = ("paper", "default")
        for preset in presets:
            robot = taught_face_to_face(self._after_babbling(preset), self._seed)
            for name, share in acceptance_by_attempt(robot, self._seed).items():
                yield VowelResult("simulated", preset, f"{name} (%)", Score(100 * share))
            for gain in vision_gain(robot, self._seed):
                quiet = gain.snr_db == QUIET_DB
                where = "in quiet" if quiet else f"at {gain.snr_db:g} dB"
                for senses, share, published in (
                    ("heard", gain.heard, 57.7),
                    ("heard and seen", gain.heard_and_seen, 63.3),
                    ("in a video file", gain.seen_if_unheard, np.nan),
                ):
                    measure = f"vowels right {where}, {senses} (%)"
                    shown = published if quiet and preset == "paper" else np.nan
                    yield VowelResult("simulated", preset, measure, Score(100 * share), shown)

    def _default(self) -> Iterator[tuple[str, Score]]:
        corpus, taught_robots = self._corpus, self._taught_robots("default")

        def right(trials: Sequence[Stimulus]) -> Score:
            return percent_right(answers(taught_robots, trials))

        quiet = answers(taught_robots, corpus.quiet)
        yield "vowels right (%)", percent_right(quiet)
        yield "the same, children (%)", percent_right(a for a in quiet if a.speaker[0] in "bg")
        yield "frames right (%)", percent_right(frame_answers(taught_robots, corpus.nine))
        noisy = {name: answers(taught_robots, corpus.noisy[name]) for name in NOISES}
        for name in NOISES:
            yield f"at 10 dB, {name} (%)", percent_right(noisy[name])
        in_noise = [answer for name in NOISES for answer in noisy[name]]
        yield "at 10 dB, three noises (%)", percent_right(in_noise)
        yield "in rooms of RT60 0.4 s (%)", right(corpus.room)
        yield "in a recorded room of RT60 0.64 s (%)", right(corpus.seminar_room)
        yield "on mrt-words (%)", right(corpus.rhyme_words)
        correlations = scores.imitation_correlations(taught_robots, corpus.twelve)
        yield from zip(("imitation, r of F1", "imitation, r of F2"), correlations, strict=True)
        yield "calibration error in quiet (points)", scores.calibration_error(quiet)
        yield "calibration error at 10 dB (points)", scores.calibration_error(in_noise)
        for name in NOISES:
            yield (
                f"no speech in {name} (%)",
                scores.percent_silent(taught_robots[0].robot, corpus.noise(name)),
            )

    @cached_property
    def _corpus(self) -> VowelCorpus:
        return VowelCorpus(self._split, self._seed)

    def _by_sound(self, draws: list[list[str]], trials: Sequence[Stimulus]) -> Iterator[Answer]:
        lessons = ([(t.label, t.utterance) for t in self._corpus.tokens(draw)] for draw in draws)
        listeners = list(zip(draws, map(AcousticVowels, lessons), strict=True))
        for trial in trials:
            heard = max(filter(has_vowel, trial.phrases), key=lambda u: u.duration_s, default=None)
            for listener in (one for draw, one in listeners if trial.speaker not in draw):
                yield Answer(trial.speaker, bool(heard and listener.label(heard) == trial.label), 0)

    def _after_babbling(self, preset: Preset) -> Robot:
        if preset not in self._babbled:
            self._babbled[preset] = babble(newborn(preset, self._seed), seed=self._seed)
        return self._babbled[preset]

    def _never_imitated(self, caregivers: list[str]) -> TaughtRobot:
        """The paper's robot with its rewarded positions, and a map from babbling alone."""
        robot, rng = self._after_babbling("paper"), np.random.default_rng(self._seed)
        tokens = self._corpus.tokens(caregivers)
        caregiver = replace(stand_in_for(robot, tokens, rng), imitates=False)
        return TaughtRobot(play(robot, tokens, caregiver, rng)[0], caregivers)

    def _taught_robots(self, preset: Preset, draws: int | None = None) -> list[TaughtRobot]:
        chosen = self._corpus.draws[: draws or self._draws]
        for draw, caregivers in enumerate(chosen):
            if (preset, draw) not in self._taught:
                tokens, rng = self._corpus.tokens(caregivers), np.random.default_rng(self._seed)
                robot = teach(self._after_babbling(preset), tokens, rng)[0]
                self._taught[preset, draw] = TaughtRobot(robot, caregivers)
        return [self._taught[preset, draw] for draw in range(len(chosen))]


PARTS: dict[str, Callable[[Experiment], Iterator[VowelResult]]] = {
    "paper": Experiment.paper,
    "default": Experiment.default,
    "simulated": Experiment.simulated,
    "voices": Experiment.voices,
    "ablations": Experiment.ablations,
    "microphones": Experiment.microphones,
}
