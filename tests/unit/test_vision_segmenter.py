import numpy as np
import pytest
import torch
from torch.nn import functional

from lallo.experiments.lips.examples import drawn_examples
from lallo.experiments.lips.training import _network, _weights, train_segmenter
from lallo.experiments.lips.variations import varied
from lallo.vision.segmenter import WINDOW, Segmenter, features, shipped_segmenter


@pytest.fixture(scope="module")
def examples():
    return drawn_examples(4, np.random.default_rng(0))


def test_numpy_gives_what_torch_gives(examples):
    torch.manual_seed(0)
    patch, _ = varied(examples[0], np.random.default_rng(0))
    inputs = torch.from_numpy(features(patch)).permute(2, 0, 1)[None]
    network = _network()
    with torch.no_grad():
        for _ in range(30):  # gives the batch normalisations something to fold
            network(inputs)
        scores = network.eval()(torch.cat([inputs, inputs.flip(3)]))
    direct, mirrored = functional.pixel_shuffle(scores[:, :8], 2).sigmoid()
    lips, inner = torch.stack([direct, mirrored.flip(2)], dim=1).numpy()
    segments = Segmenter(_weights(network))(patch)
    assert np.ptp(lips) > 0.05
    assert segments.lips == pytest.approx(lips.mean(axis=0), abs=0.003)
    assert segments.aperture == pytest.approx((lips * inner).mean(axis=0), abs=0.003)
    assert segments.presence == pytest.approx(scores[:, 8].mean().item(), abs=0.01)


def test_a_camera_that_mirrors_gives_the_mirrored_masks(examples):
    patch, _ = varied(examples[0], np.random.default_rng(0))
    direct, mirrored = (shipped_segmenter()(view) for view in (patch, patch[:, ::-1].copy()))
    assert np.abs(direct.lips - direct.lips[:, ::-1]).max() > 0.05
    assert mirrored.lips[:, ::-1] == pytest.approx(direct.lips, abs=1e-4)
    assert mirrored.aperture[:, ::-1] == pytest.approx(direct.aperture, abs=1e-4)


def test_a_colour_cast_barely_changes_the_features():
    patch = np.random.default_rng(0).integers(90, 200, (WINDOW.rows, WINDOW.columns, 3), np.uint8)
    tinted = (patch * [1.2, 0.9, 0.8]).astype(np.uint8)
    assert np.abs(features(patch) - features(tinted))[..., 0].max() < 0.1


def test_the_expected_error_is_larger_where_the_error_is(examples):
    rng = np.random.default_rng(1)
    errors, expected = [], []
    for patch, truth in (varied(example, rng) for example in examples * 5):
        if truth[-1]:
            segments = shipped_segmenter()(patch)
            errors.append(abs(4 * segments.aperture.sum() - truth[5]))
            expected.append(segments.error)
    doubtful = np.array(expected) > np.median(expected)
    assert np.mean(errors, where=doubtful) > 2 * np.mean(errors, where=~doubtful)


@pytest.mark.slow
def test_training_learns_the_aperture(examples):
    segmenter = Segmenter(train_segmenter({"drawn": examples}, steps=300, seed=0))
    rng = np.random.default_rng(2)
    cases = [varied(example, rng) for example in drawn_examples(6, rng)]
    pairs = [(segmenter(patch).aperture.sum(), truth[5]) for patch, truth in cases if truth[-1]]
    assert np.corrcoef(np.transpose(pairs))[0, 1] > 0.8
