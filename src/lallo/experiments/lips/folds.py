"""Which speakers the lip segmenter is trained on, and segmenters that leave speakers out."""

from collections.abc import Collection, Sequence
from pathlib import Path

from safetensors.numpy import load_file, save

from lallo.experiments.lips.clips import Clip
from lallo.experiments.lips.examples import Example, clip_examples
from lallo.files.atomic import write_atomically
from lallo.vision.segmenter import Segmenter

TRAINING_CORPUS = "grid"
"""RAVDESS is for non-commercial use only, so it serves for tests and nothing is fitted to it."""

SHIPPED_SPEAKERS = frozenset(f"s{n}" for n in (1, 3, 4, 5, 6, 10, 15, 20, 23, 24, 26, 32, 33, 34))
FOLDS = 3
STEPS = 6000


def cross_validated(
    clips: Sequence[Clip], folder: Path, folds: int, seed: int
) -> dict[str, Segmenter]:
    """Segmenters for the speakers whom they never saw, from the first `folds` of the three folds.

    Weights are kept in the folder, and trained only if they are not there. `all.safetensors` is
    trained on every speaker of the training corpus, and is the file that lallo ships.
    """
    speakers = sorted({clip.speaker for clip in clips if clip.corpus == TRAINING_CORPUS})

    def trained(name: str, left_out: Collection[str]) -> Segmenter:
        path = folder / f"{name}.safetensors"
        if not path.exists():
            from lallo.experiments.lips.training import train_segmenter

            examples: dict[str, list[Example]] = {s: [] for s in speakers if s not in left_out}
            for clip in clips:
                if clip.speaker in examples:
                    examples[clip.speaker] += clip_examples(clip)
            write_atomically(path, save(train_segmenter(examples, STEPS, seed)))
        return Segmenter(load_file(path))

    others = {clip.speaker for clip in clips} - set(speakers)
    segmenters = dict.fromkeys(others, trained("all", ()))
    for fold in range(folds):
        left_out = speakers[fold::FOLDS]
        segmenters |= dict.fromkeys(left_out, trained(f"without-{'-'.join(left_out)}", left_out))
    return segmenters
