"""The order of a participant's turns. It follows from the study and the record, so it resumes."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle, islice

import numpy as np

from lallo.game.games import GAMES
from lallo.game.study import Block, Study
from lallo.game.turn import Turn, Verdict
from lallo.msgs.game import Game


@dataclass(frozen=True)
class Trial:
    """One place in the schedule. It takes a second turn if the first gets no usable reply."""

    number: int
    game: Game
    card: str = ""
    practice: bool = False

    def turn(self, participant: str, number: int) -> Turn:
        """A blank record of a turn of this trial."""
        silent = Verdict("silent", "no reply in time")
        return Turn(participant, number, self.number, self.game, self.card, self.practice, silent)


def seed_for(study: Study, participant: str, *numbers: int) -> int:
    """Every random choice is seeded by its place, so there is no random state to restore."""
    entropy = [study.seed, zlib.crc32(participant.encode()), *numbers]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)


def trial_count(study: Study) -> int:
    return len(study.calibration) + sum(block.turns for block in study.block)


def schedule(study: Study, participant: str) -> Iterator[Trial]:
    """For a session longer than the study, the blocks that are not practice come round again."""
    numbers = count()
    held_out = study.holds_out(participant)
    yield from (Trial(next(numbers), "calibrate", vowel, held_out) for vowel in study.calibration)
    rng = np.random.default_rng(seed_for(study, participant))
    tests: tuple[Game, ...] = ("test",)
    decks: dict[Block, Iterator[str]] = {}
    repeated = [block for block in study.block if not block.practice] or study.block
    for block in chain(study.block, cycle(repeated)):
        deck = block.cards or study.inventory
        cards = decks.setdefault(block, _deal(deck, rng, study.order == "shuffled"))
        for game in islice(cycle(tests if held_out else block.games), block.turns):
            card = next(cards) if GAMES[game].has_card else ""
            yield Trial(next(numbers), game, card, block.practice)


def trial_at(study: Study, participant: str, number: int) -> Trial:
    return next(islice(schedule(study, participant), number, None))


def next_trial(turns: Sequence[Turn]) -> int:
    """The number of the trial that follows these turns."""
    if not turns:
        return 0
    last = turns[-1]
    allowed = last.rules.tries
    tries = sum(turn.trial == last.trial for turn in turns[-allowed:])
    done = last.verdict.outcome in ("accepted", "skipped")
    done |= last.rules.is_scored and last.attempts > 0  # a retry would count that card twice
    return last.trial + (done or tries >= allowed)


def _deal(cards: Sequence[str], rng: np.random.Generator, shuffled: bool) -> Iterator[str]:
    """Every card once before any comes again."""
    while True:
        for index in rng.permutation(len(cards)) if shuffled else range(len(cards)):
            yield cards[index]
