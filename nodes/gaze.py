from typing import Literal

from pydantic import Field

from lallo.msgs.body import GazeTarget
from lallo.msgs.game import Cue
from lallo.vision.lips import Lips
from lallo.wire.node import Messages, Node, Settings

_FRESH_S = 0.5
_SETTLE_S = 1.5  # a face that was seen while the head moved is no longer where it was
_FACE_WIDTH_M = 0.16
_FOCAL_WIDTHS = 220 / 320  # the iCub's focal length, in widths of its image
_DEPTHS_M = (0.4, 2.0)


class GazeSettings(Settings):
    camera: Literal["left", "right"] = Field(default="left", description="The tracker's eye.")
    image_width: int = Field(default=320, gt=0, description="Of the tracker's image, in pixels.")
    image_height: int = Field(default=240, gt=0, description="Of the tracker's image, in pixels.")
    calibrated_width: int = Field(
        default=320, gt=0, description="The image width in iKinGazeCtrl's camera calibration."
    )
    tolerance: float = Field(
        default=0.15, ge=0, le=0.5, description="How far off centre, in images, a face may be."
    )


class GazeNode(Node[GazeSettings]):
    """Keeps the caregiver's face in view through iKinGazeCtrl. It moves the robot's head.

    The motors are loud in the head's own microphones. So a movement starts only as the robot begins
    to speak to the caregiver, and never while it listens to them, to the room or to itself.
    """

    name = "gaze"
    inputs = (Lips, Cue)
    outputs = (GazeTarget,)
    settings_type = GazeSettings

    def __init__(self, settings: GazeSettings) -> None:
        super().__init__(settings)
        self._lips, self._seen_s, self._moved_s = Lips(0.0), -1e9, -1e9
        self._moves = 0

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case Lips(found=True) if now_s - self._moved_s > _SETTLE_S:
                self._lips, self._seen_s = message, now_s
            case Cue(phase="robot", game="imitate_robot" | "imitate_caregiver"):
                if now_s - self._seen_s <= _FRESH_S and self._is_off_centre():
                    self._moved_s, self._seen_s, self._moves = now_s, -1e9, self._moves + 1
                    return [self._target()]
        return []

    def status(self) -> str:
        return f"{self._moves} movements"

    def _is_off_centre(self) -> bool:
        """A face outside the image means that the size is set wrongly, and is not followed."""
        face, settings = self._lips.face, self.settings
        across = abs(face.x / settings.image_width - 0.5)
        down = abs(face.y / settings.image_height - 0.5)
        inside = across <= 0.5 and down <= 0.5 and face.width > 0
        return inside and max(across, down) > settings.tolerance

    def _target(self) -> GazeTarget:
        face, settings = self._lips.face, self.settings
        scale = settings.calibrated_width / settings.image_width
        depth_m = _FOCAL_WIDTHS * settings.image_width * _FACE_WIDTH_M / face.width
        depth_m = min(max(depth_m, _DEPTHS_M[0]), _DEPTHS_M[1])
        return GazeTarget(settings.camera, face.x * scale, face.y * scale, depth_m)
