"""The doctor's checks, before a participant sits down."""

import sys
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.study import Study
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.health import Heartbeat
from lallo.wire.application import Application
from lallo.wire.diagnosis import disk
from lallo.wire.head_settings import Head


def check_set_up(app: Application, head: Head, design: Study, out: Path) -> None:
    """Refuse a session if a part that it uses is at fault."""
    findings = [disk(out)]
    if app.external_body:
        from lallo.wire.doctor import Doctor  # imports YARP

        options = {module.name: module.options for module in app.modules}
        is_used = {
            EyeImage: design.senses != "audio" or "video_recorder" in options,
            MicrophoneSound: not options["microphone"].get("input_device"),
            Heartbeat: False,  # the session starts its own modules
        }
        print("Checking the robot. It will chirp and move its mouth.", file=sys.stderr)
        unused = [kind for kind, used in is_used.items() if not used]
        findings += Doctor(head, app.prefix).examine(silent=False, unused=unused)
    if failed := [finding for finding in findings if finding.result == "FAIL"]:
        print(*failed, sep="\n", file=sys.stderr)
        checks = ", ".join(finding.check for finding in failed)
        raise LalloError(f"the set-up failed these checks: {checks}. Mend it, or add --no-check.")
