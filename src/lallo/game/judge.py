"""Was that an imitation? The paper assumed so; we accept, reject or stay unsure, with a reason."""

from lallo.game.acquaintance import Acquaintance, distance_from_examples
from lallo.game.study import Judging
from lallo.game.turn import Measures, Reply, Turn, Verdict

OWN_VOICE = 0.7
"""A correlation with the robot's recent output that another voice does not reach."""
_CALIBRATION_LEEWAY = 1.8
"""Calibration is there to find how this person says the corners: an English [u] is far fronted."""


def judge_turn(turn: Turn, known: Acquaintance, rules: Judging) -> Verdict:
    if turn.game in ("calibrate", "imitate_robot"):
        leeway = _CALIBRATION_LEEWAY if turn.game == "calibrate" else 1.0
        return _judge_imitation(turn.reply, turn.model, known, rules, leeway)
    if turn.is_word:
        return _judge_word(turn, rules)
    verdict = _judge_card(turn.reply, turn.card, known, rules)
    if verdict.outcome != "rejected" and not turn.label:
        return Verdict("rejected", "the robot found no vowel to imitate")
    return verdict


def _judge_word(turn: Turn, rules: Judging) -> Verdict:
    """A word may be mostly voiceless. Free play answers whatever is said."""
    if turn.participant:
        return judge_sound(turn.reply, rules.model_copy(update={"least_voiced": 0}))
    if turn.reply.overlapped:
        return Verdict("rejected", "it overlapped the robot's voice")
    if turn.reply.own_voice > OWN_VOICE:
        return Verdict("rejected", "it was the robot's own voice")
    return Verdict("accepted", "speech")


def is_noise(reply: Reply, rules: Judging) -> bool:
    """A cough, a knock or a late echo, after which the real reply may still come."""
    return not reply.overlapped and any(found for found, _ in _signs_of_noise(reply, rules))


def _signs_of_noise(reply: Reply, rules: Judging) -> list[tuple[bool, str]]:
    heard = reply.measures
    return [
        (reply.own_voice > OWN_VOICE, "it was the robot's own voice"),
        (heard.duration_s < rules.shortest_s, "too short"),
        (heard.voiced < rules.least_voiced or not heard.f1_hz, "not voiced"),
    ]


def judge_sound(reply: Reply, rules: Judging) -> Verdict:
    """Whether it is one clean utterance of the caregiver's, whatever was asked for."""
    heard = reply.measures
    faults = (
        (reply.overlapped, "it overlapped the robot's voice"),
        *_signs_of_noise(reply, rules),
        (heard.duration_s > rules.longest_s, "too long"),
        (reply.went_on, "more speech followed"),
        (heard.clipped > rules.most_clipped, "clipped: lower the microphone's gain"),
    )
    for found, reason in faults:
        if found:
            return Verdict("rejected", reason)
    if reply.snr_db < rules.least_snr_db:
        return Verdict("unsure", "too faint against the noise")
    return Verdict("accepted", "one clear utterance")


def _judge_imitation(
    reply: Reply, model: Measures, known: Acquaintance, rules: Judging, leeway: float
) -> Verdict:
    """Judge the caregiver's imitation of the robot."""
    verdict = judge_sound(reply, rules)
    if verdict.outcome != "accepted":
        return verdict
    if reply.measures.syllables > model.syllables:
        return Verdict("rejected", "more syllables than the robot said")
    if not model.f1_hz:
        return Verdict("unsure", "the robot's sound had no vowel to compare")
    return _by_distance(known.distance_from_robot(reply.measures, model) / leeway, rules)


def _judge_card(reply: Reply, card: str, known: Acquaintance, rules: Judging) -> Verdict:
    """Judge the caregiver's reading of a card, against their own earlier readings."""
    verdict = judge_sound(reply, rules)
    if verdict.outcome != "accepted" or not card:
        return verdict
    if reply.measures.syllables > len(card):
        return Verdict("rejected", "more syllables than the card has")
    examples = known.examples_of(card)
    if not examples:
        return verdict
    distance_sd, agreeing = distance_from_examples(reply.measures, examples)
    verdict = _by_distance(distance_sd, rules)
    if verdict.outcome == "rejected" and agreeing < 3:
        # It may be the earlier reading that was wrong.
        return Verdict("unsure", "unlike this person's earlier reading", verdict.distance_sd)
    return verdict


def _by_distance(distance_sd: float, rules: Judging) -> Verdict:
    if distance_sd <= rules.accept_within_sd:
        return Verdict("accepted", "the expected vowel", distance_sd)
    if distance_sd <= rules.reject_beyond_sd:
        return Verdict("unsure", "far from the expected vowel", distance_sd)
    return Verdict("rejected", "another vowel", distance_sd)
