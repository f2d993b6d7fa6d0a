"""A study's TOML file, with mistakes reported by their key."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from lallo.errors import LalloError
from lallo.game.study import Study
from lallo.records.card_faces import read_faces

MAX_BYTES = 1 << 20

_OWN_TEXT = ("name", "inventory", "cards", "held_out", "spelling", "keyword", "picture", "sound")


def read_study(path: Path) -> Study:
    if path.stat().st_size > MAX_BYTES:
        raise LalloError(f"{path} is over 1 MB, too large for a study file. Check the path.")
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise LalloError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise LalloError(
            f'{path} is not valid TOML: {error}. Write key = "text" in straight quotes, '
            "decimals with a point, and true or false in lower case."
        ) from None
    try:
        study = Study.model_validate(_lower_case(table, path))
    except ValidationError as error:
        raise LalloError(f"{path}: {_explain(error)}") from None
    if lost := [card for card in study.cards if "?" in card]:
        raise LalloError(
            f"{path}: the card {lost[0]!r} has a question mark, which an editor puts for a letter "
            "that it cannot save. Type it again with none. Save it as UTF-8."
        )
    if joined := [name for name in study.held_out if re.search(r"[,;\s]", name.strip())]:
        raise LalloError(
            f"{path}: 'held_out' has {joined[0]!r}, which is no participant's id. "
            'Give each id its own quotes, as in ["P07", "P08"].'
        )
    return study.model_copy(update={"card": read_faces(study, path)})


def _lower_case(value: Any, path: Path, key: str = "") -> Any:
    """Keys and choices in any letter case. Names and IPA are the user's own text."""
    if isinstance(value, dict):
        table = {name.lower().replace("-", "_"): item for name, item in value.items()}
        if len(table) < len(value):
            raise LalloError(f"{path} gives a key twice, in two spellings. Remove one.")
        return {name: _lower_case(item, path, name) for name, item in table.items()}
    if isinstance(value, list):
        return [_lower_case(item, path, key) for item in value]
    is_choice = isinstance(value, str) and key not in _OWN_TEXT
    return value.strip().lower() if is_choice else value


def _explain(error: ValidationError) -> str:
    mistakes = error.errors()
    # A misspelt key also shows as a missing one, and the spelling is the cause.
    mistake = next((m for m in mistakes if m["type"] == "extra_forbidden"), mistakes[0])
    place = mistake["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    fields = _section(place[:-1]).model_fields
    if mistake["type"] == "extra_forbidden":
        return f"'{key}' is not a key. The allowed keys are: {', '.join(fields)}."
    if mistake["type"] == "missing":
        choices = [c for c in get_args(fields[str(place[-1])].annotation) if isinstance(c, str)]
        return f"'{key}' is missing. Add it" + (
            f", as one of: {', '.join(choices)}." if choices else "."
        )
    if mistake["type"] == "tuple_type":
        example = f"[[{key}]] sections" if key in ("block", "card") else 'a list, as in ["a", "b"]'
        return f"'{key}' is {mistake['input']!r}. Give {example}."
    return f"'{key}' is {mistake['input']!r}. {mistake['msg'].removeprefix('Value error, ')}."


def _section(place: Sequence[int | str]) -> type[BaseModel]:
    section: type[BaseModel] = Study
    for part in place:
        if isinstance(part, str):
            annotation = section.model_fields[part].annotation
            for kind in (annotation, *get_args(annotation)):
                if isinstance(kind, type) and issubclass(kind, BaseModel):
                    section = kind
    return section
