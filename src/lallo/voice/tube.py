"""The 17 equal sections of Maeda's acoustic model, and the constrictions that they average out."""

import numpy as np

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.voice import maeda

SECTIONS = 17

_AS_TIGHT = 1.2
"""A section within this factor of the least area is part of the same constriction."""


@compiled
def equal_sections(areas: Array, lengths: Array) -> tuple[Array, Array]:
    """Rows of `maeda.area_function`, cut again with their length and volume kept.

    The last section has the lips' own area.
    """
    shape = len(areas), SECTIONS
    averages, equal_lengths = np.empty(shape), np.empty(shape)
    for tube in range(len(areas)):
        section_cm = 0.0
        for source in range(areas.shape[1]):
            section_cm += lengths[tube, source] / SECTIONS
        source, left_cm = 0, lengths[tube, 0]
        for section in range(SECTIONS):
            wanted_cm, volume = section_cm, 0.0
            while left_cm < wanted_cm and source < areas.shape[1] - 1:
                volume += left_cm * areas[tube, source]
                wanted_cm -= left_cm
                source += 1
                left_cm = lengths[tube, source]
            left_cm -= wanted_cm
            volume += wanted_cm * areas[tube, source]
            averages[tube, section], equal_lengths[tube, section] = volume / section_cm, section_cm
        averages[tube, -1] = areas[tube, -1]
    return averages, equal_lengths


@compiled
def constrictions(areas: Array, lengths: Array) -> tuple[Array, Array, Array, Array]:
    """What the equal sections would average away.

    Returns the least area after each of them and overall and, for the front edge of the tightest
    constriction, its distance behind the teeth and the node that its jet enters.
    Node `SECTIONS` is outside the lips.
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
