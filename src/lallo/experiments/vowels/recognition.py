"""Vowels from unseen speakers: ours beside the paper's figures, and beside the sound itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lallo.experiments.acoustic_route import AcousticVowels
from lallo.experiments.vowels import directions, scores
from lallo.experiments.vowels.corpus import NOISES, Corpus, Split, Stimulus
from lallo.experiments.vowels.scores import Pupil, answers, frame_answers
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
        self._babbled: dict[Preset, Robot] = {}
        self._taught: dict[tuple[Preset, int], Pupil] = {}

    def paper(self) -> Iterator[Row]:
        """The paper's own experiment, by its method, on real speakers."""
        never_imitated = list(map(self._never_imitated, self._corpus.draws[: self._draws]))
        for stage, pupils, published in (
            ("babbling", never_imitated, 17.5),
            ("imitation", self._pupils("paper"), 57.7),
        ):
            frames = percent_right(frame_answers(pupils, self._corpus.nine))
            yield Row("real", "paper", f"frames right after {stage} (%)", frames, published)
            vowels = percent_right(answers(pupils, self._corpus.quiet))
            yield Row("real", "paper", f"vowels right after {stage} (%)", vowels)
        settings = replace(pupils[0].robot.settings, distance="mahalanobis")
        pupils = [replace(one, robot=replace(one.robot, settings=settings)) for one in pupils]
        frames = percent_right(frame_answers(pupils, self._corpus.nine))
        yield Row("real", "paper, Mahalanobis", "frames right after imitation (%)", frames)

    def default(self) -> Iterator[Row]:
        yield from (Row("real", "default", *measured) for measured in self._default())

    def voices(self) -> Iterator[Row]:
        """Vowels as caregivers really say them, to robots that were taught plain ones."""
        corpus, pupils = self._corpus, self._pupils("default")
        conditions = {how: corpus.altered(how) for how in ALTERATIONS}
        for how, trials in (conditions | {"sustained-vowels": corpus.sustained}).items():
            given = answers(pupils, trials)
            yield Row("real", "default", f"{how} (%)", percent_right(given))
            wrong = scores.percent_confidently_wrong(given)
            yield Row("real", "default", f"{how}, wrong at over 0.9 (%)", wrong)
        rng, consonants = np.random.default_rng(self._seed), corpus.consonant_tokens()
        before = pupils[:_COMPARED_DRAWS]
        after = [replace(one, robot=teach(one.robot, consonants, rng)[0]) for one in before]
        for when, robots in (("before", before), ("after", after)):
            score = percent_right(answers(robots, conditions[_HELD]))
            yield Row("real", "default", f"held, {when} ten consonants are taught (%)", score)

    def ablations(self) -> Iterator[Row]:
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
            "motor track": partial(answers, self._pupils("default", draws)),
            "acoustic features": partial(self._by_sound, corpus.draws[:draws]),
            "paper": partial(answers, self._pupils("paper", draws)),
        }
        for route, answer in routes.items():
            for measure, trials in conditions.items():
                yield Row("real", route, measure, percent_right(answer(trials)))

    def microphones(self) -> Iterator[Row]:
        pupils = self._pupils("default")
        for where, trials in directions.conditions(self._corpus, self._seed):
            yield Row("real", "default", f"{where} (%)", percent_right(answers(pupils, trials)))

    def simulated(self) -> Iterator[Row]:
        """The nine Portuguese vowels, with a drawn face whose pixels go through the lip tracker."""
        from lallo.experiments.audiovisual import (
            QUIET_DB,
            refusals_mended,
            taught_face_to_face,
            vision_gain,
        )

        presets: tuple[Preset, ...] = ("paper", "default")
        for preset in presets:
            robot = taught_face_to_face(self._after_babbling(preset), self._seed)
            for name, share in refusals_mended(robot, self._seed).items():
                yield Row("simulated", preset, f"{name} (%)", Score(100 * share))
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
                    yield Row("simulated", preset, measure, Score(100 * share), shown)

    def _default(self) -> Iterator[tuple[str, Score]]:
        corpus, pupils = self._corpus, self._pupils("default")

        def right(trials: Sequence[Stimulus]) -> Score:
            return percent_right(answers(pupils, trials))

        quiet = answers(pupils, corpus.quiet)
        yield "vowels right (%)", percent_right(quiet)
        yield "the same, children (%)", percent_right(a for a in quiet if a.speaker[0] in "bg")
        yield "frames right (%)", percent_right(frame_answers(pupils, corpus.nine))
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
            yield (
                f"no speech in {name} (%)",
                scores.percent_silent(pupils[0].robot, corpus.noise(name)),
            )

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self._split, self._seed)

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

    def _never_imitated(self, caregivers: list[str]) -> Pupil:
        """The paper's robot with its rewarded positions, and a map from babbling alone."""
        robot, rng = self._after_babbling("paper"), np.random.default_rng(self._seed)
        tokens = self._corpus.tokens(caregivers)
        caregiver = replace(stand_in_for(robot, tokens, rng), imitates=False)
        return Pupil(play(robot, tokens, caregiver, rng)[0], caregivers)

    def _pupils(self, preset: Preset, draws: int | None = None) -> list[Pupil]:
        chosen = self._corpus.draws[: draws or self._draws]
        for draw, caregivers in enumerate(chosen):
            if (preset, draw) not in self._taught:
                tokens, rng = self._corpus.tokens(caregivers), np.random.default_rng(self._seed)
                robot = teach(self._after_babbling(preset), tokens, rng)[0]
                self._taught[preset, draw] = Pupil(robot, caregivers)
        return [self._taught[preset, draw] for draw in range(len(chosen))]


PARTS: dict[str, Callable[[Experiment], Iterator[Row]]] = {
    "paper": Experiment.paper,
    "default": Experiment.default,
    "simulated": Experiment.simulated,
    "voices": Experiment.voices,
    "ablations": Experiment.ablations,
    "microphones": Experiment.microphones,
}
