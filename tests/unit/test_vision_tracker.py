import cv2
import numpy as np
import pytest

from lallo.errors import LalloError
from lallo.experiments.lips.accuracy import correlation, long_run
from lallo.experiments.lips.clips import read_clips, view_of
from lallo.experiments.lips.report import threshold_accuracy
from lallo.msgs.lips import Lips
from lallo.sim.face import Face
from lallo.vision.denoiser import Denoiser
from lallo.vision.follower import WAIT_S
from lallo.vision.lips import LipTrack
from lallo.vision.overlay import draw
from lallo.vision.pose import Pose, Window
from lallo.vision.redness import RednessThreshold
from lallo.vision.segmenter import WINDOW
from lallo.vision.tracker import LipTracker

FRAME_S = 0.04
OPENINGS = 0.5 + 0.5 * np.cos(np.arange(30) / 2.5)  # wide open at the start


def watch(images, tracker=None, start_s=0.0):
    tracker = tracker or LipTracker()
    return [tracker.push(rgb, start_s + FRAME_S * i) for i, rgb in enumerate(images)]


def centre(lips):
    return complex(lips.ellipse.x, lips.ellipse.y)


@pytest.mark.parametrize(("seed", "size"), [(s, (320, 240)) for s in range(5)] + [(5, (640, 480))])
def test_measures_match_what_was_drawn(seed, size):
    face = Face(seed, size)
    seen = watch(face.draw(opening) for opening in OPENINGS)
    place, width, _, area = np.array([face.mouth_px(opening) for opening in OPENINGS]).T
    assert all(lips.found and lips.quality > 0.7 for lips in seen)
    areas = [lips.opening * lips.face.width**2 for lips in seen]
    assert np.abs(areas - area.real).max() < 0.25 * area.real.max()
    assert correlation(np.array(areas), area.real) > 0.97
    assert np.abs([centre(lips) for lips in seen] - place).max() < 0.03 * seen[0].face.width
    assert [lips.ellipse.width for lips in seen] == pytest.approx(width.real, rel=0.15)


def test_a_shut_mouth_reads_zero_from_the_first_image():
    assert max(LipTracker().push(Face(seed).draw(0), 0).opening for seed in range(6)) < 0.001


def test_rounding_follows_narrowing_lips():
    face = Face(1)
    *_, neutral, spread, rounded = watch(face.draw(0.3, width) for width in [0.5] * 9 + [1, 0])
    assert rounded.width < neutral.width < spread.width
    assert rounded.rounding > 0.6
    assert max(neutral.rounding, spread.rounding) < 0.15


@pytest.mark.parametrize("gains", [(0.7, 0.9, 1.0), (1.0, 0.85, 0.55), (0.3, 0.3, 0.3)])
def test_colour_casts_and_dim_light(gains):
    face = Face(2)
    seen = watch((face.draw(opening) * gains).astype(np.uint8) for opening in OPENINGS)
    assert correlation(LipTrack.of(seen).opening, OPENINGS) > 0.97


def test_a_flickering_lamps_rolling_bands():
    face, rows = Face(2), np.arange(240)[:, None, None]
    lights = (0.8 + 0.2 * np.sin(rows / 9 + 1.3 * i) for i in range(len(OPENINGS)))
    seen = watch(np.uint8(face.draw(o) * light) for o, light in zip(OPENINGS, lights, strict=True))
    assert all(lips.found for lips in seen)
    assert correlation(LipTrack.of(seen).opening, OPENINGS) > 0.95


def test_roll_and_scale_are_followed():
    face = Face(3)
    moves = [cv2.getRotationMatrix2D((160, 120), -1.2 * i, 1 + 0.012 * i) for i in range(30)]
    first, *_, last = watch(cv2.warpAffine(face.draw(0.6), move, (320, 240)) for move in moves)
    assert last.face.angle_deg - first.face.angle_deg == pytest.approx(1.2 * 29, abs=3)
    assert last.face.width / first.face.width == pytest.approx(1 + 0.012 * 29, rel=0.05)
    assert last.opening == pytest.approx(first.opening, rel=0.15)


def test_a_tilted_head_is_found():
    move = cv2.getRotationMatrix2D((160, 120), -28, 1)
    lips = LipTracker().push(cv2.warpAffine(Face(3).draw(0.5), move, (320, 240)), 0)
    assert lips.face.angle_deg == pytest.approx(28, abs=6)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("scene", ["black", "grey", "white", "noise", "monochrome", "away"])
def test_no_face_is_never_a_closed_mouth(scene, preset):
    face = Face(0)
    image = face.draw(0.5)
    nothing = {
        "black": image * 0,
        "grey": image * 0 + 128,
        "white": image * 0 + 255,
        "noise": np.random.default_rng(0).integers(0, 256, image.shape, np.uint8),
        "monochrome": image[..., [1, 1, 1]],
        "away": face.draw(0.5, away=1),
    }[scene]
    seen = watch([image] + [nothing] * 8, LipTracker(preset))[1:]
    assert not any(lips.found or lips.quality for lips in seen)


def test_a_covered_mouth_is_not_a_closed_one():
    face = Face(4)
    covered = face.draw(0.8)
    covered[round(face.mouth_px(0.8)[0].imag) - 16 :, 120:200] = (200, 150, 130)
    seen = watch([face.draw(0.8), covered, covered, face.draw(0.8)])
    assert [lips.found for lips in seen] == [True, False, False, True]


@pytest.mark.parametrize("hidden_frames", [3, 14, 25, 41])
def test_a_face_that_comes_back_elsewhere_is_found_within_half_a_second(hidden_frames):
    face = Face(1)
    before = [face.draw(0.5, offset=(-0.7, 0))] * 3 + [face.draw(0, away=1)] * hidden_frames
    seen = watch(before + [face.draw(0.5, offset=(0.7, 0.1))] * 13)
    assert seen[-1].found
    assert seen[-1].face.x > 200


def test_a_lost_face_is_found_again_by_its_own_looks_when_the_cascade_misses_it(monkeypatch):
    face, tracker = Face(1), LipTracker()
    before = tracker.push(face.draw(0.5), 0)
    monkeypatch.setattr("lallo.vision.faces._detect", lambda *_, **__: [])
    move = cv2.getRotationMatrix2D((160, 120), -12, 1.15)
    move[0, 2] += 60
    moved = cv2.warpAffine(face.draw(0.5), move, (320, 240), borderMode=cv2.BORDER_REPLICATE)
    *hidden, after = watch([face.draw(0, away=1)] * 5 + [moved] * 4, tracker, start_s=FRAME_S)
    assert not any(lips.found for lips in hidden[:5])
    x, y = move @ (before.ellipse.x, before.ellipse.y, 1)
    assert centre(after) == pytest.approx(complex(x, y), abs=2)
    assert after.opening == pytest.approx(before.opening, rel=0.15)


def test_it_stays_with_one_person_and_moves_on_only_when_they_are_gone():
    ours, other = Face(1), Face(2)

    def pair(our_away, other_away):
        halves = ours.draw(0.5, away=our_away), other.draw(1, away=other_away)
        return np.hstack([half[:, 60:260] for half in halves])

    alone, both, hidden = pair(0, 1), pair(0, 0), pair(1, 0)
    tracker = LipTracker()
    seen = watch([alone] * 5 + [both] * 20 + [hidden] * 40 + [both] * 10, tracker)
    assert all(lips.face.x < 200 for lips in seen if lips.found)
    assert seen[24].found
    assert seen[-1].found
    assert watch([hidden] * 15, tracker, start_s=3 + WAIT_S)[-1].face.x > 200


def test_the_paper_preset_detects_only_once():
    face = Face(1)

    def reddened(offset):  # lips red enough for the paper's threshold
        image, place = face.draw(0, offset=(offset, 0)), face.mouth_px(0)[0]
        x = round(place.real + offset * 105)
        return cv2.ellipse(image, (x, round(place.imag)), (14, 6), 0, 0, 360, (220, 20, 20), -1)

    images = [reddened(-0.7)] * 2 + [reddened(0.7)] * 13
    assert [lips.found for lips in watch(images, LipTracker("paper"))] == [True] * 2 + [False] * 13


def test_the_papers_threshold_fits_an_ellipse_to_lips_in_linear_light_and_not_to_nostrils():
    patch = np.full((WINDOW.rows, WINDOW.columns, 3), (200, 150, 130), np.uint8)
    patch[3:6, 18:30] = (90, 20, 20)
    assert RednessThreshold().find_mouth(patch) is None
    cv2.ellipse(patch, (26, 22), (14, 7), 0, 0, 360, (200, 80, 90), 1)
    assert RednessThreshold(linear_light=False).find_mouth(patch) is None
    mouth = RednessThreshold().find_mouth(patch)
    assert mouth.opening * WINDOW.pixels_per_face**2 == pytest.approx(np.pi * 14 * 7, rel=0.06)
    assert mouth.centre == pytest.approx(WINDOW.point(26, 22), abs=0.003)


def test_the_papers_threshold_follows_real_lips(data):
    accuracy = threshold_accuracy(read_clips(data / "faces"), RednessThreshold())
    assert accuracy["opening r median"] >= 0.8


@pytest.mark.parametrize("axis", [40, 30 + 30j, 150 - 20j, 400])
def test_a_window_shows_the_pixels_that_the_pose_names(axis):
    rows, columns = np.mgrid[:300, :300].astype(np.float32)
    window, pose = Window(10, 8, 40), Pose(150 + 140j, axis)
    x, y = window.cut(np.dstack([columns, rows]), pose, 0.2j)[2, 7]
    assert complex(x, y) == pytest.approx(pose.pixel(0.2j + window.point(7, 2)), abs=0.05)


@pytest.mark.parametrize(("centre", "colour"), [(-900 + 20j, 10), (900 + 900j, 200)])
def test_a_window_outside_the_image_shows_its_nearest_edge(centre, colour):
    image = np.full((40, 60, 3), 10, np.uint8)
    image[:, 30:] = 200
    assert (Window(10, 8, 40).cut(image, Pose(centre, 300), grey=True) == colour).all()


def noisy_patches(levels, noise):
    """Skin with some shading, and a band of lips at each level in turn."""
    clean = np.empty((len(levels), WINDOW.rows, WINDOW.columns, 3))
    clean[:] = np.linspace(40, 80, WINDOW.columns)[:, None]
    clean[:, 17:23, 12:36] = np.reshape(levels, (-1, 1, 1, 1))
    noisy = np.random.default_rng(0).normal(clean, noise)
    return clean, noisy.round().clip(0, 255).astype(np.uint8)


def test_the_denoiser_averages_what_is_still_and_does_not_delay_what_moves():
    clean, noisy = noisy_patches([30] * 20 + [90], noise=6)
    denoised = np.array(list(map(Denoiser(), noisy)))
    assert (denoised - clean)[10:20].std() < 0.75 * (noisy - clean)[10:20].std()
    assert denoised[-1, 17:23, 12:36].mean() == pytest.approx(90, abs=1.5)


def test_the_denoiser_leaves_good_light_alone_and_no_ghost_on_a_cover():
    _, clear = noisy_patches([30, 50, 90, 30], noise=1)
    assert np.array_equal(list(map(Denoiser(), clear)), clear)
    _, noisy = noisy_patches([30] * 20, noise=6)
    *_, covered = map(Denoiser(), [*noisy, np.full_like(noisy[0], 150)])
    assert covered.min() >= 149


def test_odd_images():
    tracker = LipTracker()
    for rows, columns in [(1, 1), (3, 500), (19, 19)]:
        assert not tracker.push(np.full((rows, columns, 3), 90, np.uint8), 0).found
    assert tracker.push(Face(0).draw(0.5)[:, ::-1], 0).found
    with pytest.raises(LalloError, match="8-bit RGB"):
        tracker.push(np.zeros((240, 320), np.uint8), 0)


def test_the_overlay_marks_the_lips_on_a_copy():
    image = Face(0).draw(0.7)
    original = image.copy()
    lips = LipTracker().push(image, 0)
    changed = (draw(image, lips) != original).any(axis=2)
    assert changed[round(lips.ellipse.y), round(lips.ellipse.x + lips.ellipse.width / 2)]
    assert not (draw(image, Lips(0)) != original)[30:].any()
    assert (image == original).all()


def test_a_real_speaker_from_a_corpus_that_was_not_trained_on(data):
    clips = [clip for clip in read_clips(data / "faces") if clip.corpus == "ravdess"][:2]
    for clip in clips:
        seen = LipTracker().track(view_of(clip, "as recorded", np.random.default_rng(0)))
        assert seen.found.all()
        assert correlation(seen.opening, clip.reference["inner_over_face"]) > 0.85


@pytest.mark.slow
def test_ten_minutes_without_drift(data):
    clips = [clip for clip in read_clips(data / "faces") if clip.speaker == "s26"]
    run = long_run(clips, LipTracker(), minutes=10, seed=0)
    assert min(run.minute_r) > 0.9
    assert max(run.minute_offset) < 0.03
    assert max(run.recoveries_s) <= 0.5
