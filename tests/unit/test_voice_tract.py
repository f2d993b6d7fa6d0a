"""Geometry and frequency-domain acoustics, against Maeda's program and tube theory."""

import json

import numpy as np
import pytest

from lallo.errors import LalloError
from lallo.voice import air, chain, maeda, static, tube
from lallo.voice.voices import VOICES, Voice

# VTCalcs' output for the neutral position, [i] and [ɑ].
KNOWN = [
    ((0, 0, 0, 0, 0, 0), (454, 1722, 2498, 3638), 16.27),
    ((0.5, -2, 1, -2, 1, -1), (258, 2292, 2935, 3808), 16.28),
    ((-1.5, 2, 0, -0.5, 0.5, -0.5), (660, 1253, 2277, 3576), 16.68),
]


@pytest.fixture(scope="module")
def reference(data):
    return json.loads((data / "maeda/reference.json").read_text())


def column(cases, key):
    return np.array([case[key] for case in cases])


@pytest.mark.parametrize(("position", "formants_hz", "length_cm"), KNOWN)
def test_known_vowels(position, formants_hz, length_cm):
    assert static.formants(position)[0] == pytest.approx(formants_hz, abs=1)
    assert maeda.area_function(position)[1].sum() == pytest.approx(length_cm, abs=0.01)


def test_areas_match_maedas_program(reference):
    cases = [*reference["vowels"].values(), *reference["positions"], *reference["closures"]]
    areas, lengths = maeda.area_function(column(cases, "parameters"))
    assert areas == pytest.approx(column(cases, "area_cm2"), abs=2e-4)
    assert lengths == pytest.approx(column(cases, "length_cm"), abs=1e-4)


def test_formants_match_maedas_program(reference):
    cases = [*reference["vowels"].values(), *reference["positions"]]
    found = static.formants(column(cases, "parameters"))
    assert found == pytest.approx(column(cases, "formants_hz"), abs=1)


def test_contours_and_transfer_match_maedas_program(reference):
    cases = list(reference["vowels"].values())
    positions = column(cases, "parameters")
    for name, contour in zip(("inner", "outer"), maeda.contours(positions), strict=True):
        assert contour[..., 0] == pytest.approx(column(cases, f"{name}_x_cm"), abs=1e-4)
        assert contour[..., 1] == pytest.approx(column(cases, f"{name}_y_cm"), abs=1e-4)
    ratio = chain.transfer(
        *tube.equal_sections(*maeda.area_function(positions)), np.arange(50, 5001, 50)
    )
    level_db = 20 * np.log10(np.maximum(np.abs(ratio), 0.01))
    assert level_db == pytest.approx(column(cases, "transfer_db"), abs=0.02)


def test_a_uniform_tube_resonates_at_odd_quarter_wavelengths():
    area, length = 3.0, 17.0
    end_correction = 8 / (3 * np.pi) * np.sqrt(area / np.pi)
    rigid_hz = air.SOUND_SPEED / (4 * (length + end_correction)) * np.array([1, 3, 5])
    wall_hz = np.sqrt(air.STIFFNESS * 2 * np.sqrt(np.pi / area) / air.WALL_MASS) / (2 * np.pi)
    found = chain.resonances(np.full(68, area), length / 68, count=3)[0]
    assert found == pytest.approx(np.hypot(rigid_hz, wall_hz), rel=0.015)


def test_the_coarse_search_finds_the_peaks_of_a_fine_one():
    positions = np.random.default_rng(0).uniform(-3, 3, (400, 7))
    positions = positions[static.min_area_cm2(positions) >= 0.1]
    gains = np.abs(
        chain.transfer(*tube.equal_sections(*maeda.area_function(positions)), np.arange(5002))
    )
    for gain, found in zip(gains, static.formants(positions), strict=True):
        is_peak = (gain[1:-1] > gain[:-2]) & (gain[1:-1] >= gain[2:]) & (gain[1:-1] > 0.01)
        assert found[~np.isnan(found)] == pytest.approx(np.flatnonzero(is_peak)[:4] + 1, abs=2)


def test_mouth_and_pharynx_scale_separately():
    front = KNOWN[1][0]
    plain = static.formants(front)[0]
    # In [i], F2 belongs to the pharynx and F3 to the mouth.
    pharynx = static.formants(front, Voice(pharynx_scale=0.9))[0] / plain
    mouth = static.formants(front, Voice(mouth_scale=0.9))[0] / plain
    assert pharynx[1] > mouth[1]
    assert mouth[2] > pharynx[2]
    man, woman, child = (static.formants(front, voice)[0] for voice in VOICES.values())
    assert (man < woman).all()
    assert (woman < child).all()


def test_lips_close_where_maedas_do():
    openings = maeda.lip_opening_cm([[0, 0, 0, 0, height, 0] for height in (-1.40, -1.38)])
    assert openings[0] == 0 < openings[1]


def test_each_sound_has_its_own_pitch():
    audio = static.sounds([KNOWN[0][0]] * 2, f0_hz=[100, 160], duration_s=0.2)
    for sound, period in zip(audio, (160, 100), strict=True):
        middle = sound[800:2400]
        assert middle[period:] == pytest.approx(middle[:-period], abs=1e-4)
        assert np.abs(middle[period // 2 :] - middle[: -period // 2]).max() > 0.05
        assert sound[0] == sound[-1] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: static.formants([0, 0, np.nan, 0, 0, 0]), "tongue_shape is nan"),
        (lambda: static.formants([0, 0, 0, 0, 500, 0]), "lip_height is 500"),
        (lambda: static.formants(np.zeros((4, 5))), r"shape \(4, 5\)"),
        (lambda: static.sounds(np.zeros(6), f0_hz=0), "f0_hz"),
        (lambda: chain.resonances([1, 0, 1], 1), "positive"),
        (lambda: chain.resonances([1, 1, 1], [1, 1]), "differ in shape"),
        (lambda: Voice(mouth_scale=0), "mouth_scale"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(LalloError, match=message):
        call()
