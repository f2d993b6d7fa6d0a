"""lallo report"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lallo.cli.outputs import check_file
from lallo.records.access import reading
from lallo.records.layout import REPORT


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    out: Annotated[
        Path | None, Option(help="An HTML file. By default report.html in the study folder.")
    ] = None,
) -> None:
    """Write a study's report: one HTML file with its figures, counts and playable imitations."""
    path = out or folder / REPORT
    path = path / REPORT if path.is_dir() else path
    with reading(folder) as study:
        check_file(path, ".html", ".htm")
        from lallo.report.session_report import write_report

        write_report(study, path)
    print(f"Open {path}.", file=sys.stderr)
