"""The scene as JSON, panel by panel. A page is sent only the panels that have changed."""

import base64
from dataclasses import asdict

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.console.cards import shown_face
from lallo.console.scene import Scene
from lallo.console.status import countdown_of, ending_of, feedback_of, kept_of, note_of, phase_of
from lallo.devices.face_boards import MOUTH_CODES
from lallo.game.games import GAMES
from lallo.game.history import described, lesson_given
from lallo.game.turn import Turn
from lallo.hearing.frames import BIN_HZ
from lallo.hearing.frontend import FrontEnd
from lallo.msgs.game import Amendment
from lallo.msgs.learning import Progress
from lallo.records.session import RECENT
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S

Panels = dict[str, object]

_SHAPES = {code: shape for board in MOUTH_CODES.values() for shape, code in board.items()}
_TOP_HZ, _SHOWN_S = 5000, 6
_DARKEST_DB, _BRIGHTEST_DB = -95.0, -25.0
_PICTURE_WIDTH = 320
_PICTURE_STALE_S = 2.0


class ParticipantFeed:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._sent: Panels = {}

    def news(self) -> Panels:
        """Everything at first, so that a reloaded page is up to date at once."""
        panels = self._panels()
        changed = {
            name: panel
            for name, panel in panels.items()
            if name not in self._sent or panel != self._sent[name]
        }
        self._sent = panels
        return changed

    def _panels(self) -> Panels:
        scene = self._scene
        cue, progress, language = scene.cue, scene.progress, scene.study.language
        phase, ending = phase_of(scene), ending_of(scene)
        card = cue.card if cue.in_turn and phase == cue.phase and not ending else ""
        return {
            "cue": {
                "time_s": cue.time_s,
                "phase": "finished" if ending else phase,
                "ending": ending,
                "game": cue.game,
                "imitator": GAMES[cue.game].imitator,
                "is_rewarded": GAMES[cue.game].is_rewarded,
                "is_free": bool(progress.study) and not progress.participant,
                "card": card,
                "language": language,
                "feedback": feedback_of(scene),
                "recording": bool(kept := kept_of(scene)),
                "kept": kept,
                "consent": progress.consent,
                "learns": not progress.participant or "audio" in progress.consent,
            },
            "face": vars(shown_face(scene.faces, card, language)),
            "countdown": countdown_of(scene),
            "mouth": _SHAPES.get(scene.led, "closed"),
        }


class OperatorFeed(ParticipantFeed):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._block, self._front_end = 0, FrontEnd()
        self._picture_s: float | None = None

    def news(self) -> Panels:
        return super().news() | self._sound() | self._picture()

    def _panels(self) -> Panels:
        scene = self._scene
        cue, progress, alive = scene.cue, scene.progress, scene.liveness
        naming = scene.dispatch.naming
        return super()._panels() | {
            "session": {
                "participant": progress.participant,
                "turn": cue.turn,
                "attempt": cue.attempt,
                "share_done": progress.share_done,
                "note": note_of(scene),
                "name": naming.name if naming.is_for(cue.participant, cue.turn) else "",
                "change": _change(progress.changes[-1]) if progress.changes else None,
                "held": cue.is_held,
            },
            "notice": asdict(scene.dispatch.notice),
            "learned": [scene.robot.key, progress.participant, progress.entries],
            "turns": [_turn(turn, progress) for turn in _last_turns(progress)],
            "health": [
                [name, alive.state(name, scene.now_s), beat.status if beat else ""]
                for name in alive.modules
                for beat in [alive.beats.get(name)]
            ],
            "room": asdict(scene.room),
            "tract": self._tract(),
            "seeing": bool(scene.overlay) and scene.now_s - scene.overlay_came_s < _PICTURE_STALE_S,
        }

    def _tract(self) -> list[list[list[float]]]:
        scene, speech = self._scene, self._scene.speaking
        position = np.zeros(len(maeda.PARAMETERS))
        if speech is not None and len(speech.trajectory):
            step = round((scene.now_s - speech.time_s - scene.room.delay_s) / STEP_S)
            position = speech.trajectory.positions[np.clip(step, 0, len(speech.trajectory) - 1)]
        return [contour.round(2).tolist() for contour in maeda.contours(position)]

    def _sound(self) -> Panels:
        blocks = [block for block in self._scene.heard.copy() if block[0] > self._block]
        if not blocks:
            return {}
        self._block = blocks[-1][0]
        audio = np.concatenate([samples for _, samples in blocks])
        frames = self._front_end.push(audio[-_SHOWN_S * RATE_HZ :])
        if not len(frames):
            return {}
        shown_db = frames.spectrum[:, BIN_HZ < _TOP_HZ]
        shades = np.interp(shown_db, [_DARKEST_DB, _BRIGHTEST_DB], [0, 255])
        level_db = float(frames.level_db[-4:].max())
        return {"sound": {"bins": shades.shape[1], "shades": _text(shades), "level_db": level_db}}

    def _picture(self) -> Panels:
        overlay = self._scene.overlay
        if overlay is None or overlay.time_s == self._picture_s:
            return {}
        self._picture_s = overlay.time_s
        stride = max(1, overlay.rgb.shape[1] // _PICTURE_WIDTH)
        rgb = overlay.rgb[::stride, ::stride]
        return {"picture": {"width": rgb.shape[1], "height": rgb.shape[0], "rgb": _text(rgb)}}


def _last_turns(progress: Progress) -> list[Turn]:
    turns = [turn for turn in progress.recent if turn.number >= progress.turns - RECENT]
    return sorted([*turns, *progress.undone], key=lambda turn: turn.number)


def _change(change: Amendment) -> Panels:
    """With the request that takes it back."""
    subject = {"participant": change.participant, "turn": change.turn}
    revert = {"action": "revert", **subject, "old": change.old_name, "new": change.new_name}
    return {"words": described(change), "revert": revert}


def _turn(turn: Turn, progress: Progress) -> Panels:
    is_undone = any(turn.number == undone.number for undone in progress.undone)
    taught = turn.name if turn.rules.is_free else lesson_given(turn, progress.consent)
    return {
        "participant": turn.participant,
        "number": turn.number,
        "game": turn.game,
        "card": turn.card,
        "practice": turn.practice,
        "outcome": turn.verdict.outcome,
        "reason": turn.verdict.reason,
        "label": turn.label,
        "confidence": turn.confidence,
        "reward": turn.reward,
        "latency_s": turn.latency_s,
        "name": turn.name,
        "undone": is_undone,
        "teaches": not is_undone and bool(taught),
    }


def _text(values: Array) -> str:
    return base64.b64encode(values.astype(np.uint8).tobytes()).decode()
