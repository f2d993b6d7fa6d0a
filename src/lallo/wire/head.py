"""YARP's stock devices on the robot's head, with the options that a conversation needs."""

from dataclasses import dataclass

from lallo.errors import LalloError
from lallo.wire.application import BodyPorts
from lallo.wire.head_settings import Head

BLOCK_S = 0.04
"""The recorder sends at most one block per 20 ms, so it can catch up after a delay."""
LONGEST_SPEECH_S = 60


@dataclass(frozen=True)
class Device:
    """One `yarpdev` process: a network wrapper and the driver behind it."""

    wrapper: str
    name: str
    wrapper_options: str
    driver: str
    driver_options: str

    def arguments(self) -> list[str]:
        return [
            *("--device", "deviceBundler", "--wrapper_device", self.wrapper, "--name", self.name),
            *self.wrapper_options.split(),
            *("--attached_device", self.driver, *self.driver_options.split()),
        ]


def microphone(head: Head, card: int = -1) -> Device:
    frames = round(BLOCK_S * head.microphone_rate_hz)
    return Device(
        "audioRecorder_nws_yarp",
        _stem(head.ports.microphone, "/audio:o"),
        # By default nothing is sent until the recording stops. Modules start the recording.
        f"--send_sound_on_stop false --min_samples_over_network {frames} "
        f"--max_samples_over_network {frames}",
        "portaudioRecorder",
        f"--audio_device_id {card} --AUDIO_BASE::rate {head.microphone_rate_hz} "
        f"--AUDIO_BASE::channels {head.microphone_channels}",
    )


def speaker(head: Head, card: int = -1) -> Device:
    rate_hz, channels = head.speaker_rate_hz, head.speaker_channels
    return Device(
        "AudioPlayerWrapper",
        _stem(head.ports.speaker, "/audio:i"),
        # By default each sound is held for 5 s, and one longer than 1 s overwrites its own start.
        f"--start true --playback_network_buffer_size 0.0 --AUDIO_BASE::rate {rate_hz} "
        f"--AUDIO_BASE::channels {channels} --AUDIO_BASE::samples {LONGEST_SPEECH_S * rate_hz}",
        "portaudioPlayer",
        f"--audio_device_id {card}",
    )


def face(body: BodyPorts, serial_line: str = "/dev/ttyACM0") -> Device:
    return Device(
        "serialPort_nws_yarp",
        _stem(body.face, "/in"),
        "",
        "serialport",
        # The framing is that of icub-main's serialPortFaceExpressions.xml.
        f"--comport {serial_line} --baudrate 9600 --databits 7 --paritymode EVEN --stopbits 1 "
        "--readmincharacters 0 --readtimeoutmsec 100",
    )


def _stem(port: str, ending: str) -> str:
    if not port.endswith(ending):
        raise LalloError(f"YARP's device cannot open {port}. Choose a name that ends in {ending}.")
    return port.removesuffix(ending)
