"""Ways to use the page, and to see what is on it."""

import io

import numpy as np
from PIL import Image

from tests.dashboard.rig import wait_for

# Notes every text that an element with an id has had, since a busy machine may look too late to see a brief one.
NOTE_TEXTS = """
window.texts = {};
new MutationObserver((changes) => {
  for (const { target, addedNodes: [node] } of changes) if (node?.data) (texts[target.id] ??= []).push(node.data);
}).observe(document, { subtree: true, childList: true });"""


def expect_to_have_shown(page, id, text):
    wait_for(lambda: any(text in shown for shown in page.evaluate("id => texts[id] ?? []", id)))


def press(page, name):
    page.bring_to_front()  # a click in another tab waits seconds for that tab's next frame
    page.get_by_role("button", name=name, exact=True).click()


def open_gestures(page):
    page.bring_to_front()
    page.locator("#show-gestures").click()


def choose(page, **controls):
    for name, value in controls.items():
        page.locator(f"select[name={name}]").select_option(value)


def type_and_send(page, text):
    page.locator("#text").fill(text)
    page.locator("#text").press("Enter")


def stored(page, path):
    """A part of the page's state, such as `person.emotions`."""
    return page.evaluate(f"import('/static/state/store.js').then(({{ state }}) => state.{path})")


def lit_landmark(page):
    return page.locator("#landmarks [aria-pressed=true]")


def picture(page, selector):
    return np.asarray(Image.open(io.BytesIO(page.locator(selector).screenshot())).convert("RGB"), int)


def pixels(page, selector, colour, at_least=1, tolerance=12):
    """The (x, y) of the pixels of about this colour, once there are enough of them."""

    def look():
        found = np.argwhere(np.abs(picture(page, selector) - colour).max(-1) < tolerance)[:, ::-1]
        return [found] if len(found) >= at_least else None

    return wait_for(look)[0]


def percentages(page):
    """The bars of "How it reads you", by class."""
    rows = page.locator("#probabilities .bar").evaluate_all("bars => bars.map(bar => bar.innerText.split(/\\s+/))")
    return {name: share for _, name, share in rows}
