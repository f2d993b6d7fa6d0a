"""Array conventions shared by every layer."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

RATE_HZ = 16_000
"""All audio inside lallo is mono float32 at this rate, with full scale at 1."""
