"""Mistakes in a study's cards and in the console's addresses, with no browser."""

import socket

import numpy as np
import pytest

from lallo.arrays import RATE_HZ
from lallo.console.address import open_for_tablet
from lallo.console.cards import shown_face
from lallo.console.launching import with_console
from lallo.errors import LalloError
from lallo.files.audio import write_wav
from lallo.game.study import Study
from lallo.nodes.graph import application
from lallo.records.study_file import read_study


def study_with(folder, cards):
    (folder / "study.toml").write_text(f'robot = "fresh"\ncard = [{cards}]', "utf-8")
    return read_study(folder / "study.toml")


@pytest.mark.parametrize("language", ["en", "pt", "it"])
def test_the_default_study_needs_no_ipa(language):
    faces = [shown_face((), card, language) for card in set(Study(robot="fresh").cards)]
    assert len({face.spelling for face in faces}) == len(faces)
    assert all("[" in face.keyword for face in faces)


def test_a_face_for_one_language_comes_before_one_for_all(tmp_path):
    cards = '{name = "a", keyword = "Sp[a]"}, {name = "/a/", language = "IT", keyword = "m[a]re"}'
    faces = study_with(tmp_path, cards).card
    assert [shown_face(faces, "a", tongue).keyword for tongue in ("en", "it")] == [
        "Sp[a]",
        "m[a]re",
    ]


@pytest.mark.parametrize(
    ("cards", "reason"),
    [
        ('{name = "y"}', "no block deals it"),
        ('{name = "a"}, {name = "a"}', "two .* for one language"),
        ('{name = "a", image = "a.png"}', "not a key.*picture"),
        ('{name = "a", picture = "absent.png"}', "'a'.*absent.png: No such file"),
        ('{name = "a", picture = "long.wav"}', "not a picture"),
        ('{name = "a", picture = "huge.gif"}', "pass 16 MB"),
        ('{name = "a", sound = "long.wav"}', "lasts over 10 s"),
    ],
)
def test_a_mistake_in_a_card_is_named(tmp_path, cards, reason):
    write_wav(tmp_path / "long.wav", np.zeros(11 * RATE_HZ))
    with (tmp_path / "huge.gif").open("wb") as file:
        file.write(b"GIF89a")
        file.truncate(17 << 20)
    with pytest.raises(LalloError, match=reason):
        study_with(tmp_path, cards)


@pytest.mark.parametrize("address", ["0.0.0.0", "127.0.0.1", "tablet", "::"])
def test_the_tablets_address_must_be_one_network_of_this_computer(address):
    with pytest.raises(LalloError, match="this computer's own address"):
        open_for_tablet(address, 0)


def test_a_study_whose_port_was_taken_gets_a_new_token_too(tmp_path, capsys):
    def address():
        with with_console(application("sim", extras=["console"]), 0, tmp_path):
            *_, host, token, _ = capsys.readouterr().err.split("/")
        return int(host.partition(":")[2]), token

    port, token = address()
    assert address() == (port, token)
    assert (tmp_path / ".console").stat().st_mode & 0o077 == 0
    with socket.create_server(("127.0.0.1", port)):
        assert not {port, token} & set(address())
