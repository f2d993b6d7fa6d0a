"""Room acoustics between loudspeaker, caregiver and microphones: delay, echo and a fan."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import Field

from lallo.arrays import RATE_HZ, Array
from lallo.sim.ears import Ears
from lallo.wire.node import Settings

Source = Literal["speaker", "caregiver", "gears"]

_PAD_S = 0.01
_FAN_LOOP_S = 7.3  # out of step with the surges and the turns
_SURGE_S = 2.5
_SPECTRA_KEPT = 8


class Acoustics(Settings):
    delay_s: float = Field(
        default=0.06, ge=_PAD_S, le=5, description="From the speaker's port to the microphones."
    )
    speaker_gain: float = Field(
        default=0.7, ge=0, le=10, description="Of the robot's voice, to its ears."
    )
    reverberation_s: float = Field(
        default=0.3, gt=0, le=3, description="For the echo to fall by 60 dB."
    )
    echo_db: float = Field(
        default=-12.0, le=20, description="The echo's energy over the direct sound's."
    )
    fan_db: float = Field(
        default=-55.0, le=0, description="The fan's level. Speech is at about -23 dB."
    )
    surge_db: float = Field(
        default=8.0, ge=0, le=40, description="How much louder the fan gets in a surge."
    )
    surge_period_s: float = Field(default=10.0, ge=_SURGE_S, description="The time between surges.")
    gears_db: float = Field(default=-35.0, le=0, description="The neck's level at full speed.")
    noises: tuple[Path, ...] = Field(
        default=(), description="Recordings, such as a crowd's, that are looped over the fan."
    )
    noise_db: float = Field(default=-40.0, le=0, description="The level of each of them.")


class SimulatedRoom:
    """Mixes sounds that are scheduled ahead, and records them block by block. Time starts at 0."""

    def __init__(self, acoustics: Acoustics, rng: np.random.Generator, ears: Ears) -> None:
        self._acoustics, self._ears, self._rate_hz = acoustics, ears, ears.rate_hz
        self._echoes = {source: _echo(acoustics, ears, rng) for source in get_args(Source)}
        self._spectrum = lru_cache(_SPECTRA_KEPT)(self._response_spectrum)
        self._fan = _fan(ears, rng) * np.float32(10 ** (acoustics.fan_db / 20))
        self._noise = _recorded_noise(acoustics, ears) if acoustics.noises else None
        self._surge_offset_s = rng.uniform(0, acoustics.surge_period_s)
        self._recorded = 0
        self._ahead = np.zeros((ears.channels, 0), np.float32)

    @property
    def recorded_s(self) -> float:
        return self._recorded / self._rate_hz

    def play(
        self,
        source: Source,
        audio: Array,
        at_s: float,
        rate_hz: int = RATE_HZ,
        azimuth_deg: float = 0.0,
    ) -> None:
        """Add a sound, or the next block of one. What falls before `recorded_s` is lost."""
        if source == "speaker":
            audio, at_s = audio * self._acoustics.speaker_gain, at_s + self._acoustics.delay_s
        if rate_hz != self._rate_hz:
            import soxr

            pad = round(_PAD_S * rate_hz)  # keeps the filter's ringing, so that blocks join up
            audio = soxr.resample(np.pad(audio, pad), rate_hz, self._rate_hz)
            at_s -= pad / rate_hz
        wet = self._reverberate(source, audio, azimuth_deg)
        start = round(at_s * self._rate_hz) - self._ears.lead - self._recorded
        wet, start = wet[:, max(-start, 0) :], max(start, 0)
        end = start + wet.shape[1]
        self._ahead = np.pad(self._ahead, ((0, 0), (0, max(end - self._ahead.shape[1], 0))))
        self._ahead[:, start:end] += wet

    def record(self, count: int) -> Array:
        """The next (channels, count) samples at the microphones."""
        indices = np.arange(self._recorded, self._recorded + count)
        self._recorded += count
        phase_s = (indices / self._rate_hz + self._surge_offset_s) % self._acoustics.surge_period_s
        surge = np.sin(np.pi * np.minimum(phase_s / _SURGE_S, 1), dtype=np.float32) ** 2
        gain = np.exp(surge * (self._acoustics.surge_db * math.log(10) / 20))
        block: Array = self._fan.take(indices % self._fan.shape[1], axis=1) * gain
        if self._noise is not None:
            block += self._noise.take(indices % self._noise.shape[1], axis=1)
        due, self._ahead = self._ahead[:, :count], self._ahead[:, count:]
        block[:, : due.shape[1]] += due
        return block

    def _reverberate(self, source: Source, audio: Array, azimuth_deg: float) -> Array:
        length = len(audio) + self._echoes[source].shape[1] - 1
        size = 1 << length.bit_length()
        spectra = np.fft.rfft(audio, size) * self._spectrum(source, azimuth_deg, size)
        return np.fft.irfft(spectra, size)[:, :length]

    def _response_spectrum(self, source: Source, azimuth_deg: float, size: int) -> Array:
        response, direct = self._echoes[source].copy(), self._ears.direct(azimuth_deg)
        response[:, : direct.shape[1]] += direct
        return np.fft.rfft(response, size)


def _echo(acoustics: Acoustics, ears: Ears, rng: np.random.Generator) -> Array:
    """Noise that decays exponentially after the first wall's 5 ms."""
    count = ears.lead + round((acoustics.reverberation_s + 0.01) * ears.rate_hz)
    time_s = (np.arange(count) - ears.lead) / ears.rate_hz
    decay = 10 ** (-3 * time_s / acoustics.reverberation_s) * (time_s > 0.005)
    echo = ears.diffuse(np.fft.rfft(rng.standard_normal((ears.channels, count))), count) * decay
    echo *= 10 ** (acoustics.echo_db / 20) / np.linalg.norm(echo, axis=1, keepdims=True)
    return np.asarray(echo, np.float32)


def _recorded_noise(acoustics: Acoustics, ears: Ears) -> Array:
    """The noise files as one loop, (channels, samples), shifted in each channel to decorrelate."""
    import soxr

    from lallo.files.audio import read_audio

    loop = np.concatenate([one / (one.std() + 1e-9) for one in map(read_audio, acoustics.noises)])
    loop = soxr.resample(loop, RATE_HZ, ears.rate_hz) * 10 ** (acoustics.noise_db / 20)
    shifts = len(loop) * np.arange(ears.channels) // ears.channels
    return np.array([np.roll(loop, shift) for shift in shifts], np.float32)


def _fan(ears: Ears, rng: np.random.Generator) -> Array:
    """A seamless loop of unit power: pink noise, and the harmonics of the blades."""
    count = round(_FAN_LOOP_S * 10) * (ears.rate_hz // 10)
    hz = np.fft.rfftfreq(count, 1 / ears.rate_hz)
    amplitude = np.minimum(hz / 80, 1) / np.sqrt(np.maximum(hz, 80) * (1 + (hz / 4000) ** 2))
    blade = np.searchsorted(hz, rng.uniform(180, 420))
    amplitude[blade * np.arange(1, 4)] *= 12
    phases = np.exp(2j * np.pi * rng.random((ears.channels, len(hz))))
    noise = ears.diffuse(amplitude * phases, count)
    return np.asarray(noise / noise.std(), np.float32)
