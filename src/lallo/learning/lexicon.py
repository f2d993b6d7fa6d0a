"""What the robot knows how to say: names, and the motor tracks that were rewarded under them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import Literal

import numpy as np

from lallo import ipa
from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.gestures import usual_gesture
from lallo.learning.percept import LIKELY
from lallo.learning.syllables import steady, vowel_position
from lallo.learning.track import CONTROLS, MotorTrack
from lallo.voice.syllables import Gesture

Kind = Literal["vowel", "consonant", "word"]
"""What a take's name stands for: the nucleus of a syllable, its onset, or a whole track."""
Source = Literal["said", "heard", "augmented", "imitated"]
"""The robot's rewarded imitation, the sound that it imitated, that sound altered, or a
caregiver's imitation of the robot."""

CORNERS = np.array(
    [
        [0.5, -2.0, 1.0, -2.0, 1.0, -1.0],
        [-1.8, 1.6, -0.8, -0.5, 1.3, -0.7],
        [0.5, 2.0, 1.5, -2.0, -1.0, 1.5],
    ]
)
"""The extremes [i a u], which are all that a newborn has. It has no names for them."""

UNGROUPED = -1
"""The id of a new vowel with no name, until the motor cluster groups it."""

MOST_TAKES: dict[Kind, int] = {"vowel": 200, "consonant": 600, "word": 12}
"""For one entry and source. The oldest are dropped, which bounds the time to recognise."""


@dataclass(frozen=True)
class StoredTrack:
    """One track of an entry."""

    id: int
    name: str
    """Empty if no caregiver named this take, even where it is grouped with some that were."""
    kind: Kind
    source: Source
    track: MotorTrack

    @property
    def rows(self) -> Array:
        track = self.track
        return np.column_stack([track.controls, track.f0_hz / track.usual_f0_hz])

    @staticmethod
    def track_of(rows: Array) -> MotorTrack:
        """From stored rows. Its pitch is relative, around 1, and must be transposed."""
        rows = rows.astype(np.float32)
        return MotorTrack(0.0, rows[:, :-1], rows[:, -1], np.zeros_like(rows[:, :-1]))


@dataclass(frozen=True, eq=False)
class Entry:
    """A vowel, a consonant or a word."""

    id: int
    name: str
    """What caregivers call it, or "" if they have not said."""
    kind: Kind
    count: int
    """How many rewarded takes it holds."""
    _rows: Array = field(repr=False)
    _spans: dict[Source, list[slice]] = field(repr=False)
    """Of the lexicon's rows. With the lexicon itself here, a cycle would keep old robots alive."""

    @cached_property
    def said(self) -> list[MotorTrack]:
        """What the robot said, each time that it was rewarded."""
        return self._tracks("said")

    @cached_property
    def heard(self) -> list[MotorTrack]:
        """The tracks of the sounds that it imitated. If none were stored, its own imitations."""
        return self._tracks("heard") or self.said[-MOST_TAKES[self.kind] :]

    @cached_property
    def augmented(self) -> list[MotorTrack]:
        return self._tracks("augmented")

    @cached_property
    def imitated(self) -> list[MotorTrack]:
        """Caregivers' imitations of it. They may have misheard it."""
        return self._tracks("imitated")

    @property
    def label(self) -> str:
        return self.name or f"#{self.id}"

    @cached_property
    def positions(self) -> Array:
        """(takes, 6): the middle of each rewarded vowel."""
        return np.array([vowel_position(take) for take in self.said])

    @cached_property
    def gesture(self) -> Gesture:
        """How a vowel or a consonant is said within a new word."""
        if self.kind == "consonant":
            return usual_gesture(self.said)
        return Gesture(self.positions.mean(axis=0))

    @property
    def position(self) -> Array:
        """For a word, that of its loudest frame."""
        if self.kind == "word":
            return np.asarray(self.said[-1].positions[self.said[-1].loudness.argmax()], float)
        return self.gesture.position

    def _tracks(self, source: Source) -> list[MotorTrack]:
        return [StoredTrack.track_of(self._rows[span]) for span in self._spans[source]]


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The takes as columns, which is their stored form. The first five have one element a take."""

    ids: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    sources: tuple[Source, ...] = ()
    lengths: tuple[int, ...] = ()
    rows: Array = field(default_factory=lambda: np.zeros((0, len(CONTROLS) + 1), np.float16))
    """The tracks end to end: the controls, then the pitch divided by the track's usual one."""
    next_id: int = len(CORNERS)
    """No id is used twice, and the first are the corners'."""
    corner_names: tuple[str, ...] = ("",) * len(CORNERS)

    def track(self, take: int) -> MotorTrack:
        return StoredTrack.track_of(self.rows[self._spans[take]])

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(accumulate(self.lengths, initial=0))]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """In the order in which they were first rewarded."""
        takes: dict[tuple[int, Kind], dict[Source, list[slice]]] = {}
        for take, key in enumerate(zip(self.ids, self.kinds, strict=True)):
            takes.setdefault(key, defaultdict(list))[self.sources[take]].append(self._spans[take])
        names = {key: name for key, name in zip(self.ids, self.names, strict=True) if name}
        return tuple(
            Entry(key, names.get(key, ""), kind, len(own["said"]), self.rows, own)
            for (key, kind), own in takes.items()
            if own["said"]
        )

    @property
    def rewards(self) -> int:
        return self.sources.count("said")

    def of_kind(self, kind: Kind) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.kind == kind)

    @cached_property
    def vowels(self) -> tuple[Entry, ...]:
        """Until the first is rewarded, the corners stand in."""
        if vowels := self.of_kind("vowel"):
            return vowels
        corners = enumerate(zip(self.corner_names, map(steady, CORNERS), strict=True))
        takes = [StoredTrack(key, name, "vowel", "said", track) for key, (name, track) in corners]
        return tuple(replace(corner, count=0) for corner in Lexicon().with_takes(takes).entries)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(entry.label for entry in self.of_kind("word"))

    @cached_property
    def by_label(self) -> dict[str, Entry]:
        return {entry.label: entry for entry in (*self.vowels, *self.entries)}

    def likely_word(self, label: str, confidence: float) -> str:
        """The label, if it is a word's and likelier than an untaught sound. Otherwise empty."""
        return label if label in self.words and confidence >= LIKELY else ""

    def stored(
        self, kind: Kind, label: str, said: MotorTrack | None, heard: MotorTrack
    ) -> "Lexicon":
        """With a take of the entry that has this label, or of a new one. `said` was rewarded."""
        name = "" if label[1:].isdecimal() and label.startswith("#") else label
        if name:
            key = self.ids[self.names.index(name)] if name in self.names else self.next_id
        else:
            key = int(label[1:]) if label else UNGROUPED if kind == "vowel" else self.next_id
        if said is None:
            return self.with_takes([StoredTrack(key, name, kind, "imitated", heard)])
        pair = (
            StoredTrack(key, name, kind, "said", said),
            StoredTrack(key, name, kind, "heard", heard),
        )
        return self.with_takes(pair)

    def with_takes(self, takes: Sequence[StoredTrack]) -> "Lexicon":
        """Every rewarded phoneme stays, as the paper's motor cluster. Other takes are limited."""
        if not takes:
            return self
        heads = [*zip(self.ids, self.names, self.kinds, self.sources, self.lengths, strict=True)]
        heads += [(t.id, t.name, t.kind, t.source, len(t.track)) for t in takes]
        newer: dict[tuple[int, Kind, Source], int] = defaultdict(int)
        keep = np.ones(len(heads), bool)
        for index, (key, _, kind, source, _) in reversed(list(enumerate(heads))):
            newer[key, kind, source] += 1
            if newer[key, kind, source] > MOST_TAKES[kind] and (kind == "word" or source != "said"):
                keep[index] = False
        rows = np.vstack([self.rows, *(take.rows for take in takes)], dtype=np.float16)
        rows = rows[keep.repeat([head[-1] for head in heads])]
        ids, names, kinds, sources, lengths = zip(*compress(heads, keep.tolist()), strict=True)
        next_id = max(self.next_id, max(ids) + 1)
        return Lexicon(ids, names, kinds, sources, lengths, rows, next_id, self.corner_names)

    def renamed(self, old: str, new: str) -> "Lexicon":
        """Giving an entry another's name merges the two."""
        if old not in self.by_label:
            known = ", ".join(self.by_label)
            raise LalloError(
                f"the robot has not learned {old!r}. Teach it, or choose from: {known}."
            )
        ipa.check_name(new)
        if not (entry := self.by_label[old]).count:
            names = ["" if name == new else name for name in self.corner_names]
            names[entry.id] = new
            return replace(self, corner_names=tuple(names))
        if (other := self.by_label.get(new)) and other.count and other.kind != entry.kind:
            raise LalloError(
                f"{old} is a {entry.kind} and {new} is a {other.kind}, so they cannot be merged."
            )
        target = self.ids[self.names.index(new)] if new in self.names else entry.id
        takes = zip(self.ids, self.names, strict=True)
        ids, names_after = zip(
            *((target, new) if t[0] == entry.id else t for t in takes), strict=True
        )
        return replace(self, ids=ids, names=names_after)


def nearest_vowel(vowels: Sequence[Entry], position: Array) -> tuple[Entry, float]:
    """The one with a rewarded position nearest to this, and how far away that is."""
    distances = [np.linalg.norm(vowel.positions - position, axis=1).min() for vowel in vowels]
    return vowels[int(np.argmin(distances))], float(min(distances))
