// The text box, a few things to try, and the narration's button.
import { $, button, setText } from "../dom.js";
import { hear } from "../state/link.js";
import { say, setNarration, stop } from "../state/playing.js";
import { notify, on, state } from "../state/store.js";
import { manner } from "./controls.js";

const MAX_CHARACTERS = 4096;
const SAMPLES = {
  Directions: "Go past the round window, and turn left at the tall tower.",
  Welcome: "Hello, and welcome! I am so glad that you came.",
  "No, sorry": "No, I am sorry. I really do not know.",
  Counting: "There are three steps. First we look, then we think, and finally we act.",
  Weighing: "On the one hand it is tiny, but on the other hand the prices keep rising.",
  "Your own cues": "[wave] Over here! The way out is through the [draw arch] gate.",
};

function speak(text) {
  $("text").value = text;
  say({ type: "utterance", text, ...manner() });
}

/** Says so if the text is too long, and leaves it whole for the user to shorten. */
function checkLength() {
  const { length } = [...$("text").value.trim()];
  if (length > MAX_CHARACTERS) notify(`This text has ${length} characters. Shorten it to ${MAX_CHARACTERS} or fewer.`);
  return length <= MAX_CHARACTERS;
}

$("text").oninput = checkLength;
$("say").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (text && checkLength()) speak(text);
  $("text").select(); // Enter says it again, and typing replaces it
};

for (const [name, text] of Object.entries(SAMPLES)) {
  const sample = button("", () => speak(text), name);
  sample.title = text;
  $("samples").append(sample);
}

hear("afresh", () => $("say").reset());

$("stop").onclick = stop;
on(["isSpeaking"], ({ isSpeaking }) => {
  $("stop").ariaDisabled = !isSpeaking; // a disabled button would drop the focus
});

$("narration").onclick = () => setNarration(!state.status.narration);
on(["status"], ({ status }) => {
  $("narration").hidden = typeof status?.narration !== "boolean";
  setText($("narration"), status?.narration ? "Pause the narration" : "Resume the narration");
});
