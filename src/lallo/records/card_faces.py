"""The pictures and sounds of a study file's cards, read into the study itself."""

import base64
import re
from collections import Counter
from pathlib import Path

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError, explain
from lallo.game.study import LONGEST_EXAMPLE_S, CardFace, Study

MAX_BYTES = 16 << 20
"""Of them all. As text they are a third more, and must fit in one message."""

_PICTURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def read_faces(study: Study, study_file: Path) -> tuple[CardFace, ...]:
    """Paths are from the study file's folder."""
    faces, room = [], MAX_BYTES
    counts = Counter((face.name, face.language) for face in study.card)
    for face in study.card:
        try:
            if face.name not in (*study.cards, *study.inventory, *study.calibration):
                raise LalloError("no block deals it. Spell its name as the inventory does.")
            if counts[face.name, face.language] > 1:
                raise LalloError("it has two [[card]] sections for one language. Remove one.")
            picture, sound, sound_s = "", "", 0.0
            if face.picture:
                picture = _picture(study_file.parent / face.picture)
            if face.sound:
                sound, sound_s = _sound(study_file.parent / face.sound)
            if (room := room - len(picture + sound) * 3 // 4) < 0:
                raise LalloError(f"the pictures and sounds pass {MAX_BYTES >> 20} MB. Shrink them.")
        except (LalloError, OSError) as error:
            raise LalloError(f"{study_file}: the card {face.name!r}: {explain(error)}") from None
        faces.append(
            face.model_copy(update={"picture": picture, "sound": sound, "sound_s": sound_s})
        )
    return tuple(faces)


def _picture(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    for media_type, signature in _PICTURES.items():
        if re.match(signature, data):
            return _data_url(media_type, data)
    raise LalloError(f"{path} is not a picture. Give a PNG, JPEG, GIF or WebP file.")


def _sound(path: Path) -> tuple[str, float]:
    from lallo.files.audio import read_audio, wav_bytes  # the decoder is slow to import

    audio = read_audio(path)
    if len(audio) > LONGEST_EXAMPLE_S * RATE_HZ:
        raise LalloError(f"{path} lasts over {LONGEST_EXAMPLE_S} s. Cut it to the sound to say.")
    return _data_url("audio/wav", wav_bytes(audio)), len(audio) / RATE_HZ


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
