"""The session's present status, as the two pages show it."""

import math
from typing import Literal

from lallo.console.scene import Scene
from lallo.game.games import GAMES
from lallo.game.noticing import IMITATED, REPEATED
from lallo.msgs.game import Phase


def _is_stale(scene: Scene) -> bool:
    """Whether the conductor's heartbeat has stopped, so that its last cue no longer holds."""
    return scene.liveness.state("conductor", scene.now_s) == "silent"


def phase_of(scene: Scene) -> Phase:
    phase = scene.cue.phase
    return "paused" if _is_stale(scene) and phase != "finished" else phase


def ending_of(scene: Scene) -> Literal["", "complete", "stopped", "failed", "closed"]:
    """The console may be closed before the last cue reaches it, so the cue is not enough."""
    progress, is_finished = scene.progress, scene.cue.phase == "finished"
    if not (is_finished or scene.is_closing):
        return ""
    if progress.problem:
        return "failed"
    if progress.finished:
        return "complete"
    return "stopped" if is_finished or scene.dispatch.has_stopped else "closed"


def note_of(scene: Scene) -> str:
    """For the operator: what the game is waiting for, or why it has ended."""
    cue, progress = scene.cue, scene.progress
    if progress.problem or cue.phase == "finished":
        return progress.problem or cue.note
    fault = scene.liveness.fault(scene.now_s)
    note = fault if _is_stale(scene) else cue.note or fault
    return "; ".join(filter(None, [note, _learning(scene)]))


def _learning(scene: Scene) -> str:
    progress, beat = scene.progress, scene.liveness.beats.get("learner")
    if progress.learned or scene.liveness.state("learner", scene.now_s) != "running" or not beat:
        return ""
    if beat.status.startswith("babbling"):
        return f"the robot is {beat.status}"
    left = progress.lessons_left
    return f"the robot is learning, with {left} lesson{'s' * (left > 1)} to go" if left else ""


def countdown_of(scene: Scene) -> list[int]:
    """[seconds left, time limit] of this phase, rounded up. Empty if it has no limit."""
    timing = scene.study.timing
    limits_s = {"room": timing.room_s, "caregiver": timing.reply_s, "reward": timing.reward_s}
    limit_s = limits_s.get(phase_of(scene), 0) if scene.progress.participant else 0
    left_s = limit_s - (scene.now_s - scene.cue_came_s)
    return [math.ceil(left_s), math.ceil(limit_s)] if left_s > 0 and not ending_of(scene) else []


def feedback_of(scene: Scene) -> str:
    """What the participant is told of their last turn, until they have spoken again."""
    cue, progress, phase = scene.cue, scene.progress, phase_of(scene)
    rules = GAMES[cue.game]
    if phase in ("robot", "reward") and rules.imitator == "robot":
        return "retrying" if cue.attempt else "recognised" if rules.is_free and cue.card else ""
    last = progress.recent[-1] if progress.recent else None
    if not last or last.rules.hears_itself:
        return ""
    if ending_of(scene) or phase not in ("rest", "robot", "example", "caregiver"):
        return ""
    if last.rules.is_free:
        noticed = {IMITATED: "imitated", REPEATED: "repeated"}.get(last.verdict.reason, "learned")
        return noticed if last.name and rules.is_rewarded else ""
    if last.number != progress.turns - 1:
        return ""
    if last.trial == progress.trial:
        if last.verdict.outcome == "silent":
            return "unheard"
        return "early" if last.reply.overlapped else "again"
    if last.verdict.outcome != "accepted":
        return "onward"
    if not last.rules.is_rewarded:
        return "thanks"
    return {"yes": "said_yes", "no": "said_no", "none": "unanswered"}[last.reward]


def kept_of(scene: Scene) -> list[str]:
    """What is being recorded now. Consent to video films nothing without a camera."""
    if ending_of(scene) or phase_of(scene) in ("starting", "paused"):
        return []
    possible = ("features", "audio", *["video"] * scene.can_film)
    return [scope for scope in possible if scope in scene.progress.consent]
