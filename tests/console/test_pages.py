"""What the operator sees, and what each of their orders does."""

from playwright.sync_api import expect

from lallo.game.history import amended
from lallo.records.erasure import forget
from lallo.records.replay import replay
from lallo.records.study_folder import StudyFolder
from lallo.report.cohorts import cohorts_of
from lallo.voice.maeda import lip_opening_cm

MARKUP = "<img src=x onerror=alert(1)>"


def replays_exactly(desk):
    decisions = list(replay(StudyFolder(desk.out)))
    labels = [decision for decision in decisions if decision.decision == "label"]
    return len(labels) == len(desk.turns) and all(decision.same for decision in decisions)


def rename(desk, page, old, new):
    page.select_option("#phoneme", old)
    page.fill("#new-name", new)
    desk.click(page, "#naming button")


def colours_in(page, canvas):
    return page.eval_on_selector(
        canvas,
        """c => new Set(new Uint32Array(
            c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer)).size""",
    )


def test_the_operator_sees_the_robot_and_runs_the_game(desk):
    desk.begin(fps=2).run_to("reward")
    page = desk.open()
    expect(page.locator("#whose")).to_have_text("Was that right?")
    expect(page.locator("#card")).to_have_text("a")
    expect(page.locator("#recording")).to_have_text("Recording · consent: features, audio")
    expect(page.locator("#health .running")).to_have_count(len(desk.world.nodes) - 1)
    expect(page.locator("#picture")).to_be_visible()
    assert colours_in(page, "#spectrogram") > 50
    assert colours_in(page, "#picture") > 50

    desk.order(page, lambda: page.fill("#reward-name", MARKUP))
    desk.order(page, lambda: page.keyboard.press("PageDown"))
    expect(page.locator("#yes")).to_be_disabled()
    desk.run_to("caregiver")
    first = desk.turns[0]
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

    desk.click(page, "#pause")
    expect(page.locator("#whose")).to_have_text("Paused")
    expect(page.locator("#recording")).to_contain_text("Not recording")
    page.fill("#new-name", "ɑ")
    desk.click(page, "#naming button")
    expect(page.locator("#chart text.robot")).to_have_text(["ɑ"])
    desk.click(page, "#turns .reject")
    expect(page.locator("#turns .newest")).to_contain_text("by the operator")
    expect(page.locator("#phoneme option")).to_have_text(["#0", "#1", "#2"])
    desk.click(page, "#turns .accept")
    expect(page.locator("#phoneme option")).to_have_text(["ɑ"])
    expect(page.locator("#undo")).to_have_text("Undo accepting turn 0")
    desk.click(page, "#undo")
    expect(page.locator("#turns .outcome")).to_have_text("rejected")
    desk.click(page, "#turns .undo")
    expect(page.locator("#turns .outcome")).to_have_text("undone")
    assert amended(desk.entries) == []

    desk.click(page, "#pause")
    desk.run_to("reward")
    desk.click(page, "#repeat")
    assert (desk.cues[-1].turn, len(desk.turns)) == (1, 1)
    desk.run_to("reward")
    desk.click(page, "#skip")
    expect(page.locator("#turns .newest .outcome")).to_have_text("skipped")
    desk.run_to("reward")
    desk.click(page, "#no")
    assert (desk.cues[-1].phase, desk.cues[-1].attempt) == ("robot", 1)


def test_a_typed_name_is_kept_whoever_says_yes_and_however(desk):
    desk.begin().unheeded.add("reward")
    page, theirs = desk.open(), desk.open("participant")
    answers = {
        "Maria": lambda: desk.click(theirs, "#yes"),
        "Bruno": lambda: desk.order(page, lambda: page.keyboard.press("Enter")),
        "Carla": lambda: desk.order(page, lambda: page.keyboard.press("ArrowRight")),
    }
    for name, say_yes in answers.items():
        desk.run_to("reward")
        expect(page.locator("#yes")).to_be_enabled()
        desk.order(page, lambda name=name: page.fill("#reward-name", name))
        expect(page.locator("#called")).to_have_text(f"A yes will call it {name}")
        say_yes()
        desk.run_to("caregiver")
        expect(page.locator("#turns .newest")).to_contain_text(f"called {name}")
        expect(page.locator("#reward-name")).to_have_value("")

    desk.run_to("reward")  # the yes comes in the middle of the word
    desk.order(page, lambda: page.fill("#reward-name", "Dan"))
    desk.click(theirs, "#yes")
    desk.world.run(limit_s=1)
    desk.order(page, lambda: page.keyboard.type("i"))
    desk.teach(1)
    assert [turn.name for turn in desk.turns] == [*answers, "Dani", "a"]


def test_a_rename_and_a_merge_last_are_scored_right_and_can_be_undone(desk, babbled):
    design = {"inventory": ["a", "i", "u"], "block": [{"games": ["imitate_caregiver"], "turns": 9}]}
    desk.begin(design, robot=babbled).teach(3)
    page = desk.open()
    rename(desk, page, "a", "ɑ")
    expect(page.locator("#notice")).to_have_text("Done: renaming a to ɑ.")
    desk.teach(1)
    rename(desk, page, "i", "u")
    desk.teach(2)
    assert desk.learned == {"ɑ": 2, "u": 4}
    assert [(turn.card, turn.label) for turn in desk.turns[3:5]] == [("a", "ɑ"), ("i", "u")]
    (cohort,) = cohorts_of(StudyFolder(desk.out))
    assert cohort.named_right == 3  # all but the first three, which it had no names for

    expect(page.locator("#undo")).to_have_text("Undo merging i into u")
    desk.click(page, "#undo")
    expect(page.locator("#notice")).to_have_text("Undone: merging i into u.")
    assert desk.learned == {"ɑ": 2, "i": 2, "u": 2}
    expect(page.locator("#undo")).to_have_text("Undo renaming a to ɑ")
    desk.teach(1)
    assert desk.learned == {"ɑ": 3, "i": 2, "u": 2}
    page.close()
    assert replays_exactly(desk)

    desk.begin(recorder={"participant": ("man2",)}).teach(1)
    assert desk.learned["ɑ"] == 4
    desk.end()
    forget(desk.out, "man1")
    assert desk.learned == {"a": 1}
    assert "ɑ" not in (desk.out / "participants/man2/log.jsonl").read_text("utf-8")
    assert cohorts_of(StudyFolder(desk.out))[0].named_right == 1


def test_a_button_acts_on_the_turn_that_was_under_it(desk):
    desk.begin().teach(6)
    page = desk.open()
    expect(page.locator("#turns .undo")).to_have_count(6)
    page.locator("#turns li", has_text="4 [a]").locator(".undo").hover()
    desk.teach(2)
    expect(page.locator("#turns .newest")).to_contain_text("7 [a]")
    desk.order(page, lambda: (page.mouse.down(), page.mouse.up()))
    assert [turn.number for turn in amended(desk.entries)] == [0, 1, 2, 3, 5, 6, 7]
    desk.click(page, "#turns .revert")
    assert (len(amended(desk.entries)), desk.learned) == (8, {"a": 8})

    page.hover("#skip")
    page.mouse.down()
    desk.teach(1)
    expect(page.locator("#detail")).to_contain_text("Turn 9")
    desk.order(page, page.mouse.up, status=409)
    expect(page.locator("#notice")).to_have_text("Not done. Too late: turn 8 is over.")
    assert replays_exactly(desk)


def test_arrow_keys_move_in_the_phoneme_list(desk):
    desk.begin().run_to("reward")
    page = desk.open()
    expect(page.locator("#phoneme")).to_have_value("#0")
    page.press("#phoneme", "ArrowDown")
    expect(page.locator("#phoneme")).to_have_value("#1")
    desk.order(page, lambda: page.keyboard.press("PageUp"))  # a clicker still answers
    assert (desk.cues[-1].phase, desk.cues[-1].attempt) == ("robot", 1)


def test_an_order_to_a_module_that_is_down_is_kept_or_refused(desk):
    desk.begin().teach(1)
    page = desk.open()
    notice = page.locator("#notice")
    desk.down.add("recorder")
    desk.click(page, "#turns .reject")  # before its heartbeat is missed
    desk.world.run(limit_s=5.5)
    expect(notice).to_contain_text("Not done. The recorder has not confirmed")
    desk.click(page, "#turns .reject", status=409)
    expect(notice).to_contain_text("Not done. The recorder is not running")

    desk.down = {"conductor"}
    desk.world.run(limit_s=2.5)
    expect(page.locator("#detail")).to_have_text("no heartbeat from conductor")
    desk.click(page, "#pause")
    desk.world.run(limit_s=10)
    expect(notice).to_contain_text("Kept: the conductor will pause")
    conductor, spoken = desk.world.nodes["conductor"], len(desk.spoken)
    conductor.__init__(conductor.settings)
    desk.down.clear()
    desk.world.send(desk.progress[-1])  # as the latched port does for a new reader
    desk.world.run(limit_s=5)
    expect(notice).to_have_text("Done: pausing.")
    expect(page.locator("#pause")).to_have_text("Resume")
    assert (len(desk.spoken), len(desk.turns)) == (spoken, 1)


def test_the_banner_says_how_far_the_robot_has_learned(desk):
    desk.begin().teach(3)
    page, learner = desk.open(), desk.world.nodes["learner"]
    working, job = learner.receive, []
    learner.receive = lambda message, _: job.append(message) or ()
    desk.click(page, "#pause")
    desk.click(page, "#turns li:first-child .undo")
    expect(page.locator("#pause")).to_have_text("Resume")
    desk.click(page, "#pause")
    expect(page.locator("#whose")).to_have_text("Between turns")
    expect(page.locator("#detail")).to_have_text("the robot is learning, with 2 lessons to go")

    learner.status = lambda: "babbling, 40%"
    desk.down.add("mfcc")
    desk.world.run(limit_s=2.5)
    expect(page.locator("#detail")).to_contain_text("no heartbeat from mfcc")
    desk.down.clear()
    desk.world.run(limit_s=1)
    expect(page.locator("#detail")).to_have_text("the robot is babbling, 40%")

    learner.receive = working
    desk.world.send(job[-1])
    desk.run_to("caregiver")
    expect(page.locator("#detail")).to_have_text("Turn 3: robot imitates")
