from dataclasses import replace

import numpy as np
import pytest

from lallo.files.audio import read_audio
from lallo.files.manifest import read_manifest
from lallo.game.judge import judge_turn
from lallo.game.measures import measure
from lallo.game.room import measure_room, peak_correlation
from lallo.game.speaker_model import SpeakerModel
from lallo.game.study import Judging
from lallo.game.turn import Reply, Turn, Verdict
from lallo.learning.lexicon import CORNERS
from lallo.sim.people import person
from lallo.sim.speech import cough, speak
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import through

RATE = 16_000


def whole(audio):
    return measure(audio, 0, len(audio) / RATE)


def corner(vowel):
    return synthesize(through([CORNERS["iau".index(vowel)]], [0.4]))


def said(who, *phonemes):
    return speak(person(who, 7), phonemes, np.random.default_rng(1)).audio


def verdict_on(audio, model="a", **faults):
    reply = Reply(**{"end_s": 0.4, "snr_db": 30, "measures": whole(audio), **faults})
    blank = Verdict("silent", "")
    turn = Turn(
        "P", 0, 0, "imitate_robot", "", False, blank, model=whole(corner(model)), reply=reply
    )
    return judge_turn(turn, SpeakerModel(), Judging())


@pytest.mark.parametrize("who", ["man1", "woman1", "child1"])
@pytest.mark.parametrize("model", "iau")
@pytest.mark.parametrize("reply", "iau")
def test_a_stranger_is_accepted_only_for_the_same_corner_vowel(who, model, reply):
    assert (verdict_on(said(who, reply), model).outcome == "accepted") == (model == reply)


@pytest.mark.parametrize(
    ("faults", "outcome", "reason"),
    [
        ({"overlapped": True}, "rejected", "overlapped"),
        ({"own_voice": 0.9}, "rejected", "own voice"),
        ({"went_on": True}, "rejected", "more speech"),
        ({"snr_db": 3}, "unsure", "faint"),
    ],
)
def test_each_fault_has_its_reason(faults, outcome, reason):
    verdict = verdict_on(said("man1", "a"), **faults)
    assert verdict.outcome == outcome
    assert reason in verdict.reason


def test_a_cough_a_clipped_vowel_and_a_word_are_not_imitations_of_a_vowel():
    assert verdict_on(cough(np.random.default_rng(0)).audio).outcome == "rejected"
    assert "clipped" in verdict_on(np.clip(said("man1", "a") * 60, -1, 1)).reason
    assert "syllables" in verdict_on(said("man1", *"baba")).reason


@pytest.mark.parametrize("delay_s", [0.03, 0.4, 5.04])
def test_the_room_gives_up_its_delay_and_its_echo(delay_s):
    rng = np.random.default_rng(0)
    probe = synthesize(through(CORNERS, [0, 0.25, 0.5], [180, 145, 110]))
    noise = 0.001 * rng.standard_normal(7 * RATE).astype(np.float32)

    def room(decay_s):
        response = (
            0.02 * rng.standard_normal(RATE // 2) * np.exp(-np.arange(RATE // 2) / RATE / decay_s)
        )
        response[0] = 1
        echo, heard = np.convolve(probe, response), noise.copy()
        heard[round(delay_s * RATE) :][: len(echo)] += 0.3 * echo
        return measure_room(noise[:RATE], probe, heard)

    dry, echoing = room(0.005), room(0.1)
    assert dry.delay_s == pytest.approx(delay_s, abs=0.001)
    assert echoing.delay_s == pytest.approx(delay_s, abs=0.001)
    assert echoing.tail_s > dry.tail_s + 0.05
    assert dry.noise_db == pytest.approx(-60, abs=1)
    assert not measure_room(noise[:RATE], probe, noise).hears_itself


def test_the_robots_waveform_is_told_from_a_man_saying_the_same():
    own = corner("a")
    assert peak_correlation(0.2 * own[800:], own) > 0.95
    assert peak_correlation(said("man1", "a"), own) < 0.6


def test_formants_agree_with_hillenbrands_own(data):
    errors = []
    for recording in read_manifest([data / "speech" / "hillenbrand" / "manifest.csv"])[::11]:
        if published := recording.extra["f2_50"]:
            found = measure(read_audio(recording.file), recording.start_s, recording.end_s)
            true = float(recording.extra["f1_50"]), float(published)
            errors.append(np.log([found.f1_hz[1], found.f2_hz[1]]) - np.log(true))
    assert (np.median(np.abs(errors), axis=0) < 0.05).all()


@pytest.mark.parametrize(
    ("game", "readings", "label", "confidence", "outcome"),
    [
        ("imitate_caregiver", 2, "ball", 0.9, "accepted"),
        ("imitate_caregiver", 2, "stop", 0.9, "rejected"),
        ("imitate_caregiver", 1, "stop", 0.9, "unsure"),
        ("imitate_caregiver", 0, "stop", 0.9, "accepted"),
        ("imitate_caregiver", 2, "stop", 0.3, "accepted"),
        ("imitate_caregiver", 2, "ball", 0.01, "unsure"),
        ("test", 2, "stop", 0.9, "accepted"),
    ],
)
def test_a_word_is_judged_by_the_persons_earlier_words(game, readings, label, confidence, outcome):
    reply = Reply(end_s=0.4, snr_db=30, measures=whole(said("man1", "a")))
    turn = Turn("P", 0, 0, game, "ball", False, Verdict("accepted", ""), reply=reply, is_word=True)
    taught = [replace(turn, card=card, name=card) for card in ["stop", *["ball"] * readings]]
    turn = replace(turn, label=label, confidence=confidence)
    assert judge_turn(turn, SpeakerModel.of(taught), Judging()).outcome == outcome
