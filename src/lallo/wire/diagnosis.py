"""What `lallo doctor` makes of its observations. Nothing here touches a port."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.devices.capture import Capture
from lallo.errors import LalloError
from lallo.game.room import HEARD, locate
from lallo.msgs.body import Image, Sound

DEAD_STEPS = 0.7
"""A channel whose standard deviation is below this, in 16-bit steps, is dead."""
CLIPPED_SHARE = 0.001
MAX_BLOCK_S = 0.12
MAX_DELAY_S = 0.5
MIN_FPS = 15
BLACK_LEVEL = 12
MIN_FREE_GB = 1.0
CHIRP_S = 0.25

Blocks = Sequence[tuple[float, Sound]]
"""Each with the time of its arrival, on this machine's clock."""


class Finding(NamedTuple):
    check: str
    result: Literal["ok", "look", "FAIL"]
    """`look` is for what only a person can confirm."""
    found: str
    cure: str = ""

    def __str__(self) -> str:
        return f"{self.check}: {self.found}. {self.cure}"


def judge(check: str, good: bool, found: str, cure: str) -> Finding:
    return Finding(check, "ok", found) if good else Finding(check, "FAIL", found, cure)


def refusal(check: str, error: LalloError) -> Finding:
    cause, _, cure = str(error).partition(". ")
    return Finding(check, "FAIL", cause, cure)


def microphone(blocks: Blocks) -> list[Finding]:
    if len(blocks) < 3:
        cure = "Start the recorder with --send_sound_on_stop false, as 'lallo launch' does."
        return [Finding("microphone rate", "FAIL", "no stream of sound arrives", cure)]
    sounds, rate_hz = _same_format(blocks), blocks[-1][1].rate_hz
    samples = np.concatenate([sound.samples for sound in sounds], axis=1)
    block_s = sounds[-1].samples.shape[1] / rate_hz
    speed = _per_second([sound.time_s for sound in sounds]) * block_s
    lost = int(np.clip(np.diff([sound.sequence for sound in sounds]) - 1, 0, None).sum())
    spread = samples.std(axis=1)
    clipped = np.mean((samples == 32767) | (samples <= -32767), axis=1)
    levels = ", ".join(f"{level:.0f}" for level in 20 * np.log10(np.maximum(spread, 0.03) / 32768))
    return [
        judge(
            "microphone rate",
            abs(speed - 1) < 0.15 and not lost,
            f"{rate_hz} Hz at {speed:.0%} of real time, {lost} blocks lost",
            "Use a wired link, and a rate that the card supports (lallo launch --microphone-rate).",
        ),
        judge(
            "microphone blocks",
            block_s <= MAX_BLOCK_S,
            f"{1000 * block_s:.0f} ms",
            f"Set --min_samples_over_network and --max_samples_over_network to {rate_hz // 25}.",
        ),
        judge(
            "microphone level",
            spread.min() > DEAD_STEPS,
            f"dBFS: {levels}{_channels(spread <= DEAD_STEPS, 'dead')}",
            "Check the cable, the capture mute in alsamixer, and the card (--audio_device_id).",
        ),
        judge(
            "microphone clipping",
            clipped.max() < CLIPPED_SHARE,
            f"{clipped.max():.1%} of samples{_channels(clipped >= CLIPPED_SHARE, 'clipping')}",
            "Lower the capture gain in alsamixer.",
        ),
    ]


def camera(times_s: Sequence[float], last: Image | None) -> list[Finding]:
    if last is None or len(times_s) < 2:
        cure = "Restart the camera's device, and check --eye-carrier."
        return [Finding("camera rate", "FAIL", "no stream of images arrives", cure)]
    fps, (height, width, _) = _per_second(times_s), last.rgb.shape
    brightest = np.percentile(last.rgb, 99)
    findings = [
        judge(
            "camera rate",
            fps >= MIN_FPS,
            f"{width}x{height} at {fps:.0f} fps",
            "Use a gigabit link, or a smaller image.",
        ),
        judge(
            "camera light",
            brightest > BLACK_LEVEL,
            f"highlights at {brightest:.0f} of 255",
            "Open the eyelids, light the room, or reseat the camera's cable.",
        ),
    ]
    if brightest > BLACK_LEVEL:
        coloured = bool(np.ptp(last.rgb, axis=2).max() > 2)
        cure = "Lips are found by colour. For Bayer: --eye-carrier tcp+recv.bayer+method.nearest."
        findings.append(judge("camera colour", coloured, "colour" if coloured else "grey", cure))
    return findings


def chirp() -> Array:
    """A soft sweep from 500 to 3500 Hz."""
    time_s = np.arange(round(CHIRP_S * RATE_HZ)) / RATE_HZ
    sweep = np.sin(2 * np.pi * (500 + 1500 * time_s / CHIRP_S) * time_s)
    return np.asarray(0.3 * sweep * np.hanning(len(time_s)) ** 0.5)


def chirp_time_s(blocks: Blocks) -> float | None:
    """When the chirp reached the microphone, on this machine's clock, or None if it did not."""
    capture = Capture()
    parts = [capture.push(sound, arrival_s) for arrival_s, sound in blocks]
    heard = np.concatenate([part.samples for part in parts])
    after_s, fit = locate(chirp(), heard)
    first_s = parts[-1].time_s - (len(heard) - len(parts[-1].samples)) / RATE_HZ
    return first_s + after_s if fit >= HEARD else None


def sound_layout(microphone_yarp: str, speaker_yarp: str, chirp_heard: bool) -> Finding:
    """The player cannot be asked, but it usually shares the recorder's YARP."""
    return judge(
        "sound layout",
        microphone_yarp == speaker_yarp or chirp_heard,
        f"the recorder has YARP {microphone_yarp}'s, and the player is sent YARP {speaker_yarp}'s",
        f"Run 'lallo launch --speaker-yarp {microphone_yarp}', and give its folder as --site.",
    )


def loop_delay(delay_s: float | None) -> Finding:
    check = "speaker to microphone"
    if delay_s is None:
        cure = (
            "Start the player with --start true. Check its volume, its --audio_device_id, and that "
            "its card takes the --speaker-rate and --speaker-channels of 'lallo launch'."
        )
        return Finding(
            check, "FAIL", "the robot cannot hear itself: the test sound was not heard", cure
        )
    cure = "Start the player with --playback_network_buffer_size 0.0."
    return judge(check, delay_s <= MAX_DELAY_S, f"{1000 * delay_s:.0f} ms", cure)


def clocks(ages_s: Mapping[str, Sequence[float]]) -> Finding:
    """From the age of each source's stamps on arrival. Offsets are compensated, so all pass."""
    offsets_s = {source: -min(ages) for source, ages in ages_s.items() if ages}
    found = ", ".join(f"{source} at {offset_s:+.3f} s" for source, offset_s in offsets_s.items())
    return Finding("clocks", "ok", found or "no time stamps arrive")


def disk(folder: Path) -> Finding:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        cure = "Choose a folder that you can write to."
        return Finding("disk", "FAIL", f"{existing}: {error.strerror}", cure)
    free_gb = shutil.disk_usage(existing).free / 1e9
    cure = f"Free {MIN_FREE_GB:.0f} GB, or record to another disk."
    return judge("disk", free_gb >= MIN_FREE_GB, f"{free_gb:.1f} GB free", cure)


def _same_format(blocks: Blocks) -> list[Sound]:
    """The blocks since the rate or the number of channels last changed."""
    formats = [(sound.rate_hz, len(sound.samples)) for _, sound in blocks]
    changes = [index + 1 for index, form in enumerate(formats) if form != formats[-1]]
    return [sound for _, sound in blocks[max(changes, default=0) :]]


def _per_second(times_s: Sequence[float]) -> float:
    return (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-9)


def _channels(faulty: Array, fault: str) -> str:
    return "".join(f"; channel {channel} is {fault}" for channel in np.flatnonzero(faulty))
