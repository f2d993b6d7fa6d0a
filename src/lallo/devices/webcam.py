"""A webcam, or a video file in its place, read on a thread so that it never holds up the sound."""

import sys
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.msgs.body import EyeImage

Pictures = Generator[EyeImage, None, None]

_WIDTH, _HEIGHT = 640, 480
_RETRY_S = 3.0
_LAST_PICTURE_S = 0.04


class Webcam:
    def __init__(self, source: str, fps: float) -> None:
        """`source` is a camera's number, a video file, or "none". No camera is no error."""
        self.status = "no camera"
        self._newest: deque[EyeImage] = deque(maxlen=1)
        self._period_s, self._due_s = 1 / fps, 0.0
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        if source.lower() == "none":
            return
        if source.isdecimal():
            pictures = self._filmed(int(source))
        else:
            pictures = self._played(Path(source).expanduser())
            self._newest.append(next(pictures))  # a bad file is refused here and now
        self._thread = threading.Thread(target=self._watch, args=(pictures,), daemon=True)
        self._thread.start()

    def take(self) -> list[EyeImage]:
        """The newest picture, if there is one that has not been taken."""
        return [self._newest.pop()] if self._newest else []

    def close(self) -> None:
        self._stop.set()
        if self._thread is not None:
            self._thread.join(_RETRY_S)  # a camera that hangs must not keep the module alive

    def _watch(self, pictures: Pictures) -> None:
        try:
            with closing(pictures):
                for picture in pictures:
                    self._newest.append(picture)
        except (LalloError, OSError) as error:
            self.status = str(error)

    def _is_due(self, time_s: float) -> bool:
        if time_s < self._due_s:
            return False
        self._due_s = max(self._due_s, time_s - self._period_s / 2) + self._period_s
        return True

    def _filmed(self, number: int) -> Pictures:
        """A camera that is plugged in later, or again, is found."""
        import cv2

        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        while not self._stop.is_set():
            camera = cv2.VideoCapture(number)
            try:
                camera.set(cv2.CAP_PROP_FRAME_WIDTH, _WIDTH)
                camera.set(cv2.CAP_PROP_FRAME_HEIGHT, _HEIGHT)
                # Every picture is grabbed, or the driver would hand out old ones.
                while not self._stop.is_set() and camera.grab():
                    time_s, self.status = time.time(), f"camera {number}"
                    if self._is_due(time_s) and (bgr := camera.retrieve()[1]) is not None:
                        yield EyeImage(time_s, _reduced(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)))
            finally:
                camera.release()
            self.status = f"no camera {number}"
            self._stop.wait(_RETRY_S)

    def _played(self, path: Path) -> Pictures:
        from lallo.files.video import stream_video

        self.status = f"camera {path.name}"
        while True:
            zero_s = None
            for shown_s, rgb in stream_video(path):
                zero_s = time.time() - shown_s if zero_s is None else zero_s
                if self._stop.wait(zero_s + shown_s - time.time()):
                    return
                if self._is_due(zero_s + shown_s):
                    yield EyeImage(zero_s + shown_s, _reduced(rgb))
            self._stop.wait(_LAST_PICTURE_S)


def ask_permission(source: str) -> None:
    """macOS asks the user for the camera only if the main thread is the first to open it."""
    if sys.platform == "darwin" and source.isdecimal():
        import cv2

        cv2.VideoCapture(int(source)).release()


def _reduced(rgb: Array) -> Array:
    import cv2

    scale = _HEIGHT / min(rgb.shape[:2])
    return (
        cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if scale < 1
        else rgb
    )
