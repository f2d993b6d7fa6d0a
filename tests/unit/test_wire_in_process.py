import pytest

from lallo.msgs.body import EyeImage, LedCode
from lallo.msgs.health import Heartbeat
from lallo.wire.in_process import InProcess
from lallo.wire.inbox import MAX_QUEUED, Inbox
from lallo.wire.node import Node, Settings


class Blinker(Node[Settings]):
    name = "blinker"
    outputs = (LedCode,)
    tick_s = 0.1

    def tick(self, now_s):
        yield LedCode(str(now_s))


def test_virtual_time_is_exact_and_goes_on_where_it_stopped():
    with InProcess([Blinker(Settings())]) as world:
        codes, beats = world.tap(LedCode), world.tap(Heartbeat)
        assert world.run(lambda: len(codes) == 4)
        assert [led.code for led in codes] == ["0.0", "0.1", "0.2", "0.3"]
        assert not world.run(limit_s=999.7)
    assert (world.now_s, codes[-1].code, len(codes), len(beats)) == (1000, "1000.0", 10_001, 2001)


def test_an_undeclared_output_is_an_error():
    class Sneak(Blinker):
        outputs = ()

    with pytest.raises(TypeError, match="not in its outputs"):
        InProcess([Sneak(Settings())]).run(limit_s=1)


def test_a_busy_node_gets_every_queued_message_and_the_newest_image():
    inbox = Inbox()
    messages = [EyeImage(0.0, None), LedCode("a"), EyeImage(1.0, None), LedCode("b")]
    for message in messages:
        inbox.put(message)
    assert list(iter(lambda: inbox.take(0), None)) == messages[1:]


def test_a_stuck_node_cannot_fill_the_memory():
    inbox = Inbox()
    for number in range(MAX_QUEUED + 3):
        inbox.put(LedCode(str(number)))
    assert (inbox.overflowed, inbox.take(0)) == (3, LedCode("3"))
