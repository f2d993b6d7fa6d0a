"""A robot on disk and on the wire: one safetensors file, with a JSON description inside it."""

import dataclasses
import hashlib
import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.learning.lexicon import Entry
from lallo.learning.robot import Robot
from lallo.learning.training import newborn
from lallo.records import migration

FORMAT = 4
ROBOT_FILE = "robot.safetensors"
SUMMARY_FILE = "robot.json"
MAX_BYTES = 256 << 20

_DESCRIPTION = "lallo.json"
_SUMMARY_START = re.compile(rb'\{\s*"format": \d+,\s*"preset"')


def save_robot(robot: Robot, folder: Path | str) -> None:
    """The robot is replaced in one step. The summary beside it is for people, and is never read."""
    write_atomically(Path(folder) / ROBOT_FILE, robot_bytes(robot))
    summary = {
        "format": FORMAT,
        "preset": robot.preset,
        "version": robot.version,
        "babbles": robot.babbles,
        "lessons": robot.lessons,
        "phonemes": [_summary(vowel) for vowel in robot.phonemes],
        "consonants": [
            _summary(one) | {"kind": one.gesture.kind, "voiced": one.gesture.voiced}
            for one in robot.consonants.phonemes
        ],
        "words": [_summary(word) for word in robot.lexicon.of_kind("word")],
    }
    text = json.dumps(summary, indent=1, ensure_ascii=False) + "\n"
    path = Path(folder) / SUMMARY_FILE
    if not path.exists() or _SUMMARY_START.match(path.read_bytes()):  # another's file is kept
        write_atomically(path, text.encode())


def _summary(entry: Entry) -> dict[str, object]:
    position = entry.position.round(3).tolist()
    return {"id": entry.id, "name": entry.name, "count": entry.count, "position": position}


def load_robot(folder: Path | str) -> Robot:
    path = Path(folder) if Path(folder).name == ROBOT_FILE else Path(folder) / ROBOT_FILE
    if not path.is_file():
        inner = Path(folder, "robot")
        cure = inner if (inner / ROBOT_FILE).is_file() else "a folder made by 'lallo teach'"
        raise LalloError(f"there is no robot in {folder}. Give {cure}.")
    if path.stat().st_size > MAX_BYTES:
        raise LalloError(f"{path} is too large to be a robot. Give one made by 'lallo teach'.")
    return robot_from_bytes(path.read_bytes(), str(path))


def robot_bytes(robot: Robot) -> bytes:
    built = type(newborn(robot.preset).sound_motor)
    if type(robot.sound_motor) is not built:
        raise LalloError(
            f"the robot's map is a {type(robot.sound_motor).__name__}, and its preset "
            f"{robot.preset} would open it as a {built.__name__}. Offer the map as a preset of its "
            "own, as docs/extending.md shows."
        )
    arrays, values = _parts(robot)
    description = {"format": FORMAT, "checksum": _checksum(arrays, values), "values": values}
    encoded = np.frombuffer(json.dumps(description).encode(), np.uint8)
    return bytes(safetensors.numpy.save({**arrays, _DESCRIPTION: encoded}))


def robot_from_bytes(data: bytes, source: str = "the robot", migrates: bool = True) -> Robot:
    damaged = LalloError(f"{source} is damaged or cut short. Copy it again, or teach it again.")
    try:
        arrays = safetensors.numpy.load(data)
        if _DESCRIPTION not in arrays:
            raise LalloError(f"{source} is not a lallo robot. Give one made by 'lallo teach'.")
        description = json.loads(arrays.pop(_DESCRIPTION).tobytes())
        if description["format"] > FORMAT:
            raise LalloError(
                f"{source} has format {description['format']}, and this lallo reads {FORMAT}. "
                "Upgrade lallo."
            )
        values = description["values"]
        if description["checksum"] != _checksum(arrays, values):
            raise damaged
        stored, template = arrays | values, newborn(values["robot.settings.preset"])
        if description["format"] == FORMAT:
            robot: Robot = _filled(template, "robot", stored)
            return robot
        if not migrates:
            raise LalloError(f"{source} has the earlier format {description['format']}.")
        robot = _filled(template, "robot", migration.renamed_fields(stored))
        return migration.with_lexicon(robot, stored)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged from error


def sha256_of(robot: Robot | None) -> str:
    return "" if robot is None else hashlib.sha256(robot_bytes(robot)).hexdigest()


def are_alike(one: Robot, other: Robot) -> bool:
    """Equal but for rounding, which differs between processors and between libraries."""
    (arrays, values), (other_arrays, other_values) = _parts(one), _parts(other)
    return values == other_values and all(
        array.shape == other_arrays[key].shape and np.allclose(array, other_arrays[key], 1e-4, 1e-4)
        for key, array in arrays.items()
    )


def _parts(robot: Robot) -> tuple[dict[str, Array], dict[str, Any]]:
    arrays: dict[str, Array] = {}
    values: dict[str, Any] = {}
    _flatten(robot, "robot", arrays, values)
    return arrays, values


def _flatten(part: Any, key: str, arrays: dict[str, Array], values: dict[str, Any]) -> None:
    if dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            _flatten(getattr(part, field.name), f"{key}.{field.name}", arrays, values)
    elif isinstance(part, dict):
        arrays |= {f"{key}.{name}": np.ascontiguousarray(part[name]) for name in sorted(part)}
    elif isinstance(part, np.ndarray):
        arrays[key] = np.ascontiguousarray(part)
    else:
        values[key] = part


def _filled(template: Any, key: str, stored: dict[str, Any]) -> Any:
    """Rebuild `template`'s structure from stored values. The file never names a class."""
    if dataclasses.is_dataclass(template):
        names = [field.name for field in dataclasses.fields(template)]
        parts = {name: _filled(getattr(template, name), f"{key}.{name}", stored) for name in names}
        return template.__class__(**parts)
    if isinstance(template, dict):  # a network's weights
        names = [name for name in stored if name.startswith(f"{key}.")]
        return {name.removeprefix(f"{key}."): stored[name] for name in names}
    if isinstance(template, np.ndarray):
        if len(template) and np.shape(stored[key]) != template.shape:
            raise ValueError(f"{key} has the wrong shape")
        return stored[key]
    return tuple(stored[key]) if isinstance(template, tuple) else stored[key]


def _checksum(arrays: dict[str, Array], values: dict[str, Any]) -> int:
    checksum = zlib.crc32(json.dumps(values).encode())
    for key in sorted(arrays):
        checksum = zlib.crc32(arrays[key].tobytes(), checksum)
    return checksum
