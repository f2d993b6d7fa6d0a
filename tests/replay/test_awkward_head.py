"""Sessions on a head with a clock of its own, two ears and a neck."""

import numpy as np
import pytest

from lallo.experiments.clocks import timekeeping
from lallo.experiments.rehearsal import rehearsal
from lallo.game.history import played
from lallo.game.study import Study
from lallo.msgs.body import GazeTarget
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.wire.in_process import InProcess


@pytest.mark.parametrize("turns", [8, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("offset_s", [-37, -0.25, 3600])
def test_no_clock_need_agree(babbled, offset_s, turns):
    clock = {"clock_offset_s": offset_s, "clock_step_period_s": 7}
    found = timekeeping(babbled, turns, round(abs(offset_s)), **clock)
    sound_s, lips_s = np.abs(found.sound_late_s).max(), np.abs(found.lips_late_s).max()
    latency_s = np.abs(found.latency_errors_s)
    print(
        f"\n{offset_s} s: {sum(found.accepted)} of {len(found.accepted)} accepted, "
        f"{sum(found.babbles_heard)} of {len(found.babbles_heard)} babbles heard, "
        f"{sum(latency_s < 0.03)} of {len(latency_s)} latencies within 30 ms. Worst errors, in ms: "
        f"latency {latency_s.max() * 1e3:.0f}, sound {sound_s * 1e3:.0f}, lips {lips_s * 1e3:.0f}"
    )
    assert np.mean(found.accepted) >= 0.85
    assert np.mean(found.babbles_heard) >= 0.85
    assert np.mean(latency_s < 0.03) >= 0.9
    assert sound_s < 0.03
    assert lips_s < 0.04


@pytest.mark.parametrize("angle_deg", [-45, 60])
def test_with_no_face_in_view_the_head_turns_to_the_voice(tmp_path, babbled, angle_deg):
    block = {"games": ["imitate_caregiver"], "turns": 4}
    design = {"robot": "fresh", "calibration": [], "timing": {"room_s": 0.5}, "block": [block]}
    StudyFolder.create(tmp_path, Study.model_validate(design), babbled)
    application = rehearsal(tmp_path, ["man1"], 0, ["gaze"], fps=0, caregiver_angle_deg=angle_deg)
    with InProcess(application, monitor := MonitorNode()) as world:
        moves = world.tap(GazeTarget)
        assert world.run(lambda: monitor.finished, 100)
    assert world.nodes["icub_sim"].neck.yaw_deg == pytest.approx(angle_deg, abs=13)
    assert 1 <= len(moves) <= 2
    turns = played(StudyFolder(tmp_path).log("man1").entries)
    assert [turn.verdict.outcome for turn in turns] == 4 * ["accepted"]


@pytest.mark.parametrize("gain", [0.0, 0.7])
def test_a_robot_that_cannot_hear_itself_says_so(tmp_path, playing, caplog, gain):
    with playing(tmp_path, fps=0, room={"speaker_gain": gain}) as world:
        assert world.run(lambda: world.monitor.cue.phase == "caregiver", 30)
    assert ("cannot hear itself" in caplog.text) == (gain == 0)
