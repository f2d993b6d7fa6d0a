"""A study as one HTML file that needs nothing else."""

import base64
import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.files.audio import wav_bytes
from lallo.learning.robot import Robot
from lallo.records.export import is_inside, note_export
from lallo.records.outcomes import Outcome, outcomes_of, target_of
from lallo.records.robots import load_robot
from lallo.records.study_folder import IMITATIONS, REPORT, StudyFolder
from lallo.records.textgrids import stem_of
from lallo.report import session_figures as figures
from lallo.report.cohorts import Cohort, cohorts_of, is_right
from lallo.report.imitations import Imitation, imitations


@dataclass(frozen=True)
class Portrait:
    """One robot at the end of the study."""

    participant: str
    """Whose fresh copy it is, or nothing if it accumulates."""
    robot: Robot
    cohorts: list[Cohort]
    imitations: list[Imitation]


def write_report(folder: StudyFolder, path: Path) -> None:
    """Also writes the imitations as WAVs, into the study folder."""
    if is_inside(path, folder) and path.resolve() != folder.path.resolve() / REPORT:
        raise LalloError(
            f"inside the study folder a report must be {REPORT}, which forget deletes. "
            "Leave out --out, or give a path outside it."
        )
    cohorts = cohorts_of(folder)
    portraits = _portraits(folder, cohorts)
    page = _template().render(
        folder=folder,
        study=folder.study,
        title=folder.study.name or folder.path.resolve().name,
        cohorts=cohorts,
        portraits=portraits,
        outcomes={name: outcomes_of(log) for name, log in folder.logs.items()},
    )
    if not is_inside(path, folder):
        note_export(folder.logs.values(), path)
    write_atomically(path, page.encode())
    wavs = folder.path / IMITATIONS
    shutil.rmtree(wavs, ignore_errors=True)
    for imitation in (each for portrait in portraits for each in portrait.imitations):
        wavs.mkdir(exist_ok=True)
        for who, audio in imitation.sounds.items():
            (wavs / f"{stem_of(imitation.outcome.turn)}_{who}.wav").write_bytes(wav_bytes(audio))


def _portraits(folder: StudyFolder, cohorts: list[Cohort]) -> list[Portrait]:
    if not folder.start.exists():  # the session ended before the newborn had babbled
        return []
    start = load_robot(folder.start)
    portraits = []
    for name in folder.logs if folder.study.robot == "fresh" else [""]:
        taught = folder.home(name) / "robot"
        robot = load_robot(taught) if taught.exists() else start
        met = [Cohort(cohort.people, _of(name, cohort.outcomes)) for cohort in cohorts]
        met = [cohort for cohort in met if cohort.outcomes]
        sounds = [each for c in met for each in imitations(folder, c.outcomes, start, robot)]
        portraits.append(Portrait(name, robot, met, sounds))
    return portraits


def _of(participant: str, outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if participant in ("", outcome.turn.participant)]


def _template() -> jinja2.Template:
    def data_url(data: bytes, kind: str) -> str:
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(figures=figures, Cohort=Cohort)
    environment.filters.update(
        svg=lambda figure: data_url(figure, "image/svg+xml"),
        wav=lambda audio: data_url(wav_bytes(audio), "audio/wav"),
        ms=lambda seconds: f"{1000 * seconds:.0f} ms",
        percent=lambda share: f"{share:.0%}",
        target=target_of,
    )
    environment.tests["right"] = is_right
    return environment.from_string((files("lallo.report") / "session.html").read_text("utf-8"))
