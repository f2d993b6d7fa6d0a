"""Tells the caregiver's replies from the robot's own voice and its echo."""

from lallo.game.inputs import GameInputs
from lallo.game.measures import LEAD_S, measure
from lallo.game.room import peak_correlation
from lallo.game.speaking import window
from lallo.game.turn import Reply
from lallo.hearing.endpoints import Utterance
from lallo.msgs.game import Room

JITTER_S = 0.12
"""How much later than measured the robot's voice may end, and still be only the robot's."""
_FEW_FRAMES = 3


def is_only_the_robot(sound: Utterance, inputs: GameInputs, room: Room, began_s: float) -> bool:
    """Whether it is just the robot's voice or echo, or dates from before the turn `began_s`."""
    free_s = max([began_s, *(window(room, own)[1] for own in inputs.spoken)])
    if sound.start_s > free_s:
        return False
    # A surge of the fan can draw out the robot's own sound, but it has no voice.
    voiced_s = sound.frames.time_s[sound.frames.voiced & sound.inside]
    return bool((voiced_s > free_s + JITTER_S).sum() < _FEW_FRAMES)


def examine(sound: Utterance, inputs: GameInputs, room: Room, ceiling_hz: float) -> Reply:
    """Times are on the capture clock, until the turn's take is cut."""
    zero_s, with_lead = inputs.audio(sound.start_s - LEAD_S, sound.end_s)
    audio = inputs.audio(sound.start_s, sound.end_s)[1]
    # The robot's sounds that were not heard when due: this one may be their late echo.
    unheard = [
        own
        for own in inputs.spoken
        if not (room.hears_itself and inputs.heard_between(*window(room, own)))
    ]
    return Reply(
        sound.start_s,
        sound.end_s,
        sound.snr_db,
        overlapped=any(sound.start_s < window(room, own)[1] for own in inputs.spoken),
        own_voice=max([peak_correlation(audio, own.audio) for own in unheard], default=0.0),
        measures=measure(with_lead, sound.start_s - zero_s, sound.end_s - zero_s, ceiling_hz),
    )
