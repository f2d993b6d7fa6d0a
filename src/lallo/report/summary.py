"""What the robot learned and how well, in plain sentences."""

from collections.abc import Sequence

from lallo.report.cohorts import Cohort
from lallo.report.overviews import RobotOverview

_WHO = {"real": "participant", "simulated": "simulated caregiver", "unknown": "caregiver"}
_MOST_NAMED = 12


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def summary(cohorts: Sequence[Cohort], overviews: Sequence[RobotOverview]) -> list[str]:
    if not cohorts:
        return ["No turns have been played yet."]
    return [_learned(cohorts, overviews), *(_scored(c) for c in cohorts if c.scored)]


def _learned(cohorts: Sequence[Cohort], overviews: Sequence[RobotOverview]) -> str:
    taught = [overview for overview in overviews if overview.was_rewarded and overview.sounds]
    if not taught:
        new = " new" if any(overview.known_before for overview in overviews) else ""
        return (
            f"The robot learned nothing{new} to say or to recognise, "
            "because no rewarded imitation counted as a lesson."
        )
    teachers = " and ".join(
        counted(len(cohort.teachers), _WHO[cohort.people]) for cohort in cohorts if cohort.teachers
    )
    kinds = [_inventory(taught, noun) for noun in ("sound", "word")]
    sounds = " and ".join(filter(None, kinds))
    before = taught[0].known_before
    knew = f" It knew {counted(before, 'sound')} before the study." if before else ""
    if len(overviews) > 1:
        copies = f"{len(taught)} of the {len(overviews)} copies of the robot"
        return f"Taught by {teachers}, {copies} can now say {sounds}.{knew}"
    return f"Taught by {teachers}, the robot can now say {sounds}.{knew}"


def _inventory(taught: Sequence[RobotOverview], noun: str) -> str:
    """As in "2 to 3 words (ball, go, stop)". A sound is a vowel or a consonant."""
    known = [[e.label for e in p.sounds if (e.kind == "word") == (noun == "word")] for p in taught]
    if not (labels := sorted({label for own in known for label in own})):
        return ""
    listed = ", ".join(labels[:_MOST_NAMED]) + (", …" if len(labels) > _MOST_NAMED else "")
    fewest, most = min(map(len, known)), max(map(len, known))
    return f"{f'{fewest} to ' * (fewest < most)}{counted(most, noun)} ({listed})"


def _scored(cohort: Cohort) -> str:
    speakers = {turn.participant for turn in cohort.scored}
    who = counted(len(speakers), _WHO[cohort.people])
    score = f"{cohort.named_right} of {counted(len(cohort.scored), 'sound')}"
    share = f"{cohort.named_right / len(cohort.scored):.0%}"
    if not cohort.tested:
        return (
            f"With no tests, and while still learning, it recognised {score} ({share}) from {who}."
        )
    strangers = "" if speakers & set(cohort.teachers) else " who had not taught it"
    return f"In tests with {who}{strangers}, it recognised {score} ({share})."
