"""What the agent says and does on the page, in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from agent.messages.gestures import Cancelled
from agent.messages.utterances import Speech
from tests.dashboard.looking import choose, lit_landmark, open_gestures, pixels, press, stored, type_and_send
from tests.dashboard.rig import wait_for

SMALL = (820, 520)
TRACE, PURPLE, SUIT = (0xFF, 0xC2, 0x4D), (170, 55, 180), (40, 80, 150)
# The stage is laid out as ever, but no pixel is drawn, which is what takes the time.
WITHOUT_PIXELS = "Object.assign(WebGL2RenderingContext.prototype, { drawElements() {}, drawArrays() {} });"


def on_stage(page, question):
    """`question` is JavaScript about the live `booth`, with three.js as `three`."""
    modules = "[import('/static/stage/live.js'), import('/static/vendor/three.js')]"
    return page.evaluate(f"Promise.all({modules}).then(([{{ renderer: {{ booths: [booth] }} }}, three]) => {question})")


def is_below(page, lower, upper):
    """Whether the first element of one kind lies wholly below the first of another, and so covers none of it."""
    lower, upper = (page.locator(selector).first.bounding_box() for selector in (lower, upper))
    return lower["y"] >= upper["y"] + upper["height"] - 1


def test_typed_words_are_lit_in_turn_and_a_mark_gives_its_reasons(visit, rig):
    page = visit()
    page.evaluate(
        """() => {
          window.lit = [];
          const note = () => lit.push(document.querySelectorAll(".word.said").length);
          new MutationObserver(note).observe(words, { subtree: true, attributes: true });
        }"""
    )
    type_and_send(page, "[wave] Hello, friend! See the “round window”.")
    expect(page.locator(".word.said")).to_have_count(6)
    lit = page.evaluate("lit")
    assert (lit[0] < 6, lit) == (True, sorted(lit))
    [performance] = rig.published("performance")
    spoken = page.locator(".word").evaluate_all("words => words.map(word => word.firstChild.textContent)")
    assert spoken == ["Hello,", "friend!", "See", "the", "“round", "window”."]
    marked = page.locator(".word").evaluate_all("words => words.flatMap((word, i) => word.onclick ? [i] : [])")
    assert marked == [gesture["word"] for gesture in performance["gestures"]]

    for i, gesture in enumerate(performance["gestures"]):
        page.locator("button.word").nth(i).click()
        expect(page.locator("#why")).to_contain_text(gesture["why"]["reason"], ignore_case=True)


def test_the_samples_show_every_kind_of_gesture(visit, rig):
    page = visit()
    samples = page.locator("#samples button").all()
    for sample in samples:
        sample.click()
    wait_for(lambda: len(rig.published("performance")) == len(samples))
    kinds = {gesture["kind"] for performance in rig.published("performance") for gesture in performance["gestures"]}
    assert kinds == {"iconic", "deictic", "beat", "metaphoric", "emblem"}


def test_odd_texts_keep_a_mark_for_every_gesture_and_a_streamed_one_grows(visit, rig):
    page = visit()
    for text in ("[wave]", "[wave] [point left] [shrug] Hi", "你好 🙂 — 3.5%, isn't it?"):
        rig.heard.clear()
        type_and_send(page, text)
        [performance] = wait_for(lambda: rig.published("performance"))
        wait_for(lambda id=performance["id"]: stored(page, "playing?.id") == id)
        expect(page.locator(".word.said").first).to_be_visible()
        expect(page.locator(".mark")).to_have_count(len(performance["gestures"]))

    rig.client.say("First this. ", id="s", more=True)
    rig.client.say("Then that.", id="s")
    expect(page.locator("#words")).to_contain_text(re.compile("First.*that"))


def test_choosing_a_gesture_pauses_the_narration_until_it_is_resumed(visit, rig):
    page = visit()
    press(page, "Resume the narration")
    page.locator("button.word").first.click()
    expect(page.locator("#narration")).to_have_text("Resume the narration")
    reasons = page.locator("#why").inner_text()
    rig.heard.clear()
    wait_for(lambda: len(rig.published("status")) > 2)
    assert {status["narration"] for status in rig.published("status")} == {False}
    assert page.locator("#why").inner_text() == reasons
    expect(page.locator("button.word[aria-pressed=true]")).to_have_count(1)

    press(page, "Next visitor")
    expect(page.locator("#narration")).to_have_text("Pause the narration")
    press(page, "Pause the narration")
    wait_for(lambda: rig.published("status")[-1]["narration"] is False)


def test_speech_keeps_its_time_even_while_muted_and_stops_on_cancel(visit, rig):
    rig.edit = lambda message: message | {"voice": True} if message["type"] == "status" else message
    listen = """
      window.sounds = [];
      const { start, stop } = AudioBufferSourceNode.prototype;
      AudioBufferSourceNode.prototype.start = function (when, offset) {
        const { duration } = this.buffer;
        sounds.push([when - this.context.currentTime, duration, this.buffer.getChannelData(0)[0]]);
        start.call(this, when, offset);
      };
      AudioBufferSourceNode.prototype.stop = function () { sounds.push("stopped"); stop.call(this); };"""
    page = visit(script=listen)
    page.locator("h1").click()
    press(page, "Mute")
    rig.inject(Speech(id="u", start=5000, rate_hz=16_000, samples=np.full(8000, -16384, "<i2").tobytes()))
    rig.inject(Cancelled(id="u"))
    wait_for(lambda: page.evaluate("sounds.length") > 1)
    assert page.evaluate("sounds") == [pytest.approx([5000, 0.5, -0.5], rel=0.02), "stopped"]


def test_each_roof_has_its_own_button_and_every_page_follows(visit, rig):
    page, other = visit(), visit()
    for tab in (page, other):
        open_gestures(tab)
    for tab, name, shape in ((page, "flat roof", "flat"), (other, "pointed roof", "pointed")):
        press(tab, name)
        for watcher in (page, other):
            expect(lit_landmark(watcher)).to_have_text(name)
        press(page, "Again")
        assert wait_for(lambda: rig.published("gesture")[1:])[0]["referent"]["shape"] == shape
        rig.heard.clear()


def test_compared_speakers_differ_and_afterwards_stage_button_and_reasons_agree(visit, rig):
    page = visit(size=(844, 390))
    open_gestures(page)
    press(page, "window")
    press(page, "Compare speakers")
    for name in ("tower", "town hall"):
        press(page, name)
        expect(page.locator("#why h3")).to_contain_text(name)
        expect(lit_landmark(page)).to_have_text(name)
        forms = page.locator(".speaker span:first-of-type").all_inner_texts()
        assert (len(forms), len(set(forms)) >= 5) == (6, True), forms
    assert len(rig.published("gesture")) == 1  # the others were previews
    assert is_below(page, ".speaker", ".booth .view")

    page.locator(".speaker").nth(2).click()
    expect(page.locator("#why")).to_contain_text(f"The speaker is “{page.locator('.speaker b').nth(2).inner_text()}”")
    page.keyboard.press("Escape")
    expect(page.locator("#compare")).to_be_focused()
    for part in ("#words", ".referent", "#why h3"):
        expect(page.locator(part)).to_contain_text("town hall")
    expect(lit_landmark(page)).to_have_text("town hall")


def test_a_technique_that_cannot_show_the_thing_gets_one_notice(visit):
    page = visit()
    open_gestures(page)
    choose(page, technique="posturing")
    press(page, "school")
    expect(page.locator("#why h3")).to_contain_text("school")
    expect(page.locator(".rejection")).to_have_text([re.compile(r"^Posturing would not show this \(.+\), so it ")])


def test_on_a_tablet_the_stage_stays_in_view_while_tabbing_through_the_menus(visit):
    page = visit(size=(820, 1180))
    open_gestures(page)
    while not page.locator("#compare").evaluate("button => button === document.activeElement"):
        page.keyboard.press("Tab")
    expect(page.locator("#compare")).to_be_in_viewport()
    expect(page.locator("#stage")).to_be_in_viewport(ratio=1)


def test_on_a_phone_no_button_is_cut_off_and_neither_buttons_nor_notices_cover_the_stage(visit, rig):
    rig.edit = lambda message: message | {"voice": True} if message["type"] == "status" else message
    page = visit(size=(390, 844))
    page.evaluate("import('/static/state/store.js').then(({ set }) => set({ avatar: {}, notice: 'Wearing a.glb.' }))")
    for part in ("#sound", "#narration", "#framing", "#undress", "#open", "#reset", "#notice"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert is_below(page, "#tools", "#stage")
    assert is_below(page, "#notice", "#stage")


def test_a_round_window_is_drawn_as_a_circle(visit):
    page = visit(size=SMALL, stage=True)
    open_gestures(page)
    press(page, "window")
    choose(page, speaker="sketcher", stance="lively")
    expect(page.locator("#why")).to_contain_text("The speaker is “sketcher”, and you chose the stance lively")
    expect(page.locator("#why .chosen").nth(1)).to_contain_text("drawing")
    page.locator(".referent, #captions").evaluate_all("nodes => nodes.map(node => node.style.visibility = 'hidden')")

    def is_a_circle():
        glow = pixels(page, "#stage", TRACE, at_least=200)
        radii = np.linalg.norm(glow - (glow.min(0) + glow.max(0)) / 2, axis=1)
        return radii.std() < 0.07 * radii.mean()

    wait_for(is_a_circle)


def test_it_points_at_the_model_and_not_at_the_viewer(visit, rig):
    page = visit(size=SMALL, stage=True, script=WITHOUT_PIXELS)
    open_gestures(page)
    choose(page, technique="indexing")
    press(page, "town hall")
    expect(page.locator(".referent")).to_have_text("town hall")
    [hand] = [stroke[-1] for stroke in rig.published("gesture")[-1]["strokes"].values()]
    wrist = np.add(hand["position"], (0, 1.43, 0))

    def degrees_from_the_finger(place):
        towards = np.array(on_stage(page, f"{place}.position.toArray()")) - wrist
        return np.degrees(np.arccos(min(1, towards @ hand["fingers"] / np.linalg.norm(towards))))

    assert degrees_from_the_finger("booth.scene.children.find((part) => part.bestView)") < 5
    wait_for(lambda: degrees_from_the_finger("booth.camera") > 35)


def test_an_outstretched_hand_stays_on_a_narrow_stage(visit, rig):
    page = visit(size=(390, 700), stage=True, script=WITHOUT_PIXELS)
    type_and_send(page, "[point left] Over there.")
    [gesture, *_] = wait_for(lambda: rig.published("performance"))[0]["gestures"]
    [hand] = [stroke[-1] for stroke in gesture["strokes"].values()]
    fingertip = np.add(hand["position"], (0, 1.43, 0)) + 0.18 * np.array(hand["fingers"])
    expect(page.locator(".mark").first).to_be_visible()
    wait_for(
        lambda: 0.6 < abs(on_stage(page, f"new three.Vector3(...{fingertip.tolist()}).project(booth.camera).x")) < 1
    )


def test_a_new_choice_stops_the_gesture_before_it(visit, rig):
    page = visit()
    open_gestures(page)
    slow = rig.client.request({"shape": "round2d"}, id="slow", stroke_at=100, evidence={"gesture": True})
    expect(page.locator("#words .mark")).to_be_visible()
    choose(page, information_state="shared")
    assert wait_for(lambda: rig.published("cancel", id=slow.id))


def test_an_avatar_is_worn_even_in_compare_and_a_damaged_one_is_refused(visit, rig, shared):
    page = visit(size=SMALL, stage=True)
    whole = (shared / "data/avatar-cc0.vrm").read_bytes()
    damaged = whole[: len(whole) // 2].ljust(len(whole), b"\0")
    page.set_input_files("#file", {"name": "half.vrm", "mimeType": "model/gltf-binary", "buffer": damaged})
    expect(page.locator("#notice")).to_contain_text("Cannot use half.vrm")
    pixels(page, "#stage", SUIT, at_least=500, tolerance=20)

    open_gestures(page)
    press(page, "Compare speakers")
    expect(page.locator(".speaker")).to_have_count(6)
    page.set_input_files("#file", shared / "data/avatar-cc0.vrm")
    expect(page.locator("#notice")).to_contain_text("Wearing")
    expect(page.locator(".speaker")).to_have_count(0)
    pixels(page, "#stage", PURPLE, at_least=300)

    press(page, "Built-in figure")
    expect(page.locator("#framing")).to_be_focused()
    pixels(page, "#stage", SUIT, at_least=500, tolerance=20)


def test_the_stage_view_shows_the_agent_and_no_word(visit, rig, url):
    rig.people = {"Ann": {}}
    page = visit(url + "?view=stage", size=(400, 300), stage=True, until=None)
    rig.client.say("Go past the round window.", stance="lively")
    pixels(page, "#stage", SUIT, at_least=500, tolerance=20)
    assert page.locator("body").inner_text().strip() == ""


def test_a_typed_sentence_is_said_again_in_a_chosen_manner_and_the_reasons_say_who_chose(visit, rig):
    page = visit()
    open_gestures(page)
    type_and_send(page, "See the round window.")
    choose(page, stance="gentle")
    assert wait_for(lambda: rig.published("performance", stance="gentle"))[0]["text"] == "See the round window."
    expect(page.locator("#why")).to_contain_text("you chose the stance gentle")
    expect(page.locator("#manner")).to_contain_text(re.compile(r"gentle\s*You chose it"))
    choose(page, technique="shaping")
    expect(page.locator("#why")).to_contain_text("The technique was asked for, not chosen: shaping")
    expect(page.locator("#why")).not_to_contain_text("ASL")
    type_and_send(page, "Tap the screen.")
    expect(page.locator("#why")).to_contain_text("acts it out")
    expect(page.locator("#why")).not_to_contain_text("outline")


def test_a_text_that_is_too_long_gets_a_notice_and_a_long_one_can_be_stopped(visit, rig):
    page = visit()
    type_and_send(page, "word " * 1000)
    expect(page.locator("#notice")).to_contain_text("4999 characters")
    type_and_send(page, "word " * 800)
    expect(page.locator("#stop")).to_be_enabled()
    page.locator("#stop").click()
    expect(page.locator("#stop")).to_be_disabled()
    assert [len(performance["words"]) for performance in rig.published("performance")] == [800]
