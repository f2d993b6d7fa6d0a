"""A trajectory to sound, block by block: geometry, airflow, sources, ladder and limiter."""

import numpy as np

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.voice import maeda, tube
from lallo.voice.airflow import Airflow
from lallo.voice.ladder import Ladder
from lallo.voice.output_stage import OutputStage
from lallo.voice.sources import Sources
from lallo.voice.ticks import SAMPLES_PER_TICK, TICK, TICKS_PER_STEP
from lallo.voice.trajectory import F0_HZ, LOUDNESS, VELUM, VOICING, Trajectory
from lallo.voice.voices import MAN, Voice

_SAMPLES_PER_STEP = SAMPLES_PER_TICK * TICKS_PER_STEP
_STEPS_AT_ONCE = 400
_VELAR_PORT_CM2 = 1.4


class Synthesizer:
    """Renders trajectories as one unbroken sound: the same, however they are cut into blocks."""

    def __init__(self, voice: Voice = MAN, seed: int = 0) -> None:
        self.voice = voice
        self._scales = float(voice.area_scale), float(voice.mouth_scale)
        self._airflow = Airflow()
        self._ladder = Ladder(voice)
        self._sources = Sources(voice, self._ladder.oversampling, np.random.default_rng(seed))
        self._output = OutputStage(self._ladder.oversampling)
        self._last_step: Array | None = None

    def render(self, trajectory: Trajectory) -> Array:
        """80 samples for each step. Each step's values are reached at its end."""
        steps = trajectory.table()
        audio = np.empty(len(steps) * _SAMPLES_PER_STEP, np.float32)
        for start in range(0, len(steps), _STEPS_AT_ONCE):
            end = start + _STEPS_AT_ONCE
            samples = slice(start * _SAMPLES_PER_STEP, end * _SAMPLES_PER_STEP)
            audio[samples] = self._render(steps[start:end])
        return audio

    def _render(self, steps: Array) -> Array:
        if self._last_step is None:
            self._last_step = steps[:1].copy()
            self._last_step[0, LOUDNESS] = 0
        steps = np.concatenate([self._last_step, steps])
        self._last_step = steps[-1:]

        tract = maeda.area_function(steps[:, : len(maeda.ALL_PARAMETERS)], self.voice)
        narrowest_cm2, least_cm2, behind_teeth_cm, jet_node = tube.constrictions(*tract)
        ticks = np.empty((len(steps) - 1) * TICKS_PER_STEP, TICK)
        _set_controls(ticks, steps, least_cm2, behind_teeth_cm, jet_node, *self._scales)
        self._airflow.run(ticks)
        sources = self._sources.run(ticks)
        sound = self._ladder.run(*tube.equal_sections(*tract), narrowest_cm2, ticks, *sources)
        return self._output.run(sound)


def synthesize(trajectory: Trajectory, voice: Voice = MAN, seed: int = 0) -> Array:
    return Synthesizer(voice, seed).render(trajectory)


@compiled
def _set_controls(
    ticks: Array,
    steps: Array,
    least_cm2: Array,
    behind_teeth_cm: Array,
    jet_node: Array,
    area_scale: float,
    mouth_scale: float,
) -> None:
    for index in range(len(ticks)):
        tick, start = ticks[index], index // TICKS_PER_STEP
        end, part = start + 1, (index % TICKS_PER_STEP + 1) / TICKS_PER_STEP
        tick.f0_hz = _between(steps[start, F0_HZ], steps[end, F0_HZ], part)
        tick.loudness = _between(steps[start, LOUDNESS], steps[end, LOUDNESS], part)
        tick.voicing = _between(steps[start, VOICING], steps[end, VOICING], part)
        tick.nose_cm2 = _between(steps[start, VELUM], steps[end, VELUM], part) * _VELAR_PORT_CM2
        tick.mouth_cm2 = _between(least_cm2[start], least_cm2[end], part) / area_scale
        # The jet is where the narrower end of the step has it: a burst comes from its closure.
        narrower = end if least_cm2[end] < least_cm2[start] else start
        tick.behind_teeth_cm = behind_teeth_cm[narrower] / mouth_scale
        tick.jet_node = jet_node[narrower]


@compiled
def _between(before: float, after: float, part: float) -> float:
    return before + (after - before) * part
