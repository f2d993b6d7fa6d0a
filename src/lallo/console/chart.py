"""The vowel chart: the robot's phonemes and the caregiver's agreed vowels, as formants."""

from functools import lru_cache

import numpy as np

from lallo.arrays import Array
from lallo.console.feed import Panels
from lallo.console.scene import Scene
from lallo.records.robots import robot_from_bytes


def vowels(scene: Scene) -> Panels:
    """The first call imports the synthesizer and is slow, so this is no part of the event feed."""
    exemplars = scene.progress.speaker_model.exemplars
    return {
        "phonemes": _phonemes(scene.robot.robot) if scene.robot.robot else [],
        "caregiver": [[known.name, *known.person.steady_hz] for known in exemplars],
    }


@lru_cache(maxsize=1)
def _phonemes(stored: bytes) -> list[Panels]:
    from lallo.voice.static import formants

    robot = robot_from_bytes(stored)

    def points(positions: Array) -> list[list[float]]:
        found_hz = formants(positions, robot.voice)[:, :2]
        listed: list[list[float]] = found_hz[np.isfinite(found_hz).all(axis=1)].round().tolist()
        return listed

    charted: list[Panels] = [
        {
            "label": vowel.label,
            "count": vowel.count,
            "centre": points(vowel.position),
            "members": points(vowel.positions),
        }
        for vowel in robot.phonemes
    ]
    # A closure or a word has no formants to chart, but the operator may want to name it.
    return charted + [
        {"label": entry.label, "count": entry.count, "centre": [], "members": []}
        for entry in robot.lexicon.entries
        if entry.kind != "vowel"
    ]
