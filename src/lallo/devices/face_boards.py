"""The mouth codes of the iCub's two face boards. Neither understands the other's."""

from typing import Literal

Board = Literal["classic", "rfe"]
Shape = Literal["closed", "open", "smile"]

MOUTH_CODES: dict[Board, dict[Shape, str]] = {
    "classic": {"closed": "M08", "open": "M16", "smile": "M0B"},  # a mask of six segments
    "rfe": {"closed": "M00", "open": "M03", "smile": "M01"},  # an index: iCub 2.6 and later
}
