"""Opening a session. Everything is checked, consent included, before a byte is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.study import Language, Study
from lallo.learning.presets import parts_of
from lallo.learning.robot import Robot
from lallo.records.access import recording
from lallo.records.free_play import FreePlay, check_saving
from lallo.records.layout import RECORDER_LOCK
from lallo.records.participant_log import check_admission
from lallo.records.provenance import provenance
from lallo.records.robots import load_robot
from lallo.records.session import Session
from lallo.records.study_file import read_study
from lallo.records.study_folder import StudyFolder, check_design, check_vacant, is_study
from lallo.voice.voices import VOICES, VoiceName

SIMULATED_CONSENT = ("features", "audio", "sharing")


@dataclass(frozen=True)
class Enrolment:
    out: Path | None
    participants: tuple[str, ...] = ()
    consent: tuple[str, ...] = ()
    study_file: Path | None = None
    robot: Path | None = None
    turns: int = 0
    devices: str = ""
    language: Language | None = None
    voice: VoiceName | None = None
    save_robot: Path | None = None
    """Where free play keeps what it learns."""


def check_enrolment(
    enrolment: Enrolment, folder: StudyFolder | None, seed: int | None = None
) -> tuple[Study, Robot | None]:
    """The study and the starting robot that it asks for. `folder` is the study, if it has begun."""
    out = enrolment.out
    parent = load_robot(enrolment.robot) if enrolment.robot else None
    study = folder.study if folder else Study(robot="accumulates")
    if enrolment.study_file:
        study = read_study(enrolment.study_file)
        if folder and "seed" not in study.model_fields_set:
            study = study.model_copy(update={"seed": folder.study.seed})
    if seed is not None:
        study = study.model_copy(update={"seed": seed})
    if voice := enrolment.voice or study.voice or (folder.study.voice if folder else None):
        study = study.model_copy(update={"voice": voice})
        parent = parent and replace(parent, voice=VOICES[voice])
    if parent is not None:
        if (
            enrolment.study_file
            and "preset" in study.model_fields_set
            and study.preset != parent.preset
        ):
            raise LalloError(
                f"{enrolment.robot} has the preset {parent.preset}, and the study asks for "
                f"{study.preset}. Change one of them."
            )
        study = study.model_copy(update={"preset": parent.preset})
    parts_of(study.preset)  # which refuses one that is not installed
    if out is None:
        if enrolment.participants:
            raise LalloError("a participant's session needs a folder. Add --out.")
        if enrolment.save_robot:
            check_saving(enrolment.save_robot, enrolment.robot)
        return study, parent
    if not enrolment.participants:
        raise LalloError("a recorded session needs a participant. Add --participant P01.")
    if folder:
        check_design(folder, study, parent)
    else:
        check_vacant(out)
    for participant in enrolment.participants:
        log = folder.logs.get(participant) if folder else None
        if log is None:
            for known in folder.logs if folder else ():
                if known.lower() == participant.lower():
                    raise LalloError(
                        f"{out} already has {known}. Spell it so, or choose another id."
                    )
            check_admission(participant, enrolment.consent)
        elif enrolment.consent and set(enrolment.consent) != set(log.consent):
            raise LalloError(
                f"{participant} consented to {','.join(log.consent)}. To change that, "
                "forget them or go on under a new pseudonym."
            )
    return study, parent


def _language_asked(enrolment: Enrolment, given: Study, folder: StudyFolder) -> Language | None:
    """Outright, or by a study file whose language is not the one that the study began with."""
    differs = given.language != folder.study.language
    return enrolment.language or (given.language if differs else None)


@contextmanager
def open_session(enrolment: Enrolment) -> Iterator[Session | FreePlay]:
    """A session goes on from whatever its folder holds, so a restart loses nothing."""
    out = enrolment.out
    if out is None:
        study, robot = check_enrolment(enrolment, None)
        spoken = {"language": enrolment.language or study.language}
        yield FreePlay(study.model_copy(update=spoken), robot, enrolment.save_robot)
        return
    if not is_study(out):
        StudyFolder.create(out, *check_enrolment(enrolment, None))
    with recording(out, RECORDER_LOCK) as folder:
        study, people = check_enrolment(enrolment, folder)[0], enrolment.participants
        folder.hold_out_again(study, people)
        run = provenance() | {"devices": enrolment.devices, "turns": str(enrolment.turns)}
        try:
            language = _language_asked(enrolment, study, folder)
            yield Session(folder, people, enrolment.consent, enrolment.turns, run, language)
        finally:
            folder.remove_report()  # of a moment within the session
