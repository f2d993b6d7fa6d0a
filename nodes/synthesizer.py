import numpy as np
from pydantic import Field

from lallo.arrays import RATE_HZ
from lallo.devices.playback import Playback
from lallo.msgs.body import SpeakerSound
from lallo.msgs.speech import Articulation, Speaking
from lallo.voice.trajectory import through
from lallo.wire.node import Messages, Node, Settings


class SynthesizerSettings(Settings):
    rate_hz: int = Field(default=RATE_HZ, ge=8000, le=96_000, description="The player's rate.")
    channels: int = Field(default=1, ge=1, le=8, description="The player's channel count.")
    volume: float = Field(default=1.0, ge=0, le=1, description="Scales the output.")


class SynthesizerNode(Node[SynthesizerSettings]):
    """Synthesizes each trajectory with Maeda's vocal tract."""

    name = "synthesizer"
    inputs = (Articulation,)
    outputs = (SpeakerSound, Speaking)
    settings_type = SynthesizerSettings
    tick_s = 0.05

    def __init__(self, settings: SynthesizerSettings) -> None:
        super().__init__(settings)
        self._playback = Playback(settings.rate_hz, settings.channels, settings.volume)

    def start(self, now_s: float) -> Messages:
        from lallo.voice.synthesizer import synthesize

        synthesize(through(np.zeros((1, 6)), [0.05]))  # compiled now, not in the first turn
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        from lallo.voice.synthesizer import synthesize

        assert isinstance(message, Articulation)
        audio = synthesize(message.trajectory, message.voice)
        start_s = self._playback.add(audio, now_s)
        yield from self._playback.due(now_s)
        yield Speaking(message.request, start_s, message.trajectory, audio)

    def tick(self, now_s: float) -> Messages:
        return self._playback.due(now_s)
