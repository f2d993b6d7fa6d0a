"""A person's traces in the rest of a study: their pseudonym, and the names typed for them.

The robot goes on to use such a name for other people's speech, and so it gets into their logs.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from lallo.errors import LalloError
from lallo.game.history import LogEntry
from lallo.game.study import Study
from lallo.ipa import normalise
from lallo.records.layout import LOG, PARTICIPANTS
from lallo.records.robots import load_robot
from lallo.records.study_folder import FORGOTTEN, StudyFolder

_LONGEST_TITLE = 200
"""A study with a longer name would not open."""
_TYPED_NAME = re.compile(r'"(?:new_)?name": ?("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+")')


@dataclass(frozen=True)
class Traces:
    pseudonyms: frozenset[str]
    names: frozenset[str]
    """Those that were typed for these people alone."""
    shared_names: frozenset[str]
    """Those that were typed for somebody else as well, and so stay."""
    other_names: frozenset[str]
    """Every name that the study has without these people."""

    @staticmethod
    def of(folder: StudyFolder, people: Collection[str]) -> "Traces":
        typed = {name for person in people for name in _typed_names(folder, person)}
        others = {
            name for other in folder.logs.keys() - people for name in _typed_names(folder, other)
        }
        given = {*folder.study.cards, *folder.study.calibration}
        with suppress(LalloError):  # a damaged starting robot must not prevent forgetting
            first = load_robot(folder.start)
            given.update(first.lexicon.by_label)
        return Traces(
            frozenset(people),
            frozenset(typed - others - given),
            frozenset(typed & others - given),
            frozenset(others | given),
        )

    @property
    def pseudonym_pattern(self) -> str:
        """Matches a pseudonym as a word of free text. A bare number or letter may be anything."""
        words = [re.escape(p) for p in self.pseudonyms if len(p) > 1 and not p.isdecimal()]
        return f"(?i)(?<![a-z0-9])({'|'.join(words) or '(?!)'})(?![a-z0-9])"

    def erased_from_text(self, text: str) -> str:
        return re.sub(self.pseudonym_pattern, FORGOTTEN, text)

    def erased_from_study(self, study: Study) -> Study:
        gone = {pseudonym.lower() for pseudonym in self.pseudonyms}
        held_out = tuple(FORGOTTEN if p.strip().lower() in gone else p for p in study.held_out)
        name = self.erased_from_text(study.name)[:_LONGEST_TITLE]
        return study.model_copy(update={"held_out": held_out, "name": name})

    def erased_from_entry(self, entry: LogEntry) -> LogEntry:
        if turn := entry.turn:
            label, renamed = map(self._erased_from_label, (turn.label, turn.renamed))
            if label == renamed and turn.label != turn.renamed:  # a wrong answer stays wrong
                renamed = ""
            return replace(entry, turn=replace(turn, label=label, renamed=renamed))
        if change := entry.amendment:
            old_name = self._erased_from_label(change.old_name)
            return replace(entry, amendment=replace(change, old_name=old_name))
        if entry.run and "devices" in entry.run:
            body, space, settings = entry.run["devices"].partition(" ")
            devices = body + space + self.erased_from_text(settings)
            return replace(entry, run=entry.run | {"devices": devices})
        return entry

    def _erased_from_label(self, label: str) -> str:
        """A word's label joins the names of its phonemes, so a part of it can be the name."""
        is_theirs = label not in self.other_names and any(name in label for name in self.names)
        return FORGOTTEN if is_theirs else label


def _typed_names(folder: StudyFolder, participant: str) -> set[str]:
    """Read from the log's text, since a person whose log is damaged can be forgotten too."""
    path = folder.path / PARTICIPANTS / participant / LOG
    text = path.read_text("utf-8", "replace") if path.exists() else ""
    names = {json.loads(quoted, strict=False) for quoted in _TYPED_NAME.findall(text)}
    return names | set(filter(None, map(normalise, names)))
