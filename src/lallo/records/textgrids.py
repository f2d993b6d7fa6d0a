"""A turn as a Praat TextGrid, and back.

Only the speaker tier has boundaries, so that an edited file cannot contradict itself.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.game.turn import Take, Turn
from lallo.hearing.nucleus import has_vowel, nucleus
from lallo.records.outcomes import target_of

MAX_BYTES = 1 << 20

Mark = tuple[float, float, str]
"""Start, end and label. A point ends where it starts."""

POINT_TIER, ORIGIN_TIER = "key points", "export"

_TIERS = ("speaker", "target", "verdict", POINT_TIER, "reward", ORIGIN_TIER)
_SHORTEST_S = 0.001


@dataclass(frozen=True)
class Grid:
    duration_s: float
    tiers: dict[str, list[Mark]]
    """The labelled intervals or points of each tier."""

    def tier(self, name: str) -> list[Mark]:
        if name not in self.tiers:
            raise LalloError(f"it has no {name} tier. Keep the export's tiers and their names.")
        return self.tiers[name]

    def label(self, tier: str) -> str:
        labels = {label for *_, label in self.tier(tier)}
        if len(labels) > 1:
            raise LalloError(f"the {tier} tier has {len(labels)} different labels. Leave one.")
        return "".join(labels)

    @property
    def origin(self) -> str:
        """Names the export and the revision of the turn. Empty if the file does not tell."""
        labels = (label for *_, label in self.tiers.get(ORIGIN_TIER, ()))
        return next((x for x in labels if re.fullmatch("[0-9a-f]{8}, revision [0-9]{1,9}", x)), "")

    @property
    def revision(self) -> int | None:
        return int(self.origin.split()[-1]) if self.origin else None


def stem_of(turn: Turn) -> str:
    return f"{turn.participant}_{turn.number:05d}"


def replier(turn: Turn) -> str:
    """Whose sound was judged."""
    return "robot" if turn.rules.hears_itself else "caregiver"


def reply_marks(turn: Turn, duration_s: float) -> list[Mark]:
    """The reply's interval, if it has one."""
    return _inside([(turn.reply.start_s, turn.reply.end_s, replier(turn))], duration_s)


def shown_target(turn: Turn) -> str:
    """A rewarded sound is learned under its name alone, so there the card cannot stand in."""
    return turn.name if turn.reward == "yes" else target_of(turn)


def grid_of(turn: Turn, take: Take, export_id: str, revision: int) -> Grid:
    duration_s, reply = len(take.audio) / RATE_HZ, turn.reply
    spans = reply_marks(turn, duration_s)
    if not turn.rules.hears_itself:  # where the two overlap, the tier shows the caregiver
        before = turn.robot_start_s, min(turn.robot_end_s, reply.start_s), "robot"
        after = max(turn.robot_start_s, reply.end_s), turn.robot_end_s, "robot"
        spans += _inside([before, after], duration_s)

    def whole(label: str) -> list[Mark]:
        return [(0.0, duration_s, label)] if label else []

    return Grid(
        duration_s,
        {
            "speaker": sorted(spans),
            "target": whole(shown_target(turn)),
            "verdict": whole(f"{turn.verdict.outcome}: {turn.verdict.reason}"),
            POINT_TIER: key_points(take),
            "reward": whole(turn.reward),
            ORIGIN_TIER: whole(f"{export_id}, revision {revision}"),
        },
    )


def write_grid(path: Path, grid: Grid) -> None:
    from praatio.textgrid import IntervalTier, PointTier, Textgrid

    file = Textgrid(0, grid.duration_s)
    for name, marks in grid.tiers.items():
        if name == POINT_TIER:
            points = [(time_s, label) for time_s, _, label in marks]
            file.addTier(PointTier(name, points, 0, grid.duration_s))
        else:
            file.addTier(IntervalTier(name, marks, 0, grid.duration_s))
    file.save(str(path), "long_textgrid", includeBlankSpaces=True)


def read_grid(path: Path) -> Grid:
    """Praat itself does the reading, so every form and encoding that it saves will do."""
    import parselmouth
    from parselmouth.praat import call

    if path.stat().st_size > MAX_BYTES:
        raise LalloError("it is over 1 MB, too large for one turn's TextGrid. Check the path.")
    try:
        file = parselmouth.read(str(path.absolute()))
    except parselmouth.PraatError:
        file = None
    if not isinstance(file, parselmouth.TextGrid):
        raise LalloError("Praat cannot read it as a TextGrid. Save it again from Praat.")

    def marks(tier: int) -> list[Mark]:
        if call(file, "Is interval tier", tier):
            kind, times = "interval", ("start time", "end time")
        else:
            kind, times = "point", ("time", "time")
        found = (
            [call(file, f"Get {what} of {kind}", tier, number) for what in (*times, "label")]
            for number in range(1, call(file, f"Get number of {kind}s", tier) + 1)
        )
        return [(start, end, label.strip()) for start, end, label in found if label.strip()]

    tiers: dict[str, list[Mark]] = {}
    for tier in range(1, call(file, "Get number of tiers") + 1):
        name = call(file, "Get tier name", tier).strip().lower()
        if name not in _TIERS:
            continue
        if name in tiers:
            raise LalloError(f"it has two tiers named {name!r}. Rename or remove one.")
        tiers[name] = marks(tier)
    return Grid(file.xmax - file.xmin, tiers)


def from_trigraphs(label: str) -> str:
    """Praat can write each IPA letter as a backslash and two ASCII letters."""
    if "\\" not in label:
        return label
    import parselmouth
    from parselmouth.praat import call

    grid = parselmouth.TextGrid(0, 1, ["label"], [])
    call(grid, "Set interval text", 1, 1, label)
    call(grid, "Convert to Unicode")
    return str(call(grid, "Get label of interval", 1, 1))


def key_points(take: Take) -> list[Mark]:
    """The steady part of the vowel, as the robot found it when it heard the reply."""
    if not take.heard or not has_vowel(sound := take.heard[0]):
        return []
    start_s, end_s = sound.frames.time_s[nucleus(sound).rows][[0, -1]].tolist()
    points = {start_s: "vowel start", end_s: "vowel end", (start_s + end_s) / 2: "vowel middle"}
    duration_s = len(take.audio) / RATE_HZ
    return sorted((at_s, at_s, label) for at_s, label in points.items() if 0 < at_s < duration_s)


def _inside(spans: list[Mark], duration_s: float) -> list[Mark]:
    clipped = [(max(0.0, start), min(duration_s, end), who) for start, end, who in spans]
    return [span for span in clipped if span[1] - span[0] >= _SHORTEST_S]
