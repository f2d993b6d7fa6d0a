"""Each robot of a study as it is now, beside what it was at the start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from lallo.learning.clustering import Clustering
from lallo.learning.lexicon import Entry, Kind
from lallo.learning.motor_cluster import clustering, vowel_takes
from lallo.learning.robot import Robot
from lallo.records.curriculum import Curriculum
from lallo.records.robots import load_robot
from lallo.records.study_folder import StudyFolder
from lallo.records.training_jobs import present_robot
from lallo.report.cohorts import Cohort
from lallo.report.imitations import Imitation, imitations

MOST_TRACTS = 24


@dataclass(frozen=True)
class RobotOverview:
    participant: str
    """Whose fresh copy it is, or nothing if it accumulates."""
    robot: Robot
    known_before: int
    """How many sounds the starting robot could say."""
    cohorts: list[Cohort]
    imitations: list[Imitation]

    @property
    def sounds(self) -> list[Entry]:
        """Vowels, then consonants, then words."""
        kinds = get_args(Kind)
        return sorted(
            self.robot.lexicon.entries, key=lambda one: (kinds.index(one.kind), one.label)
        )

    @property
    def drawn_sounds(self) -> list[Entry]:
        """The most rewarded, in their usual order."""
        sounds = self.sounds
        ranked = sorted(range(len(sounds)), key=lambda index: -sounds[index].count)
        return [sounds[index] for index in sorted(ranked[:MOST_TRACTS])]

    @cached_property
    def clustering(self) -> Clustering | None:
        """Of its rewarded vowels, if there are enough to group."""
        positions = vowel_takes(self.robot.lexicon)[1]
        rule = self.robot.parts.clustering_rule
        return clustering(positions, rule) if len(positions) > 2 else None

    @property
    def lessons(self) -> int:
        return sum(bool(o.lesson) for cohort in self.cohorts for o in cohort.outcomes)

    @property
    def was_rewarded(self) -> bool:
        return any(o.lesson == "rewarded" for cohort in self.cohorts for o in cohort.outcomes)


def overviews_of(folder: StudyFolder, cohorts: Sequence[Cohort]) -> list[RobotOverview]:
    overviews = []
    for owner in folder.robot_owners if folder.has_begun else ():
        robot, start = present_robot(Curriculum(folder, owner)), load_robot(folder.start)
        met = [
            replace(cohort, outcomes=own)
            for cohort in cohorts
            if (own := [o for o in cohort.outcomes if owner in ("", o.turn.participant)])
        ]
        clips = [clip for c in met for clip in imitations(folder, c.outcomes, start, robot)]
        overviews.append(RobotOverview(owner, robot, len(start.lexicon.entries), met, clips))
    return overviews
