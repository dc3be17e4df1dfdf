"""The page's "Teach it me", in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.looking import let_a_minute_pass, press, stored, type_and_send
from tests.dashboard.rig import wait_for


def lessons_and_tests(rig):
    return [message["type"] for message in rig.heard if message["type"] in ("taught", "reset") and message["subject"]]


def hurry_through(page, rig):
    """In leaps that are shorter than any example, each once the page and the agent have dealt with the one before."""
    steps = stored(page, "lesson.steps")
    sends = [(step["part"], step["phase"]) in (("teach", "act"), ("check", "ready")) for step in steps]
    while (index := stored(page, "lesson.index")) < len(steps):
        wait_for(lambda: len(lessons_and_tests(rig)) >= sum(sends[:index]))
        until = rig.t + 5
        rig.skip(5)
        wait_for(lambda until=until: stored(page, "person.emotions.at(-1)?.t ?? 0") > until - 0.2)


def test_teaching_needs_a_real_person(visit, rig):
    rig.people = {"synthetic": {}}
    page = visit()
    expect(page.locator("#name")).to_have_text("A synthetic performer")
    press(page, "Teach it me")
    expect(page.locator("#notice")).to_contain_text("Use my camera")


@pytest.mark.parametrize(("right", "finding"), [("probabilities", "it helped"), ("untaught", "it did worse")])
def test_a_lesson_teaches_each_class_and_reports_only_what_later_motion_shows(visit, rig, right, finding):
    rig.people = {"Ann": {}}
    page = visit()
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    classes = list(stored(page, "status.classes"))

    def rigged(message):
        """In the test, one of the two readings is always right, and the other always gives the first class."""
        tests = len(rig.published("reset", subject="Ann"))
        if message["type"] == "emotion" and tests and message["untaught"]:
            for field in ("probabilities", "untaught"):
                best = classes[tests - 1 if field == right else 0]
                message[field] = {name: float(name == best) for name in classes}
        return message

    rig.edit = rigged
    press(page, "Teach it me")
    expect(page.locator("#lesson-ask")).to_have_text(f"Get ready to be {classes[0]}")
    expect(page.locator("#lesson-count")).to_have_text(re.compile("[123]"))
    hurry_through(page, rig)
    expect(page.locator("#lesson-ask")).to_have_text(f"In this test, {finding}")
    counts = (len(classes), 1) if right == "probabilities" else (1, len(classes))
    expect(page.locator("#lesson-hint")).to_contain_text(re.compile(r"got {} of .* and {} without".format(*counts)))
    assert lessons_and_tests(rig) == ["taught"] * len(classes) + ["reset"] * len(classes)  # no test is taught
    assert all(seconds > 5 for seconds in rig.published("taught")[-1]["seconds"].values())

    type_and_send(page, "Thank you.")
    expect(page.locator("#lesson")).to_be_hidden()
    expect(page.locator("#words")).to_be_visible()


def test_nothing_talks_over_a_lesson_and_it_stops_when_the_visitor_leaves(visit, rig):
    rig.client.configure(greet=True)
    rig.people = {"Ann": {}}
    page = visit()
    expect(page.locator("#name")).to_have_text("Ann")
    press(page, "Teach it me")
    wait_for(lambda: not rig.client.configure().greet)
    expect(page.locator("#say")).to_have_attribute("inert", "")

    rig.people = {}
    expect(page.locator("#lesson-ask")).to_have_text("Come back into view")
    let_a_minute_pass(page)
    expect(page.locator("#notice")).to_contain_text("The lesson has stopped")
    expect(page.locator("#say")).not_to_have_attribute("inert", "")
    wait_for(lambda: rig.client.configure().greet)
