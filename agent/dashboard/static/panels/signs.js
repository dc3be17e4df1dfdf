// What is plain to see within a second: the person's cues, how much they move, their smile, and where they face.
import { $, element, percent, setText } from "../dom.js";
import { hear } from "../state/link.js";
import { isTracked } from "../state/people.js";
import { on, state } from "../state/store.js";

const CUE_MS = 3000;
const MAX_CUES = 3;
const CUES = {
  arrived: "Arrived",
  left: "Left",
  wave: "Waved",
  hand_raised: "Raised a hand",
  nod: "Nodded",
  shake: "Shook the head",
  smile: "Smiled",
};

/** A measure that the tracker cannot give is left out. */
function meter(id, share) {
  const isKnown = typeof share === "number";
  $(id).style.visibility = isKnown ? "" : "hidden";
  $(id).style.setProperty("--share", percent(share ?? 0));
  setText($(id).lastElementChild, isKnown ? percent(share) : "");
}

on(["person", "link"], ({ person }) => {
  const { energy, smile, facing } = isTracked() ? person.emotions.at(-1) : {};
  meter("energy", energy);
  meter("smile", smile);
  setText($("facing"), typeof facing !== "boolean" ? "" : facing ? "Facing it" : "Turned away");
});

hear("cue", ({ subject, name }) => {
  if (subject !== state.shown) return;
  const chip = element("p", "pill", CUES[name] ?? name);
  chip.dataset.subject = subject;
  for (const earlier of [...$("cues").children]) if (earlier.textContent === chip.textContent) earlier.remove();
  $("cues").append(chip);
  if ($("cues").children.length > MAX_CUES) $("cues").firstChild.remove();
  setTimeout(() => chip.remove(), CUE_MS);
});

on(["shown"], ({ shown }) => {
  for (const chip of [...$("cues").children]) if (shown && chip.dataset.subject !== shown) chip.remove();
});
