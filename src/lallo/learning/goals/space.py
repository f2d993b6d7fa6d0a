"""The training phase: a goal space and a distribution of targets, both from ambient speech."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.goals import features
from lallo.learning.goals.ambient import Ambient
from lallo.learning.settings import Preset

MIN_VOWELS, MAX_VOWELS = 3, 40
MIN_EXAMPLES = {"default": 2, "paper": 5}
NEIGHBOURHOOD = 0.05
"""From a goal's centre to its other test points, in the goal space."""
LEAST_CONTRAST = 0.25
"""People's vowels are moved at least about this far apart in the goal space."""
_COMPONENTS = 10

Scaling = Literal["group size", "group variance", "z-score"]
"""Readings of the paper's "equal influence" of 3 formants and 39 MFCC terms, before PCA.

`group size` divides each feature by its range and by the size of its group, as the first author's
later program does for that purpose. `group variance` gives the two groups the same total variance.
`z-score` gives each feature the same variance, whatever its group.
"""


@dataclass(frozen=True)
class Observations:
    """The outcomes of a batch of actions: x_k of Eq. 4."""

    points: Array
    """(n, dimensions) in the goal space. The row of an unarticulated sound means nothing."""
    salience: Array
    """s / s_ref of Eq. 10; zero for a sound without formants."""

    @property
    def articulated(self) -> Array:
        return self.salience > 0


@dataclass(frozen=True)
class Goals:
    """The mixture of Eq. 5, with equal priors."""

    labels: tuple[str, ...]
    centres: Array
    covariances: Array

    def test_points(self) -> Array:
        """Each centre, then its neighbours along each axis: (goals, 1 + 2 dims, dims)."""
        axes = np.eye(self.centres.shape[1])
        steps = NEIGHBOURHOOD * np.vstack([np.zeros(len(axes)), axes, -axes])
        return np.asarray(self.centres[:, None] + steps)


@dataclass(frozen=True)
class GoalSpace:
    preset: Preset
    projection: Array
    offset: Array
    reference_salience: float

    def hear(self, sounds: Array) -> Observations:
        values, articulated = _features(sounds, self.preset)
        salience = features.salience(sounds) * articulated / self.reference_salience
        return Observations(values @ self.projection + self.offset, salience)


def fit_goal_space(
    ambient: Ambient, preset: Preset, scaling: Scaling = "group size"
) -> tuple[GoalSpace, Goals]:
    """The paper's space is PCA and LDA of 42 features, in 2-D. Ours is log F1, F2 and F3.

    Either way the ambient sounds span ±1 on each axis, which all radii and thresholds assume.
    """
    values, articulated = _features(ambient.sounds, preset)
    values, labels = values[articulated], ambient.labels[articulated]
    names = tuple(str(label) for label in dict.fromkeys(ambient.labels))
    _check(names, labels, MIN_EXAMPLES[preset])
    projection = _discriminants(values, labels, scaling) if preset == "paper" else np.eye(3)
    points = values @ projection
    half_width = np.ptp(points, axis=0) / 2
    if half_width[:2].min() < 0.01:
        raise LalloError("the ambient vowels all sound alike. Give vowels that differ.")
    if preset == "default" and ambient.foreign:
        # Another tract's F3 is only roughly within reach, so it must not count as much as F2.
        half_width[2] = 2 * half_width[1]
    projection = projection / np.maximum(half_width, 0.01)
    points = values @ projection
    offset = -(points.max(axis=0) + points.min(axis=0)) / 2
    classes = [points[labels == name] + offset for name in names]
    centres = np.array([members.mean(axis=0) for members in classes])
    goals = Goals(
        names,
        _dispersed(centres) if ambient.foreign and preset == "default" else centres,
        np.array([np.cov(members.T) + 1e-8 * np.eye(len(offset)) for members in classes]),
    )
    reference = float(features.salience(ambient.sounds[articulated]).mean())
    return GoalSpace(preset, projection, offset, reference), goals


def _dispersed(centres: Array) -> Array:
    """Push apart the centres that are closer than LEAST_CONTRAST.

    People tell such vowels apart by duration and formant movement, which a held vowel lacks.
    """
    for _ in range(10):
        offsets = centres[:, None] - centres
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True)
        pushes = offsets / np.maximum(gaps, 1e-9) * np.maximum(LEAST_CONTRAST - gaps, 0)
        centres = centres + pushes.sum(axis=1) / 4
    return centres


def _features(sounds: Array, preset: Preset) -> tuple[Array, Array]:
    formants = features.formants_hz(sounds)
    articulated = formants[:, 0] > 0
    if preset == "paper":
        return np.hstack([formants, features.cepstra(sounds)]), articulated
    return np.log(np.maximum(formants, 1)), articulated


def _discriminants(values: Array, labels: Array, scaling: Scaling) -> Array:
    """PCA to 10 dimensions and LDA to 2, as one matrix: (42, 2)."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    scale = np.maximum((np.ptp if scaling == "group size" else np.std)(values, axis=0), 1e-9)
    ratio = (len(scale) - 3) / 3  # of the groups' sizes
    scale[3:] *= {"group size": ratio, "group variance": np.sqrt(ratio), "z-score": 1}[scaling]
    components = PCA(_COMPONENTS, svd_solver="full").fit(values / scale).components_.T
    components = components / scale[:, None]
    reduced = values @ components
    if all(np.ptp(values[labels == name], axis=0).max() < 1e-3 for name in set(labels)):
        raise LalloError("each ambient vowel is copies of one sound. Give different examples.")
    discriminants = LinearDiscriminantAnalysis().fit(reduced, labels).scalings_
    if discriminants.shape[1] < 2:
        raise LalloError("the ambient vowels differ along one axis only. Give more vowels.")
    return np.asarray(components @ discriminants[:, :2])


def _check(names: tuple[str, ...], labels: Array, least: int) -> None:
    if not MIN_VOWELS <= len(names) <= MAX_VOWELS:
        raise LalloError(
            f"the ambient speech has {len(names)} different labels. "
            f"Give {MIN_VOWELS} to {MAX_VOWELS} vowels."
        )
    scarce = [name for name in names if (labels == name).sum() < least]
    if scarce:
        raise LalloError(
            f"the ambient speech has too few clear examples of {', '.join(scarce)}. "
            f"Give at least {least} of each vowel."
        )
