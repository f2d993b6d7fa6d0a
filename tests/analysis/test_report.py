import base64
import re
import shutil
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from lallo.errors import LalloError
from lallo.game.history import LogEntry, played
from lallo.game.study import Study
from lallo.game.turn import Turn, Verdict
from lallo.learning.syllables import steady
from lallo.learning.training import newborn
from lallo.msgs.game import Amendment
from lallo.records.curriculum import Curriculum
from lallo.records.erasure import forget
from lallo.records.outcomes import study_outcomes
from lallo.records.study_folder import StudyFolder
from lallo.records.training_jobs import rebuild
from lallo.report.cohorts import cohorts_of, confusions
from lallo.report.imitations import sample
from lallo.report.overviews import RobotOverview
from lallo.report.session_report import write_report

ACCEPTED = Verdict("accepted", "clear")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def embedded(self, wanted):
        found = [attributes for tag, attributes in self.tags if tag == wanted]
        return [(a.get("alt"), base64.b64decode(a["src"].partition(",")[2])) for a in found]


def report_of(study):
    write_report(StudyFolder(study), study / "report.html")
    return Page(study / "report.html")


def test_the_report_has_every_figure_and_sound_and_needs_nothing_else(study):
    folder = StudyFolder(study)
    name = "<b>$\\x{$"
    old = next(turn.name for turn in played(folder.log("man1").entries) if turn.name)
    folder.log("man1").append(
        LogEntry(folder.next_serial, amendment=Amendment("name", "man1", 0, old, name))
    )
    rebuild(Curriculum(folder, "man1"))
    before = set(study.rglob("*"))
    page = report_of(study)

    figures = {
        alt: "".join(ElementTree.fromstring(svg).itertext()) for alt, svg in page.embedded("img")
    }
    assert set(figures) == {
        "Vowel chart",
        "Tract shape",
        "Dendrogram",
        "Gap curve",
        "Learning curve",
    }
    assert name[:5] in figures["Vowel chart"]
    assert f"{name} (" in page.text
    assert "Confusion matrix" in page.text
    assert folder.study.name in page.text
    assert "script" not in [tag for tag, _ in page.tags]
    assert all(a[key].startswith("data:") for _, a in page.tags for key in {"src", "href"} & set(a))

    wavs = list(study.glob("imitations/*.wav"))
    assert len(wavs) == 9
    assert sorted(wav for _, wav in page.embedded("audio")) == sorted(p.read_bytes() for p in wavs)
    assert not any(path.name.startswith("man2") for path in wavs)  # no consent to audio
    assert set(study.rglob("*")) - before == {study / "report.html", study / "imitations", *wavs}


def logged(path, *entries, consent=("features", "audio")):
    folder = StudyFolder.create(path, Study(robot="accumulates"), None)
    log = folder.admit("P01", consent)
    for entry in entries:
        log.append(LogEntry(folder.next_serial, **entry))
    return folder


def test_only_answered_cards_are_scored_and_only_lessons_count_as_rewarded(tmp_path):
    good = Turn("P01", 0, 0, "imitate_caregiver", "a", False, ACCEPTED, label="a", attempts=1)
    rewarded = replace(good, reward="yes", name="a")
    unanswered = replace(good, verdict=Verdict("rejected", "too long"), label="i", attempts=0)
    folder = logged(
        tmp_path / "study",
        {"turn": rewarded},
        {"turn": replace(rewarded, number=1, practice=True)},
        {"turn": replace(rewarded, number=2)},
        {"amendment": Amendment("reject", "P01", 2)},
        {"turn": replace(unanswered, number=3)},
        {"amendment": Amendment("accept", "P01", 3)},
        {"turn": replace(good, number=4, game="babble", card="")},
        {"amendment": Amendment("keep", "P01", 4, "", "a")},
    )
    (cohort,) = cohorts_of(folder)
    assert (cohort.named_right, len(cohort.scored), cohort.unscored) == (1, 1, 2)
    assert cohort.rewarded == 1


def test_clips_are_tests_where_there_are_any_and_never_favour_refused_turns(tmp_path):
    good = Turn("P01", 0, 0, "imitate_caregiver", "a", False, ACCEPTED, reward="yes", name="a")
    turns = [replace(good, reward="no", name=""), good, good, good]
    turns += [replace(good, card="i", name="i"), replace(good, card="i", name="", game="test")]
    folder = logged(tmp_path / "s", *({"turn": replace(t, number=n)} for n, t in enumerate(turns)))
    outcomes = study_outcomes(folder)
    drawn = Counter(
        outcome.turn.number
        for seed in range(400)
        for outcome in sample(outcomes, np.random.default_rng(seed))
    )
    assert drawn[5] == 400
    assert all(70 < drawn[number] < 130 for number in range(4))


def test_a_robot_with_no_reward_is_said_to_have_learned_nothing(tmp_path, create, session):
    study = create(tmp_path / "study", calibration=["a"]).path
    with session(study, "man1", 1):
        pass
    page = report_of(study)
    assert "The robot learned nothing to say or to recognise" in page.text
    assert "had 1 lesson in this study, and can say 0 sounds" in page.text
    ((alt, chart),) = page.embedded("img")
    assert alt == "Vowel chart"
    assert "robot" not in "".join(ElementTree.fromstring(chart).itertext())


@contextmanager
def in_browser(study, width_px):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": width_px, "height": 800})
        page.goto((study / "report.html").as_uri())
        yield page


def test_a_long_card_leaves_the_whole_confusion_matrix_in_view(tmp_path):
    folder = StudyFolder.create(tmp_path / "study", Study(robot="accumulates"), newborn())
    log = folder.admit("P01", ["features"])
    for number, card in enumerate([*"iɪɛæɑɔʊʌu", "ball", "water", "I like to talk with you today"]):
        turn = Turn("P01", number, 0, "test", card, False, ACCEPTED, label=card, attempts=1)
        log.append(LogEntry(folder.next_serial, turn=turn))
    report_of(folder.path)
    with in_browser(folder.path, 800) as page:
        assert page.locator(".matrix th[scope=col]").count() == 12
        assert page.locator(".wide:has(.matrix)").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_the_report_begins_with_what_was_learned_and_can_be_read_on_a_phone(study):
    figures = [svg for alt, svg in report_of(study).embedded("img")]
    with in_browser(study, 390) as page:
        first = page.locator("p").first.inner_text()
        shown_px = [image.bounding_box()["width"] for image in page.locator("img").all()]
        boxes = [part.bounding_box() for part in page.locator("audio, img, td").all()]
    assert first.startswith(
        "Taught by 2 simulated caregivers, the robot can now say 3 sounds (a, i, u)."
    )
    assert max(box["x"] + box["width"] for box in boxes) <= 390
    letters_px = [
        float(size) * width_px / float(ElementTree.fromstring(svg).get("width").removesuffix("pt"))
        for svg, width_px in zip(figures, shown_px, strict=True)
        for size in re.findall(rb"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)
    ]
    assert min(letters_px) >= 12


def test_simulated_and_real_people_are_counted_apart(tmp_path):
    folder = StudyFolder.create(tmp_path / "study", Study(robot="accumulates"), newborn())
    log = folder.admit("P01", ["features"])
    right = Turn("P01", 0, 0, "test", "a", False, ACCEPTED, label="a", attempts=1)
    wrong = replace(right, label="#1", time_s=2e9)
    for entry in (
        {"run": {"devices": "sim"}},
        {"turn": replace(right, latency_s=0.1)},
        {"run": {"devices": "laptop laptop.camera=none"}},
        {"turn": replace(wrong, number=1, latency_s=0.2)},
        {"turn": replace(right, number=2, latency_s=0.4, time_s=2e9)},
        {"turn": replace(wrong, number=3)},
        {"turn": replace(wrong, number=4)},
        {"turn": replace(right, number=5, practice=True)},
        {"amendment": Amendment("reject", "P01", 3)},
        {"amendment": Amendment("undo", "P01", 4)},
    ):
        log.append(LogEntry(folder.next_serial, **entry))

    real, simulated = cohorts_of(folder)
    assert (simulated.people, simulated.named_right, len(simulated.scored)) == ("simulated", 1, 1)
    assert (real.people, real.named_right, len(real.scored), real.unscored) == ("real", 1, 2, 1)
    assert real.verdicts == [("accepted", "clear", 5)]
    assert [(t.on_virtual_clock, t.median_s) for t in real.latencies] == [
        (False, pytest.approx(0.3))
    ]
    meant, heard, counts = confusions(real.scored)
    assert (meant, heard, counts.tolist()) == (["a"], ["a", "#1"], [[1, 1]])
    text = report_of(folder.path).text
    assert re.search(r"Real people.*50%.*1verdict changed.*Simulated.*100%", text, re.DOTALL)


def test_each_fresh_robot_has_its_own_section(fresh_study):
    page = report_of(fresh_study)
    assert "man1's robot" in page.text
    assert "man2's robot" in page.text
    assert [alt for alt, _ in page.embedded("img")].count("Vowel chart") == 2
    assert "Left out of the scores and the learning curve: man2." in page.text
    (cohort,) = cohorts_of(StudyFolder(fresh_study))
    assert [turn.participant for turn in cohort.scored] == ["man1", "man1"]


def test_a_study_with_no_turns_says_so(tmp_path):
    folder = StudyFolder.create(tmp_path / "study", Study(robot="fresh"), None)
    folder.admit("P01", ["features"])
    assert "No turns" in report_of(folder.path).text


def test_forget_can_find_every_report(tmp_path):
    folder = StudyFolder.create(tmp_path / "study", Study(robot="fresh"), None)
    folder.admit("P01", ["features"])
    with pytest.raises(LalloError, match="must be report"):
        write_report(folder, folder.path / "other.html")
    write_report(folder, tmp_path / "elsewhere.html")
    assert forget(folder.path, "P01").exports == (str((tmp_path / "elsewhere.html").resolve()),)


def test_tract_shapes_show_the_consonants_after_the_vowels(knowing):
    robot, vowel = knowing("da", "d"), steady(np.zeros(6))
    assert len(RobotOverview("", robot, 0, [], []).sounds) == 1
    robot = replace(robot, lexicon=robot.lexicon.stored("vowel", "u", vowel, vowel))
    sounds = RobotOverview("", robot, 0, [], []).sounds
    assert [(one.label, one.count) for one in sounds] == [("u", 1), ("d", 1)]
