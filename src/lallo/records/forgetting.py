"""Removing a person from a study, in steps that can be repeated after an interruption."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lallo.records import layout
from lallo.records.curriculum import Curriculum
from lallo.records.participant_log import read_exports
from lallo.records.study_folder import StudyFolder
from lallo.records.traces import Traces

_MOST_LISTED = 10
_SEARCHED_BYTES = 64 << 20


@dataclass(frozen=True)
class Erased:
    participant: str
    traces: Traces
    was_held_out: bool
    exports: tuple[str, ...]
    """Copies outside the study."""
    suspect_files: tuple[Path, ...] = ()
    """Files in the study that lallo did not write, and whose path or content names the person."""
    other_files: tuple[Path, ...] = ()
    """The rest of those that it did not write."""

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Their data was also exported to {path}. Delete it there." for path in self.exports
        ]
        if names := self.traces.shared_names:
            notes += [f"These names stay, since others used them too: {', '.join(sorted(names))}."]
        if self.was_held_out:
            notes += ["They were held out. To enrol them so again, give the session --study."]
        if self.other_files:
            notes += [f"lallo did not write these, so check them: {_listed(self.other_files)}."]
        return notes

    @property
    def problems(self) -> list[str]:
        problem = (
            f"{self.participant} is still named in files that lallo did not write, and so does "
            f"not delete: {_listed(self.suspect_files)}. Delete them, or move them out."
        )
        return [problem] if self.suspect_files else []


def erase(folder: StudyFolder, participant: str) -> Erased:
    """Erase all but their log, which a repeated run needs. `folder` must have skipped them."""
    path, home = folder.path, folder.path / layout.PARTICIPANTS / participant
    home.mkdir(parents=True, exist_ok=True)
    (home / layout.FORGETTING).touch()
    # The large files go first, which makes room on a full disk.
    layout.delete(layout.recording_files(home) + layout.report_files(path))
    if folder.study.robot == "accumulates":
        layout.delete(layout.robot_files(path / layout.ROBOT))
        Curriculum(folder, "").prune()
    traces, was_held_out = Traces.of(folder, {participant}), folder.study.holds_out(participant)
    for log in folder.logs.values():
        log.rewrite([traces.erased_from_entry(entry) for entry in log.entries])
        log.set_exports([traces.erased_from_text(export) for export in log.exports])
    folder.set_study(traces.erased_from_study(folder.study))
    return Erased(participant, traces, was_held_out, tuple(read_exports(home)))


def finish_erasing(folder: StudyFolder, erased: Erased) -> Erased:
    """Delete their folder, and see what is left that lallo may not delete."""
    path, home = folder.path, folder.path / layout.PARTICIPANTS / erased.participant
    *files, mark = layout.participant_files(home)
    layout.delete(files)
    inner = layout.TURNS, layout.ROBOT, layout.CHECKPOINTS
    layout.remove_if_empty(path / layout.IMITATIONS, *(home / name for name in inner))
    mark.unlink()
    layout.remove_if_empty(home)
    foreign = layout.foreign_files(path)
    suspects = [f for f in foreign if f.is_relative_to(home) or _names(f, path, erased.traces)]
    others = tuple(file for file in foreign if file not in suspects)
    left = suspects or [home] * home.exists()
    return replace(erased, suspect_files=tuple(left), other_files=others)


def _names(file: Path, study: Path, traces: Traces) -> bool:
    content = b""
    if file.is_file():
        with suppress(OSError), file.open("rb") as opened:
            content = opened.read(_SEARCHED_BYTES)
    # Without its zeros, the UTF-16 that Praat and Excel write reads as ASCII.
    text = content.replace(b"\0", b"").decode(errors="replace")
    return bool(re.search(traces.pseudonym_pattern, f"{file.relative_to(study)}\n{text}"))


def _listed(files: tuple[Path, ...]) -> str:
    more = len(files) - _MOST_LISTED
    return ", ".join(map(str, files[:_MOST_LISTED])) + (f" and {more} more" if more > 0 else "")
