"""The air between the loudspeaker, the caregiver and the microphones: delay, echo and a fan."""

from typing import Literal

import numpy as np
from pydantic import Field

from lallo.arrays import RATE_HZ, Array
from lallo.wire.node import Settings

Source = Literal["speaker", "caregiver"]

_PAD_S = 0.01
_FAN_LOOP_S = 7.3  # out of step with the surges and the turns
_SURGE_S = 2.5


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


class Room:
    """Sounds are played into the future, and recorded in order. Time starts at 0."""

    def __init__(
        self, acoustics: Acoustics, rng: np.random.Generator, rate_hz: int = RATE_HZ
    ) -> None:
        self._acoustics = acoustics
        self._rate_hz = rate_hz
        self._responses = {
            "speaker": acoustics.speaker_gain * _impulse_response(acoustics, rate_hz, rng),
            "caregiver": _impulse_response(acoustics, rate_hz, rng),
        }
        self._spectra: dict[tuple[Source, int], Array] = {}
        self._fan = _fan(rate_hz, rng) * np.float32(10 ** (acoustics.fan_db / 20))
        self._surge_offset_s = rng.uniform(0, acoustics.surge_period_s)
        self._recorded = 0
        self._ahead = np.zeros(0, np.float32)

    @property
    def recorded_s(self) -> float:
        return self._recorded / self._rate_hz

    def play(self, source: Source, audio: Array, at_s: float, rate_hz: int = RATE_HZ) -> None:
        """Add a sound, or the next block of one. What falls before `recorded_s` is lost."""
        if source == "speaker":
            at_s += self._acoustics.delay_s
        if rate_hz != self._rate_hz:
            import soxr

            pad = round(_PAD_S * rate_hz)  # keeps the filter's ringing, so that blocks join up
            audio = soxr.resample(np.pad(audio, pad), rate_hz, self._rate_hz)
            at_s -= pad / rate_hz
        wet = self._reverberate(source, audio)
        start = round(at_s * self._rate_hz) - self._recorded
        wet, start = wet[max(-start, 0) :], max(start, 0)
        self._ahead = np.pad(self._ahead, (0, max(start + len(wet) - len(self._ahead), 0)))
        self._ahead[start : start + len(wet)] += wet

    def record(self, count: int) -> Array:
        """The next `count` samples at the microphones."""
        indices = np.arange(self._recorded, self._recorded + count)
        self._recorded += count
        phase_s = (indices / self._rate_hz + self._surge_offset_s) % self._acoustics.surge_period_s
        surge = np.sin(np.pi * np.minimum(phase_s / _SURGE_S, 1)) ** 2
        gain = np.exp(surge * (self._acoustics.surge_db * np.log(10) / 20))
        block: Array = (self._fan[indices % len(self._fan)] * gain).astype(np.float32)
        due, self._ahead = self._ahead[:count], self._ahead[count:]
        block[: len(due)] += due
        return block

    def _reverberate(self, source: Source, audio: Array) -> Array:
        response = self._responses[source]
        length = len(audio) + len(response) - 1
        size = 1 << length.bit_length()
        if (source, size) not in self._spectra:
            self._spectra[source, size] = np.fft.rfft(response, size)
        return np.fft.irfft(np.fft.rfft(audio, size) * self._spectra[source, size], size)[:length]


def _impulse_response(acoustics: Acoustics, rate_hz: int, rng: np.random.Generator) -> Array:
    """The direct sound, then noise that decays exponentially after the first wall's 5 ms."""
    time_s = np.arange(round((acoustics.reverberation_s + 0.01) * rate_hz)) / rate_hz
    decay = 10 ** (-3 * time_s / acoustics.reverberation_s) * (time_s > 0.005)
    response = rng.standard_normal(len(time_s)) * decay
    response *= 10 ** (acoustics.echo_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(response, np.float32)


def _fan(rate_hz: int, rng: np.random.Generator) -> Array:
    """A seamless loop of unit power: pink noise, and the harmonics of the blades."""
    count = round(_FAN_LOOP_S * 10) * (rate_hz // 10)
    hz = np.fft.rfftfreq(count, 1 / rate_hz)
    amplitude = np.minimum(hz / 80, 1) / np.sqrt(np.maximum(hz, 80) * (1 + (hz / 4000) ** 2))
    blade = np.searchsorted(hz, rng.uniform(180, 420))
    amplitude[blade * np.arange(1, 4)] *= 12
    noise = np.fft.irfft(amplitude * np.exp(2j * np.pi * rng.random(len(hz))), count)
    return np.asarray(noise / noise.std(), np.float32)
