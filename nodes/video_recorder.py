from contextlib import ExitStack, suppress
from pathlib import Path

from pydantic import Field

from lallo.devices.stamps import StampMap
from lallo.msgs.body import EyeImage
from lallo.msgs.game import Cue
from lallo.msgs.learning import Progress
from lallo.records.layout import PARTICIPANTS
from lallo.records.participant_log import turn_stem
from lallo.wire.node import Messages, Node, Settings

NO_CAMERA = "no camera"


class VideoRecorderSettings(Settings):
    out: Path = Field(default=Path(), description="The study folder, as the recorder has it.")


class VideoRecorderNode(Node[VideoRecorderSettings]):
    """Films each reply of a participant who has consented to video, and nobody else."""

    name = "video_recorder"
    inputs = (EyeImage, Cue, Progress)
    settings_type = VideoRecorderSettings

    def __init__(self, settings: VideoRecorderSettings) -> None:
        super().__init__(settings)
        self._consenting, self._film = "", ExitStack()
        self._stamps = StampMap()
        self._path: Path | None = None
        self._first_s: float | None = None
        self._unsaved: dict[int, Path] = {}
        self._has_camera = False

    def receive(self, message: object, now_s: float) -> Messages:
        from lallo.files.video import writing_video

        self._has_camera |= isinstance(message, EyeImage)
        match message:
            case Progress():
                self._consenting = message.participant if "video" in message.consent else ""
                self._unsaved = {n: path for n, path in self._unsaved.items() if n >= message.turns}
            case Cue():
                self._stop_filming()
                if message.phase == "caregiver" and message.participant == self._consenting != "":
                    stem = turn_stem(
                        self.settings.out / PARTICIPANTS / self._consenting, message.turn
                    )
                    self._path = self._unsaved[message.turn] = stem.with_suffix(".mp4")
            case EyeImage():
                taken_s = self._stamps.ours(message.time_s, now_s)
                if self._path is not None:
                    if self._first_s is None:
                        self._first_s = taken_s
                        self._add = self._film.enter_context(writing_video(self._path))
                    self._add(taken_s - self._first_s, message.rgb)
        return ()

    def status(self) -> str:
        return "ready to film" if self._has_camera else NO_CAMERA

    def close(self) -> None:
        self._stop_filming()
        for path in self._unsaved.values():  # of a turn that was broken off
            path.unlink(missing_ok=True)

    def _stop_filming(self) -> None:
        self._path = self._first_s = None
        with suppress(FileNotFoundError):  # a restarted recorder clears away all drafts
            self._film.close()
