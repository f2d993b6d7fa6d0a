"""The simulated iCub's devices, its room and the people in it."""

from pathlib import Path

from pydantic import Field

from lallo.devices.face_boards import Board
from lallo.game.study import Language
from lallo.sim.acts import HABITS, Habit
from lallo.sim.room import Acoustics
from lallo.wire.node import Settings


class IcubSimSettings(Settings):
    seed: int = Field(
        default=0, ge=0, description="Chooses the people, their behaviour and the room."
    )
    rate_hz: int = Field(
        default=44_100, ge=8000, le=96_000, description="The microphones' sample rate."
    )
    rate_error_ppm: float = Field(
        default=150.0, ge=-5000, le=5000, description="How much too fast the sound card runs."
    )
    channels: int = Field(default=2, ge=1, le=8, description="The number of microphones.")
    block_s: float = Field(
        default=0.0907, ge=0.01, le=1, description="The length of a microphone block."
    )
    clock_offset_s: float = Field(
        default=-37.0, ge=-1e10, le=1e10, description="How far ahead the head's clock is."
    )
    clock_drift_ppm: float = Field(
        default=100.0, ge=-5000, le=5000, description="How much too fast the head's clock runs."
    )
    clock_step_s: float = Field(
        default=0.5, ge=-1e6, le=1e6, description="Its steps, forward and back in turn."
    )
    clock_step_period_s: float = Field(default=20.0, ge=1, description="The time between steps.")
    jitter_s: float = Field(
        default=0.005, ge=0, le=1, description="The spread of the network's delay from the head."
    )
    caregiver_angle_deg: float = Field(
        default=30.0, ge=-90, le=90, description="How far to the robot's right they sit."
    )
    image_width: int = Field(
        default=320, ge=160, le=1920, description="The eye's image, in pixels."
    )
    image_height: int = Field(
        default=240, ge=120, le=1080, description="The eye's image, in pixels."
    )
    fps: float = Field(
        default=15.0, ge=0, le=60, description="The eye's frame rate. 0 turns it off."
    )
    board: Board = Field(default="classic", description="Which face board decodes the LED codes.")
    room: Acoustics = Field(default=Acoustics(), description="Delay, echo and fan.")
    awkward: float = Field(
        default=0.0, ge=0, le=1, description="The share of turns with a bad habit."
    )
    habits: tuple[Habit, ...] = Field(default=HABITS, description="The bad habits to draw from.")
    manifests: tuple[Path, ...] = Field(
        default=(), description="Recorded vowels, as the caregivers' voices."
    )
    labels: tuple[str, ...] = Field(
        default=(), description="The recorded vowels to use, if not all."
    )
    truth_logs: tuple[Path, ...] = Field(
        default=(), description="JSON Lines files for the caregivers' acts."
    )
    language: Language = Field(default="en", description="In which they read written words.")
    words: tuple[str, ...] = Field(
        default=(), description="In free play, a visitor who follows no cue teaches these."
    )
    teaching_s: float = Field(
        default=1e9, ge=0, description="After this long, that visitor only says the words."
    )
    leaves: float = Field(
        default=0.0, ge=0, le=1, description="Their chance of going away instead of speaking."
    )
