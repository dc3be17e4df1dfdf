// What the whole page adds to the live agent: models of what it describes, and a booth for each compared speaker.
import { $, button, element, percent } from "../dom.js";
import { describe } from "../panels/wording.js";
import { focusIndex } from "../state/playing.js";
import { notify, now, on, set, state } from "../state/store.js";
import { Booth } from "./booth.js";
import { live, renderer, show, wear } from "./live.js";
import { CALM } from "./renderer.js";

const HOLD_S = 2; // compared speakers hold their strokes' ends together
const REST_S = 1.3; // and then rest, before they start again

const spares = [];
let repeating;

const hasModel = (gesture) => Boolean(gesture?.referent?.shape || gesture?.referent?.extents);

function compare(animations) {
  const strokeEnd = ({ cause }) => cause.timing?.stroke_end ?? 0;
  const holdEnd = Math.max(...animations.map(strokeEnd)) + HOLD_S;
  const booths = animations.map((animation, i) => {
    spares[i] ??= new Booth(state.welcome.rig);
    const booth = spares[i];
    booth.player.clear();
    booth.player.add(animation);
    booth.centre();
    booth.makeRoomFor([animation.cause]);
    booth.describe(hasModel(animation.cause) ? animation.cause : null);
    booth.pause = { at: strokeEnd(animation), until: CALM.matches ? Infinity : holdEnd };
    booth.node.replaceChildren(booth.view, speakerButton(animation, i));
    return booth;
  });
  const start = () => {
    for (const booth of booths) booth.clockOffset = -now();
  };
  start();
  if (!CALM.matches) repeating = setInterval(start, 1000 * (holdEnd + REST_S));
  show(booths);
}

function speakerButton({ cause, probability, likeliest }, index) {
  const habit = `${likeliest ? "its first choice" : "an alternative"}, ${percent(probability)}`;
  const lines = [element("b", "", cause.speaker), element("span", "", describe(cause)), element("span", "", habit)];
  return button("speaker", () => set({ selected: index }), ...lines);
}

on(["comparison"], ({ comparison }) => {
  clearInterval(repeating);
  document.body.classList.toggle("comparing", comparison.length > 0);
  const hadFocus = $("booths").contains(document.activeElement);
  if (comparison.length) compare(comparison);
  else if (live) show([live]);
  if (hadFocus) $("compare").focus();
});

on(["selected", "comparison"], ({ selected }) => {
  for (const [i, node] of document.querySelectorAll(".speaker").entries()) node.ariaPressed = i === selected;
});

on(["comparing"], ({ comparing, avatar }) => {
  if (comparing && avatar) notify("Speakers are compared on the built-in figure. Your avatar returns afterwards.");
});

// The model is that of the gesture in focus, and stays through the beats that follow it.
on(["playing", "progress", "selected", "comparing"], ({ playing, comparing }) => {
  if (comparing) return;
  const soFar = playing?.gestures.slice(0, focusIndex() + 1) ?? [];
  const latest = soFar.findLast(({ kind }) => kind !== "beat");
  live?.describe(hasModel(latest) ? latest : null);
  if (!soFar.some(hasModel)) live?.centre(); // between two models of one sentence, the camera holds still
  renderer.redraw();
});

on(["playing"], ({ playing }) => {
  live?.makeRoomFor(playing?.gestures ?? []);
  if (!playing) live?.player.eraseLines();
});

on(["avatar", "isWholeBody"], ({ avatar, isWholeBody }) => {
  $("undress").hidden = !avatar;
  $("stage").classList.toggle("whole", isWholeBody);
  $("framing").textContent = isWholeBody ? "Close up" : "Whole body";
  renderer.redraw();
});

$("framing").onclick = () => set({ isWholeBody: !state.isWholeBody });
$("undress").onclick = () => {
  $("framing").focus();
  notify("");
  wear(null);
};
