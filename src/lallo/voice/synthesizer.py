"""A moving tract to sound, block by block: geometry, breath, sources, ladder and loudspeaker."""

import numpy as np

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.voice import glottis, maeda, static
from lallo.voice.airflow import Airflow
from lallo.voice.ladder import SAMPLES_PER_TICK, SECTIONS, TICKS_PER_STEP, Ladder, Tubes, Valves
from lallo.voice.loudspeaker import Loudspeaker
from lallo.voice.sources import Sources
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import MAN, Voice

SAMPLES_PER_STEP = SAMPLES_PER_TICK * TICKS_PER_STEP

_STEPS_AT_ONCE = 400
_VELAR_PORT_CM2 = 1.4
_AS_TIGHT = 1.2
"""A section within this factor of the least area is part of the same constriction."""
_SPREAD_CONDUCTANCE = 0.025
"""An open glottis lets sound into the lungs, which all but removes the first formant."""


class Synthesizer:
    """Renders trajectories as one unbroken sound: the same, however they are cut into blocks."""

    def __init__(self, voice: Voice = MAN, seed: int = 0) -> None:
        self.voice = voice
        self._airflow = Airflow()
        self._ladder = Ladder(voice)
        self._sources = Sources(voice, self._ladder.oversampling, np.random.default_rng(seed))
        self._loudspeaker = Loudspeaker(self._ladder.oversampling)
        self._last_step: Array | None = None

    def render(self, trajectory: Trajectory) -> Array:
        """80 samples for each step. Each step's values are reached at its end."""
        trajectory.check()
        steps = np.zeros((len(trajectory), len(maeda.ALL_PARAMETERS) + 4))
        steps[:, : np.shape(trajectory.positions)[1]] = trajectory.positions
        steps[:, -4], steps[:, -3] = trajectory.f0_hz, trajectory.loudness
        steps[:, -2], steps[:, -1] = trajectory.voicing, trajectory.velum
        audio = np.empty((len(steps), SAMPLES_PER_STEP), np.float32)
        for start in range(0, len(steps), _STEPS_AT_ONCE):
            block = slice(start, start + _STEPS_AT_ONCE)
            audio[block] = self._render(steps[block]).reshape(-1, SAMPLES_PER_STEP)
        return audio.ravel()

    def _render(self, steps: Array) -> Array:
        if self._last_step is None:
            self._last_step = steps[0].copy()
            self._last_step[-3] = 0
        steps = np.concatenate([self._last_step[None], steps])
        self._last_step = steps[-1]

        areas, lengths = maeda.area_function(steps[:, :-4], self.voice)
        tube_areas, tube_lengths = static.tube(areas, lengths)
        narrowest, least_cm2, behind_teeth_cm, jet_node = _constrictions(areas, lengths)
        controls = np.column_stack([steps[:, -4:], least_cm2])
        f0_hz, loudness, voicing, velum, mouth_cm2 = _for_each_tick(controls)
        # The jet is where the narrower end of the step has it: a burst comes from its closure.
        narrower = np.arange(len(steps) - 1) + (least_cm2[1:] < least_cm2[:-1])
        jet_step = np.repeat(narrower, TICKS_PER_STEP)

        scale = self.voice.area_scale
        port_cm2 = _VELAR_PORT_CM2 * velum
        breath = self._airflow.run(loudness, voicing, mouth_cm2 / scale, port_cm2)
        voice, frication = self._sources.run(
            breath,
            f0_hz,
            voicing,
            behind_teeth_cm[jet_step] / self.voice.mouth_scale,
        )
        conductance = (glottis.CONDUCTANCE + _SPREAD_CONDUCTANCE * (1 - voicing)) * scale
        sound = self._ladder.run(
            Tubes(tube_areas, tube_lengths[:, 0].copy(), narrowest),
            Valves(port_cm2 * scale, conductance, breath.mouth_pressure, jet_node[jet_step]),
            voice,
            frication,
        )
        return self._loudspeaker.run(sound)


def synthesize(trajectory: Trajectory, voice: Voice = MAN, seed: int = 0) -> Array:
    return Synthesizer(voice, seed).render(trajectory)


@compiled
def _for_each_tick(controls: Array) -> Array:
    ticks = np.empty((controls.shape[1], (len(controls) - 1) * TICKS_PER_STEP))
    for control in range(len(ticks)):
        for step in range(len(controls) - 1):
            before, after = controls[step, control], controls[step + 1, control]
            for tick in range(TICKS_PER_STEP):
                part = (tick + 1) / TICKS_PER_STEP
                ticks[control, step * TICKS_PER_STEP + tick] = before + (after - before) * part
    return ticks


@compiled
def _constrictions(areas: Array, lengths: Array) -> tuple[Array, Array, Array, Array]:
    """What the 17 equal sections would average away.

    Returns the least area after each of them and overall and, for the front edge of the tightest
    constriction, its distance behind the teeth and the node that its jet enters.
    """
    narrowest, least_cm2 = np.empty((len(areas), SECTIONS)), np.empty(len(areas))
    behind_teeth_cm, jet_node = np.empty(len(areas)), np.empty(len(areas), np.int64)
    for step in range(len(areas)):
        total_cm, least = 0.0, 1e9
        for section in range(areas.shape[1]):
            total_cm += lengths[step, section]
            least = min(least, areas[step, section])
        for node in range(SECTIONS):
            narrowest[step, node] = 1.0
        along_cm, behind_cm = 0.0, 0.0
        for section in range(areas.shape[1]):
            area, length = areas[step, section], lengths[step, section]
            next_node, inside_cm = SECTIONS, 0.0
            if section < maeda.FIRST_LIP_SECTION:
                nearest = int((along_cm + length / 2) * (SECTIONS / total_cm) + 0.5)
                next_node, inside_cm = min(max(nearest, 1), SECTIONS - 1), length
            narrowest[step, next_node - 1] = min(narrowest[step, next_node - 1], area)
            if area <= _AS_TIGHT * least:
                jet_node[step], behind_cm = next_node, 0.0
            behind_cm += inside_cm
            along_cm += length
        least_cm2[step], behind_teeth_cm[step] = least, behind_cm
    return narrowest, least_cm2, behind_teeth_cm, jet_node
