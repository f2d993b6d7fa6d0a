import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.cli import bodies
from lallo.cli.module_settings import SetOption, by_module
from lallo.cli.preflight import check_set_up
from lallo.cli.robot_ports import SiteFolder
from lallo.console.launching import with_console
from lallo.errors import LalloError
from lallo.game.history import played
from lallo.game.study import MAX_TURNS, Language, Study
from lallo.nodes.graph import Body
from lallo.nodes.recorder import recorder_options
from lallo.nodes.running import run_session
from lallo.records.access import reading, recording
from lallo.records.layout import SESSION_LOCK
from lallo.records.opening import SIMULATED_CONSENT, Enrolment, check_enrolment
from lallo.records.participant_log import ParticipantLog
from lallo.records.study_folder import StudyFolder, is_study
from lallo.voice.voices import VoiceName
from lallo.wire.application import Application, BodyPorts
from lallo.wire.head_settings import read_head


def main(
    body: bodies.BodyOption,
    out: Annotated[Path, Option(help="The study folder. It holds every participant.")],
    study: Annotated[Path | None, Option(help="The study's TOML file.")] = None,
    participant: Annotated[str, Option(help="A pseudonym, such as P07.")] = "",
    consent: Annotated[str, Option(help="Of features, audio, video and sharing.")] = "",
    language: Annotated[Language | None, Option(help="Of this participant's page.")] = None,
    turns: Annotated[
        int | None, Option(min=1, max=MAX_TURNS, help="In all, in place of the study's.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a session.")] = False,
    robot: Annotated[Path | None, Option(help="Start from this robot, not a newborn.")] = None,
    voice: Annotated[
        VoiceName | None, Option(help="In place of the study's or the robot's.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, help="In place of the study's.")] = None,
    site: SiteFolder = None,
    setting: SetOption = None,
    node: bodies.NodeOption = None,
    console_port: bodies.ConsolePort = 0,
    fast: bodies.FastOption = False,
    no_check: Annotated[
        bool, Option("--no-check", help="Begin without the checks of 'lallo doctor'.")
    ] = False,
) -> None:
    """Run a caregiver session, with the console."""
    if fast and body != "sim":
        raise LalloError("only a simulated caregiver keeps up with --fast. Use --body sim.")
    with ExitStack() as held:
        folder = held.enter_context(recording(out, SESSION_LOCK)) if is_study(out) else None
        participant = participant or _default_participant(body, folder)
        scopes = tuple(consent.lower().replace(",", " ").split())
        if log := _earlier_log(folder, participant, resume):
            scopes = scopes or log.consent
            turns = turns or (int(log.runs[-1]["turns"]) if log.runs else 0)
        elif not scopes:
            scopes = SIMULATED_CONSENT if body == "sim" else _ask_consent(participant)
        devices = " ".join([body, *(setting or [])])
        enrolment = Enrolment(
            out, (participant,), scopes, study, robot, turns or 0, devices, language, voice
        )
        design, parent = check_enrolment(enrolment, folder, seed)
        head, options = bodies.settings(body, read_head(site), by_module(setting))
        app = _application(
            body, enrolment, options, head.ports, design, [*(node or []), *["console"] * (not fast)]
        )
        transport = "virtual" if fast else bodies.transport(body)
        if body != "sim" and not no_check:
            check_set_up(app, head, design, out)
        if folder is None:
            if resume:  # a session may have been killed before it wrote anything
                news = f"There is nothing to resume in {out}, so a new study begins."
                print(news, file=sys.stderr)
            StudyFolder.create(out, design, parent)
            folder = held.enter_context(recording(out, SESSION_LOCK))
        folder.hold_out_again(design, [participant])
        if not fast:
            app = held.enter_context(with_console(app, console_port, out))
        is_finished = run_session(app, transport, [participant])
    with reading(out):
        pass  # which catches up the robot, if the session ended before it had learned all
    if not is_finished:
        raise LalloError(f"the session was interrupted. Go on with --out {out} --resume.")
    print(f"The session is in {out}. See it with: lallo report {out}", file=sys.stderr)


def _earlier_log(
    folder: StudyFolder | None, participant: str, resume: bool
) -> ParticipantLog | None:
    if folder is None:
        return None
    if resume and folder.logs:
        return folder.log(participant)  # a mistyped pseudonym must not enrol somebody new
    log = folder.logs.get(participant)
    if log and played(log.entries):
        raise LalloError(
            f"{folder.path} already has a session of {participant}. "
            "Go on with --resume, or give another --participant."
        )
    return log


def _application(
    body: Body,
    enrolment: Enrolment,
    options: dict[str, dict[str, object]],
    ports: BodyPorts,
    design: Study,
    extras: list[str],
) -> Application:
    options.setdefault("recorder", {}).update(recorder_options(enrolment))
    if "video" in enrolment.consent:
        options.setdefault("video_recorder", {})["out"] = enrolment.out
        extras = [*extras, "video_recorder"]
    if body == "sim":
        options.setdefault("icub_sim", {}).setdefault("seed", design.seed)
        if "manifests" not in options["icub_sim"]:
            from lallo.sim.speech import check_sayable  # Praat is slow to import
            from lallo.sim.talkers import is_word, read_aloud

            for card in design.cards:
                if not is_word(said := read_aloud(card)):
                    check_sayable(said)
    return bodies.checked_application(body, options, ports, extras)


def _default_participant(body: Body, folder: StudyFolder | None) -> str:
    if folder and folder.latest:
        return folder.latest  # which is refused without --resume
    return "man1" if body == "sim" else "P01"


def _ask_consent(participant: str) -> tuple[str, ...]:
    if not sys.stdin.isatty():
        return ()
    from typer import confirm

    questions = {
        "features": "measurements of their speech and lips being kept",
        "audio": "the sound of each turn being kept, which the robot needs in order to learn",
        "video": "video of their face being kept",
        "sharing": "their data being shared outside the lab",
    }
    return tuple(
        scope
        for scope, question in questions.items()
        if confirm(f"Has {participant} agreed to {question}?", err=True)
    )
