"""The simulated iCub: its speaker, microphones, eye and LED face, in a room with a caregiver."""

import math
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from lallo.arrays import RATE_HZ
from lallo.msgs.body import EyeImage, GazeTarget, LedCode, MicrophoneSound, SpeakerSound
from lallo.msgs.game import Cue, Reward
from lallo.sim.acts import Act, append_act
from lallo.sim.clock import DelayedLink, HeadClock
from lallo.sim.ears import Ears
from lallo.sim.led_face import Mouth, mouth_for
from lallo.sim.neck import Neck
from lallo.sim.room import SimulatedRoom
from lallo.sim.settings import IcubSimSettings
from lallo.wire.node import Messages, Node

if TYPE_CHECKING:
    from lallo.sim.caregiver import Voicing
    from lallo.sim.visitors import Visit

_HISTORY = 100_000
_IMAGE_DELAY_S = 0.01
"""An image is stamped when it is taken, and then has to cross the link."""


class IcubSim(Node[IcubSimSettings]):
    """A simulated iCub in a room with a caregiver, behind the real robot's ports."""

    name = "icub_sim"
    inputs = (SpeakerSound, LedCode, GazeTarget, Cue)
    outputs = (MicrophoneSound, EyeImage, Reward)
    settings_type = IcubSimSettings
    tick_s = 0.01

    def __init__(self, settings: IcubSimSettings) -> None:
        super().__init__(settings)
        self.truth: list[Act] = []
        self.played_s: deque[tuple[float, float]] = deque(maxlen=_HISTORY)
        """When each stretch of the robot's voice reached the microphones, without its echo."""
        self.filmed_s: deque[float] = deque(maxlen=_HISTORY)
        self.mouths: deque[tuple[float, Mouth]] = deque([(-math.inf, "closed")], maxlen=_HISTORY)
        rng = np.random.default_rng(settings.seed)
        self._room = SimulatedRoom(settings.room, rng, Ears(settings.channels, settings.rate_hz))
        self.neck = Neck(settings.room.gears_db, rng)
        self._clock = HeadClock(
            settings.clock_offset_s,
            settings.clock_drift_ppm,
            settings.clock_step_s,
            settings.clock_step_period_s,
        )
        self._sounds = DelayedLink(0.0, settings.jitter_s, rng)
        self._images = DelayedLink(_IMAGE_DELAY_S, settings.jitter_s, rng)
        self._block = round(settings.block_s * settings.rate_hz)
        self._epoch_s: float | None = None
        self._speaker_free_s = self._next_image_s = -math.inf
        self._rewards: deque[tuple[float, Reward]] = deque()

    def start(self, now_s: float) -> Messages:
        from lallo.sim.visitors import Visitors  # Praat and OpenCV: slow to import

        self._visitors = Visitors(self.settings)
        self._visit: Visit = self._visitors.visit("")
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        if isinstance(message, SpeakerSound):
            self._play(message, now_s)
        elif isinstance(message, LedCode):
            mouth = mouth_for(message.code, self.settings.board)
            if mouth and mouth != self.mouths[-1][1]:
                self.mouths.append((now_s, mouth))
        elif isinstance(message, GazeTarget):
            self._room.play("gears", self.neck.turn(message), self._card_time_s(now_s))
        elif isinstance(message, Cue):
            if message.participant != self._visit.participant:
                self._visit = self._visitors.visit(message.participant)
            self._carry_out(self._visit.caregiver.see(message, now_s), now_s)
        return ()

    def tick(self, now_s: float) -> Messages:
        settings = self.settings
        stamp_s = now_s + self._clock.error_s(self._elapsed_s(now_s))
        due_s = self._card_time_s(now_s) - self._block / settings.rate_hz + 1e-6
        while self._room.recorded_s <= due_s:
            pcm = np.rint(np.clip(self._room.record(self._block), -1, 1) * 32767).astype(np.int16)
            late_s = self._card_time_s(now_s) - self._room.recorded_s
            self._sounds.send(MicrophoneSound(stamp_s - late_s, settings.rate_hz, pcm), now_s)
        yield from self._sounds.arrived(now_s)
        self._carry_out(self._visit.caregiver.tick(now_s), now_s)
        while self._rewards and self._rewards[0][0] <= now_s:
            yield self._rewards.popleft()[1]
        if settings.fps and now_s >= self._next_image_s:
            self._next_image_s = (
                max(self._next_image_s, now_s - 0.5 / settings.fps) + 1 / settings.fps
            )
            self.filmed_s.append(now_s)
            self._images.send(EyeImage(stamp_s, self._visit.image(now_s)), now_s)
        yield from self._images.arrived(now_s)

    def status(self) -> str:
        replies = sum(act.kind == "reply" for act in self.truth)
        return f"mouth {self.mouths[-1][1]}, {len(self.played_s)} sounds played, {replies} replies"

    def _card_time_s(self, time_s: float) -> float:
        """That time on the sound card's clock, which runs fast by `rate_error_ppm`."""
        return self._elapsed_s(time_s) * (1 + self.settings.rate_error_ppm * 1e-6)

    def _elapsed_s(self, time_s: float) -> float:
        """Seconds since the first call, which comes after the slow start-up."""
        if self._epoch_s is None:
            self._epoch_s = time_s
        return time_s - self._epoch_s

    def _play(self, sound: SpeakerSound, now_s: float) -> None:
        """Queue a block behind the others. A late one leaves a gap, as on the robot."""
        if sound.rate_hz <= 0 or not sound.samples.size:
            return
        audio = (sound.samples.mean(axis=0) / 32768).astype(np.float32)
        card_s, duration_s = self._card_time_s(now_s), len(audio) / sound.rate_hz
        joined = card_s <= self._speaker_free_s + 1e-6
        at_s = self._speaker_free_s if joined else card_s
        self._speaker_free_s = at_s + duration_s
        self._room.play("speaker", audio, at_s, sound.rate_hz)
        heard_s = now_s + at_s - card_s + self.settings.room.delay_s
        since_s = self.played_s.pop()[0] if joined else heard_s
        self.played_s.append((since_s, heard_s + duration_s))
        if sound.rate_hz != RATE_HZ:
            import soxr

            audio = soxr.resample(audio, sound.rate_hz, RATE_HZ)
        self._carry_out(self._visit.caregiver.hear(audio, heard_s), now_s)

    def _carry_out(self, decisions: Iterable["Voicing | Act | Reward"], now_s: float) -> None:
        for decision in decisions:
            if isinstance(decision, Act):
                self.truth.append(decision)
                for path in self.settings.truth_logs:
                    append_act(path, decision)
            elif isinstance(decision, Reward):
                self._rewards.append((self.truth[-1].start_s, decision))
            else:
                at_s = self._card_time_s(now_s) + decision.start_s - now_s
                azimuth_deg = self.settings.caregiver_angle_deg - self.neck.yaw_deg
                self._room.play("caregiver", decision.spoken.audio, at_s, RATE_HZ, azimuth_deg)
