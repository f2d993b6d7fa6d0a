"""The columns of turns.csv. The data dictionary is written from the same table."""

from collections.abc import Callable
from dataclasses import dataclass

from lallo.game.turn import Measures, Reply, Turn
from lallo.records.outcomes import Outcome


@dataclass(frozen=True)
class TurnRow:
    outcome: Outcome
    wav: str

    @property
    def turn(self) -> Turn:
        return self.outcome.turn

    @property
    def reply(self) -> Reply:
        return self.turn.reply

    @property
    def measures(self) -> Measures:
        return self.reply.measures

    def if_reply(self, value: object) -> object:
        return value if self.reply.end_s > self.reply.start_s else None

    def if_heard(self, value: object) -> object:
        """A babble, or a reply that was marked only afterwards, was not measured live."""
        return value if self.outcome.played.reply.measures.duration_s else None

    def if_measured(self, value: object) -> object:
        return value if self.measures.duration_s else None

    def if_spoken(self, value: object) -> object:
        return value if self.turn.attempts else None


Column = tuple[str, str, str, Callable[[TurnRow], object]]
"""Name, unit or values, meaning, and how to fill it. None is an empty cell."""

# fmt: off
COLUMNS: tuple[Column, ...] = (
    ("participant", "", "The pseudonym.",
     lambda r: r.turn.participant),
    ("turn", "", "Counted from 0 for each participant.",
     lambda r: r.turn.number),
    ("trial", "", "The place in the schedule. A trial with no usable reply is tried again.",
     lambda r: r.turn.trial),
    ("people", "real, simulated, unknown", "Follows from the body. Never pool these.",
     lambda r: r.outcome.people),
    ("body", "sim, laptop, icub", "The body that played the turn.",
     lambda r: r.outcome.body),
    ("game", "calibrate, babble, imitate_robot, imitate_caregiver, test", "What was played.",
     lambda r: r.turn.game),
    ("card", "IPA", "The name of the card that the participant was shown.",
     lambda r: r.turn.card),
    ("practice", "0, 1", "Practice teaches the robot nothing.",
     lambda r: r.turn.practice),
    ("undone", "0, 1", "Taken back. The row is as it was played, and has no files.",
     lambda r: r.outcome.undone),
    ("verdict", "accepted, unsure, rejected, silent, skipped", "As it stands now.",
     lambda r: r.turn.verdict.outcome),
    ("reason", "", "Why.",
     lambda r: r.turn.verdict.reason),
    ("first_verdict", "as verdict", "Before any overruling or correction.",
     lambda r: r.outcome.played.verdict.outcome),
    ("distance_sd", "standard deviations", "From the vowel that the judge expected, if any.",
     lambda r: r.outcome.played.verdict.distance_sd or None),
    ("label", "", "The phoneme that the robot heard at the time. #N has no name yet.",
     lambda r: r.turn.label),
    ("confidence", "0 to 1", "The robot's probability for that label.",
     lambda r: r.turn.confidence if r.turn.label else None),
    ("attempts", "", "How many times the robot spoke.",
     lambda r: r.turn.attempts),
    ("reward", "yes, no, none", "The last answer that was given, or none.",
     lambda r: r.turn.reward),
    ("reward_source", "button, key, rpc, simulated, goal", "Where the reward came from.",
     lambda r: r.turn.reward_source),
    ("name", "", "What the sound was called, when it was rewarded or corrected.",
     lambda r: r.turn.name),
    ("lesson", "babble, imitated, rewarded", "What the robot learns from the turn, if anything.",
     lambda r: r.outcome.lesson),
    ("latency_s", "s", "From the end of the caregiver's speech until the answer was sent.",
     lambda r: r.turn.latency_s or None),
    ("wav", "path", "The turn's sound. Its TextGrid lies beside it.",
     lambda r: r.wav),
    ("time_s", "s", "When the WAV begins: since 1970 UTC, or since the start of a --fast run.",
     lambda r: f"{r.turn.time_s:.3f}" if r.turn.time_s else None),
    ("robot_start_s", "s in the WAV", "When the robot's first sound reached the microphone.",
     lambda r: r.if_spoken(r.turn.robot_start_s)),
    ("robot_end_s", "s in the WAV", "When its echo had died away.",
     lambda r: r.if_spoken(r.turn.robot_end_s)),
    ("reply_start_s", "s in the WAV", "The start of the sound that was judged.",
     lambda r: r.if_reply(r.reply.start_s)),
    ("reply_end_s", "s in the WAV", "Its end.",
     lambda r: r.if_reply(r.reply.end_s)),
    ("realigned", "0, 1", "Those two were corrected, and the reply was measured again.",
     lambda r: r.outcome.realigned),
    ("overlapped", "0, 1", "The reply began while the robot's voice was in the room.",
     lambda r: r.if_heard(r.reply.overlapped)),
    ("own_voice", "0 to 1", "The reply's best correlation with what the robot had played.",
     lambda r: r.if_heard(r.reply.own_voice)),
    ("snr_db", "dB", "The reply against the background.",
     lambda r: r.if_heard(r.reply.snr_db)),
    ("face_seen", "0 to 1", "The share of the reply's images in which the lips were found.",
     lambda r: r.if_heard(r.turn.face_seen)),
    ("level_db", "dB re full scale", "The reply's loudest frame.",
     lambda r: r.if_measured(r.measures.level_db)),
    ("voiced", "0 to 1", "The share of the reply that has a pitch.",
     lambda r: r.if_measured(r.measures.voiced)),
    ("clipped", "0 to 1", "The share of its samples at full scale.",
     lambda r: r.if_measured(r.measures.clipped)),
    ("syllables", "", "Its peaks of loudness.",
     lambda r: r.if_measured(r.measures.syllables)),
    ("f0_hz", "Hz", "Its median pitch.",
     lambda r: r.measures.f0_hz or None),
    ("f1_hz", "Hz", "The median over the vowel's thirds. Praat's Burg method, with five formants "
     "up to the ceiling, on each third's mean spectrum less the noise.",
     lambda r: r.measures.steady_hz[0]),
    ("f2_hz", "Hz", "Likewise.",
     lambda r: r.measures.steady_hz[1]),
    ("ceiling_hz", "Hz", "The top of the band that was analysed.",
     lambda r: r.measures.ceiling_hz or None),
    ("robot_f1_hz", "Hz", "Of the robot's last sound, before the loudspeaker.",
     lambda r: r.turn.model.steady_hz[0]),
    ("robot_f2_hz", "Hz", "Likewise.",
     lambda r: r.turn.model.steady_hz[1]),
    ("robot", "", "The key of the version of the robot that heard the reply.",
     lambda r: r.turn.robot),
    ("renamed", "", "What that robot called the card's phoneme, if it had been renamed or merged.",
     lambda r: r.turn.renamed),
)
# fmt: on
