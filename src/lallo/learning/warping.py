"""Dynamic time warping (Sakoe and Chiba 1978) of one sequence against many templates at once."""

from collections.abc import Sequence

import numpy as np

from lallo.arrays import Array


class Templates:
    """Sequences of unit vectors, compared by cosine distance: 1 minus the dot product."""

    def __init__(self, sequences: Sequence[Array]) -> None:
        self.lengths = np.array([len(one) for one in sequences])
        self._rows = np.concatenate(sequences)
        columns = np.minimum(np.arange(self.lengths.max())[:, None], self.lengths - 1)
        self._padded = columns + np.cumsum(self.lengths) - self.lengths
        """(longest, templates): indices into the rows, the last repeated past a template's end."""

    def distances(self, heard: Array) -> Array:
        """The mean difference along the best path from both starts to both ends."""
        total = np.full((len(self._padded) + 1, len(self.lengths)), np.inf, np.float32)
        total[0] = 0
        for differences in 1 - heard @ self._rows.T:
            step = differences[self._padded]
            entered = np.minimum(total[1:], total[:-1] + step)
            # total[j] = step[j] + min(entered[j], total[j - 1]), solved for all j by running sums.
            run = np.cumsum(step, axis=0)
            total[1:] = run + np.minimum.accumulate(entered + step - run, axis=0)
            total[0] = np.inf
        ends = total[self.lengths, np.arange(len(self.lengths))]
        means: Array = ends / (len(heard) + self.lengths)
        return means

    def best_spans(self, heard: Array) -> tuple[Array, Array]:
        """For each template, the (first, stop) rows of `heard` that fit best, and the mean cost."""
        differences = 1 - self._rows @ heard.T
        total = np.zeros((len(self.lengths), len(heard)), np.float32)
        starts = np.broadcast_to(np.arange(len(heard)), total.shape)
        spans, costs = np.zeros((len(self.lengths), 2), int), np.zeros(len(self.lengths))
        for done, rows in enumerate(self._padded, 1):
            # Each row of a template moves on by 0, 1 or 2 heard rows. A step of 0 costs 0.1 more.
            best, first = total + 0.1 * (done > 1), starts.copy()
            for advance in (1, 2) if done > 1 else ():
                is_better = total[:, :-advance] < best[:, advance:]
                np.copyto(best[:, advance:], total[:, :-advance], where=is_better)
                np.copyto(first[:, advance:], starts[:, :-advance], where=is_better)
            total, starts = best + differences[rows], first
            ended = np.flatnonzero(self.lengths == done)
            last = total[ended].argmin(axis=1)
            spans[ended] = np.column_stack([starts[ended, last], last + 1])
            costs[ended] = total[ended, last] / done
        return spans, costs
