"""Phonetic measures of the imitations, against Praat and recorded articulators."""

from collections.abc import Iterator, Sequence

import numpy as np
import parselmouth
from scipy import ndimage, signal

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.imitation.material import Split, Word, imitation, recordings
from lallo.experiments.vowels.corpus import VowelCorpus
from lallo.teaching.stand_in import formants_hz
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory

Measure = tuple[str, float, int]
"""A name, a value, and the number of items behind it."""

_STEP = round(STEP_S * RATE_HZ)
_SHUT_CM = 0.05
_PAUSE_DB, _PAUSE_STEPS = -40, 41
"""A pause is this far below the person's loudest step, for this long."""


def voice_quality(robot: api.Robot, sounds: Sequence[Array]) -> Iterator[Measure]:
    voiced, tunes, pauses_db, spectra = [], [], [], []
    for sound in sounds:
        if not (speech := imitation(robot, sound)):
            voiced.append(np.zeros(np.count_nonzero(_pitch_hz(sound)), bool))
            continue
        said = np.pad(speech.audio, (0, len(sound)))[: len(sound)]
        theirs, mine = _pitch_hz(sound), _pitch_hz(said)
        voiced.append(mine[theirs > 0] > 0)
        if (both := (theirs > 0) & (mine > 0)).sum() > 10:
            tunes.append(np.corrcoef(np.log(theirs[both]), np.log(mine[both]))[0, 1])
        paused = ndimage.binary_erosion(_levels_db(sound) < _PAUSE_DB, np.ones(_PAUSE_STEPS))
        pauses_db.append(_levels_db(said)[paused])
        controls = np.delete(speech.trajectory.table(), len(maeda.PARAMETERS), axis=1)  # no larynx
        hz, power = signal.periodogram(controls, 1 / STEP_S, "hann", 4096, axis=0)
        spectra.append(power * len(controls))
    frames, quiet_db = np.concatenate(voiced), np.concatenate(pauses_db)
    total = np.sum(spectra, axis=0)
    fast = total[hz > 30].sum(axis=0) / total.sum(axis=0)
    yield "voiced frames said voiced, %", 100 * frames.mean(), len(frames)
    yield "tune, median r", np.median(tunes), len(tunes)
    yield "steps of pauses over -40 dB, %", 100 * np.mean(quiet_db > _PAUSE_DB), len(quiet_db)
    yield "variance above 30 Hz, worst control, %", 100 * fast.max(), len(spectra)


def lip_closures(robot: api.Robot, words: Sequence[Word]) -> Iterator[Measure]:
    """In words that begin with b, p or m, and in those that have no labial sound at all."""
    shut: dict[str, list[bool]] = {"b p m": [], "no labial": []}
    for word in words:
        kind = "b p m" if word.text[0] in "bpm" else "no labial"
        if kind == "b p m" or not set(word.text) & set("bpmfvw"):
            speech = imitation(robot, word.audio)
            shut[kind].append(speech is not None and _lips_shut(speech.trajectory))
    for kind, found in shut.items():
        yield f"lips shut, {kind}, %", 100 * float(np.mean(found)), len(found)


def vowel_formants(robot: api.Robot, split: Split, every: int = 1) -> Iterator[Measure]:
    """r of the imitations' F1 and F2 with Hillenbrand's, over each speaker's twelve vowels."""
    by_speaker: dict[str, list[list[float]]] = {}
    recorded = VowelCorpus(split, 0).twelve
    speakers = sorted({recording.speaker for recording, _ in recorded})[::every]
    for recording, audio in recorded:
        if recording.speaker in speakers and (speech := imitation(robot, audio)):
            published = [float(recording.extra[name] or np.nan) for name in ("f1_50", "f2_50")]
            first, last = (round((t or 0) * RATE_HZ) for t in (recording.start_s, recording.end_s))
            measured = formants_hz(speech.audio[first:last])[:2]
            by_speaker.setdefault(recording.speaker, []).append([*published, *measured])
    for formant in (0, 1):
        pairs = [np.array(rows)[:, formant::2] for rows in by_speaker.values()]
        pairs = [both[np.isfinite(both).all(axis=1)] for both in pairs]
        counts = [len(both) for both in pairs]
        r = np.average([np.corrcoef(both.T)[0, 1] for both in pairs], weights=counts)
        yield f"r of F{formant + 1}", r, sum(counts)


def articulators(robot: api.Robot) -> Iterator[Measure]:
    """r of each sensor with the robot's nearest counterpart, at no lag, while it speaks."""
    for recording in recordings("articulators"):
        path = recording.file.parents[1] / recording.extra["tracks"]
        sensors = np.genfromtxt(path, delimiter=",", names=True)
        said = api.imitate(robot, recording.file).trajectory
        gaps_cm = maeda.gap_model()[0] + said.positions @ maeda.gap_model()[1]
        pairs = {
            "lip opening": (sensors["ULz"] - sensors["LLz"], gaps_cm[:, -1]),
            "jaw height": (sensors["JAWz"], said.positions[:, 0]),
            "tongue tip height": (sensors["TTz"], -gaps_cm[:, 21:24].mean(axis=1)),
            "tongue rear height": (sensors["TRz"], -gaps_cm[:, 14:18].mean(axis=1)),
        }
        for name, (theirs, mine) in pairs.items():
            measured = np.interp(said.times_s, sensors["t_s"], theirs)
            usable = (said.loudness > 0) & np.isfinite(measured)
            r = np.corrcoef(measured[usable], mine[usable])[0, 1]
            yield f"r of {name}, {recording.speaker}", r, int(usable.sum())


def _lips_shut(said: Trajectory) -> bool:
    """At any time up to the loudest moment, while there is breath behind them."""
    onset = said[: int(said.loudness.argmax()) + 20]
    return bool((maeda.lip_opening_cm(onset.positions)[onset.loudness > 0] < _SHUT_CM).any())


def _pitch_hz(audio: Array) -> Array:
    """Praat's, with its standard settings. It is 0 where unvoiced."""
    f0_hz: Array = parselmouth.Sound(audio, RATE_HZ).to_pitch(0.01).selected_array["frequency"]
    return f0_hz


def _levels_db(audio: Array) -> Array:
    power = (audio[: len(audio) // _STEP * _STEP].reshape(-1, _STEP) ** 2).mean(axis=1) + 1e-12
    levels_db: Array = 10 * np.log10(power / power.max())
    return levels_db
