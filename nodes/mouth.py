import numpy as np
from pydantic import Field

from lallo.devices.face_boards import MOUTH_CODES, Board, Shape
from lallo.msgs.body import LedCode
from lallo.msgs.game import Cue, Room
from lallo.msgs.speech import Speaking
from lallo.voice.syllable_beats import open_steps
from lallo.voice.trajectory import STEP_S
from lallo.wire.node import Messages, Node, Settings

_REFRESH_S = 2.0  # the board cannot be read back, and it may have been restarted


class MouthSettings(Settings):
    board: Board = Field(default="classic", description="rfe on iCub 2.6 and later.")
    open_above_cm: float = Field(default=0.1, ge=0, description="The gap that opens the mouth.")


class MouthNode(Node[MouthSettings]):
    """Opens the LED mouth for each syllable, and smiles when it is the caregiver's turn."""

    name = "mouth"
    inputs = (Speaking, Room, Cue)
    outputs = (LedCode,)
    settings_type = MouthSettings
    tick_s = 0.02

    def __init__(self, settings: MouthSettings) -> None:
        super().__init__(settings)
        self._is_open, self._start_s, self._delay_s = np.zeros(0, bool), 0.0, 0.05
        self._at_rest: Shape = "closed"
        self._shown, self._shown_s = "", 0.0

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case Speaking(trajectory=trajectory, audio=audio):
                self._is_open = open_steps(trajectory, audio, self.settings.open_above_cm)
                self._start_s = message.time_s
            case Room(hears_itself=True):
                self._delay_s = message.delay_s
            case Cue():
                self._at_rest = "smile" if message.phase == "caregiver" else "closed"
        return ()

    def tick(self, now_s: float) -> Messages:
        step = round((now_s - self._start_s - self._delay_s) / STEP_S)
        shape = self._at_rest
        if 0 <= step < len(self._is_open):
            shape = "open" if self._is_open[step] else "closed"
        if shape != self._shown or now_s - self._shown_s > _REFRESH_S:
            self._shown, self._shown_s = shape, now_s
            yield LedCode(MOUTH_CODES[self.settings.board][shape])

    def status(self) -> str:
        return f"{self._shown or 'closed'} on the {self.settings.board} board"
