"""The table of topics: each class of message has one."""

from lallo.msgs.body import EyeImage, GazeTarget, LedCode, LipOverlay, MicrophoneSound, SpeakerSound
from lallo.msgs.game import Amendment, Command, Cue, Deck, Naming, Receipt, Reward, Room
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion, TrainingJob
from lallo.msgs.lips import Lips, SeenLips
from lallo.msgs.senses import Audio, Bearing, Features, Heard, Onset, Understood
from lallo.msgs.speech import Articulation, Imitate, Speak, Speaking
from lallo.msgs.topic import Topic
from lallo.msgs.turn import PlayedTurn

TOPICS: dict[type, Topic] = {
    MicrophoneSound: Topic("sound"),
    SpeakerSound: Topic("speaker"),
    EyeImage: Topic("image", "newest"),
    LipOverlay: Topic("overlay", "newest"),
    LedCode: Topic("led"),
    GazeTarget: Topic("gaze", "newest"),
    Heartbeat: Topic("heartbeat"),
    Audio: Topic("audio"),
    Bearing: Topic("bearing"),
    Features: Topic("features"),
    Onset: Topic("onset"),
    Heard: Topic("heard"),
    Lips: Topic("lips"),
    SeenLips: Topic("seen"),
    Understood: Topic("understood"),
    Speak: Topic("speak"),
    Imitate: Topic("imitate"),
    Articulation: Topic("articulation"),
    Speaking: Topic("speaking"),
    Cue: Topic("cue", "latched"),
    Room: Topic("room", "latched"),
    Reward: Topic("reward"),
    Naming: Topic("naming"),
    Command: Topic("command"),
    Amendment: Topic("amendment"),
    Receipt: Topic("receipt"),
    Deck: Topic("deck", "latched"),
    PlayedTurn: Topic("turn"),
    Progress: Topic("progress", "latched"),
    TrainingJob: Topic("homework", "latched"),
    RobotVersion: Topic("robot", "latched"),
}
