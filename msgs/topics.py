"""The table of topics: each class of message has one."""

from lallo.msgs.body import EyeImage, LedCode, LipOverlay, MicrophoneSound, SpeakerSound
from lallo.msgs.game import Amendment, Command, Cue, Reward
from lallo.msgs.health import Heartbeat
from lallo.msgs.topic import Topic

TOPICS: dict[type, Topic] = {
    MicrophoneSound: Topic("sound"),
    SpeakerSound: Topic("speaker"),
    EyeImage: Topic("image", "newest"),
    LipOverlay: Topic("overlay", "newest"),
    LedCode: Topic("led"),
    Heartbeat: Topic("heartbeat"),
    Cue: Topic("cue", "latched"),
    Reward: Topic("reward"),
    Command: Topic("command"),
    Amendment: Topic("amendment"),
}
