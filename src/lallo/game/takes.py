"""Cutting a turn's take out of the buffered sound and lips."""

from dataclasses import replace

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.game.inputs import GameInputs
from lallo.game.turn import Take, Turn
from lallo.hearing.endpoints import Utterance

_MARGIN_S = 0.4


def cut_take(
    inputs: GameInputs,
    turn: Turn,
    began_s: float,
    robot_s: tuple[float, float] | None,
    sound: Utterance | None,
) -> tuple[Turn, Take]:
    """Moves the times of the robot's voice and of the reply's `sound` onto the take's clock."""
    start_s = min(began_s, sound.start_s - _MARGIN_S) if sound else began_s
    zero_s, audio = inputs.audio(start_s, inputs.audio_end_s)
    lips = inputs.lips(zero_s, inputs.audio_end_s).shifted(-zero_s)
    turn = replace(turn, time_s=zero_s)
    if robot_s:
        turn = replace(turn, robot_start_s=robot_s[0] - zero_s, robot_end_s=robot_s[1] - zero_s)
    if sound:
        span_s = sound.start_s - zero_s, sound.end_s - zero_s
        sound = Utterance(sound.frames.shifted(-zero_s), *span_s, sound.snr_db)
        found = lips.between(*span_s).found
        turn = replace(
            turn,
            reply=replace(turn.reply, start_s=sound.start_s, end_s=sound.end_s),
            face_seen=float(found.mean()) if len(found) else 0.0,
        )
    return turn, Take(_only_the_utterances(audio, turn), heard=(sound,) if sound else (), lips=lips)


def _only_the_utterances(audio: Array, turn: Turn) -> Array:
    """Whatever else was said in the room is silenced."""
    time_s, wanted = np.arange(len(audio)) / RATE_HZ, np.zeros(len(audio), bool)
    spans_s = (turn.robot_start_s, turn.robot_end_s), (turn.reply.start_s, turn.reply.end_s)
    for first_s, last_s in spans_s:
        if last_s > first_s:
            wanted |= (time_s > first_s - _MARGIN_S) & (time_s < last_s + _MARGIN_S)
    return np.where(wanted, audio, np.float32(0))
