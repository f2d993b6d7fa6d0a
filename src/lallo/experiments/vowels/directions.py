"""Recorded vowels as two spaced microphones would catch them, in files and live."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from lallo.arrays import RATE_HZ, Array
from lallo.devices.geometry import EAR_SPACING_M, SOUND_M_PER_S
from lallo.experiments.vowels.corpus import Stimulus, VowelCorpus, heard_in
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording
from lallo.msgs.body import MicrophoneSound
from lallo.msgs.senses import Audio
from lallo.nodes.microphone import MicrophoneNode, MicrophoneSettings
from lallo.sim.ears import Ears
from lallo.sim.room import Acoustics, SimulatedRoom

_ACROSS_S = EAR_SPACING_M / SOUND_M_PER_S
"""The time that sound takes from one of an iCub's ears to the other."""
_CARD_HZ, _BLOCK = 48_000, 960
_NOISE_SOURCES = 12
_SPEECH_DB = -23


def conditions(corpus: VowelCorpus, seed: int) -> Iterator[tuple[str, list[Stimulus]]]:
    """Each condition's name and trials. The noise is a crowd all around, 5 dB below the vowel."""
    rng, crowd = np.random.default_rng(seed), corpus.noise("babble8")

    def trials(sounds: Sequence[Array]) -> list[Stimulus]:
        pairs = zip(corpus.nine, sounds, strict=True)
        return [Stimulus(r.speaker, r.label, heard_in(sound)) for (r, _), sound in pairs]

    for angle_deg, noisy in ((0, False), (30, False), (60, False), (90, False), (60, True)):
        ears = [at_ears(audio, np.sin(np.radians(angle_deg))) for _, audio in corpus.nine]
        if noisy:
            pairs = zip(corpus.nine, ears, strict=True)
            ears = [_in_crowd(recording, both, crowd, rng) for (recording, _), both in pairs]
        where = f"from {angle_deg} degrees" + " in a crowd" * noisy
        yield f"{where}, in a file", trials([_from_file(_pcm(both)) for both in ears])
        yield f"{where}, live", trials([_live(_pcm(both)) for both in ears])
        yield f"{where}, one ear", trials([_from_file(_pcm(both[:1])) for both in ears])
        yield f"{where}, averaged", trials([_from_file(_pcm(both.mean(0)[None])) for both in ears])
    for angle_deg in (0, 30, 60):
        room = SimulatedRoom(Acoustics(), np.random.default_rng(seed), Ears(2, RATE_HZ))
        ears = [_in_room(*token, room, angle_deg) for token in corpus.nine]
        where = f"from {angle_deg} degrees in the simulator's room"
        yield f"{where}, live", trials([_live(_pcm(both)) for both in ears])
        yield f"{where}, one ear", trials([_live(_pcm(both[:1])) for both in ears])


def live_from(angle_deg: float, audio: Array) -> Array:
    """As the `microphone` module passes on a plane wave from that far to one side."""
    return _live(_pcm(at_ears(audio, np.sin(np.radians(angle_deg)))))


def at_ears(audio: Array, sine: float) -> Array:
    """(2, samples) of a plane wave, whose angle from straight ahead has this sine."""
    size = 1 << len(audio).bit_length()
    turn = np.exp(-2j * np.pi * np.fft.rfftfreq(size, 1 / RATE_HZ) * _ACROSS_S * sine)
    return np.array([audio, np.fft.irfft(np.fft.rfft(audio, size) * turn)[: len(audio)]])


def _in_crowd(recording: Recording, ears: Array, crowd: Array, rng: np.random.Generator) -> Array:
    # Over a sphere, the sines of the directions are spread evenly.
    length = ears.shape[1]
    noise = np.sum(
        [
            at_ears(crowd[rng.integers(len(crowd) - length) :][:length], sine)
            for sine in np.linspace(-1, 1, _NOISE_SOURCES)
        ],
        axis=0,
    )
    return np.asarray(ears + noise * (_vowel_level(recording, ears[0]) / noise.std() / 10**0.25))


def _in_room(recording: Recording, audio: Array, room: SimulatedRoom, angle_deg: float) -> Array:
    gain = 10 ** (_SPEECH_DB / 20) / _vowel_level(recording, audio)
    room.play("caregiver", gain * audio, room.recorded_s + 0.3, azimuth_deg=angle_deg)
    return room.record(len(audio) + round(0.7 * RATE_HZ))


def _vowel_level(recording: Recording, audio: Array) -> float:
    first, last = (int((t or 0) * RATE_HZ) for t in (recording.start_s, recording.end_s))
    return float(audio[first:last].std())


def _pcm(channels: Array) -> Array:
    samples = soxr.resample(channels.T, RATE_HZ, _CARD_HZ)
    return np.asarray(np.rint(samples * 2**14 / np.abs(samples).max()), np.int16)


def _from_file(pcm: Array) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(path := Path(folder, "ears.wav"), pcm, _CARD_HZ)
        return read_audio(path)


def _live(pcm: Array) -> Array:
    node, heard = MicrophoneNode(MicrophoneSettings()), []
    for count, first in enumerate(range(0, len(pcm), _BLOCK)):
        time_s, block = (first + _BLOCK) / _CARD_HZ, pcm[first : first + _BLOCK].T
        heard += list(node.receive(MicrophoneSound(time_s, _CARD_HZ, block, count), time_s))
    return np.concatenate([audio.samples for audio in heard if isinstance(audio, Audio)])
