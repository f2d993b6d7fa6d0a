"""The mouth that an iCub face board shows for the codes that it is sent."""

import re
from typing import Literal

from lallo.devices.face_boards import Board

Mouth = Literal["closed", "open", "smile", "frown"]

_CLASSIC_OPENING, _CLASSIC_UPPER_CORNERS, _CLASSIC_LOWER_CORNERS = 0x04, 0x01, 0x20
_RFE_MOUTHS: tuple[Mouth, ...] = (
    "closed", "smile", "frown", "open", "frown", "smile", "frown", "frown",
)  # fmt: skip
_RFE_LOWER_LIP = 1 << 7 | 1 << 11 | 1 << 19


def mouth_for(code: str, board: Board) -> Mouth | None:
    """None if the board ignores the code, or it leaves the mouth as it is."""
    if re.fullmatch(r"M[0-9A-Fa-f]{2}", code):
        value = int(code[1:], 16)
        if board == "rfe":  # an index, and the firmware ignores those past its table
            return _RFE_MOUTHS[value] if value < len(_RFE_MOUTHS) else None
        if value & _CLASSIC_OPENING:
            return "open"
        if value & _CLASSIC_UPPER_CORNERS:
            return "smile"
        return "frown" if value & _CLASSIC_LOWER_CORNERS else "closed"
    # Free drawing: colour, brightness and mask for each brow, then for the mouth.
    if board == "rfe" and re.fullmatch(r"Z[0-9A-Fa-f]{36}", code) and code[25:27].upper() != "FF":
        return "open" if int(code[29:], 16) & _RFE_LOWER_LIP else "closed"
    return None
