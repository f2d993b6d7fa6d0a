"""Both pages through a restart, a stop, an interruption, a resumed session and the end."""

import socket
import threading
import time

import httpx
from playwright.sync_api import expect

from lallo.console import server
from lallo.console.node import ConsoleNode


def test_both_pages_outlive_a_restart_of_the_console(desk):
    desk.begin({"language": "it"}).run_to("reward")
    page = desk.open()
    with page.expect_popup() as opened:
        page.click("text=Participant's view")
    theirs = opened.value
    expect(theirs.locator("#instruction")).to_have_text("Il robot l’ha detto bene?")
    desk.order(theirs, lambda: theirs.keyboard.press("ArrowRight"))
    desk.run_to("caregiver")
    assert desk.turns[0].reward_source == "key"
    expect(theirs.locator("body")).to_have_text(
        "Hai detto sì. Grazie Tocca a te: di’ solo il suono evidenziato a come in casa 5 "
        "Registrazione in corso: misure, audio",
        use_inner_text=True,
    )

    desk.context.route("**/events", lambda route: route.abort())  # as when it is killed
    page.reload()
    expect(page.locator("#whose")).to_have_text("No contact with the console")
    old = desk.world.nodes["console"]
    old.close()
    new = ConsoleNode(old.settings)
    new.start(0.0)
    try:
        for latched in (desk.progress, desk.robots, desk.cues):
            new.receive(latched[-1], 0.0)
        desk.context.unroute("**/events")
        expect(page.locator("#whose")).to_have_text("Caregiver's turn")
        expect(page.locator("#turns .newest")).to_contain_text("reward: yes")
        expect(page.locator("#chart text.robot")).to_have_text(["a"])
        expect(theirs.locator("#spelling")).to_have_text("a")
    finally:
        new.close()


def test_each_ending_is_told_with_the_next_step_and_the_pages_follow_a_resume(desk):
    desk.begin({"block": [{"games": ["imitate_caregiver"], "turns": 2}]}).teach(1)
    page, theirs = desk.open(), desk.open("participant")
    whose, detail = page.locator("#whose"), page.locator("#detail")
    instruction = theirs.locator("#instruction")
    page.click("#stop")
    page.click("text=Keep playing")
    desk.world.run(limit_s=0.2)
    assert desk.cues[-1].phase == "caregiver"
    page.click("#stop")
    desk.click(page, "#stop-now")
    desk.end()
    expect(whose).to_have_text("Session stopped")
    expect(detail).to_contain_text("--resume")
    expect(instruction).to_have_text("Stopped. Please wait for the researcher")

    desk.begin().run_to("caregiver")
    expect(whose).to_have_text("Caregiver's turn")
    expect(instruction).to_contain_text("Your turn")
    desk.end()  # as Ctrl-C does
    expect(whose).to_have_text("Session interrupted")
    expect(instruction).to_have_text("Stopped. Please wait for the researcher")
    expect(theirs.locator("#recording")).to_have_text("Not recording")

    desk.begin().run_to("reward")
    desk.click(theirs, "#yes")
    expect(whose).to_have_text("Session complete")
    expect(detail).to_contain_text("lallo report")
    expect(instruction).to_have_text("That is all. Thank you!")
    expect(page.locator("main button:enabled, nav button:enabled")).to_have_count(0)


def test_a_stop_while_the_first_chart_is_loading_ends_cleanly(desk, monkeypatch, caplog):
    asked = threading.Event()

    def loading(scene):
        asked.set()
        while not scene.is_closing:
            time.sleep(0.02)
        time.sleep(1.5)  # longer than the server waits for its requests

    monkeypatch.setattr(server, "vowels", loading)
    page = desk.begin().open()
    desk.down.add("conductor")  # so that the console is closed before the last cue
    page.click("#stop")
    desk.click(page, "#stop-now")
    assert asked.wait(60)
    desk.end()
    expect(page.locator("#whose")).to_have_text("Session stopped")
    assert caplog.text == ""


def test_a_tablet_gets_the_participants_page_and_no_other(desk):
    desk.begin()
    port = httpx.URL(desk.printed[0]).port
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.2", port)) != 0  # off by default

    desk.begin(console={"tablet_address": "127.0.0.2"}).run_to("reward")
    operators, tablets = desk.printed
    tablet = desk.context.new_page()
    tablet.goto(tablets)
    desk.click(tablet, "#yes")
    assert desk.turns[0].reward_source == "button"
    with httpx.Client(trust_env=False, timeout=60) as web:
        assert web.get(operators.replace("127.0.0.1", "127.0.0.2")).status_code == 403
        assert web.get(f"http://127.0.0.2:{port}/").status_code == 403
        assert web.get(tablets, headers={"Host": "other.test"}).status_code == 403
        assert web.post(f"{tablets}orders", json={"action": "stop"}).status_code == 400
