"""What the participant is shown and told."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from lallo.arrays import RATE_HZ
from lallo.files.audio import write_wav
from lallo.msgs.game import Cue
from lallo.msgs.senses import Understood
from lallo.sim.people import person
from lallo.sim.speech import speak

STUDY = """
robot = "accumulates"
babbles = 0
calibration = []
order = "listed"
inventory = ["a", "i"]
language = "{}"
timing = {{ room_s = 0.5 }}
block = [{{ games = ["imitate_caregiver"], turns = 4 }}]
"""
SIZES = {"phone": (390, 844), "tablet": (1024, 768), "upright": (768, 1024), "wall": (1920, 1080)}

MEASURE_TEXT = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    range.selectNode(node);
    const {left, top, right, bottom, width} = range.getBoundingClientRect();
    const px = parseFloat(getComputedStyle(node.parentElement).fontSize);
    if (width && node.data.trim()) found.push([px, left, top, right, bottom]);
  }
  return found;
}"""


def test_each_participant_reads_the_cards_in_their_own_language(desk, tmp_path):
    (file := tmp_path / "study.toml").write_text(STUDY.format("en"))
    desk.begin(file=file).teach(1)
    theirs = desk.open("participant")
    card, instruction = theirs.locator("#card"), theirs.locator("#instruction")
    expect(card).to_have_text("ee as in see", use_inner_text=True)
    expect(theirs.locator("mark")).to_have_text(["ee", "ee"])
    expect(instruction).to_have_text("Your turn: say only the marked sound")

    file.write_text(STUDY.format("it"))
    desk.begin(file=file, recorder={"participant": ("man2",)}).run_to("caregiver")
    expect(card).to_have_text("a come in casa", use_inner_text=True)
    desk.begin(recorder={"participant": ("man3",), "language": "pt"}).run_to("caregiver")
    expect(card).to_have_text("á como em pá", use_inner_text=True)
    desk.begin(recorder={"participant": ("man2",)}).run_to("caregiver")
    expect(instruction).to_contain_text("Tocca a te")


def test_a_card_shows_its_picture_and_plays_its_sound_which_is_no_reply(desk, tmp_path):
    example = speak(person("woman1", 0), ["a"], np.random.default_rng(0)).audio
    write_wav(tmp_path / "Ah.wav", example)
    cv2.imwrite(str(tmp_path / "Open.png"), np.full((30, 40, 3), 128, np.uint8))
    face = 'name = "a", spelling = "<b>Aah</b>", picture = "Open.png", sound = "Ah.wav"'
    (file := tmp_path / "study.toml").write_text(f"{STUDY.format('en')}card = [{{ {face} }}]")
    theirs = desk.begin(file=file).open("participant")
    theirs.click("body")
    desk.run_to("example")
    expect(theirs.locator("#card")).to_have_text("<b>Aah</b>")
    expect(theirs.locator("#picture")).to_have_js_property("naturalWidth", 40)
    expect(theirs.locator("#example")).to_have_js_property("ended", True)
    played_s = theirs.eval_on_selector("#example", "audio => audio.played.end(0)")
    assert played_s == pytest.approx(len(example) / RATE_HZ, abs=0.05)

    # The simulated caregiver's voice stands in for the page's loudspeaker.
    desk.world.nodes["icub_sim"].receive, sim = lambda *_: (), desk.world.nodes["icub_sim"]
    now_s = desk.world.now_s
    list(type(sim).receive(sim, Cue(now_s, "man1", 0, 0, "test", "caregiver", "a", ""), now_s))
    heard = desk.world.tap(Understood)
    desk.run_to("rest")
    assert heard
    assert desk.turns[0].verdict.outcome == "silent"


def test_they_are_told_what_happened_and_how_long_they_have(desk):
    desk.begin({"timing": {"room_s": 0.5, "reply_s": 2}}).unheeded.update({"caregiver", "reward"})
    theirs = desk.open("participant")
    feedback, countdown = theirs.locator("#feedback"), theirs.locator("#countdown")
    desk.run_to("rest")
    desk.unheeded.remove("caregiver")
    desk.run_to("caregiver")
    expect(feedback).to_have_text("The robot did not hear you. Please try again")

    desk.run_to("reward")
    expect(countdown).to_have_text("4")
    desk.world.run(limit_s=2.2)
    expect(countdown).to_have_text("2")
    desk.click(theirs, "#no")
    expect(feedback).to_have_text("You said no, so the robot tries again")
    expect(theirs.locator("#no")).to_be_visible()
    desk.run_to("caregiver")  # the second attempt gets no answer
    turn = desk.turns[1]
    assert (turn.attempts, turn.reward, turn.reward_source) == (2, "no", "button")
    expect(feedback).to_have_text("You said no. On to the next one")

    desk.run_to("caregiver")
    expect(feedback).to_have_text("No answer in time. On to the next one")


def test_a_rejected_reply_gets_a_request_to_try_again(desk):
    desk.begin({"judging": {"longest_s": 0.11}}).run_to("rest")
    assert desk.turns[0].verdict.outcome == "rejected"
    expect(desk.open("participant").locator("#feedback")).to_have_text("Please try again")


@pytest.mark.parametrize(("fps", "kept"), [(0, "measurements"), (2, "measurements, video")])
def test_the_recording_notice_is_true_and_says_when_nothing_is_learned(desk, fps, kept):
    options = {"recorder": {"consent": ("features", "video")}, "video_recorder": {"out": desk.out}}
    desk.begin(extras=["video_recorder"], fps=fps, **options).run_to("caregiver")
    theirs = desk.open("participant")
    expect(theirs.locator("#recording")).to_have_text(f"Recording: {kept}")
    for page in (theirs, desk.open()):
        expect(page.get_by_text("the robot learns nothing")).to_be_visible()


def test_all_text_is_large_and_on_the_screen_at_every_size(desk):
    recorder = {"consent": ("features",), "language": "pt"}
    desk.begin(recorder=recorder).unheeded.add("reward")
    theirs = desk.open("participant")
    desk.run_to("reward")
    desk.click(theirs, "#no")
    desk.run_to("reward")
    expect(theirs.locator("#yes")).to_be_enabled()
    for width, height in SIZES.values():
        theirs.set_viewport_size({"width": width, "height": height})
        px, left, top, right, bottom = np.array(theirs.evaluate(MEASURE_TEXT)).T
        assert px.min() >= 0.045 * min(width, height)
        assert min(left.min(), top.min(), width - right.max(), height - bottom.max()) >= 0


def test_in_free_play_they_see_the_known_word_and_that_nothing_is_kept(desk, tmp_path):
    theirs = desk.play(tmp_path / "robot", "water").open("participant")
    assert desk.world.run(lambda: desk.progress[-1].recent and desk.progress[-1].recent[0].name, 60)
    expect(theirs.locator("#feedback")).to_have_text("The robot has learned that")
    assert desk.world.run(lambda: desk.cues[-1].card and desk.cues[-1].phase == "reward", 60)
    expect(theirs.locator("#card")).to_have_text("water", use_inner_text=True)
    expect(theirs.get_by_text("No sound or picture is kept")).to_be_visible()
    expect(theirs.locator("#yes")).to_be_enabled()
    expect(desk.open().locator("#turns")).to_contain_text("free play")
