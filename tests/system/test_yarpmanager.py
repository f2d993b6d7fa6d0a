"""The committed application, started as a lab starts it."""

import os
import subprocess
from importlib.resources import files
from itertools import pairwise

import numpy as np
import parselmouth
import pytest
from testbed import PATIENCE_S, descendants, host, isolated, lallo, running, wait_for
from watching import Watcher, quick_study

from lallo.game.history import played
from lallo.msgs.body import LedCode, SpeakerSound
from lallo.msgs.senses import Understood
from lallo.records.study_folder import StudyFolder
from lallo.sim.acts import read_acts
from lallo.wire.isolation import PrivateYarp

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}


def first_formant_hz(samples):
    formants = parselmouth.Sound(samples / 32768, 16000).to_formant_burg(maximum_formant=5000)
    return np.nanmedian([formants.get_value_at_time(1, time_s) for time_s in formants.xs()])


@isolated
def test_a_caregivers_vowel_comes_back_from_the_speaker_and_moves_the_mouth(tmp_path):
    os.chdir(tmp_path)  # where each module finds its .ini
    (tmp_path / "recorder.ini").write_text(f'study "{quick_study(tmp_path)}"\n')
    (tmp_path / "icub_sim.ini").write_text("truth_logs acts.jsonl\n")
    xml = files("lallo") / "launch" / "applications" / "lallo-sim.xml"
    watcher = Watcher()

    def answers():
        """Each vowel that the caregiver said, with what left the speaker before the next."""
        acts = read_acts(tmp_path / "acts.jsonl") if (tmp_path / "acts.jsonl").exists() else []
        pairs = []
        for act, later in pairwise(acts):
            sounds = [s for s in watcher.seen[SpeakerSound] if act.end_s < s.time_s < later.start_s]
            if sounds:
                pairs.append((act.said, np.concatenate([sound.samples[0] for sound in sounds])))
        return pairs

    def by_height():
        said = answers()
        groups = [[out for vowel, out in said if vowel in kind] for kind in ("iuɨeo", "aɛɔ")]
        return all(groups) and len(said) >= 4 and groups

    with (
        PrivateYarp(),
        host(watcher),
        running("yarpmanager-console", "--application", xml, **PIPES) as console,
    ):
        console.stdin.write("run\n")
        closed, opened = watcher.wait_for(by_height, "answers to open and close vowels")
        console.stdin.write("stop\nexit\n")
        console.wait(PATIENCE_S)
        wait_for(lambda: len(descendants()) == 2, "all but the private network's own two to end")

    assert all(np.abs(answer).max() > 1000 for answer in closed + opened)
    heights = [
        np.mean([first_formant_hz(answer) for answer in group]) for group in (closed, opened)
    ]
    assert heights[0] < heights[1]
    assert len(watcher.seen[Understood]) >= 4
    assert "M16M08" in "".join(led.code for led in watcher.seen[LedCode]).replace("M0B", "M08")
    assert not watcher.faults()


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("folder", [files("lallo") / "launch", "my site"], ids=["shipped", "site"])
@isolated
def test_the_goal_babbling_application_babbles_and_hears_itself(folder, tmp_path):
    os.chdir(tmp_path)
    assert lallo("launch", "--out", "my site").returncode == 0
    xml, watcher = f"{folder}/applications/lallo-sim-goal-babbling.xml", Watcher()
    with (
        PrivateYarp(),
        host(watcher),
        running("yarpmanager-console", "--application", xml, **PIPES) as console,
    ):
        console.stdin.write("run\n")
        watcher.wait_for(lambda: watcher.progress.turns >= 10, "ten babbles", 600)
        console.stdin.write("stop\nexit\n")
        console.wait(PATIENCE_S)
    turns = played(StudyFolder(tmp_path / "goal-babbling-sim").logs["robot"].entries)
    assert {turn.game for turn in turns} == {"babble"}
    assert sum(turn.verdict.outcome == "accepted" for turn in turns) >= 5
    assert not watcher.faults()
