import math
from typing import Literal

from pydantic import Field

from lallo.arrays import RATE_HZ
from lallo.devices.capture import Capture
from lallo.devices.geometry import EAR_SPACING_M, azimuth_deg
from lallo.devices.sound_card import BLOCK_S, Microphone
from lallo.msgs.body import MicrophoneSound
from lallo.msgs.senses import Audio, Bearing
from lallo.wire.node import Messages, Node, Settings

_PEAK_S = 3.0  # the time constant with which the peak level decays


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
    keep_stamps: bool = Field(
        default=False, description="Do not map the stamps: for input that is not in real time."
    )
    first_ear: Literal["left", "right"] = Field(default="left", description="Channel 0's ear.")
    ear_spacing_m: float = Field(
        default=EAR_SPACING_M, ge=0.01, le=0.5, description="Between channels 0 and 1."
    )


class MicrophoneNode(Node[MicrophoneSettings]):
    """Turns the robot's or a sound card's sound, at any rate and channels, into 16 kHz mono."""

    name = "microphone"
    inputs = (MicrophoneSound,)
    outputs = (Audio, Bearing)
    settings_type = MicrophoneSettings
    tick_s = BLOCK_S

    def __init__(self, settings: MicrophoneSettings) -> None:
        super().__init__(settings)
        channel = None if settings.channel < 0 else settings.channel
        self._capture = Capture(channel, keep_stamps=settings.keep_stamps)
        self._card: Microphone | None = None
        self._side, self._peak = "", 0.0

    def start(self, now_s: float) -> Messages:
        if self.settings.input_device:
            self._card = Microphone(self.settings.input_device)
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        assert isinstance(message, MicrophoneSound)
        return () if self.settings.input_device else self._convert([message], now_s)

    def tick(self, now_s: float) -> Messages:
        return self._convert(self._card.take(), now_s) if self._card else ()

    def status(self) -> str:
        return f"{self._capture.blocks} blocks, {self._capture.lost_blocks} lost{self._side}"

    def close(self) -> None:
        if self._card:
            self._card.close()

    def _convert(self, sounds: list[MicrophoneSound], now_s: float) -> Messages:
        for sound in sounds:
            audio = self._capture.push(sound, now_s)
            if len(audio.samples):
                yield audio
                yield from self._bearing(audio)

    def _bearing(self, audio: Audio) -> Messages:
        duration_s, level = len(audio.samples) / RATE_HZ, float(audio.samples.std())
        self._peak *= math.exp(-duration_s / _PEAK_S)
        if (delay_s := self._capture.delay_s) is None:
            return
        left_later_s = -delay_s if self.settings.first_ear == "left" else delay_s
        if (angle_deg := azimuth_deg(left_later_s, self.settings.ear_spacing_m)) is None:
            return
        if level > self._peak:  # only peaks, since echoes come from other directions
            self._peak, side = level, "right" if angle_deg > 0 else "left"
            self._side = f", last loud sound {abs(angle_deg):.0f} degrees to the {side}"
        yield Bearing(audio.time_s + duration_s, angle_deg)
