"""A recording cannot listen, so a stand-in judges the robot on its speakers' behalf.

It measures vowels with Praat, and shares no code with the robot's hearing. For consonants it looks
at the robot's tract, as the paper's experimenters did.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.formants import praat_formants
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory

_TOLERANCE = 0.16
"""The greatest accepted distance from a vowel's median, in (ln F1, ln F2)."""
_OVERLAP = 0.04
"""Another vowel may be nearer by this much, since vowels overlap."""

_CHART = {
    "lips": ("b", "p", "m", "f"),
    "tip": ("d", "t", "n", "s"),
    "body": ("g", "k", "ŋ", "x"),
}
"""A voiced and a voiceless stop, a nasal, and a voiceless fricative."""
_FIRST_BODY_SECTION, _FIRST_TIP_SECTION = maeda.PHARYNX_SECTIONS, 22
_SHUT_CM2, _HISS_CM2 = 0.01, 0.15
_HELD_S = 0.04


def formants_hz(audio: Array) -> Array:
    """Praat's median F1 to F3 over the middle of a vowel. NaN if it finds none."""
    import parselmouth

    edge = max(0.3 * len(audio) - 0.025 * RATE_HZ, 0)
    part = audio[int(edge) : int(len(audio) - edge)].astype(float)
    if len(part) < 0.06 * RATE_HZ or not part.any():
        return np.full(3, np.nan)
    sound = parselmouth.Sound(part, RATE_HZ)
    pitches_hz = sound.to_pitch_ac(0.03, pitch_floor=70).selected_array["frequency"]
    f0_hz = np.median(pitches_hz[pitches_hz > 0]) if pitches_hz.any() else 120.0
    # Praat's ceiling must suit the tract: about 5000 Hz for men and 6300 Hz for children.
    ceiling_hz = float(np.clip(5000 * (f0_hz / 120) ** 0.3, 4800, 6500))
    heard = praat_formants(part, ceiling_hz=ceiling_hz).hz
    heard = heard[~np.isnan(heard).any(axis=1)]
    return np.median(heard, axis=0) if len(heard) else np.full(3, np.nan)


def seen_consonants(said: Trajectory) -> list[str]:
    """The IPA symbol of each constriction that lasts _HELD_S or more."""
    areas_cm2 = maeda.area_function(said.positions)[0][:, 3:]
    sections, least_cm2 = 3 + areas_cm2.argmin(axis=1), areas_cm2.min(axis=1)
    narrow = least_cm2 < np.where(said.voicing > 0.5, _SHUT_CM2, _HISS_CM2)
    edges = np.flatnonzero(np.diff(narrow, prepend=False, append=False))
    seen = []
    for first, stop in edges.reshape(-1, 2).tolist():
        if (stop - first) * STEP_S < _HELD_S:
            continue
        step = (first + stop) // 2
        section, voiceless = sections[step], int(said.voicing[step] < 0.5)
        place = "body" if section < _FIRST_TIP_SECTION else "tip"
        row = _CHART["lips" if section >= maeda.FIRST_LIP_SECTION else place]
        shut = least_cm2[step] < _SHUT_CM2
        column = 2 if said.velum[step] > 0.5 else voiceless if shut else 3
        seen.append(row[column] if section >= _FIRST_BODY_SECTION else "ʡ")
    return seen


class StandIn:
    """Holds each vowel's median (ln F1, ln F2), less its speaker's ln F3 for tract length."""

    def __init__(
        self, vowels: Sequence[tuple[str, str, Array]], robot_sounds: Sequence[Array]
    ) -> None:
        """`vowels` are (speaker, label, formants in Hz). `robot_sounds` give the robot's F3."""
        by_speaker, by_label = defaultdict(list), defaultdict(list)
        measured = [vowel for vowel in vowels if not np.isnan(vowel[2]).any()]
        for speaker, _, formants in measured:
            by_speaker[speaker].append(formants)
        log_f3s = {speaker: _log_f3(formants) for speaker, formants in by_speaker.items()}
        for speaker, label, formants in measured:
            by_label[label].append(np.log(formants[:2]) - log_f3s[speaker])
        self._centres = {label: np.median(places, axis=0) for label, places in by_label.items()}
        self._robot_log_f3 = _log_f3([formants_hz(sound) for sound in robot_sounds])

    def accepts(self, audio: Array, label: str, lenient: bool = False) -> bool:
        """Whether the robot's sound passes for this vowel; or, leniently, is nearer no other."""
        heard = np.log(formants_hz(audio)[:2]) - self._robot_log_f3
        distances = {name: np.linalg.norm(heard - place) for name, place in self._centres.items()}
        if label not in distances:
            return False
        close = lenient or distances[label] <= _TOLERANCE
        return bool(close and distances[label] <= min(distances.values()) + _OVERLAP)


def _log_f3(formants: Sequence[Array]) -> float:
    """F3 tells the length of a tract, and changes little from vowel to vowel."""
    return float(np.log(np.nanmedian(np.array(formants)[:, 2])))
