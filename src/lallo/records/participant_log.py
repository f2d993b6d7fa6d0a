"""One participant's folder: their consent, an append-only log, and the signals of each turn."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.game.history import LogEntry, played, realigned
from lallo.game.turn import Measures, Take
from lallo.msgs.game import Room
from lallo.records.layout import CONSENT, EXPORTS, LOG, TURNS
from lallo.records.takes import read_take, write_take

SCOPES = ("features", "audio", "video", "sharing")

_ENTRY = TypeAdapter(LogEntry)


def is_pseudonym(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", text))


def check_admission(participant: str, consent: Sequence[str]) -> None:
    if not is_pseudonym(participant):
        raise LalloError(
            f"{participant!r} is not a participant's id. "
            "Give a pseudonym of up to 40 letters, digits, - and _, such as P07."
        )
    if unknown := [scope for scope in consent if scope not in SCOPES]:
        raise LalloError(f"{unknown[0]!r} is not a scope of consent. Use: {', '.join(SCOPES)}.")
    if "features" not in consent:
        raise LalloError(
            f"nothing is recorded without {participant}'s consent. Once they have given it, "
            "add --consent features,audio (and video or sharing, if they agreed to those)."
        )


def turn_stem(folder: Path, turn: int) -> Path:
    """The path of a turn's sound, arrays and film in a participant's folder, less the suffix."""
    return folder / TURNS / f"{turn:05d}"


def read_exports(folder: Path) -> list[str]:
    """Where copies of a participant's data were written."""
    path = folder / EXPORTS
    text = path.read_text("utf-8", "surrogateescape") if path.exists() else ""
    return list(dict.fromkeys(text.splitlines()))


class ParticipantLog:
    def __init__(self, folder: Path) -> None:
        self.folder, self.participant = folder, folder.name
        self._path = folder / LOG
        try:
            self.consent: tuple[str, ...] = tuple(
                json.loads((folder / CONSENT).read_bytes())["scopes"]
            )
        except (ValueError, KeyError, TypeError):
            raise LalloError(f"{folder / CONSENT} is damaged. Restore it from a backup.") from None
        # A last line with no newline was torn by a crash, and was never acknowledged.
        *lines, _ = self._path.read_bytes().split(b"\n") if self._path.exists() else [b""]
        self.entries = [self._parse(line, number) for number, line in enumerate(lines, 1)]
        self._size = sum(len(line) + 1 for line in lines)
        self._check_not_a_copy()
        self.entries = [self._measured(entry) for entry in self.entries]

    @staticmethod
    def admit(folder: Path, consent: Sequence[str]) -> "ParticipantLog":
        check_admission(folder.name, consent)
        given = {"scopes": list(consent), "given": datetime.now(UTC).isoformat(timespec="seconds")}
        write_atomically(folder / CONSENT, json.dumps(given).encode())
        return ParticipantLog(folder)

    @property
    def has_audio(self) -> bool:
        return "audio" in self.consent

    @property
    def runs(self) -> list[dict[str, str]]:
        return [entry.run for entry in self.entries if entry.run]

    @property
    def language(self) -> str:
        """Of their last session, or nothing."""
        return self.runs[-1].get("language", "") if self.runs else ""

    @property
    def rooms(self) -> list[Room]:
        return [entry.room for entry in self.entries if entry.room]

    @property
    def exports(self) -> list[str]:
        return read_exports(self.folder)

    def set_exports(self, paths: Sequence[str]) -> None:
        if list(paths) != self.exports:
            text = "".join(f"{path}\n" for path in paths)
            write_atomically(self.folder / EXPORTS, text.encode(errors="surrogateescape"))

    def append(self, entry: LogEntry, take: Take | None = None) -> None:
        """The line comes last, so a turn that is in the log has all its files."""
        if entry.turn and take:
            write_take(turn_stem(self.folder, entry.turn.number), take, self.has_audio)
        line = _line(entry)
        with self._path.open("ab") as file:
            file.truncate(self._size)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._size += len(line)
        self.entries.append(entry)

    def rewrite(self, entries: Sequence[LogEntry]) -> None:
        """Only for forgetting, which must also take away a torn last line."""
        if self._path.exists() and (
            list(entries) != self.entries or self._path.stat().st_size != self._size
        ):
            text = b"".join(map(_line, entries))
            write_atomically(self._path, text)
            self.entries, self._size = list(entries), len(text)

    def take(self, turn: int) -> Take:
        return read_take(turn_stem(self.folder, turn), self.has_audio)

    def _check_not_a_copy(self) -> None:
        owners = {turn.participant for turn in played(self.entries)} - {self.participant}
        if owners or not is_pseudonym(self.participant):
            whose = f"{owners.pop()}'s" if owners else "a participant's"
            raise LalloError(
                f"{self.folder} is a copy of {whose} folder, or was renamed. "
                "Move it out of the study, or give it back its name."
            )

    def _measured(self, entry: LogEntry) -> LogEntry:
        fix = entry.correction
        if fix is None or fix.measures is not None:
            return entry
        try:
            reply, audio = played(self.entries)[fix.turn].reply, self.take(fix.turn).audio
            measures = realigned(reply, audio, fix.start_s, fix.end_s).measures
        except LalloError:  # the study must open, so that the damaged turn can be undone
            measures = Measures()
        return replace(entry, correction=replace(fix, measures=measures))

    def _parse(self, line: bytes, number: int) -> LogEntry:
        try:
            return _ENTRY.validate_json(line)
        except ValidationError:
            raise LalloError(
                f"line {number} of {self._path} is damaged. Restore the file from a backup."
            ) from None


def _line(entry: LogEntry) -> bytes:
    return _ENTRY.dump_json(entry, exclude_none=True) + b"\n"
