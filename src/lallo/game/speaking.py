"""The robot's part in a turn: speak, and wait until its voice has left the room."""

import logging
from dataclasses import replace

from lallo.arrays import RATE_HZ
from lallo.game.inputs import GameInputs, Script
from lallo.game.room import HEARD, LONGEST_DELAY_S, locate, measure_room
from lallo.msgs.game import Room
from lallo.msgs.speech import Imitate, Speak, Speaking

_ANSWER_WITHIN_S = 5.0
_LONGEST_ECHO_S = 1.0
_LOOK_EVERY_S = 0.25

log = logging.getLogger(__name__)


class InterruptedTurnError(Exception):
    """The robot did not speak when asked to, so the turn starts again."""


def begin_speech(inputs: GameInputs, message: Speak | Imitate) -> Script[Speaking]:
    # The request's id is the time in ms, so a restarted conductor does not reuse one.
    request = round(inputs.now_s * 1000) % 2**31
    yield replace(message, request=request)

    def begun() -> bool:
        return bool(inputs.spoken) and inputs.spoken[-1].request == request

    if not (yield from inputs.wait(begun, _ANSWER_WITHIN_S)):
        raise InterruptedTurnError
    return inputs.spoken[-1]


def window(room: Room, speech: Speaking) -> tuple[float, float]:
    return room.window(speech.time_s, len(speech.audio) / RATE_HZ)


def wait_out(inputs: GameInputs, room: Room, speech: Speaking) -> Script[None]:
    """Wait until the microphone has delivered the end of the echo."""
    end_s = window(room, speech)[1]
    yield from inputs.wait(lambda: inputs.audio_end_s >= end_s, end_s - inputs.now_s + 2)


def calibrate_room(inputs: GameInputs, quiet_s: float) -> Script[Room]:
    """Listen to the empty room, then play a probe and listen for it to come back."""
    yield from inputs.pause(quiet_s)
    quiet = inputs.audio(inputs.audio_end_s - quiet_s, inputs.audio_end_s)[1]
    probe = yield from begin_speech(inputs, Speak(0, "probe", "", 0))
    span_s = len(probe.audio) / RATE_HZ + _LONGEST_ECHO_S
    yield from inputs.pause(span_s)
    while True:
        yield from inputs.pause(_LOOK_EVERY_S)
        heard = inputs.audio(probe.time_s, inputs.audio_end_s)[1]
        delay_s, fit = locate(probe.audio, heard)
        is_back = fit >= HEARD and delay_s + span_s <= len(heard) / RATE_HZ
        if is_back or inputs.now_s > probe.time_s + LONGEST_DELAY_S + span_s:
            break
    room = measure_room(quiet, probe.audio, heard)
    if not room.hears_itself:
        log.warning(
            "The robot cannot hear itself, so it will learn nothing from babbling aloud. "
            "Check the loudspeaker's volume and the microphone."
        )
    return room
