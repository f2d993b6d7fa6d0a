"""The pages in real Chromium, on a whole simulated session whose clock the test winds on."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from lallo.console.address import TOKEN_VARIABLE, open_console
from lallo.console.node import ConsoleNode, ConsoleSettings
from lallo.experiments.rehearsal import rehearsal
from lallo.game.history import amended, played
from lallo.game.study import Study
from lallo.msgs.game import Cue
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.speech import Speaking
from lallo.records.study_folder import StudyFolder
from lallo.voice.maeda import lip_opening_cm
from lallo.wire.in_process import InProcess

expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=alert(1)>"
DESIGN = {
    "robot": "accumulates",
    "babbles": 0,
    "language": "it",
    "inventory": ["a"],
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
    """A session, and the operator's page."""

    def __init__(self, world, page, out):
        self.world, self.page, self._out = world, page, out
        self.cues, self.progress = world.tap(Cue), world.tap(Progress)
        self.robots, self.spoken = world.tap(RobotVersion), world.tap(Speaking)

    def run_to(self, phase):
        seen = len(self.cues)
        assert self.world.run(lambda: phase in [cue.phase for cue in self.cues[seen:]], 60)

    def order(self, act, page=None):
        """Do something in a page, and wait until the console has taken it."""
        with (page or self.page).expect_response("**/orders") as answer:
            act()
        assert answer.value.status == 204

    def click(self, selector):
        self.order(lambda: self.page.click(selector))
        self.world.run(limit_s=0.15)

    @property
    def entries(self):
        return StudyFolder(self._out).log("man1").entries


@pytest.fixture
def desk(browser, tmp_path, monkeypatch):
    StudyFolder.create(tmp_path / "study", Study.model_validate(DESIGN), None)
    listener, token, url = open_console()
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    application = rehearsal(tmp_path / "study", ["man1"], extras=["console"], fps=2)
    *others, console = application.modules
    console = replace(console, options={**console.options, "socket_fd": listener.fileno()})
    context, faults, asked = browser.new_context(), [], []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", faults.append)
    context.on("request", lambda request: asked.append(request.url))
    with listener, InProcess(replace(application, modules=(*others, console))) as world:
        desk = Desk(world, context.new_page(), tmp_path / "study")
        desk.run_to("reward")
        desk.page.goto(url)
        yield desk
        context.close()
    assert not faults
    assert all(address.startswith(url.removesuffix(f"{token}/")) for address in asked)


def colours_in(page, canvas):
    return page.eval_on_selector(
        canvas,
        """c => new Set(new Uint32Array(
            c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer)).size""",
    )


def test_the_operator_sees_the_robot_and_runs_the_game(desk):
    page = desk.page
    expect(page.locator("#whose")).to_have_text("Was that right?")
    expect(page.locator("#card")).to_have_text("a")
    expect(page.locator("#recording")).to_have_text("Recording · consent: features, audio, sharing")
    expect(page.locator("#health .running")).to_have_count(len(desk.world.nodes) - 1)
    expect(page.locator("#picture")).to_be_visible()
    assert colours_in(page, "#spectrogram") > 50
    assert colours_in(page, "#picture") > 50

    page.fill("#reward-name", MARKUP)
    desk.order(lambda: page.keyboard.press("PageDown"))
    expect(page.locator("#yes")).to_be_disabled()
    desk.run_to("caregiver")
    first = played(desk.entries)[0]
    assert (first.reward, first.reward_source, first.name) == ("yes", "key", MARKUP)
    expect(page.locator("#whose")).to_have_text("Caregiver's turn")
    expect(page.locator("#face")).to_have_attribute("data-mouth", "closed")
    desk.world.run(limit_s=0.05)
    expect(page.locator("#face")).to_have_attribute("data-mouth", "smile")
    expect(page.locator("#turns .outcome")).to_have_text("accepted")
    expect(page.locator("#phoneme option")).to_have_text([MARKUP])
    expect(page.locator("#chart circle.robot")).to_have_count(1)
    expect(page.locator("#chart path.caregiver")).to_have_count(1)
    expect(page.locator("img")).to_have_count(0)

    desk.run_to("robot")
    desk.world.run(limit_s=0.3)
    expect(page.locator("#face")).to_have_attribute("data-mouth", "open")
    inner, outer = page.locator("#tract .edge").all()
    lips_y = [float(edge.get_attribute("points").rpartition(",")[2]) for edge in (inner, outer)]
    gaps_cm = lip_opening_cm(desk.spoken[-1].trajectory.positions)
    assert gaps_cm.min() - 0.02 <= lips_y[0] - lips_y[1] <= gaps_cm.max() + 0.02

    desk.click("#pause")
    expect(page.locator("#whose")).to_have_text("Paused")
    expect(page.locator("#recording")).to_contain_text("Not recording")
    page.fill("#new-name", "ɑ")
    desk.click("#naming button")
    expect(page.locator("#chart text.robot")).to_have_text(["ɑ"])
    desk.click("#turns .reject")
    expect(page.locator("#turns li")).to_contain_text("by the operator")
    expect(page.locator("#phoneme option")).to_have_text(["#0", "#1", "#2"])
    desk.click("#turns .accept")
    expect(page.locator("#phoneme option")).to_have_text(["ɑ"])
    desk.click("#undo")
    expect(page.locator("#no-turns")).to_be_visible()
    assert amended(desk.entries) == []

    desk.click("#pause")
    desk.run_to("reward")
    desk.click("#repeat")
    assert (desk.cues[-1].turn, len(played(desk.entries))) == (1, 1)
    desk.run_to("reward")
    desk.click("#skip")
    expect(page.locator("#turns .outcome")).to_have_text("skipped")
    desk.run_to("reward")
    desk.click("#no")
    assert (desk.cues[-1].phase, desk.cues[-1].attempt) == ("robot", 1)
    desk.click("#stop")
    expect(page.locator("#whose")).to_have_text("Session ended")


def test_the_participant_sees_only_their_part_and_both_pages_outlive_a_restart(desk):
    with desk.page.expect_popup() as opened:
        desk.page.click("text=Participant's view")
    theirs = opened.value
    expect(theirs.locator("#instruction")).to_have_text("Il robot l’ha detto bene?")
    desk.order(lambda: theirs.keyboard.press("ArrowRight"), theirs)
    desk.run_to("caregiver")
    assert played(desk.entries)[0].reward_source == "key"
    expect(theirs.locator("body")).to_have_text(
        "Tocca a te: di’ questo a Registrazione in corso: misure, audio", use_inner_text=True
    )
    desk.page.reload()
    expect(desk.page.locator("#turns li")).to_contain_text("reward: yes")

    old = desk.world.nodes["console"]
    old.close()
    expect(desk.page.locator("#whose")).to_have_text("No contact with the console")
    expect(theirs.locator("#instruction")).to_have_text("Attendi, per favore")
    new = ConsoleNode(ConsoleSettings(socket_fd=old.settings.socket_fd))
    new.start(0.0)
    try:
        for latched in (desk.progress, desk.robots, desk.cues):
            new.receive(latched[-1], 0.0)
        expect(desk.page.locator("#whose")).to_have_text("Caregiver's turn")
        expect(desk.page.locator("#turns li")).to_contain_text("reward: yes")
        expect(desk.page.locator("#chart text.robot")).to_have_text(["a"])
        expect(theirs.locator("#card")).to_have_text("a")
    finally:
        new.close()
