"""The paper's equations, against values worked by hand."""

import numpy as np
import pytest

from lallo.learning.goals.learner import Articulators, adaptive_noise
from lallo.learning.goals.local_babbling import LocalBabbler
from lallo.learning.goals.skill_babbling import (
    MotorNoise,
    RadialInverseModel,
    SkillBabbler,
    ambient_weights,
    salience_weights,
    target_weights,
)
from lallo.learning.goals.space import Goals, Observations
from lallo.learning.goals.trial import competence, run_trial

CENTRES = np.array([[0.0, 0.0], [0.6, 0.0], [0.0, 0.6], [-0.5, -0.5]])
GOALS = Goals(tuple("əaiu"), CENTRES, np.tile(4e-4 * np.eye(2), (4, 1, 1)))
BODY = Articulators(np.zeros(5), np.full(5, -3.0), np.full(5, 3.0))
MIXING = np.random.default_rng(0).normal(0, 0.5, (5, 2))


def toy_tract(actions):
    """Redundant, curved, and closed beyond a wall."""
    return Observations(2 * np.tanh(actions @ MIXING / 2), 1.5 * (actions[:, 0] < 0.8))


def paper(seed=0):
    return SkillBabbler(GOALS, BODY, MotorNoise(), np.random.default_rng(seed))


def ours(seed=0):
    return LocalBabbler(GOALS, BODY, np.random.default_rng(seed))


def test_the_worst_sound_of_a_batch_weighs_nothing_and_misses_are_capped():
    heard = Observations(np.array([[0.3, 0], [0, 0.75], [9, 0], [0, 0]]), np.array([1, 1, 1, 0]))
    assert target_weights(np.zeros((4, 2)), heard) == pytest.approx([0.8, 0.5, 0, 0])


def test_a_batch_of_exact_hits_is_learned():
    assert target_weights(
        np.zeros((2, 2)), Observations(np.zeros((2, 2)), np.ones(2))
    ).tolist() == [1, 1]


def test_ambient_weight_uses_the_four_nearest_clusters():
    centres = np.array([[2, 0], [0, 0.5], [9, 9], [-1, 0], [0, -1.5]])
    weights = ambient_weights(np.array([[0, 0], [5, 0]]), centres)
    assert weights == pytest.approx([1 - 0.5**4 * 1**3 * 1.5**2 * 2, 0])


def test_salience_noise_and_competence():
    assert salience_weights(np.array([0.49, 0.5, 1, 2])) == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert adaptive_noise(0.55, np.array([0, 0.1, 9])) == pytest.approx([0, 0.18132, 0.55], 1e-4)
    errors = np.array([[0, np.log(2), np.inf], [np.inf] * 3])
    assert competence(errors) == pytest.approx([0.75, 0])


def test_inverse_model_grows_a_centre_and_is_defined_far_from_all():
    model = RadialInverseModel(np.zeros(2), np.zeros(1))
    model.learn(np.array([1.0, 0]), np.ones(1), weight=0.5)
    assert model(np.array([[0, 0], [1, 0], [500, 0]]))[:, 0] == pytest.approx([0, 0.45, 0.45])


def test_adaptive_noise_dies_down_where_goals_were_reached():
    learner = paper()
    trial = run_trial(learner, toy_tract, GOALS, traced=True)
    assert trial.converged
    assert trial.noise_curve[0, 1:].max() > 0.45
    assert trial.noise_curve[-1].max() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_our_learner_inverts_a_tract_with_half_the_sounds(seed):
    trial = run_trial(ours(seed), toy_tract, GOALS)
    assert trial.converged
    assert np.abs(toy_tract(trial.actions).points - CENTRES).max() < 0.1
    assert trial.sounds < run_trial(paper(seed), toy_tract, GOALS).sounds / 2


@pytest.mark.parametrize("stop_on", ["centres", "neighbours"])
@pytest.mark.parametrize("make", [paper, ours])
def test_testing_lazily_changes_nothing(make, stop_on):
    lazy, full = (
        run_trial(make(), toy_tract, GOALS, stop_on=stop_on, traced=traced)
        for traced in (False, True)
    )
    assert lazy.iterations == full.iterations == len(full.competence_curve)
    assert np.array_equal(lazy.actions, full.actions)
    assert lazy.test_sounds < full.test_sounds


def test_every_sound_is_counted():
    made, told, learner = [], [], ours()
    tell = learner.tell
    learner.tell = lambda heard: (told.append(len(heard.points)), tell(heard))
    trial = run_trial(learner, lambda a: (made.append(len(a)), toy_tract(a))[1], GOALS)
    assert trial.sounds == sum(told) == 10 * trial.iterations + 1
    assert trial.sounds + trial.test_sounds == sum(made)


@pytest.mark.parametrize("make", [paper, ours])
def test_batches_of_silence_leave_the_resting_shape(make):
    def open_only_at_rest(actions):
        return Observations(np.zeros((len(actions), 2)), 1.0 * ~actions.any(axis=1))

    trial = run_trial(make(), open_only_at_rest, GOALS, max_iterations=8, traced=True)
    assert not trial.converged
    assert np.abs(trial.actions).max() < 0.05
    assert np.isfinite(trial.competence_curve).all()
