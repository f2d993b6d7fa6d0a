from lallo.arrays import RATE_HZ
from lallo.hearing.frontend import FrontEnd
from lallo.msgs.senses import Audio, Features
from lallo.wire.node import Messages, Node, Settings


class MfccNode(Node[Settings]):
    """The auditory sensor: 12 MFCCs, pitch and a spectrum for each 30 ms frame."""

    name = "mfcc"
    inputs = (Audio,)
    outputs = (Features,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._front_end, self._samples = FrontEnd(), 0

    def receive(self, message: object, now_s: float) -> Messages:
        assert isinstance(message, Audio)
        frames = self._front_end.push(message.samples)
        zero_s = message.time_s - self._samples / RATE_HZ
        self._samples += len(message.samples)
        return [Features(frames.shifted(zero_s))] if len(frames) else []

    def status(self) -> str:
        return f"{self._samples / RATE_HZ:.0f} s heard"
