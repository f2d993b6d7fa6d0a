"""Sessions with simulated caregivers, as the experiments and the demo set them up."""

from collections.abc import Sequence
from pathlib import Path

from lallo.nodes.graph import application
from lallo.nodes.recorder import recorder_options
from lallo.records.opening import SIMULATED_CONSENT, Enrolment
from lallo.wire.application import Application


def rehearsal(
    out: Path,
    participants: Sequence[str],
    turns: int = 0,
    extras: Sequence[str] = (),
    **simulator: object,
) -> Application:
    """The whole robot on the simulated body, recording into the study folder `out`."""
    recorder = recorder_options(
        Enrolment(out, tuple(participants), SIMULATED_CONSENT, turns=turns, devices="sim")
    )
    return application("sim", {"recorder": recorder, "icub_sim": simulator}, extras)
