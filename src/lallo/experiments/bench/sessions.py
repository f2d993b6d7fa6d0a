"""Whole sessions on the virtual clock: does a turn cost more late in a long one?"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lallo.experiments.bench.timing import BenchRow, cpu_seconds, peak_mb, run_lallo
from lallo.experiments.rehearsal import rehearsal
from lallo.game.study import Study
from lallo.learning import training
from lallo.nodes.monitor import MonitorNode
from lallo.records.erasure import undo
from lallo.records.export import export
from lallo.records.replay import replay
from lallo.records.study_folder import StudyFolder
from lallo.wire.in_process import InProcess


def measure(quick: bool) -> Iterator[BenchRow]:
    turns = 200 if quick else 2000
    tenth = turns // 10
    with tempfile.TemporaryDirectory() as scratch:
        out, monitor = Path(scratch, "study"), MonitorNode()
        StudyFolder.create(out, Study(robot="accumulates"), training.babble(training.newborn()))

        def has_played(count: int) -> bool:
            return monitor.progress.turns >= count

        with InProcess(rehearsal(out, ["woman7"], turns, fps=0), monitor) as world:
            for last in range(tenth, turns + 1, tenth):
                before_s = time.process_time()
                world.run(partial(has_played, last))
                if last in (tenth, turns):
                    size = f"turns {last - tenth + 1} to {last}, peak memory {peak_mb():.0f} MB"
                    rate = tenth / (time.process_time() - before_s)
                    yield BenchRow("session", "api", size, rate, "turns/s")
        jobs = {
            "open a study": lambda: StudyFolder(out),
            "replay": lambda: list(replay(StudyFolder(out))),
            "export": lambda: export(StudyFolder(out), Path(scratch, "export"), False),
            "undo the first turn": lambda: undo(out, turn=0),
        }
        for name, job in jobs.items():
            yield BenchRow(name, "api", f"{turns} turns", turns / cpu_seconds(job, 1), "turns/s")
        for command in ("report", "export"):
            used_s = cpu_seconds(
                partial(run_lallo, command, out, "--out", Path(scratch, f"{command}ed")), 1
            )
            yield BenchRow(command, "cli", f"{turns} turns", turns / used_s, "turns/s")
