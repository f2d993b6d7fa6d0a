"""The generated files, and the command lines in them."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lallo.errors import LalloError
from lallo.msgs.topics import TOPICS
from lallo.nodes.graph import NODES, application
from lallo.nodes.site import Site, launch_files, source_files
from lallo.records.study_file import read_study
from lallo.sim.room import Acoustics
from lallo.wire.application import BodyPorts, Module
from lallo.wire.arguments import (
    find_shipped,
    read_body,
    read_settings,
    split_options,
    write_arguments,
)
from lallo.wire.head_settings import Head, read_head

ROOT = Path(__file__).parents[2]


def test_the_committed_copies_are_current():
    generated = source_files()
    stale = [
        str(path)
        for path, text in generated.items()
        if not (ROOT / path).exists() or (ROOT / path).read_text("utf-8") != text
    ]
    stale += [str(p) for p in ROOT.glob("launch/**/*.xml") if p.relative_to(ROOT) not in generated]
    assert not stale, "run: lallo launch --source"


@pytest.mark.parametrize("body", ["sim", "icub"])
def test_the_shipped_goal_babbling_finds_its_study_from_any_folder(body, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = ElementTree.parse(ROOT / "launch" / "applications" / f"lallo-{body}-goal-babbling.xml")
    line = root.findtext("module[name='lallo node recorder']/parameters")
    [study] = find_shipped(split_options(shlex.split(line)))["study"]
    assert read_study(Path(study)).babbling == "goal"


def test_no_two_topics_share_a_name():
    assert len({topic.port for topic in TOPICS.values()}) == len(TOPICS)


@pytest.mark.parametrize("body", ["sim", "icub"])
def test_every_input_has_a_source(body):
    app = application(body, extras=["console", "gaze"])
    fed = [link.kind for link in app.links()]
    assert not [kind for m in app.modules for kind in m.node_type.inputs if kind not in fed]


def test_settings_survive_the_command_line():
    options = {"room": Acoustics(delay_s=0.5), "labels": ("08", "--ɛ"), "manifests": (), "fps": 7.5}
    app = application("sim", {"icub_sim": options}, ports=BodyPorts(eye="/eye"))
    module = app.modules[0]
    words = split_options(write_arguments(module, app))
    assert words.pop("name") == ["/lallo/icub_sim"]
    assert read_body(words) == app.body
    again = Module("icub_sim", module.node, read_settings(module.node_type, words))
    assert again.settings() == module.settings()


def written(site, name):
    text = launch_files(site, Path())[Path("applications", f"{name}.xml")]
    root = ElementTree.fromstring(text)
    modules = {
        module.findtext("name").split()[-1]: (
            module.findtext("node"),
            shlex.split(module.findtext("parameters")),
        )
        for module in root.iter("module")
    }
    return modules, [[end.text for end in link] for link in root.iter("connection")]


def test_a_site_gets_its_own_hosts_ports_and_board():
    ports = BodyPorts(eye="/icub/camcalib/left/out", eye_carrier="mjpeg")
    options = {"recorder": {"out": ["my <study> & more"]}}
    site = Site(
        "desk", {"lip_tracker": "gpu"}, head=Head(ports=ports, board="rfe"), options=options
    )
    modules, links = written(site, "lallo-icub")
    assert (modules["lip_tracker"][0], modules["mfcc"][0]) == ("gpu", "desk")
    assert modules["mouth"][1][-2:] == ["--board", "rfe"]
    assert modules["recorder"][1][-2:] == ["--out", "my <study> & more"]
    assert [ports.eye, "/lallo/lip_tracker/image:i", "mjpeg"] in links
    assert set(modules) < set(NODES)


@pytest.mark.parametrize(
    "site",
    [
        Site(head=Head(speaker_rate_hz=48_000, speaker_channels=2)),
        Site(options={"synthesizer": {"rate_hz": ["48000"], "channels": ["2"]}}),
    ],
)
def test_the_players_format_is_given_once(site, tmp_path):
    files = launch_files(site, tmp_path)
    player = "--AUDIO_BASE::rate 48000 --AUDIO_BASE::channels 2 --AUDIO_BASE::samples 2880000"
    assert player in files[tmp_path / "applications" / "lallo-icub-head.xml"]
    synthesizer = written(site, "lallo-icub")[0]["synthesizer"][1]
    assert synthesizer[-4:] == ["--rate_hz", "48000", "--channels", "2"]
    (tmp_path / "head.toml").write_text(files[tmp_path / "head.toml"])
    assert read_head(tmp_path) == Head(speaker_rate_hz=48_000, speaker_channels=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "has no head.toml"),
        ("board = ", "is not TOML"),
        ("speaker_rate_hz = 48", "speaker_rate_hz: Input should be greater"),
        ("[ports]\nnose = '/nose'", "ports.nose"),
        ("[ports]\nspeaker_yarp = '5'", "Give 3 or 4"),
    ],
)
def test_a_mistake_in_the_heads_file_is_named(text, cause, tmp_path):
    if text:
        (tmp_path / "head.toml").write_text(text)
    with pytest.raises(LalloError, match=cause):
        read_head(tmp_path)


def test_the_head_moves_only_on_request():
    link = ["/lallo/gaze/gaze:o", "/iKinGazeCtrl/mono:i", "fast_tcp"]
    assert "gaze" not in written(Site(), "lallo-icub")[0]
    assert link in written(Site(gaze=True), "lallo-icub")[1]


@pytest.mark.parametrize(
    ("site", "cause"),
    [
        (Site(hosts={"nose": "desk"}), "no module 'nose'"),
        (Site(options={"mouth": {"board": ["oak"]}}), "'classic' or 'rfe'"),
        (Site(options={"gaze": {"camera": ["right"]}}), "--gaze"),
        (Site(options={"recorder": {"out": ['a" --b "']}}), "cannot pass on"),
        (Site(head=Head(ports=BodyPorts(speaker="/speaker"))), "ends in /audio:i"),
    ],
)
def test_a_mistake_in_a_site_is_named(site, cause):
    with pytest.raises(LalloError, match=cause):
        launch_files(site, Path())
