"""The pages in real Chromium, on a whole simulated session whose clock the test winds on."""

import shutil
from contextlib import ExitStack, redirect_stderr
from io import StringIO

import pytest
from playwright.sync_api import expect, sync_playwright

from lallo import api
from lallo.console.launching import with_console
from lallo.game.history import played
from lallo.game.study import Study
from lallo.msgs.game import Cue
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.speech import Speaking
from lallo.nodes.graph import application
from lallo.records.robots import load_robot
from lallo.records.study_file import read_study
from lallo.records.study_folder import StudyFolder, is_study
from lallo.wire.in_process import InProcess

expect.set_options(timeout=60_000)

DESIGN = {
    "robot": "accumulates",
    "babbles": 0,
    "inventory": ["a"],
    "order": "listed",
    "calibration": [],
    "timing": {"room_s": 0.5},
    "block": [{"games": ["imitate_caregiver"], "turns": 50}],
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Desk:
    """A study, its running session, and the two pages."""

    def __init__(self, context, out):
        self.context, self.out = context, out
        self.urls = set()
        self.down = set()
        """Modules that do nothing and send no heartbeat."""
        self.unheeded = set()
        """Phases in which the simulated caregiver does nothing."""
        self._held = ExitStack()

    def begin(self, design=None, file=None, robot=None, extras=(), fps=0, **options):
        """`options` are modules' settings."""
        self.end()
        if not is_study(self.out):
            study = read_study(file) if file else Study.model_validate(DESIGN | (design or {}))
            StudyFolder.create(self.out, study, robot)
        person = {"participant": ("man1",), "consent": ("features", "audio"), "out": str(self.out)}
        person |= {"study": str(file or ""), **options.get("recorder", {})}
        (self.participant,) = person["participant"]
        return self._start(
            options | {"recorder": person, "icub_sim": {"fps": fps}}, extras, self.out
        )

    def play(self, folder, *words):
        """Free play, with a visitor who teaches these words."""
        api.save_robot(api.load_robot(), folder)
        options = {"recorder": {"robot": str(folder)}, "icub_sim": {"fps": 0, "words": words}}
        return self._start(options, (), None)

    def _start(self, options, extras, out):
        with redirect_stderr(StringIO()) as said:
            app = application("sim", options, ["console", *extras])
            app = self._held.enter_context(with_console(app, 0, out))
        self.printed = [word for word in said.getvalue().split() if word.startswith("http")]
        self.urls.update(url.rsplit("/", 2)[0] for url in self.printed)
        self.world = world = self._held.enter_context(InProcess(app))
        self.cues, self.progress = world.tap(Cue), world.tap(Progress)
        self.robots, self.spoken = world.tap(RobotVersion), world.tap(Speaking)
        for name, node in world.nodes.items():
            node.receive, node.tick = (self._gated(name, m) for m in (node.receive, node.tick))
        world.run(limit_s=0)
        return self

    def end(self):
        self._held.close()

    def _gated(self, name, method):
        def gated(message, *rest):
            is_lost = isinstance(message, Heartbeat) and message.module in self.down
            is_unheeded = isinstance(message, Cue) and message.phase in self.unheeded
            if name in self.down or is_lost or (name == "icub_sim" and is_unheeded):
                return ()
            return method(message, *rest)

        return gated

    def open(self, path=""):
        page = self.context.new_page()
        page.goto(self.printed[0] + path)
        return page

    def run_to(self, phase):
        seen = len(self.cues)
        assert self.world.run(lambda: phase in [cue.phase for cue in self.cues[seen:]], 60)

    def order(self, page, act, status=204):
        """Do something in a page, and let the modules act on it."""
        with page.expect_response("**/orders") as answer:
            act()
        assert answer.value.status == status
        self.world.run(limit_s=0.15)

    def click(self, page, selector, status=204):
        self.order(page, lambda: page.click(selector), status)

    def teach(self, turns):
        """Say yes in so many turns, and stop at the next card."""
        for _ in range(turns):
            self.run_to("reward")
            self.world.command("conductor", ["reward", str(self.cues[-1].turn), "yes"])
        self.run_to("caregiver")

    @property
    def entries(self):
        return StudyFolder(self.out).log(self.participant).entries

    @property
    def turns(self):
        return played(self.entries)

    @property
    def learned(self):
        return {one.label: one.count for one in load_robot(self.out / "robot").phonemes}


@pytest.fixture
def desk(browser, tmp_path):
    context, faults, asked = browser.new_context(), [], []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", faults.append)
    context.on("request", lambda request: asked.append(request.url))
    desk = Desk(context, tmp_path / "study")
    yield desk
    context.close()
    desk.end()
    assert not faults
    assert all(address.startswith(("data:", *desk.urls)) for address in asked)
