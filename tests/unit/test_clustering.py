"""The motor cluster against planted groups, and its arithmetic against SciPy's cuts."""

import csv

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from lallo.cli.reproduce import clustering as command
from lallo.learning.clustering import MAX_LINKED, _dispersions, choose_count, cluster


def planted(groups, each, rng, spread=0.2):
    centres = np.concatenate([np.eye(6), -np.eye(6)])[:groups] * 2
    truth = np.tile(np.arange(groups), each)
    return rng.normal(centres[truth], spread), truth


@pytest.mark.parametrize(("groups", "each"), [(1, 40), (3, 4), (5, 6), (9, 5), (9, 1200)])
def test_planted_groups_are_found_and_numbered_by_first_appearance(groups, each):
    rng = np.random.default_rng(groups)
    positions, truth = planted(groups, each, rng)
    found = cluster(positions, rng)
    assert (found.count, found.labels.tolist()) == (groups, truth.tolist())
    assert len(found.linkage) + 1 == len(found.linked) == min(len(truth), MAX_LINKED)


def test_dispersions_are_the_sums_of_squares_of_each_cut():
    points = np.random.default_rng(0).normal(size=(25, 6))
    tree = linkage(points, "average")
    cuts = [fcluster(tree, count, "maxclust") for count in range(1, 25)]
    expected = [
        sum(points[cut == c].var(0).sum() * (cut == c).sum() for c in set(cut)) for cut in cuts
    ]
    assert _dispersions(points, tree) == pytest.approx([*expected, 0])


def test_the_papers_rule_stops_at_the_first_maximum():
    gap, error = np.array([0.1, 0.4, 0.35, 0.9, 0.92, 0.8]), np.full(6, 0.05)
    assert choose_count(gap, error, "first_maximum") == 2
    assert choose_count(gap, error, "highest") == 4
    assert choose_count(np.sort(gap), error, "first_maximum") == 6


def test_the_papers_reference_is_the_plain_box():
    line = np.linspace(-3, 3, 100)[:, None] * np.ones(6)  # fills its principal box, not the plain

    def gap(rule, box=None):
        return cluster(line, np.random.default_rng(0), rule, box=box).gap[8]

    assert gap("first_maximum") == gap("highest", "plain") > 2
    assert abs(gap("highest")) < 0.3


def test_the_papers_method_finds_nine_vowels_in_one_data_set(tmp_path):
    command.main(out=tmp_path / "trials.csv")
    trials = list(csv.DictReader((tmp_path / "trials.csv").read_text("utf-8-sig").splitlines()))
    assert len({trial["closest_prototypes"] for trial in trials}) == 1
    assert sum(trial["clusters_first_maximum"] == "9" for trial in trials) >= 8


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([], []),
        ([0], [0]),
        ([0, 0, 0], [0, 0, 0]),
        ([0, 1, 2], [0, 1, 2]),
        ([1, 0, 1, 0], [0, 1, 0, 1]),
    ],
)
def test_few_and_repeated_positions(rows, labels):
    assert cluster(3 * np.eye(6)[rows], np.random.default_rng(0)).labels.tolist() == labels
