"""The page's "Teach it me", in Chromium."""

import re

from playwright.sync_api import expect

from tests.dashboard.looking import expect_to_have_shown, press, stored, type_and_send
from tests.dashboard.rig import wait_for


def lessons_and_tests(rig):
    return [message["type"] for message in rig.heard if message["type"] in ("taught", "reset") and message["subject"]]


def hurry_until(page, rig, index):
    """In leaps that are shorter than any example, each once the page and the agent have dealt with the one before."""
    steps = stored(page, "lesson.steps")
    sends = [(step["part"], step["phase"]) in (("teach", "act"), ("check", "ready")) for step in steps]
    while (reached := stored(page, "lesson.index")) < index:
        wait_for(lambda: len(lessons_and_tests(rig)) >= sum(sends[:reached]))
        leap(page, rig)


def leap(page, rig):
    until = rig.t + 5
    rig.skip(5)
    wait_for(lambda: stored(page, "person.emotions.at(-1)?.t ?? 0") > until - 0.2)
    wait_for(lambda: not stored(page, "lesson.isAwaitingReply"))


def begin_with_ann(visit, rig, **options):
    rig.people = {"Ann": {}}
    page = visit(**options)
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    press(page, "Teach it me")
    return page


def test_a_lesson_teaches_each_class_and_reports_only_what_later_motion_shows(visit, rig):
    rig.people = {"Ann": {}}
    page = visit()
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    classes = list(stored(page, "status.classes"))

    def rigged(message):
        """In the test, the taught reading is always right, and the other always gives the first class."""
        tests = len(rig.published("reset", subject="Ann"))
        if message["type"] == "emotion" and tests and message["untaught"]:
            for field in ("probabilities", "untaught"):
                best = classes[tests - 1 if field == "probabilities" else 0]
                message[field] = {name: float(name == best) for name in classes}
        return message

    rig.edit = rigged
    press(page, "Teach it me")
    expect_to_have_shown(page, "lesson-ask", f"Get ready to be {classes[0]}")
    expect_to_have_shown(page, "lesson-count", "2")
    hurry_until(page, rig, stored(page, "lesson.steps.length"))
    expect(page.locator("#lesson-ask")).to_have_text("In this test, it helped")
    expect(page.locator("#lesson-hint")).to_contain_text(re.compile(f"got {len(classes)} of .* and 1 without"))
    assert lessons_and_tests(rig) == ["taught"] * len(classes) + ["reset"] * len(classes)  # no test is taught
    assert all(seconds > 5 for seconds in rig.published("taught")[-1]["seconds"].values())

    type_and_send(page, "Thank you.")
    expect(page.locator("#lesson")).to_be_hidden()
    expect(page.locator("#words")).to_be_visible()
    press(page, "Forget that")
    expect(page.locator("#taught")).to_be_hidden()
    assert [cue["name"] for cue in rig.published("cue") if cue["name"] in ("arrived", "left")] == ["arrived"]


def test_teaching_needs_a_real_person_and_only_a_clear_lead_is_a_claim(visit, rig):
    rig.people = {"synthetic": {}}
    page = visit()
    expect(page.locator("#name")).to_have_text("A synthetic performer")
    press(page, "Teach it me")
    expect(page.locator("#notice")).to_contain_text("Use my camera")

    show = "(lesson) => import('/static/state/store.js').then(({ set }) => set({ lesson }))"
    for taught, untaught, finding in (("abaa", "aaaa", "made no clear difference"), ("aaaa", "abcd", "did worse")):
        guesses = zip("abcd", taught, untaught, strict=True)
        scores = [dict(zip(("label", "taught", "untaught"), guess, strict=True)) for guess in guesses]
        page.evaluate(show, {"subject": "synthetic", "steps": [], "index": 0, "scores": scores})
        expect_to_have_shown(page, "lesson-ask", f"In this test, it {finding}")


def test_a_step_that_fails_is_tried_again_and_half_a_lesson_is_dropped(visit, rig):
    spoil_the_first = """
      const passOn = WebSocket.prototype.send;
      WebSocket.prototype.send = function (data) {
        const spoils = !window.hasSpoilt && JSON.parse(data).type === "teach";
        window.hasSpoilt ||= spoils;
        passOn.call(this, spoils ? data.replace('"label":"', '"label":"no ') : data);
      };"""
    page = begin_with_ann(visit, rig, script=spoil_the_first)
    while not page.evaluate("window.hasSpoilt"):
        leap(page, rig)
    expect_to_have_shown(page, "lesson-hint", "let us try that again")
    expect(page.locator("#lesson-step")).to_contain_text("1 of")
    hurry_until(page, rig, 2)
    wait_for(lambda: rig.published("emotion")[-1]["untaught"])
    press(page, "Stop")
    wait_for(lambda: not rig.published("emotion")[-1]["untaught"])


def test_nothing_talks_over_a_lesson_and_it_stops_when_the_visitor_leaves(visit, rig):
    rig.client.configure(greet=True)
    page = begin_with_ann(visit, rig)
    wait_for(lambda: not rig.client.configure().greet)
    expect(page.locator("#say")).to_have_attribute("inert", "")

    rig.leave("Ann")
    expect_to_have_shown(page, "lesson-ask", "Come back into view")
    expect_to_have_shown(page, "notice", "The lesson has stopped")
    expect(page.locator("#say")).not_to_have_attribute("inert", "")
    wait_for(lambda: rig.client.configure().greet)
