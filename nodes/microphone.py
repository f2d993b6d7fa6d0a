from pydantic import Field

from lallo.devices.capture import Capture
from lallo.msgs.body import MicrophoneSound
from lallo.msgs.senses import Audio
from lallo.wire.node import Messages, Node, Settings


class MicrophoneSettings(Settings):
    channel: int = Field(
        default=-1, ge=-1, description="The one channel to use, from 0. -1 averages them all."
    )


class MicrophoneNode(Node[MicrophoneSettings]):
    """Turns the robot's sound, at any rate and channel count, into 16 kHz mono."""

    name = "microphone"
    inputs = (MicrophoneSound,)
    outputs = (Audio,)
    settings_type = MicrophoneSettings

    def __init__(self, settings: MicrophoneSettings) -> None:
        super().__init__(settings)
        self._capture = Capture(None if settings.channel < 0 else settings.channel)

    def receive(self, message: object, now_s: float) -> Messages:
        assert isinstance(message, MicrophoneSound)
        audio = self._capture.push(message)
        return [audio] if len(audio.samples) else []

    def status(self) -> str:
        return f"{self._capture.blocks} blocks, {self._capture.lost_blocks} lost"
