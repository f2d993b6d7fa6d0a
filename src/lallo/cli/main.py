"""The entry point. It imports only the command that was asked for, so that help is instant."""

import gc
import importlib
import os
import sys

from lallo.errors import LalloError, explain

COMMANDS = {
    "demo": "A newborn robot babbles and plays with simulated caregivers.",
    "play": "Talk to the robot: it says everything back, and learns words.",
    "babble": "Train a starting robot from nothing, on speech in any language.",
    "teach": "Teach a robot with recorded caregivers.",
    "recognise": "Name the speech in audio or video files.",
    "imitate": "Say files back in the robot's own voice.",
    "say": "Speak IPA syllables.",
    "tract": "Turn a table of vocal tract positions into formants.",
    "lips": "Track the lips in videos.",
    "goal-babble": "Learn vowels by goal babbling.",
    "session": "Run a live caregiver session, with the console.",
    "export": "Write a session as WAV, TextGrid and CSV.",
    "correct": "Import corrected TextGrids into a session, and retrain.",
    "replay": "Repeat a session's decisions from its record.",
    "undo": "Take back a turn of a session.",
    "forget": "Erase a participant, and rebuild the robots that learned from them.",
    "report": "Write a session's HTML report.",
    "node": "Run one YARP module.",
    "launch": "Write yarpmanager files for a site.",
    "doctor": "Check the robot, the network and this machine.",
    "reproduce": "Repeat an experiment, beside the published figures.",
    "bench": "Time each feature beside its peer.",
}

EXPERIMENTS = {
    "clustering": "How often the gap statistic finds nine vowels.",
    "vowels": "Vowel recognition and imitation on unseen speakers.",
    "voice": "Intelligibility and acoustics of the synthesizer.",
    "imitation": "How well words and sentences are said back.",
    "words": "Words learned from one take, in motor space and by their sound.",
    "play": "Hearing in a crowd, and what free play learns.",
    "lips": "The lip tracker against reference tracks.",
    "consonants": "Learning and recognising /b d g m/.",
    "mcgurk": "Heard ba-ba with seen ga-ga.",
    "goal-babbling": "Table I and the figures of the goal babbling paper.",
    "sessions": "Turn taking with awkward caregivers.",
}


def main() -> None:
    # Our matrices are small, and a dozen modules share the machine: thread pools only spin.
    for pool in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
    # Collecting garbage during the imports is wasted, and they are most of a short command.
    gc.set_threshold(30_000)
    try:
        _dispatch(["lallo"], COMMANDS, sys.argv[1:])
    except BrokenPipeError:
        # The reader has all that it wants, as with `| head`. Python flushes once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (LalloError, OSError) as error:
        sys.exit(f"lallo: {explain(error)}")


def _dispatch(words: list[str], choices: dict[str, str], arguments: list[str]) -> None:
    program = " ".join(words)
    if not arguments or arguments[0] in ("-h", "--help"):
        print(f"Usage: {program} NAME [--help]\n")
        print("\n".join(f"  {name:<15}{summary}" for name, summary in choices.items()))
        return
    name, *rest = arguments
    if name == "--version":
        print("lallo", importlib.import_module("importlib.metadata").version("lallo"))
    elif name not in choices:
        raise LalloError(f"there is no '{program} {name}'. Choose from: {', '.join(choices)}.")
    elif name == "reproduce":
        _dispatch([*words, name], EXPERIMENTS, rest)
    else:
        _run([*words, name], rest)


def _run(words: list[str], arguments: list[str]) -> None:
    import typer

    module = importlib.import_module(".".join(["lallo.cli", *words[1:]]).replace("-", "_"))
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(context_settings=getattr(module, "CONTEXT", None))(module.main)
    program = " ".join(words)
    try:
        status = app(arguments, prog_name=program, standalone_mode=False)
    except typer.TyperException as error:
        cause = " ".join(error.format_message().split()).rstrip(".")
        print(f"lallo: {cause}. See '{program} --help'.", file=sys.stderr)
        status = 2
    except typer.Abort:
        status = 130
    sys.stdout.flush()  # now, while a full disk or a closed pipe can still be handled
    sys.exit(status or 0)
