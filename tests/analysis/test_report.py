import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from lallo.errors import LalloError
from lallo.game.history import Entry, played
from lallo.game.study import Study
from lallo.game.turn import Turn, Verdict
from lallo.learning.consonants.cluster import ConsonantCluster
from lallo.learning.consonants.memory import Consonants
from lallo.learning.training import newborn
from lallo.msgs.game import Amendment
from lallo.records.curriculum import Curriculum
from lallo.records.erasure import forget
from lallo.records.homework import rebuild
from lallo.records.study_folder import StudyFolder
from lallo.report.cohorts import cohorts_of
from lallo.report.session_figures import confusions, tract_shapes
from lallo.report.session_report import write_report
from lallo.voice.syllables import Gesture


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
        Entry(folder.next_serial, amendment=Amendment("name", "man1", 0, old, name))
    )
    rebuild(Curriculum(folder, "man1"))
    before = set(study.rglob("*"))
    page = report_of(study)

    figures = {
        alt: "".join(ElementTree.fromstring(svg).itertext()) for alt, svg in page.embedded("img")
    }
    assert set(figures) == {
        "Vowel chart",
        "Tract shapes",
        "Dendrogram",
        "Gap curve",
        "Learning curve",
        "Confusion matrix",
    }
    assert name[:5] in figures["Tract shapes"]
    assert folder.study.name in page.text
    assert "script" not in [tag for tag, _ in page.tags]
    assert all(a[key].startswith("data:") for _, a in page.tags for key in {"src", "href"} & set(a))

    wavs = list(study.glob("imitations/*.wav"))
    assert len(wavs) == 9
    assert sorted(wav for _, wav in page.embedded("audio")) == sorted(p.read_bytes() for p in wavs)
    assert not any(path.name.startswith("man2") for path in wavs)  # no consent to audio
    assert set(study.rglob("*")) - before == {study / "report.html", study / "imitations", *wavs}


def test_simulated_and_real_people_are_counted_apart(tmp_path):
    folder = StudyFolder.create(tmp_path / "study", Study(robot="accumulates"), None)
    log = folder.admit("P01", ["features"])
    right = Turn("P01", 0, 0, "test", "a", False, Verdict("accepted", "clear"), label="a")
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
        log.append(Entry(folder.next_serial, **entry))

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
    assert re.search(r"Real people.*50%.*1verdicts overruled.*Simulated.*100%", text, re.DOTALL)


def test_each_fresh_robot_has_its_own_section(fresh_study):
    page = report_of(fresh_study)
    assert "man1's robot" in page.text
    assert "man2's robot" in page.text
    assert [alt for alt, _ in page.embedded("img")].count("Tract shapes") == 2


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
    assert forget(folder.path, "P01") == [str((tmp_path / "elsewhere.html").resolve())]


def test_tract_shapes_show_the_consonants_after_the_vowels():
    cluster = ConsonantCluster().stored(Gesture((1, 0, 0, 2.5, 0, 0), "stop", voiced=True), "d")
    svg = tract_shapes(replace(newborn(), consonants=Consonants(cluster)))
    titles = re.findall(r"(\S+)  \((\d+)\)", "\n".join(ElementTree.fromstring(svg).itertext()))
    assert titles == [("#0", "0"), ("#1", "0"), ("#2", "0"), ("d", "1")]
