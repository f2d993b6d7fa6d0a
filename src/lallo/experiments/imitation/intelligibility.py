"""What recognisers make of the robot's imitations. None of them is the robot's teacher."""

import re
from collections.abc import Sequence

import numpy as np

from lallo import api
from lallo.arrays import Array
from lallo.experiments.imitation.material import Word, imitation
from lallo.experiments.recognisers import PocketSphinx, Whisper, presented


def percent_right(
    judge: Whisper | PocketSphinx, words: Sequence[Word], robot: api.Robot | None
) -> float:
    """With no robot, the recordings themselves are judged. An unanswered word counts as wrong."""
    rng, right = np.random.default_rng(0), 0
    for word in words:
        if (audio := _as_said(robot, word.audio)) is not None:
            right += judge.choice(presented(audio, rng), word.choices) == word.text
    return 100 * right / len(words)


def word_errors(
    judge: Whisper, sentences: Sequence[Array], language: str, robot: api.Robot
) -> tuple[int, int]:
    """(word errors, words) of the imitations, against the judge's transcript of the originals."""
    rng, errors, count = np.random.default_rng(0), 0, 0

    def words_of(audio: Array | None) -> list[str]:
        text = "" if audio is None else judge.transcript(presented(audio, rng), language)
        return re.findall(r"\w+", text.lower())

    for sentence in sentences:
        wanted = words_of(sentence)
        errors += edit_distance(wanted, words_of(_as_said(robot, sentence)))
        count += len(wanted)
    return errors, count


def edit_distance(wanted: Sequence[str], got: Sequence[str]) -> int:
    row = list(range(len(got) + 1))
    for done, word in enumerate(wanted, 1):
        above, row = row, [done]
        for index, other in enumerate(got):
            row.append(min(row[-1] + 1, above[index + 1] + 1, above[index] + (word != other)))
    return row[-1]


def _as_said(robot: api.Robot | None, audio: Array) -> Array | None:
    if robot is None:
        return audio
    speech = imitation(robot, audio)
    return speech.audio if speech else None
