"""The recordings of a manifest that a command goes on without."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lallo.errors import LalloError


@contextmanager
def leaving_out(faults: Sequence[str], any_left: bool) -> Iterator[None]:
    """Names each fault now, and fails once the work on the other recordings is done."""
    if faults and not any_left:
        raise LalloError("\n".join(faults))
    for fault in faults:
        print(f"lallo: {fault}", file=sys.stderr)
    yield
    if faults:
        raise LalloError(f"finished without {len(faults)} of the recordings, as named above.")
