"""The reports' pages."""

import base64
from pathlib import Path

import jinja2

from lallo.errors import LalloError
from lallo.files.audio import wav_bytes
from lallo.records import layout
from lallo.records.outcomes import target_of
from lallo.report import session_figures as figures
from lallo.report.cohorts import Cohort, confusions, is_right
from lallo.report.summary import counted


def check_replaceable(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not layout.is_report(path):
        raise LalloError(f"{path} is not a report of lallo's. Move it, or give another --out.")


def template(name: str) -> jinja2.Template:
    def data_url(data: bytes, kind: str) -> str:
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lallo.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, Cohort=Cohort, confusions=confusions)
    environment.filters.update(
        svg=lambda figure: data_url(figure, "image/svg+xml"),
        wav=lambda audio: data_url(wav_bytes(audio), "audio/wav"),
        ms=lambda seconds: f"{1000 * seconds:.0f} ms",
        percent=lambda share: f"{share:.0%}",
        target=target_of,
        counted=counted,
    )
    environment.tests["right"] = is_right
    return environment.get_template(name)
