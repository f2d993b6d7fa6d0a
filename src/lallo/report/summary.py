"""What the robot learned and how well, in plain sentences."""

from collections.abc import Sequence

from lallo.report.cohorts import Cohort
from lallo.report.portraits import Portrait

_WHO = {"real": "participant", "simulated": "simulated caregiver", "unknown": "caregiver"}
_MOST_NAMED = 12


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def summary(cohorts: Sequence[Cohort], portraits: Sequence[Portrait]) -> list[str]:
    if not cohorts:
        return ["No turns have been played yet."]
    return [_learned(cohorts, portraits), *(_scored(c) for c in cohorts if c.scored)]


def _learned(cohorts: Sequence[Cohort], portraits: Sequence[Portrait]) -> str:
    taught = [portrait for portrait in portraits if portrait.was_rewarded and portrait.sounds]
    if not taught:
        new = " new" if any(portrait.known_before for portrait in portraits) else ""
        return (
            f"The robot learned nothing{new} to say or to recognise, "
            "because no rewarded imitation counted as a lesson."
        )
    teachers = " and ".join(
        counted(len(cohort.teachers), _WHO[cohort.people]) for cohort in cohorts if cohort.teachers
    )
    labels = sorted({sound.label for portrait in taught for sound in portrait.sounds})
    listed = ", ".join(labels[:_MOST_NAMED]) + (", …" if len(labels) > _MOST_NAMED else "")
    fewest, most = (limit(len(portrait.sounds) for portrait in taught) for limit in (min, max))
    sounds = (f"{fewest} to " if fewest < most else "") + counted(most, "sound")
    before = taught[0].known_before
    knew = f" It knew {counted(before, 'sound')} before the study." if before else ""
    if len(portraits) > 1:
        copies = f"{len(taught)} of the {len(portraits)} copies of the robot"
        return f"Taught by {teachers}, {copies} can now say {sounds} ({listed}).{knew}"
    return f"Taught by {teachers}, the robot can now say {sounds} ({listed}).{knew}"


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
