"""A sound card without hardware: a private PulseAudio null sink, which hears what it plays."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lallo.errors import LalloError
from lallo.wire.children import spawn, stop

_START_S = 30.0


def null_sink_obstacle() -> str:
    if shutil.which("pulseaudio") and shutil.which("paplay"):
        return ""
    return "needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2"


@contextmanager
def null_sink() -> Iterator[dict[str, str]]:
    """Gives the environment in which it is a process's only sound device."""
    if obstacle := null_sink_obstacle():
        raise LalloError(f"the null sink {obstacle}. Install them.")
    with tempfile.TemporaryDirectory() as home:
        Path(home, "alsa.conf").write_text("pcm.default { type pulse }\n")
        environment = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), home) | {
            "ALSA_CONFIG_PATH": f"{home}/alsa.conf",
            "PULSE_SERVER": f"unix:{home}/socket",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        }
        command = [
            *("env", *(f"{name}={value}" for name, value in environment.items())),
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
            "--load=module-null-sink sink_name=room rate=44100 norewinds=1",
            f"--load=module-native-protocol-unix socket={home}/socket auth-anonymous=1",
        ]
        server, deadline_s = spawn(command, quiet=True), time.monotonic() + _START_S
        try:
            while not Path(home, "socket").exists():
                if server.poll() is not None or time.monotonic() > deadline_s:
                    raise LalloError("PulseAudio did not start. Try pulseaudio -n by hand.")
                time.sleep(0.05)
            yield environment
        finally:
            stop([server])
