"""The sounds that a robot can say, as the report lists them."""

from dataclasses import dataclass

from lallo.arrays import Array
from lallo.learning.robot import Robot


@dataclass(frozen=True)
class Sound:
    label: str
    rewards: int
    position: Array


def rewarded_sounds(robot: Robot) -> list[Sound]:
    """Vowels, consonants, and words at their loudest. A newborn's corners were never rewarded."""
    vowels = [Sound(one.label, one.count, one.position) for one in robot.phonemes]
    consonants = [Sound(c.label, c.count, c.gesture.position) for c in robot.consonants.phonemes]
    loudest = [track.positions[track.loudness.argmax()] for track in robot.lexicon.tracks]
    newest = dict(zip(robot.lexicon.names, loudest, strict=True))
    words = [Sound(name, count, newest[name]) for name, count in robot.lexicon.takes.items()]
    return [
        sound
        for kind in (vowels, consonants, words)
        for sound in sorted(kind, key=lambda sound: sound.label)
        if sound.rewards
    ]
