"""What the page says of the people that the agent sees, in Chromium."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from agent.messages.gestures import Features
from agent.messages.sensing import Cue, Strategy
from agent.sensor import Sensor
from agent.streams.zeromq import free_endpoint
from tests.animation.samples import make, say
from tests.dashboard.looking import (
    expect_to_have_shown,
    lit_landmark,
    open_gestures,
    percentages,
    pixels,
    press,
    stored,
    type_and_send,
)
from tests.dashboard.rig import clock, motion_file, wait_for

MARKUP = "<img src=x onerror=alert(1)>"
OUT = (("elbow", 0.5), ("wrist", 0.85))  # metres from the spine
HAND, ENDED = (0x9F, 0xE8, 0xFF), re.compile("^Ended(?! with no reading)")


def labelled(**labels):
    """An `edit` that gives these people these labels, whatever the model makes of their motion."""

    def edit(message):
        if message["type"] == "emotion" and message["tracking"] == "ok" and message["subject"] in labels:
            message["label"] = labels[message["subject"]]
        return None if message["type"] == "strategy" else message

    return edit


def shown(page):
    return stored(page, "person.emotions")


def sensed_offline(file):
    sensor = Sensor()
    for line in file["buffer"].splitlines():
        sensor.feed(line)
    return sensor.finish("user").probabilities


def test_each_file_gets_the_reading_that_a_sensor_gives_it_and_keeps_it(visit, rig):
    files = [motion_file("take1.jsonl", clock(0, 2), vigour=vigour) for vigour in (0.1, 1.0)]
    sensed = [sensed_offline(file) for file in files]
    assert sensed[0] != pytest.approx(sensed[1], abs=0.01)

    page = visit()
    page.locator("#show-reading").click()
    for number, (file, probabilities) in enumerate(zip(files, sensed, strict=True), 1):
        page.set_input_files("#file", file)
        wait_for(lambda number=number: stored(page, "shown") == ("take1", "take1 (2)")[number - 1])
        expect(page.locator("#verdict")).to_have_text(ENDED)
        wait_for(lambda: shown(page)[-1]["tracking"] == "lost")
        assert shown(page)[-1]["probabilities"] == pytest.approx(probabilities, abs=0.005), number

    reading = percentages(page)
    rig.edit = lambda message: message | {"subjects": []} if message["type"] == "status" else message
    rig.heard.clear()  # the agent forgets them in the end, as these statuses say
    wait_for(lambda: len(rig.published("status")) > 1)
    expect(page.locator("#verdict")).to_have_text(ENDED)
    assert percentages(page) == reading
    assert len(shown(page)) > 10


def test_a_short_file_shows_a_skeleton_and_a_reading_every_time(visit, shared):
    page = visit()
    for name in ("clean", "clean (2)"):
        page.set_input_files("#file", shared / "bvh/quirks/clean.bvh")
        expect(page.locator("#subject")).to_have_value(name)
        expect(page.locator("#verdict")).to_have_text(ENDED)
        pixels(page, "#skeleton", HAND, tolerance=110)


def test_a_file_that_cannot_be_read_whole_gets_its_cause(visit):
    page, moving = visit(), motion_file("cut.jsonl", clock(0, 1))
    frozen = "".join(json.dumps(json.loads(moving["buffer"].split(b"\n")[0]) | {"t": t}) + "\n" for t in clock(0, 1))
    refused = {
        "single frame": motion_file("one.jsonl", [0]),
        "nothing moves": moving | {"name": "frozen.jsonl", "buffer": frozen.encode()},
        "BVH": moving | {"name": "junk.bvh"},
        "choose a video": moving | {"name": "notes.docx"},
        "cannot decode": moving | {"name": "film.mp4"},
    }
    for cause, file in refused.items():
        page.set_input_files("#file", file)
        expect(page.locator("#notice")).to_contain_text(re.compile(f"Cannot use {file['name']}: .*{cause}"))

    drop = """texts => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of texts) dataTransfer.items.add(new File([text], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, [["cut.jsonl", moving["buffer"][:-40].decode()], ["b.bvh", ""], ["c.bvh", ""]])
    expect(page.locator("#notice")).to_contain_text("b.bvh, c.bvh not opened")
    expect(page.locator("#verdict-detail")).to_contain_text(re.compile("Warning: .*line"))


def test_a_pause_is_no_ending_and_another_tab_interrupts_nothing(visit):
    page = visit()
    page.set_input_files("#file", motion_file("pause.jsonl", clock(0, 0.5) + clock(3, 100)))
    other = visit()
    expect_to_have_shown(page, "verdict", "Paused")
    other.set_input_files("#file", motion_file("other.jsonl", clock(0, 0.5)))
    expect(other.locator("#verdict")).to_have_text(ENDED)
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    expect(page.locator("#subject")).to_have_value("pause")

    other.bring_to_front()
    other.locator("#subject").select_option("pause")
    page.set_input_files("#file", motion_file("next.jsonl", clock(0, 1)))
    expect(other.locator("#verdict")).to_contain_text("Interrupted")


def test_a_file_is_shown_even_if_the_socket_tells_of_it_late(visit, rig):
    slow_socket = """
    const listen = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage").set;
    Object.defineProperty(WebSocket.prototype, "onmessage", {
      set(hear) { listen.call(this, (event) => setTimeout(hear, 300, event)); },
    });"""
    rig.people = {"Ann": {}}
    page = visit(script=slow_socket)
    page.set_input_files("#file", motion_file("late.jsonl", clock(0, 1)))
    expect(page.locator("#verdict")).to_have_text(ENDED)


def test_the_chosen_person_is_lost_and_then_back_with_their_own_stance_and_history(visit, rig):
    rig.people, rig.edit = {"Ann": {}, "Bob": {}}, labelled(Ann="positive", Bob="subdued")
    page = visit()
    expect(page.locator("#verdict")).to_contain_text("positive")
    rig.inject(Strategy(subject="Bob", stance="gentle", reason="Bob looks subdued."))
    rig.inject(Strategy(subject="Ann", stance="lively", reason="Ann looks positive."))
    expect(page.locator("#manner.changed")).to_contain_text(re.compile(r"lively\s*Ann looks positive\."))
    since = shown(page)[-1]["t"]

    page.locator("#subject").select_option("Bob")
    assert page.locator("#stance").inner_text() != "lively"
    expect(page.locator("#manner")).to_contain_text(re.compile(r"gentle\s*Bob looks subdued\."))
    assert shown(page)[0]["t"] <= since + 0.1
    assert {emotion["subject"] for emotion in shown(page)} == {"Bob"}

    del rig.people["Bob"]
    expect(page.locator("#verdict")).to_have_text("Lost from view")
    rig.heard.clear()
    wait_for(lambda: len(rig.published("status")) > 1)
    expect(page.locator("#subject")).to_have_value("Bob")
    rig.people["Bob"] = {}
    expect(page.locator("#verdict")).to_contain_text("subdued")
    expect(page.locator("#manner")).not_to_contain_text("lost")
    rig.heard.clear()
    press(page, "Next visitor")
    wait_for(lambda: {cue["subject"] for cue in rig.published("cue", name="arrived")} == {"Ann", "Bob"})


def test_cues_and_measures_are_shown_as_they_happen_and_the_page_turns_away_from_whoever_left(visit, rig):
    measures = {"energy": 0.4, "smile": 0.9, "facing": False}
    rig.people, rig.edit = {"Ann": {}}, lambda message: message | measures if message["type"] == "emotion" else message
    page = visit()
    expect(page.locator("#signs")).to_have_text(re.compile(r"Energy\s*40%\s*Smile\s*90%\s*Turned away"))
    page.evaluate("() => { window.setTimeout = () => {} }")  # so that no cue fades
    rig.inject(Cue(subject="Bob", name="nod", t=1, start=0))
    rig.inject(Cue(subject="Ann", name="shake", t=1, start=0))
    expect(page.locator("#cues")).to_contain_text("Shook the head")
    expect(page.locator("#cues")).not_to_contain_text("Nodded")
    rig.people["Bob"] = {}
    rig.leave("Ann")
    expect(page.locator("#name")).to_have_text("Bob")
    expect(page.locator("#cues")).not_to_contain_text("Shook the head")


def test_a_files_reading_outlasts_a_reload_and_gives_its_name_up_to_a_live_person(visit, rig):
    page = visit()
    page.set_input_files("#file", motion_file("joy.jsonl", clock(0, 1)))
    expect(page.locator("#verdict")).to_have_text(ENDED)
    page.reload()
    expect(page.locator("#verdict")).to_have_text(ENDED)
    rig.people = {"joy": {}}
    expect(page.locator("#verdict")).to_have_text(re.compile("^(The .* looks|Not sure)"))
    expect(page.locator("#dismiss")).to_be_hidden()


def test_next_visitor_starts_everything_afresh_in_every_tab(visit, rig):
    rig.people = {"Ann": {}}
    page, other = visit(), visit()
    open_gestures(page)
    open_gestures(other)
    press(page, "window")
    expect(lit_landmark(other)).to_have_text("window")
    wait_for(lambda: len(shown(other)) > 5)
    before = shown(other)[-1]["t"]
    press(page, "Next visitor")
    for tab in (page, other):
        expect(tab.locator("#words")).to_be_empty()
        expect(tab.locator("#why")).to_contain_text("appear here")
        expect(lit_landmark(tab)).to_have_count(0)
        expect(tab.locator(".referent")).to_be_empty()
        wait_for(lambda tab=tab: all(emotion["t"] > before for emotion in shown(tab)))

    rig.people = {}
    page.set_input_files("#file", motion_file("long.jsonl", clock(0, 100)))
    wait_for(lambda: rig.published("cue", subject="long", name="arrived"))
    press(other, "Next visitor")
    wait_for(lambda: rig.published("cue", subject="long", name="left"))
    expect(page.locator("#visitor")).not_to_contain_text("long")


def test_without_an_agent_nothing_stale_is_shown_and_nothing_can_be_pressed(visit, rig, start_server):
    rig.people = {"Ann": {}, "Bob": {}}
    server, address = start_server()
    page = visit(address, script="window.setInterval = (look) => { window.look = look; };")
    expect(page.locator("#subject")).to_be_visible()
    expect(page.locator("#manner")).to_be_visible()

    rig.edit = lambda _: None
    wait_for(lambda: page.evaluate("look()") or "not answering" in page.locator("#waiting").text_content())
    server.kill()
    expect(page.locator("#waiting")).to_contain_text("has stopped")
    expect(page.locator("#verdict")).to_have_text("No agent")
    for hidden in ("#manner", "#subject"):
        expect(page.locator(hidden)).to_be_hidden()
    for disabled in ("#text", "#reset", "#camera", "#samples button >> nth=0", "#again"):
        expect(page.locator(disabled)).to_be_disabled()

    rig.edit = lambda message: message
    start_server(urlsplit(address).port)
    expect(page.locator("#verdict")).to_have_text(re.compile("looks|Not sure"))
    type_and_send(page, "Here again.")
    expect(page.locator("#words")).to_contain_text("Here")


def test_the_seventeenth_page_is_told_why_and_gets_the_next_free_place(visit, url):
    first = visit()
    first.evaluate(
        """() => Promise.all(Array.from({ length: 15 }, () => new Promise((resolve) => {
          new WebSocket(`ws://${location.host}/live`).onmessage = resolve;
        })))"""
    )
    page = visit(until="Too many pages")
    expect(page.locator("#waiting")).to_contain_text("16 pages are open")
    first.close()
    expect(page.locator("#link")).to_have_text("Live")


def test_before_the_agents_first_start_the_page_says_what_it_waits_for(visit, start_server):
    page = visit(start_server(publish=free_endpoint())[1], until="Starting")
    expect(page.locator("#waiting")).to_contain_text("The first start after an install")
    expect(page.locator(".booth")).to_be_attached()


def test_head_and_shoulders_are_drawn_with_what_would_help(visit, rig):
    unseen = dict.fromkeys(("hips", "left_elbow", "left_wrist", "right_elbow", "right_wrist"))
    rig.people = {"Ann": unseen}
    page = visit()
    expect(page.locator("#verdict-detail")).to_contain_text("Step back to show your arms")
    assert len(pixels(page, "#skeleton", (0xA9, 0xB6, 0xD3), at_least=1000)) < 10_000  # the head


def test_the_mirror_keeps_all_of_someone_who_walks_off_and_stretches(visit, rig):
    rig.people = {"Ann": {"right_wrist": None}}
    page = visit()
    width = page.locator("#skeleton").bounding_box()["width"]
    assert pixels(page, "#skeleton", HAND).mean(0)[0] < width / 2  # their left hand is on the left, as in a mirror
    arms = {f"{side}_{joint}": (x * out, 1.45, 0.1) for side, x in (("left", 1), ("right", -1)) for joint, out in OUT}
    rig.people = {"Ann": {"aside": 3.0, **arms}}

    def both_hands_are_at_the_edges():
        x = pixels(page, "#skeleton", HAND)[:, 0]
        return 2 < x.min() < 0.2 * width and 0.8 * width < x.max() < width - 2

    wait_for(both_hands_are_at_the_edges)


def test_a_stranger_sees_whose_reading_it_is_and_can_open_its_explanation(visit, rig):
    name = "Participant 17 of the long afternoon session"
    rig.people, rig.edit = {name: {}}, labelled(**{name: "positive"})
    page = visit()
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#verdict")).to_have_text("The movement looks positive")
    for width, height in ((390, 844), (960, 600)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("#probabilities")).to_be_hidden()
        for part in ("#name", "#verdict", "#stage", "#text", "#camera", "#reset"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator("#name").evaluate("name => name.scrollWidth <= name.clientWidth")
        page.locator("#show-reading").click()
        for explained in ("Activation is", "valence how", "A segment is", "A salient one"):
            expect(page.locator("#reading")).to_contain_text(explained)
        expect(page.locator("#verdict")).to_be_in_viewport(ratio=0.99)
        page.locator("#show-reading").click()


def test_names_and_texts_stay_text(visit, rig):
    rig.people = {MARKUP: {}}
    page = visit()
    expect(page.locator("#name")).to_have_text(MARKUP)
    open_gestures(page)
    rig.inject(make(text=MARKUP, speaker=MARKUP, technique=MARKUP, referent=Features(name=MARKUP, shape=MARKUP)))
    expect(page.locator("#why")).to_contain_text(MARKUP)
    rig.inject(say(f"Look at {MARKUP} now."))
    expect(page.locator("#words")).to_contain_text("onerror")
    assert page.locator("img").count() == 0
