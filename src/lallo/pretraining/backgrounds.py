"""Made-up sounds that are not the near speaker: fans, motors, beeps, clatter and crowds."""

import numpy as np
from scipy import signal

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import surroundings
from lallo.hearing.frames import BIN_HZ, FFT_SIZE
from lallo.pretraining.clips import Clips
from lallo.pretraining.overheard import samples_of

SAMPLES = 6 * RATE_HZ

_KNOTS_HZ = np.geomspace(300, 300 + RATE_HZ / 2, 64) - 300
_TAPER = np.hanning(FFT_SIZE)


def fan(rng: np.random.Generator) -> Array:
    """Noise, with the steady tones of the blades or of the mains."""
    tones = _harmonics(rng, np.full(SAMPLES, np.exp(rng.uniform(np.log(48), np.log(700)))))
    return unit(surroundings.noise(rng, SAMPLES) + 10 ** rng.uniform(-1.2, 0.8) * tones)


def motor(rng: np.random.Generator) -> Array:
    """Gears that whine and rattle, as they speed up and stop."""
    knots = rng.integers(4, 30)
    speed = _curve(rng.normal(0, rng.uniform(0.01, 0.4), knots))
    whine = _harmonics(rng, np.exp(rng.uniform(np.log(80), np.log(2000)) + speed))
    ringing = rng.uniform(0, 8, 4) / (1 + ((BIN_HZ[:, None] - rng.uniform(900, 7000, 4)) / 60) ** 2)
    rattle = rng.standard_normal(SAMPLES) ** rng.choice([1, 3, 5])
    rattle = filtered(rattle, random_gain(rng, 12) * (1 + ringing.sum(axis=1)))
    movements = _curve(rng.random(knots) < 0.6) ** 2 + 0.03
    return unit((whine + 10 ** rng.uniform(-1.5, 0.5) * unit(rattle)) * movements)


def beeps(rng: np.random.Generator) -> Array:
    notes = rng.integers(6, 40)
    pitches_hz = np.exp(rng.uniform(np.log(250), np.log(3500)) + rng.normal(0, 0.15, notes))
    note = np.arange(SAMPLES) * notes // SAMPLES
    wave = np.sin(2 * np.pi * np.cumsum(pitches_hz[note]) / RATE_HZ)
    sounding = (rng.random(notes) < 0.5) | (np.arange(notes) == 1)
    return unit(np.tanh(10 ** rng.uniform(-1, 1) * wave) * sounding[note])


def clatter(rng: np.random.Generator) -> Array:
    """Knocks and dishes: random impulses through a bank of decaying modes."""
    blows, count = np.zeros(SAMPLES), rng.integers(5, 60)
    blows[rng.integers(SAMPLES, size=count)] = rng.lognormal(0, 1, count)
    time_s = np.arange(RATE_HZ // 2)[:, None] / RATE_HZ
    modes_hz = np.exp(rng.uniform(np.log(90), np.log(7000), rng.integers(3, 40)))
    decays_s = np.exp(rng.normal(rng.uniform(-5, -2.5), 0.6, len(modes_hz)))
    ring = (np.sin(2 * np.pi * modes_hz * time_s) * np.exp(-time_s / decays_s)).sum(axis=1)
    return unit(signal.fftconvolve(blows, ring)[:SAMPLES])


def hiss(rng: np.random.Generator) -> Array:
    return surroundings.noise(rng, SAMPLES)


def crowd(rng: np.random.Generator, speech: Clips, talkers: int) -> Array:
    """People who talk at once, some way off."""
    total = np.zeros(SAMPLES, np.float32)
    for _ in range(talkers):
        talk = np.zeros(0, np.float32)
        while len(talk) < SAMPLES:
            talk = np.append(talk, samples_of(speech.draw(rng, 300)["audio"][5:-5]))
        total += np.roll(unit(talk[:SAMPLES]), rng.integers(SAMPLES)) * 10 ** rng.normal(0, 0.1)
    if rng.random() < 0.6:
        response = surroundings.room_response(rng, rng.uniform(0.2, 0.9), rng.uniform(-10, 3))
        total = surroundings.in_room(total, response)[:SAMPLES]
    return unit(total)


def random_gain(rng: np.random.Generator, spread_db: float) -> Array:
    """A random smooth gain at each of `BIN_HZ`."""
    curve = surroundings.smooth_curves(rng, 1, 64, 10)[0]
    gain: Array = 10 ** (spread_db / 20 * np.interp(BIN_HZ, _KNOTS_HZ, curve))
    return gain


def filtered(audio: Array, gain: Array) -> Array:
    """With that gain at each of `BIN_HZ`, and no delay."""
    taps = np.fft.fftshift(np.fft.irfft(gain)) * _TAPER
    return surroundings.in_room(audio, taps)[FFT_SIZE // 2 :][: len(audio)]


def unit(audio: Array) -> Array:
    """At unit power."""
    scaled: Array = (audio / np.sqrt(np.mean(audio**2) + 1e-12)).astype(np.float32)
    return scaled


def _harmonics(rng: np.random.Generator, f0_hz: Array) -> Array:
    """Unlike a voice's, a machine's harmonics have levels that follow no formants."""
    phase = 2 * np.pi * np.cumsum(f0_hz) / RATE_HZ
    orders = np.arange(1, 1 + min(int(rng.integers(2, 40)), max(int(7600 / f0_hz.max()), 1)))
    levels_db = rng.normal(0, rng.uniform(0, 9), len(orders)) - rng.uniform(0, 9) * np.log2(orders)
    waves = (np.sin((order * phase + rng.uniform(0, 7)) % (2 * np.pi)) for order in orders)
    return unit(np.sum([10 ** (db / 20) * w for db, w in zip(levels_db, waves, strict=True)], 0))


def _curve(knots: Array) -> Array:
    return np.interp(np.linspace(0, len(knots) - 1, SAMPLES), np.arange(len(knots)), knots)
