"""lallo report"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lallo.cli.outputs import check_file
from lallo.errors import LalloError
from lallo.records.access import reading
from lallo.records.layout import REPORT
from lallo.records.robots import ROBOT_FILE, load_robot
from lallo.records.study_folder import is_study


def main(
    folder: Annotated[Path, Argument(help="A study's folder, or a taught robot's.")],
    out: Annotated[
        Path | None, Option(help="An HTML file. By default report.html in that folder.")
    ] = None,
) -> None:
    """Write a report: one HTML file with figures, counts and playable sounds."""
    path = out or folder / REPORT
    path = path / REPORT if path.is_dir() else path
    if (folder / ROBOT_FILE).is_file():
        _of_robot(folder, path)
    else:
        with reading(folder) as study:
            check_file(path, ".html", ".htm")
            from lallo.report.session_report import write_report

            write_report(study, path)
    print(f"Open {path}.", file=sys.stderr)


def _of_robot(folder: Path, path: Path) -> None:
    # Forgetting a participant must reach every report, and it knows only of the study's own.
    if study := next(filter(is_study, folder.resolve().parents), None):
        raise LalloError(f"{folder} is a study's robot. Run: lallo report {study}")
    check_file(path, ".html", ".htm")
    from lallo.report.robot_report import write_robot_report

    write_robot_report(load_robot(folder), folder.resolve().name, path)
