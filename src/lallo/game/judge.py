"""The judge: accepts a reply, rejects it or stays unsure. The paper accepted every reply."""

from lallo.game.speaker_model import SpeakerModel, distance_from_examples
from lallo.game.study import Judging
from lallo.game.turn import Measures, Reply, Turn, Verdict
from lallo.learning.percept import LIKELY

OWN_VOICE = 0.7
"""Above this waveform correlation with the robot's recent output, a sound is its own voice."""
_UNLIKE_ANY = 0.05
"""Below this confidence, the robot knows no word like the one that it heard."""


def judge_turn(turn: Turn, known: SpeakerModel, rules: Judging) -> Verdict:
    if turn.rules.imitator == "caregiver":
        return _judge_imitation(turn.reply, turn.model, known, rules, turn.rules.leeway)
    if turn.is_word:
        return _judge_talk(turn.reply) if turn.rules.is_free else _judge_word(turn, known, rules)
    verdict = _judge_card(turn.reply, turn.card, known, rules)
    if verdict.outcome != "rejected" and not turn.label:
        return Verdict("rejected", "the robot found no vowel to imitate")
    return verdict


def _judge_talk(reply: Reply) -> Verdict:
    """Free play answers whatever someone else says."""
    if reply.overlapped:
        return Verdict("rejected", "it overlapped the robot's voice")
    if reply.own_voice > OWN_VOICE:
        return Verdict("rejected", "it was the robot's own voice")
    return Verdict("accepted", "speech")


def _judge_word(turn: Turn, known: SpeakerModel, rules: Judging) -> Verdict:
    """Reject a reading that the robot recognises as another word that this person taught.

    Tests skip that check, which would remove the robot's own mistakes from its score.
    """
    verdict = judge_sound(turn.reply, rules.model_copy(update={"least_voiced": 0}))
    readings = known.words.count(turn.card)
    if verdict.outcome != "accepted" or turn.rules.is_scored or not readings:
        return verdict
    if turn.label != turn.card and turn.label in known.words and turn.confidence >= LIKELY:
        # A single earlier reading may have been the wrong one.
        return Verdict("rejected" if readings > 1 else "unsure", "another card's word")
    if turn.confidence < _UNLIKE_ANY and readings > 1:
        return Verdict("unsure", "unlike this person's earlier readings")
    return verdict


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
    reply: Reply, model: Measures, known: SpeakerModel, rules: Judging, leeway: float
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


def _judge_card(reply: Reply, card: str, known: SpeakerModel, rules: Judging) -> Verdict:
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
