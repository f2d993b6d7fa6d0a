from pydantic import Field

from lallo.devices.capture import Capture
from lallo.devices.sound_card import BLOCK_S, Microphone
from lallo.msgs.body import MicrophoneSound
from lallo.msgs.senses import Audio
from lallo.wire.node import Messages, Node, Settings


class MicrophoneSettings(Settings):
    channel: int = Field(
        default=-1,
        ge=-1,
        description="The one channel to use, from 0. -1 steers them all towards the talker.",
    )
    input_device: str = Field(
        default="",
        description="A sound card to use in place of the port: its number or part of its name.",
    )


class MicrophoneNode(Node[MicrophoneSettings]):
    """Turns the robot's or a sound card's sound, at any rate and channels, into 16 kHz mono."""

    name = "microphone"
    inputs = (MicrophoneSound,)
    outputs = (Audio,)
    settings_type = MicrophoneSettings
    tick_s = BLOCK_S

    def __init__(self, settings: MicrophoneSettings) -> None:
        super().__init__(settings)
        self._capture = Capture(None if settings.channel < 0 else settings.channel)
        self._card: Microphone | None = None

    def start(self, now_s: float) -> Messages:
        if self.settings.input_device:
            self._card = Microphone(self.settings.input_device)
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        assert isinstance(message, MicrophoneSound)
        return () if self.settings.input_device else self._convert([message])

    def tick(self, now_s: float) -> Messages:
        return self._convert(self._card.take()) if self._card else ()

    def status(self) -> str:
        return f"{self._capture.blocks} blocks, {self._capture.lost_blocks} lost"

    def close(self) -> None:
        if self._card:
            self._card.close()

    def _convert(self, sounds: list[MicrophoneSound]) -> Messages:
        return [audio for audio in map(self._capture.push, sounds) if len(audio.samples)]
