// What to describe, and how. Every change is said at once.
import { $, button, setOptions } from "../dom.js";
import { hear } from "../state/link.js";
import { compare, inFocus, say } from "../state/playing.js";
import { on, set, state } from "../state/store.js";

const MAX_COMPARED = 6;

const form = $("controls");
const landmarks = () => state.welcome?.landmarks ?? [];

/** The speaker and stance that the page's requests and utterances ask for. */
export function manner() {
  const { speaker, stance } = form.elements;
  return { speaker: speaker.value || null, stance: stance.value || null };
}

/** The live agent takes up what was being compared, so that the stage, the buttons and the reasons agree. */
export function leaveComparison() {
  if (state.comparing) say(request());
}

function request() {
  const { speaker, stance, technique, ...discourse } = Object.fromEntries(new FormData(form));
  const evidence = technique ? { gesture: true, technique } : null;
  return { ...landmarks()[state.landmark], type: "request", ...manner(), discourse, evidence };
}

function compareSpeakers() {
  const { speakers } = state.status;
  const first = MAX_COMPARED * Math.floor(Math.max(0, speakers.indexOf(manner().speaker)) / MAX_COMPARED);
  compare(request(), speakers.slice(first, first + MAX_COMPARED));
}

function perform() {
  if (state.comparing) compareSpeakers();
  else say(request());
}

/** The landmark that a gesture is about, or -1. Of "a roof" and "a flat roof", the longer phrase wins. */
function landmarkOf(gesture) {
  const words = state.comparing ? [{ word: gesture?.text }] : (state.playing?.words ?? []);
  const said = words.map(({ word }) => word).join(" ");
  const named = landmarks().filter(({ text }) => said.includes(text));
  return landmarks().indexOf(named.sort((a, b) => b.text.length - a.text.length)[0]);
}

// A typed sentence is said again in the new manner. The other controls apply only to landmarks.
form.onchange = form.onsubmit = (event) => {
  event.preventDefault();
  const appliesToText = event.target === form || event.target.name in manner();
  if (appliesToText && state.asked?.type === "utterance")
    say({ type: "utterance", text: state.asked.text, ...manner() });
  else perform();
};
$("compare").onclick = () => (state.comparing ? leaveComparison() : compareSpeakers());
addEventListener("keydown", ({ key }) => key === "Escape" && leaveComparison());
hear("afresh", () => form.reset());

on(["welcome"], () => {
  const names = landmarks().map(({ referent }) => referent.name);
  const chips = landmarks().map(({ text }, landmark) => {
    const isShared = names.filter((name) => name === names[landmark]).length > 1;
    const choose = () => {
      set({ landmark });
      perform();
    };
    return button("", choose, isShared ? text.replace(/^an? /, "") : names[landmark]);
  });
  $("landmarks").replaceChildren(...chips);
});

on(["status"], ({ status }) => {
  const options = (names, first) => (status ? [["", first], ...names.map((name) => [name, name])] : []);
  setOptions(form.elements.speaker, options(status?.speakers, "its own"));
  setOptions(form.elements.stance, options(status?.stances, "as sensed"));
});

// The lit button is read from what is on the stage, whoever asked for it, and the controls then vary that.
on(["welcome", "playing", "comparing", "comparison"], () => {
  const shown = landmarkOf(inFocus());
  if (shown >= 0 && !state.comparing) set({ landmark: shown });
  for (const [i, chip] of [...$("landmarks").children].entries()) chip.ariaPressed = i === shown;
  $("compare").ariaPressed = state.comparing;
});

on(["panel"], ({ panel }) => panel !== "gestures" && leaveComparison());

// Someone who clicks a marked word wants its reasons, which need the room.
on(["panel", "selected"], ({ panel, selected, comparing }) => {
  if (panel !== "gestures") $("choices").open = true;
  else if (selected !== null && !comparing) $("choices").open = false;
});
