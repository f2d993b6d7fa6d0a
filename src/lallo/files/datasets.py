"""Where the evaluation recordings are. They are not ours to ship."""

import os
from pathlib import Path

from lallo.errors import LalloError

HILLENBRAND_VOWELS = ("i", "ɪ", "ɛ", "æ", "ɑ", "ɔ", "ʊ", "ʌ", "u")
"""The nine of that corpus's twelve that the experiments teach."""


def data_folder() -> Path:
    """The folder named by LALLO_DATA, or else shared/data beside the checkout."""
    beside_checkout = Path(__file__).resolve().parents[3].parent / "shared" / "data"
    folder = Path(os.environ.get("LALLO_DATA", beside_checkout))
    if not folder.is_dir():
        raise LalloError(f"no evaluation recordings in {folder}. Set LALLO_DATA to their folder.")
    return folder
