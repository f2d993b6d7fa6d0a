"""Vowels from unseen speakers: ours beside the paper's figures, and what each part is worth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lallo.experiments.vowels import directions, scores
from lallo.experiments.vowels.corpus import NOISES, Corpus, Split, Trial
from lallo.experiments.vowels.scores import Pupil, Score, answers, frame_answers, percent_right
from lallo.learning.mixture_map import MixtureMap
from lallo.learning.robot import Robot
from lallo.learning.settings import PRESETS, Preset, Settings
from lallo.learning.training import babble, newborn
from lallo.sim.recorded_games import play

_ABLATIONS: dict[str, dict[str, Any]] = {
    "all parts": {},
    "no pitch normalisation": {"pitch_exponent": 0.0},
    "babble in one voice and in silence": {"varied_babble": False},
    "no harmonicity": {"harmonicity": False},
    "no rehearsals": {"rehearsals": 0},
    "no movement or duration": {"movement": False},
}
_BABBLING_SETTINGS = ("pitch_exponent", "varied_babble", "harmonicity")
_ABLATION_DRAWS = 2


@dataclass(frozen=True)
class Row:
    speakers: str
    """real or simulated. The two are never pooled."""
    method: str
    measure: str
    score: Score
    published: float = np.nan


class Experiment:
    def __init__(self, split: Split = "reporting", draws: int = 10, seed: int = 0) -> None:
        self._split, self._draws, self._seed = split, draws, seed
        self._babbled: dict[Settings, Robot] = {}
        self._taught: dict[tuple[Settings, int, bool], Pupil] = {}

    def paper(self) -> Iterator[Row]:
        """The paper's own experiment, by its method, on real speakers."""
        for stage, imitated, published in (("babbling", False, 17.5), ("imitation", True, 57.7)):
            pupils = self._pupils(PRESETS["paper"], self._draws, imitated)
            frames = percent_right(frame_answers(pupils, self._corpus.nine))
            yield Row("real", "paper", f"frames right after {stage} (%)", frames, published)
            vowels = percent_right(answers(pupils, self._corpus.quiet))
            yield Row("real", "paper", f"vowels right after {stage} (%)", vowels)
        settings = replace(PRESETS["paper"], distance="mahalanobis")
        pupils = [replace(one, robot=replace(one.robot, settings=settings)) for one in pupils]
        frames = percent_right(frame_answers(pupils, self._corpus.nine))
        yield Row("real", "paper, Mahalanobis", "frames right after imitation (%)", frames)

    def default(self) -> Iterator[Row]:
        yield from (Row("real", "default", *measured) for measured in self._default())

    def ablations(self) -> Iterator[Row]:
        corpus = self._corpus
        conditions = {
            "vowels right (%)": corpus.quiet,
            "at 10 dB, three noises (%)": [t for name in NOISES for t in corpus.noisy[name]],
            "in rooms of RT60 0.4 s (%)": corpus.room,
            "on mrt-words (%)": corpus.rhyme_words,
        }
        for name, change in _ABLATIONS.items():
            pupils = self._pupils(Settings(**change), min(self._draws, _ABLATION_DRAWS))
            for measure, trials in conditions.items():
                yield Row("real", name, measure, percent_right(answers(pupils, trials)))

    def microphones(self) -> Iterator[Row]:
        pupils = self._pupils(Settings(), self._draws)
        for where, trials in directions.conditions(self._corpus, self._seed):
            yield Row("real", "default", f"{where} (%)", percent_right(answers(pupils, trials)))

    def simulated(self) -> Iterator[Row]:
        """The nine Portuguese vowels, with a drawn face whose pixels go through the lip tracker."""
        from lallo.experiments.audiovisual import QUIET_DB, taught_face_to_face, vision_gain

        presets: tuple[Preset, ...] = ("paper", "default")
        for preset in presets:
            robot = taught_face_to_face(self._after_babbling(PRESETS[preset]), self._seed)
            for gain in vision_gain(robot, self._seed):
                quiet = gain.snr_db == QUIET_DB
                where = "in quiet" if quiet else f"at {gain.snr_db:g} dB"
                for senses, share, published in (
                    ("heard", gain.heard, 57.7),
                    ("heard and seen", gain.heard_and_seen, 63.3),
                ):
                    measure = f"vowels right {where}, {senses} (%)"
                    shown = published if quiet and preset == "paper" else np.nan
                    yield Row("simulated", preset, measure, Score(100 * share), shown)

    def _default(self) -> Iterator[tuple[str, Score]]:
        corpus, pupils = self._corpus, self._pupils(Settings(), self._draws)

        def right(trials: Sequence[Trial]) -> Score:
            return percent_right(answers(pupils, trials))

        quiet = answers(pupils, corpus.quiet)
        yield "vowels right (%)", percent_right(quiet)
        yield "the same, children (%)", percent_right(a for a in quiet if a.speaker[0] in "bg")
        yield "frames right (%)", percent_right(frame_answers(pupils, corpus.nine))
        babblers = self._pupils(Settings(learns_from_rewards=False), self._draws, imitated=False)
        yield "vowels right after babbling (%)", percent_right(answers(babblers, corpus.quiet))
        noisy = {name: answers(pupils, corpus.noisy[name]) for name in NOISES}
        for name in NOISES:
            yield f"at 10 dB, {name} (%)", percent_right(noisy[name])
        in_noise = [answer for name in NOISES for answer in noisy[name]]
        yield "at 10 dB, three noises (%)", percent_right(in_noise)
        yield "in rooms of RT60 0.4 s (%)", right(corpus.room)
        yield "in a recorded room of RT60 0.64 s (%)", right(corpus.seminar_room)
        yield "on mrt-words (%)", right(corpus.rhyme_words)
        correlations = scores.imitation_correlations(pupils, corpus.twelve)
        yield from zip(("imitation, r of F1", "imitation, r of F2"), correlations, strict=True)
        yield "calibration error in quiet (points)", scores.calibration_error(quiet)
        yield "calibration error at 10 dB (points)", scores.calibration_error(in_noise)
        for name in NOISES:
            yield f"no speech in {name} (%)", scores.percent_silent(corpus.noise(name))
        unnamed, named = scores.adapted_answers(pupils, corpus, self._seed)
        yield "after six lessons from the speaker, not adapted (%)", percent_right(unnamed)
        yield "after six lessons from the speaker, adapted (%)", percent_right(named)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self._split, self._seed)

    def _after_babbling(self, settings: Settings) -> Robot:
        """Settings that matter only in the games share one bout of babbling."""
        usual = PRESETS[settings.preset]
        key = replace(usual, **{name: getattr(settings, name) for name in _BABBLING_SETTINGS})
        if key not in self._babbled:
            self._babbled[key] = babble(newborn(key, self._seed), seed=self._seed)
        robot = replace(self._babbled[key], settings=settings)
        if isinstance(robot.sound_motor, MixtureMap):
            return replace(robot, sound_motor=replace(robot.sound_motor, settings=settings))
        return robot

    def _pupils(self, settings: Settings, draws: int, imitated: bool = True) -> list[Pupil]:
        """Robots that are not imitated, and learn nothing from rewards, have only babbled."""
        for draw, caregivers in enumerate(self._corpus.draws[:draws]):
            if (settings, draw, imitated) not in self._taught:
                tokens, rng = self._corpus.tokens(caregivers), np.random.default_rng(self._seed)
                robot = play(self._after_babbling(settings), tokens, rng, None, imitated)
                self._taught[settings, draw, imitated] = Pupil(robot, caregivers)
        return [self._taught[settings, draw, imitated] for draw in range(draws)]


PARTS: dict[str, Callable[[Experiment], Iterator[Row]]] = {
    "paper": Experiment.paper,
    "default": Experiment.default,
    "simulated": Experiment.simulated,
    "ablations": Experiment.ablations,
    "microphones": Experiment.microphones,
}
