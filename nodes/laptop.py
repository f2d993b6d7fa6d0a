from contextlib import ExitStack, closing

from pydantic import Field

from lallo.devices.sound_card import Loudspeaker, Microphone
from lallo.devices.webcam import Webcam, ask_permission
from lallo.msgs.body import EyeImage, LedCode, MicrophoneSound, SpeakerSound
from lallo.wire.node import Messages, Node, Settings


class LaptopSettings(Settings):
    input_device: str = Field(
        default="", description="The microphone's number or part of its name, if not the default."
    )
    output_device: str = Field(default="", description="Likewise for the loudspeaker.")
    camera: str = Field(
        default="0", description="A webcam's number, a video file to play in a loop, or none."
    )
    fps: float = Field(default=15.0, gt=0, le=60, description="The most images to send a second.")


class LaptopNode(Node[LaptopSettings]):
    """This computer's microphone, loudspeaker and webcam, behind the robot's ports.

    The face's port is open so that the mouth module finds it. The console draws the face.
    """

    name = "laptop"
    inputs = (SpeakerSound, LedCode)
    outputs = (MicrophoneSound, EyeImage)
    settings_type = LaptopSettings
    tick_s = 0.01

    def __init__(self, settings: LaptopSettings) -> None:
        super().__init__(settings)
        self._devices = ExitStack()

    def start(self, now_s: float) -> Messages:
        settings, hold = self.settings, self._devices.enter_context
        self._webcam = hold(closing(Webcam(settings.camera, settings.fps)))
        self._microphone = hold(closing(Microphone(settings.input_device)))
        self._loudspeaker = hold(closing(Loudspeaker(settings.output_device)))
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        if isinstance(message, SpeakerSound):
            self._loudspeaker.play(message)
        return ()

    def tick(self, now_s: float) -> Messages:
        self._loudspeaker.keep_up()
        return [*self._microphone.take(), *self._webcam.take()]

    def status(self) -> str:
        microphone, loudspeaker = self._microphone, self._loudspeaker
        return (
            f"in: {microphone.name}, {microphone.overflows} gaps; "
            f"out: {loudspeaker.name}, {loudspeaker.underflows} gaps; {self._webcam.status}"
        )

    def close(self) -> None:
        self._devices.close()


def check_devices(settings: LaptopSettings) -> None:
    """Refuse a missing device or a bad video before a session has written anything."""
    ask_permission(settings.camera)
    camera = "none" if settings.camera.isdecimal() else settings.camera
    with closing(LaptopNode(settings.model_copy(update={"camera": camera}))) as node:
        node.start(0.0)
