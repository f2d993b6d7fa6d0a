"""A study as one HTML file that needs nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.files.audio import wav_bytes
from lallo.records import layout
from lallo.records.export import is_inside, note_export
from lallo.records.outcomes import outcomes_of
from lallo.records.study_folder import StudyFolder
from lallo.records.textgrids import stem_of
from lallo.report.cohorts import cohorts_of
from lallo.report.overviews import RobotOverview, overviews_of
from lallo.report.summary import summary
from lallo.report.templates import check_replaceable, template


def write_report(folder: StudyFolder, path: Path) -> None:
    """Also writes the imitations as WAVs, into the study folder."""
    is_own = is_inside(path, folder)
    if is_own and path.resolve() != folder.path.resolve() / layout.REPORT:
        raise LalloError(
            f"inside the study folder a report must be {layout.REPORT}, which forget deletes. "
            "Leave out --out, or give a path outside it."
        )
    check_replaceable(path)
    cohorts = cohorts_of(folder)
    overviews = overviews_of(folder, cohorts)
    page = template("session.html").render(
        folder=folder,
        study=folder.study,
        title=folder.study.name or folder.path.resolve().name,
        summary=summary(cohorts, overviews),
        cohorts=cohorts,
        overviews=overviews,
        outcomes={name: outcomes_of(log) for name, log in folder.logs.items()},
    )
    if is_own:
        _write_imitations(folder, overviews)
    else:
        note_export(folder.logs.values(), path)
        with suppress(OSError):  # the study may be read-only, and the page holds every sound
            _write_imitations(folder, overviews)
    write_atomically(path, page.encode(), private=True)


def _write_imitations(folder: StudyFolder, overviews: Sequence[RobotOverview]) -> None:
    wavs = folder.path / layout.IMITATIONS
    layout.delete(file for file in layout.report_files(folder.path) if file.parent == wavs)
    for imitation in (each for overview in overviews for each in overview.imitations):
        for who, audio in imitation.sounds.items():
            name = f"{stem_of(imitation.outcome.turn)}_{who}.wav"
            write_atomically(wavs / name, wav_bytes(audio), private=True)
