"""What every transport promises, checked on each: virtual time, real time and YARP."""

import itertools

import numpy as np
import pytest
from probes import Body, Ping, Pong, Version, echoing
from testbed import PATIENCE_S, in_child

from lallo.errors import LalloError
from lallo.msgs.body import EyeImage, LedCode, LipOverlay, MicrophoneSound, SpeakerSound
from lallo.wire.in_process import InProcess
from lallo.wire.launcher import Launcher

YARP = pytest.param("yarp", marks=pytest.mark.yarp)


def check(transport, promises, **options):
    def run():
        body, application = Body(), echoing(**options)
        if transport == "yarp":
            wire = Launcher(application, body)
        else:
            wire = InProcess(application, body, real_time=transport == "real time")
        with wire:
            assert wire.run(lambda: body.ready("echo"), PATIENCE_S)
            for promise in promises:
                body.heard.clear()
                promise(wire, body)

    in_child(run) if transport == "yarp" else run()


def received(wire, body, kind, count=1):
    assert wire.run(lambda: len(body.of(kind)) >= count, PATIENCE_S), body.heard[-3:]
    return body.of(kind)


def a_burst_arrives_whole_and_in_order(wire, body):
    for number in range(1000):
        wire.send(Ping(number))
    assert [pong.number for pong in received(wire, body, Pong, 1000)] == list(range(1000))


def large_messages_arrive_exactly(wire, body):
    rng = np.random.default_rng(0)
    ping = Ping(-(2**62), "ɡ ã\0", rng.random((1000, 100), np.float32), rng.bytes(2**20))
    wire.send(ping)
    [pong] = received(wire, body, Pong)
    assert (pong.number, pong.text, pong.blob) == (ping.number, ping.text, ping.blob)
    np.testing.assert_array_equal(pong.values, ping.values, strict=True)


def every_latched_message_arrives_once(wire, body):
    for number in (1, 2, 2, 3):
        wire.send(Version(number))
    assert [pong.number for pong in received(wire, body, Pong, 4)] == [1, 2, 2, 3]


def sounds_keep_their_samples_and_are_numbered(wire, body):
    blocks = np.random.default_rng(0).integers(-32768, 32768, (3, 2, 4000), np.int16)
    for block in blocks:
        wire.send(MicrophoneSound(12.5, 44100, block))
    sounds = received(wire, body, SpeakerSound, 3)
    np.testing.assert_array_equal([sound.samples for sound in sounds], blocks, strict=True)
    assert [(s.time_s, s.rate_hz, s.sequence) for s in sounds] == [
        (12.5, 44100, count) for count in (1, 2, 3)
    ]


def an_image_with_padded_rows_keeps_its_pixels(wire, body):
    rgb = np.random.default_rng(0).integers(0, 256, (50, 101, 3), np.uint8)
    wire.send(EyeImage(3.25, rgb))
    [overlay] = received(wire, body, LipOverlay)
    assert overlay.time_s == 3.25
    np.testing.assert_array_equal(overlay.rgb, rgb, strict=True)


def the_face_gets_its_code(wire, body):
    wire.send(Ping(16, "led"))
    assert received(wire, body, LedCode) == [LedCode("M16")]


def commands_use_the_settings_and_can_be_refused(wire, body):
    wire.command("echo", ["greet", "two words"])
    [pong] = received(wire, body, Pong)
    assert (pong.number, pong.text) == (-1, '--08 "olá" two words')
    with pytest.raises(LalloError, match="Ask nicely"):
        wire.command("echo", ["refuse"])
    with pytest.raises(LalloError, match=r"no command 'dance'.*greet"):
        wire.command("echo", ["dance"])


def a_node_does_not_hear_itself(wire, body):
    assert wire.run(lambda: len(body.beats("echo")) >= 2, PATIENCE_S)
    assert not body.beats("listener")


@pytest.mark.parametrize("transport", ["virtual time", "real time", YARP])
def test_messages_and_commands(transport):
    promises = [
        a_burst_arrives_whole_and_in_order,
        large_messages_arrive_exactly,
        every_latched_message_arrives_once,
        sounds_keep_their_samples_and_are_numbered,
        an_image_with_padded_rows_keeps_its_pixels,
        the_face_gets_its_code,
        commands_use_the_settings_and_can_be_refused,
        a_node_does_not_hear_itself,
    ]
    check(transport, promises, greeting='--08 "olá"', numbers=(2, -3))


def an_exception_is_survived_and_reported(wire, body):
    wire.send(Ping(0, "raise"))
    wire.send(Ping(1))
    received(wire, body, Pong)
    report = "1 failed; last: ZeroDivisionError: as asked"
    assert wire.run(lambda: any(report in beat.status for beat in body.beats("echo")), PATIENCE_S)


def a_busy_node_still_has_a_heartbeat(wire, body):
    wire.send(Ping(2, "sleep"))
    asleep, awake = received(wire, body, Pong, 2)
    later = itertools.dropwhile(lambda message: message is not asleep, body.heard)
    assert len(list(itertools.takewhile(lambda message: message is not awake, later))) > 1


@pytest.mark.parametrize("transport", ["real time", YARP])
def test_a_live_node_outlasts_its_faults(transport):
    check(transport, [an_exception_is_survived_and_reported, a_busy_node_still_has_a_heartbeat])


@pytest.mark.parametrize("transport", ["virtual time", "real time", YARP])
def test_a_node_that_cannot_start_stops_the_application(transport):
    with pytest.raises(
        (LalloError, pytest.fail.Exception), match=r"echo (is broken|keeps failing)"
    ):
        check(transport, [], broken=True)
