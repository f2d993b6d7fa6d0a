"""The paper's motor cluster: vowels with no name are grouped afresh after each reward."""

from collections import Counter
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.learning.clustering import Clustering, cluster
from lallo.learning.lexicon import UNGROUPED, Lexicon
from lallo.learning.settings import Rule
from lallo.learning.syllables import vowel_position


def vowel_takes(lexicon: Lexicon, rewarded: bool = True) -> tuple[Array, Array]:
    """The index of each take of a vowel that was said (or else heard), and its position."""
    is_said = np.array(lexicon.sources, str) == "said"
    takes = np.flatnonzero((np.array(lexicon.kinds, str) == "vowel") & (is_said == rewarded))
    return takes, np.reshape([vowel_position(lexicon.track(n)) for n in takes.tolist()], (-1, 6))


def clustering(positions: Array, rule: Rule) -> Clustering:
    return cluster(positions, np.random.default_rng(len(positions)), rule)


def regrouped(lexicon: Lexicon, rule: Rule) -> Lexicon:
    """A group joins the named vowels within it, or else keeps the id that most of it had."""
    if all(
        name for name, kind in zip(lexicon.names, lexicon.kinds, strict=True) if kind == "vowel"
    ):
        return lexicon
    takes, positions = vowel_takes(lexicon)
    all_ids, all_named = np.array(lexicon.ids), np.array(lexicon.names) != ""
    ids, named, next_id = all_ids[takes], all_named[takes], lexicon.next_id
    groups, taken = clustering(positions, rule).labels, {UNGROUPED, *ids[named].tolist()}
    for group, _ in Counter(groups.tolist()).most_common():
        loose, fixed = (groups == group) & ~named, (groups == group) & named
        if fixed.any():
            ids[loose] = ids[fixed][_nearest(positions[loose], positions[fixed])]
            continue
        free = [key for key in ids[loose].tolist() if key not in taken]
        ids[loose] = key = Counter(free).most_common(1)[0][0] if free else next_id
        next_id += not free
        taken.add(key)
    all_ids[takes] = ids
    heard, heard_at = vowel_takes(lexicon, rewarded=False)
    loose = ~all_named[heard]
    all_ids[heard[loose]] = ids[_nearest(heard_at[loose], positions)]
    return replace(lexicon, ids=tuple(all_ids.tolist()), next_id=next_id)


def _nearest(positions: Array, among: Array) -> Array:
    from scipy.spatial import KDTree

    return np.asarray(KDTree(among).query(positions)[1])
