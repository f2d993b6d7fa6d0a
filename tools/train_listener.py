"""Fit the simulated listener's ear for consonants: python tools/train_listener.py.

It hears speechocean762's word onsets, KlattGrid people, and Maeda's tract closed at known places.
Run it again after changing how either synthesizer makes consonants.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import save_file
from sklearn.neural_network import MLPClassifier

from lallo.arrays import Array
from lallo.files.audio import read_audio
from lallo.files.datasets import data_folder
from lallo.files.manifest import read_manifest
from lallo.sim import onsets
from lallo.sim.people import VOWELS, formant_scale_at, people
from lallo.sim.phonetics import CONSONANTS
from lallo.sim.speech import speak
from lallo.voice import static, syllables, trajectory
from lallo.voice.coarticulation import place_of
from lallo.voice.reference_phonemes import PHONEMES
from lallo.voice.synthesizer import synthesize
from lallo.voice.voices import VOICES

SCALES = {"man": 1.0, "woman": 1.18, "boy": 1.3, "girl": 1.32}
CLOSED_CM2 = 0.02


@dataclass(frozen=True)
class Example:
    audio: Array
    scale: float
    releases_s: list[float]
    consonant: str = ""
    known_from_s: float = 0.0
    """Before this, a clip may hold the end of another word."""


def synthetic(rng: np.random.Generator) -> Iterator[Example]:
    for person in people(150, seed=1000):
        for consonant in [*CONSONANTS, "", ""]:
            first, second = rng.choice(VOWELS, 2)
            spoken = speak(person, f"{consonant}{first}{consonant}{second}", rng)
            releases_s = [part.end_s for part in spoken.segments if part.phoneme == consonant]
            yield Example(spoken.audio, person.formant_scale, releases_s, consonant)


def recorded() -> Iterator[Example]:
    for clip in read_manifest(
        data_folder() / "speech/speechocean-cv/manifest.csv", labels=CONSONANTS
    ):
        audio, scale = read_audio(clip.file), SCALES[clip.extra["group"]]
        # The aligner's boundary is rough: take the steepest rise near it.
        contexts = onsets.contexts(audio, scale).reshape(-1, 10, 16)
        rise = (contexts[:, 6] - contexts[:, 3])[:, 2:13].mean(axis=1)
        near = np.flatnonzero(np.abs(np.arange(len(rise)) * onsets.STEP_S - clip.start_s) < 0.04)
        release_s = near[rise[near].argmax()] * onsets.STEP_S
        yield Example(audio, scale, [release_s], clip.label, release_s - 0.06)


def robotic(rng: np.random.Generator) -> Iterator[Example]:
    usual = [gesture.position for gesture in PHONEMES.values() if gesture.kind == "vowel"]
    pool = rng.normal(rng.choice(usual, 6000), rng.uniform(0.1, 1.0, (6000, 1))).clip(-3, 3)
    pool = pool[static.min_area_cm2(pool) > 0.1]
    for index in range(2400):
        voice = VOICES[rng.choice(["man", "man", "woman", "child"])]
        f0_hz, scale = voice.f0_hz * rng.lognormal(0, 0.12), formant_scale_at(voice.f0_hz)
        vowels = pool[rng.integers(len(pool), size=3)]
        consonant = [*CONSONANTS, "", "", ""][index % 8]
        if not consonant:
            times_s = np.append(0, rng.uniform(0.06, 0.3, 3).cumsum())
            stops = vowels[[[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 1, 2]][index % 3]]
            said = trajectory.through(stops, times_s, f0_hz=f0_hz)
            yield Example(synthesize(said, voice, index), scale, [])
            continue
        model = PHONEMES[consonant]
        position = rng.normal(model.position, 0.3).clip(-3, 3)
        if place_of(tuple(position)) != place_of(tuple(model.position)):
            continue
        closure = syllables.Gesture(position, model.kind)
        first, second = syllables.Gesture(vowels[0]), syllables.Gesture(vowels[rng.integers(2)])
        said = syllables.plan([[closure, first, closure, second]], voice)
        closed = static.min_area_cm2(said.positions, voice) < CLOSED_CM2
        releases_s = (np.flatnonzero(closed[:-1] & ~closed[1:]) + 1) * trajectory.STEP_S
        if len(releases_s) == 2:
            yield Example(synthesize(said, voice, index), scale, releases_s.tolist(), consonant)


def frames(example: Example, rng: np.random.Generator) -> tuple[Array, Array]:
    """The moments of release and some others, through a microphone of random colour."""
    contexts = onsets.contexts(example.audio, example.scale * rng.lognormal(0, 0.04))
    times_s = np.arange(len(contexts)) * onsets.STEP_S
    away_s = np.abs(times_s[:, None] - example.releases_s).min(axis=1, initial=np.inf)
    at_release = away_s < 0.008
    # Mistakes are made where the sound peaks, so those moments are drawn more often.
    swell = np.maximum(contexts[:, -64:-48] - contexts[:, 32:48], 0).mean(axis=1)
    others = (away_s > 0.035) & (times_s >= example.known_from_s)
    kept = at_release | (others & (rng.random(len(contexts)) < 0.04 + 0.3 * swell))
    colour = np.cos(np.outer(np.arange(4), np.linspace(0, np.pi, 16)))
    coloured = contexts[kept] + np.tile(rng.normal(0, 0.15, (kept.sum(), 4)) @ colour, 10)
    return coloured.astype(np.float32), at_release[kept] * onsets.CLASSES.index(example.consonant)


def main() -> None:
    rng = np.random.default_rng(0)
    examples = [*robotic(rng), *synthetic(rng), *recorded()]
    features, classes = zip(*(frames(example, rng) for example in examples), strict=True)
    network = MLPClassifier(
        (96,), alpha=0.03, learning_rate_init=0.002, max_iter=40, random_state=0
    )
    network.fit(np.concatenate(features), np.concatenate(classes))
    names = ("hidden", "output", "hidden_bias", "output_bias")
    arrays = [np.ascontiguousarray(array) for array in (*network.coefs_, *network.intercepts_)]
    save_file(dict(zip(names, arrays, strict=True)), onsets.WEIGHTS)


if __name__ == "__main__":
    main()
