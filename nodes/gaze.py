import math
from collections import deque
from statistics import median
from typing import Literal

from pydantic import Field

from lallo.devices.geometry import CALIBRATED_WIDTH, FOCAL_WIDTHS
from lallo.game.games import GAMES
from lallo.msgs.body import GazeTarget
from lallo.msgs.game import Cue
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Bearing, Heard
from lallo.wire.node import Messages, Node, Settings

_FACE_TIMEOUT_S = 0.5
_SETTLE_S = 1.5  # a face that was seen while the head moved is no longer where it was
_FACE_WIDTH_M = 0.16
_DEPTHS_M = (0.4, 2.0)
_VOICE_DISTANCE_M = 1.0
_MOST_TURN_DEG = 50.0  # in one movement, which the neck can make


class GazeSettings(Settings):
    camera: Literal["left", "right"] = Field(default="left", description="The tracker's eye.")
    image_width: int = Field(default=320, gt=0, description="Of the tracker's image, in pixels.")
    image_height: int = Field(default=240, gt=0, description="Of the tracker's image, in pixels.")
    calibrated_width: int = Field(
        default=CALIBRATED_WIDTH,
        gt=0,
        description="The image width in iKinGazeCtrl's camera calibration.",
    )
    tolerance: float = Field(
        default=0.15, ge=0, le=0.5, description="How far off centre, in images, a face may be."
    )


class GazeNode(Node[GazeSettings]):
    """Keeps the caregiver's face in view through iKinGazeCtrl. It moves the robot's head.

    Where no face is in view, it turns to where the caregiver's last reply came from.

    The motors are loud in the head's own microphones. So a movement starts only as the robot begins
    to speak to the caregiver, and never while it listens to them, to the room or to itself.
    """

    name = "gaze"
    inputs = (Lips, Bearing, Heard, Cue)
    outputs = (GazeTarget,)
    settings_type = GazeSettings

    def __init__(self, settings: GazeSettings) -> None:
        super().__init__(settings)
        self._lips, self._seen_s, self._moved_s = Lips(0.0), -1e9, -1e9
        self._moves, self._is_their_turn = 0, False
        self._bearings: deque[Bearing] = deque(maxlen=1000)
        self._voice_deg: float | None = None

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case Lips(found=True) if abs(now_s - self._moved_s) > _SETTLE_S:
                self._lips, self._seen_s = message, now_s
            case Bearing():
                self._bearings.append(message)
            case Heard(utterance=sound) if self._is_their_turn and len(message.track):
                during = [b for b in self._bearings if sound.start_s <= b.time_s <= sound.end_s]
                self._voice_deg = median(b.azimuth_deg for b in during) if during else None
            case Cue():
                self._is_their_turn = message.phase == "caregiver"
                if message.phase == "robot" and GAMES[message.game].turns_head:
                    return self._move(now_s)
        return []

    def status(self) -> str:
        return f"{self._moves} movements"

    def _move(self, now_s: float) -> list[GazeTarget]:
        voice_deg, self._voice_deg = self._voice_deg, None
        if now_s - self._seen_s <= _FACE_TIMEOUT_S:
            target = self._face_target() if self._is_off_centre() else None
        else:
            target = None if voice_deg is None else self._voice_target(voice_deg)
        if target is None:
            return []
        self._moved_s, self._seen_s, self._moves = now_s, -1e9, self._moves + 1
        return [target]

    def _voice_target(self, azimuth_deg: float) -> GazeTarget | None:
        """iKinGazeCtrl takes a pixel outside the image as well."""
        settings, turn = self.settings, math.radians(min(abs(azimuth_deg), _MOST_TURN_DEG))
        across = math.copysign(FOCAL_WIDTHS * math.tan(turn), azimuth_deg)
        if abs(across) <= settings.tolerance:
            return None
        u_px = (0.5 + across) * settings.calibrated_width
        v_px = 0.5 * settings.calibrated_width * settings.image_height / settings.image_width
        return GazeTarget(settings.camera, u_px, v_px, _VOICE_DISTANCE_M * math.cos(turn))

    def _is_off_centre(self) -> bool:
        """A face outside the image means that the size is set wrongly, and is not followed."""
        face, settings = self._lips.face, self.settings
        across = abs(face.x / settings.image_width - 0.5)
        down = abs(face.y / settings.image_height - 0.5)
        inside = across <= 0.5 and down <= 0.5 and face.width > 0
        return inside and max(across, down) > settings.tolerance

    def _face_target(self) -> GazeTarget:
        face, settings = self._lips.face, self.settings
        scale = settings.calibrated_width / settings.image_width
        depth_m = FOCAL_WIDTHS * settings.image_width * _FACE_WIDTH_M / face.width
        depth_m = min(max(depth_m, _DEPTHS_M[0]), _DEPTHS_M[1])
        return GazeTarget(settings.camera, face.x * scale, face.y * scale, depth_m)
