"""The peaks of a level over time, which are an utterance's syllables.

scipy.signal has a peak finder, but importing it would add a second to every command.
"""

from collections.abc import Iterator

from lallo.arrays import Array


def peaks(curve: Array, dip_db: float) -> Iterator[tuple[int, int, int]]:
    """Each peak that stands `dip_db` above its neighbours, with the lowest row on each side."""
    values = curve.tolist()
    turns, rising = [0, 0], True
    for row, value in enumerate(values):
        gain = (value - values[turns[-1]]) * (1 if rising else -1)
        if gain >= 0:
            turns[-1] = row
        elif gain < -dip_db:
            turns.append(row)
            rising = not rising
    turns += [len(values) - 1] * rising
    turns[0] = int(curve[: turns[1] + 1].argmin())
    return zip(turns[::2], turns[1::2], turns[2::2], strict=False)
