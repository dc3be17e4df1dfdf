// The live agent's booth, or a booth for each speaker that is compared.
import { $, button, element, percent } from "../dom.js";
import { describe } from "../panels/wording.js";
import { hear, send } from "../state/link.js";
import { focusIndex } from "../state/playing.js";
import { notify, now, on, set, state } from "../state/store.js";
import { Booth } from "./booth.js";
import { CALM, Renderer } from "./renderer.js";

const HOLD_S = 2; // compared speakers hold their strokes' ends together
const REST_S = 1.3; // and then rest, before they start again

export const renderer = new Renderer();
const spares = [];
let live = null;
let repeating;

/** Put on a VRM, with the fitting that the server made for it. */
export async function wear(bytes, fitting) {
  const { loadAvatar } = await import("./avatar.js");
  live.player.wear(await loadAvatar(bytes, state.welcome.rig, fitting));
  set({ avatar: fitting });
}

function show(booths) {
  renderer.booths = booths;
  renderer.redraw();
  $("booths").replaceChildren(...booths.map(({ node }) => node));
}

const hasModel = (gesture) => Boolean(gesture?.referent?.shape || gesture?.referent?.extents);

function compare(animations) {
  const strokeEnd = ({ cause }) => cause.timing?.stroke_end ?? 0;
  const holdEnd = Math.max(...animations.map(strokeEnd)) + HOLD_S;
  const booths = animations.map((animation, i) => {
    spares[i] ??= new Booth(state.welcome);
    const booth = spares[i];
    booth.player.clear();
    booth.centre();
    booth.makeRoomFor([animation.cause]);
    booth.play(animation, now());
    booth.describe(hasModel(animation.cause) ? animation.cause : null, now());
    booth.pause = { at: strokeEnd(animation), until: CALM.matches ? Infinity : holdEnd };
    booth.node.replaceChildren(speakerButton(animation, i));
    return booth;
  });
  const again = () => {
    for (const booth of booths) booth.started = now();
  };
  if (!CALM.matches) repeating = setInterval(again, 1000 * (holdEnd + REST_S));
  show(booths);
}

function speakerButton({ cause, probability, likeliest }, index) {
  const habit = `${likeliest ? "its first choice" : "an alternative"}, ${percent(probability)}`;
  const lines = [element("b", "", cause.speaker), element("span", "", describe(cause)), element("span", "", habit)];
  return button("speaker", () => set({ selected: index }), ...lines);
}

on(["welcome", "comparison"], ({ welcome, comparison }) => {
  if (!welcome) return;
  live ??= new Booth(welcome);
  clearInterval(repeating);
  document.body.classList.toggle("comparing", comparison.length > 0);
  if (comparison.length) compare(comparison);
  else if (renderer.booths[0] !== live) show([live]);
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
  live?.describe(hasModel(latest) ? latest : null, now());
  if (!soFar.some(hasModel)) live?.centre(); // between two models of one sentence, the camera holds still
  renderer.redraw();
});

on(["playing"], ({ playing }) => {
  live?.makeRoomFor(playing?.gestures ?? []);
  if (!playing) live?.player.clear();
});

on(["avatar", "welcome"], ({ avatar, welcome }) => {
  if (welcome) send({ type: "wear", body: avatar?.body ?? null });
  $("undress").hidden = !avatar;
  renderer.redraw();
});

$("undress").onclick = () => {
  live.player.wear(null);
  set({ avatar: null });
};

hear("animation", (animation) => {
  live.play(animation, now());
  renderer.redraw();
});

hear("motion", (motion) => {
  live.player.extend(motion);
  renderer.redraw();
});
