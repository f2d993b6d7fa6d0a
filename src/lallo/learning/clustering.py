"""The motor cluster: average linkage, cut where the gap statistic says (Tibshirani et al. 2001)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.learning.settings import Rule

MAX_LINKED = 600
"""Linkage is quadratic, so a larger set is clustered through a sample of this size."""

Box = Literal["plain", "principal"]
"""The uniform reference fills the data's range along each parameter, or along each principal axis.
These are Tibshirani's choices (a) and (b)."""


@dataclass(frozen=True)
class Clustering:
    labels: Array
    """Each position's cluster, numbered from 0 in order of first appearance."""
    linkage: Array
    """SciPy's linkage matrix, whose leaves are `positions[linked]`."""
    gap: Array
    """`gap[k - 1]` is the statistic for k clusters."""
    gap_error: Array
    """Its standard error, from the spread of the reference samples."""
    linked: Array
    """The indices of the positions in the linkage: all of them, up to `MAX_LINKED`."""

    @property
    def count(self) -> int:
        return int(self.labels.max(initial=-1)) + 1


def cluster(
    positions: Array,
    rng: np.random.Generator,
    rule: Rule = "highest",
    *,
    max_clusters: int = 24,
    references: int = 10,
    resolution: float = 0.2,
    box: Box | None = None,
) -> Clustering:
    """Group (n, parameters) positions.

    gap(k) = mean log W*(k) - log W(k). W is the sum of squares within k clusters, and W* is the
    same for each of `references` uniform samples. Both have n · `resolution`² added, so that
    groups much closer than `resolution`, in the positions' units, are not told apart.

    The paper's rule, `first_maximum`, takes the plain box unless `box` is given. The rule `highest`
    takes the principal one, and leaves each of a few positions that show no groups on its own.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    positions = np.asarray(positions, float)
    linked = np.arange(len(positions))
    if len(positions) < 2:
        return Clustering(linked, np.zeros((0, 4)), np.zeros(0), np.zeros(0), linked)
    if len(positions) > MAX_LINKED:
        linked = np.sort(rng.choice(linked, MAX_LINKED, replace=False))
    points = positions[linked] - positions[linked].mean(axis=0)
    tree = linkage(pdist(points), "average")
    most = min(max_clusters, len(points))
    floor = len(points) * resolution**2

    aligned = points
    if (box or ("plain" if rule == "first_maximum" else "principal")) == "principal":
        aligned = points @ np.linalg.svd(points, full_matrices=False).Vh.T
    samples = rng.uniform(aligned.min(axis=0), aligned.max(axis=0), (references, *aligned.shape))
    expected = np.log(
        [_dispersions(one, linkage(pdist(one), "average"))[:most] + floor for one in samples]
    )
    gap = expected.mean(axis=0) - np.log(_dispersions(points, tree)[:most] + floor)
    error = expected.std(axis=0) * np.sqrt(1 + 1 / references)

    labels = _cut(tree, choose_count(gap, error, rule))
    if len(linked) < len(positions):
        labels = _extend(labels, linked, positions)
    _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
    return Clustering(first.argsort().argsort()[labels], tree, gap, error, linked)


def choose_count(gap: Array, error: Array, rule: Rule) -> int:
    """The first local maximum, or the fewest clusters within one standard error of the highest."""
    if rule == "first_maximum":
        return int(np.argmax(np.append(gap[1:] <= gap[:-1], True))) + 1
    best = gap.argmax()
    return int(np.argmax(gap >= gap[best] - error[best])) + 1


def _dispersions(points: Array, tree: Array) -> Array:
    """The pooled sum of squares about the cluster means, for 1, 2, ... n clusters."""
    count = len(points)
    left, right = tree[:, :2].astype(int).T
    sizes = np.concatenate([np.ones(count), tree[:, 3]])
    sums = list(points)
    for a, b in zip(left.tolist(), right.tolist(), strict=True):
        sums.append(sums[a] + sums[b])
    means = np.array(sums) / sizes[:, None]
    # Ward's identity: what each merge adds to the sum of squares.
    added = sizes[left] * sizes[right] / sizes[count:] * ((means[left] - means[right]) ** 2).sum(1)
    return np.append(added.cumsum()[::-1], 0.0)


def _cut(tree: Array, clusters: int) -> Array:
    """Undo the last merges. Unlike a cut by height, this is exact when merges tie."""
    count = len(tree) + 1
    roots = np.arange(2 * count - 1)
    for merge in reversed(range(count - clusters)):
        roots[tree[merge, :2].astype(int)] = roots[count + merge]
    return roots[:count]


def _extend(labels: Array, linked: Array, positions: Array) -> Array:
    """Give each position outside the sample to the cluster with the nearest mean."""
    names = np.unique(labels)
    means = np.array([positions[linked[labels == name]].mean(axis=0) for name in names])
    extended: Array = names[((means**2).sum(axis=1) - 2 * positions @ means.T).argmin(axis=1)]
    extended[linked] = labels
    return extended
