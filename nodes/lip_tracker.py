import json

from pydantic import Field

from lallo.arrays import RATE_HZ
from lallo.devices.stamps import StampMap
from lallo.learning.presets import parts_of
from lallo.msgs.body import EyeImage, LipOverlay
from lallo.msgs.learning import Progress
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking
from lallo.wire.node import Messages, Node, Settings

_ECHO_S = 0.3  # audio is ignored for this long after the robot's own speech


class LipTrackerSettings(Settings):
    overlay_fps: float = Field(
        default=5.0, ge=0, description="How often to publish the overlay image. 0 is never."
    )
    keep_stamps: bool = Field(
        default=False, description="Do not map the stamps: for input that is not in real time."
    )
    camera_delay_s: float = Field(
        default=0.0, ge=0, le=1, description="The least time that an image takes to get here."
    )


class LipTrackerNode(Node[LipTrackerSettings]):
    """The visual sensor: follows the face that speaks, and fits an ellipse to its lips."""

    name = "lip_tracker"
    inputs = (EyeImage, Audio, Speaking, Progress)
    outputs = (Lips, LipOverlay)
    settings_type = LipTrackerSettings

    def __init__(self, settings: LipTrackerSettings) -> None:
        super().__init__(settings)
        self._stamps = StampMap(keep=settings.keep_stamps)
        self._session = "", "default", "audiovisual"
        self._lips, self._drawn_s, self._own_voice_until_s = Lips(0.0), -1e9, -1e9

    def start(self, now_s: float) -> Messages:
        from lallo.vision.tracker import LipTracker  # OpenCV is slow to import

        self._tracker = LipTracker(self._session[1])
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        from lallo.vision.overlay import draw

        match message:
            case Progress():
                study = json.loads(message.study)
                session = (
                    message.participant,
                    parts_of(study["preset"]).lip_tracker,
                    study["senses"],
                )
                if session != self._session:  # a new person needs a new calibration
                    self._session = session
                    self.start(now_s)
            case Speaking():
                self._own_voice_until_s = now_s + len(message.audio) / RATE_HZ + _ECHO_S
            case Audio() if now_s > self._own_voice_until_s:
                self._tracker.hear(message.samples, message.time_s)
            case EyeImage() if self._session[2] == "audiovisual":
                taken_s = self._stamps.ours(message.time_s, now_s) - self.settings.camera_delay_s
                self._lips = self._tracker.push(message.rgb, taken_s)
                yield self._lips
                if abs(now_s - self._drawn_s) * self.settings.overlay_fps >= 1:
                    self._drawn_s = now_s
                    yield LipOverlay(taken_s, draw(message.rgb, self._lips))

    def status(self) -> str:
        return f"lips at quality {self._lips.quality:.2f}" if self._lips.found else "no face"
