// Plays the `speech` of an agent that runs with --voice.
import { $, setText } from "./dom.js";
import { hear } from "./state/link.js";
import { on, state } from "./state/store.js";

const JOIN_S = 0.05; // a piece that is due this close to the end of the one before follows it without a click

const sounding = new Map(); // the utterance's id for each piece
let audio = null;
let muted = false;
let lastEnd = 0;

function play({ id, start, rate_hz, samples }) {
  if (muted || audio?.state !== "running" || !samples) return;
  const integers = new Int16Array(Uint8Array.from(atob(samples), (letter) => letter.charCodeAt(0)).buffer);
  const buffer = new AudioBuffer({ length: integers.length, sampleRate: rate_hz });
  buffer.copyToChannel(
    Float32Array.from(integers, (value) => value / 32768),
    0,
  );
  const piece = new AudioBufferSourceNode(audio, { buffer });
  const due = audio.currentTime + Math.max(0, start);
  const begins = Math.abs(due - lastEnd) < JOIN_S ? lastEnd : due;
  lastEnd = begins + buffer.duration;
  piece.connect(audio.destination);
  piece.onended = () => sounding.delete(piece);
  piece.start(begins);
  sounding.set(piece, id);
}

function stop(isMeant) {
  for (const [piece, id] of sounding) if (isMeant(id)) piece.stop();
}

const isOn = () => !muted && audio?.state === "running";

function draw() {
  if (state.status?.voice && !audio) audio = Object.assign(new AudioContext(), { onstatechange: draw });
  $("sound").hidden = !state.status?.voice;
  setText($("sound"), isOn() ? "Mute" : "Turn the sound on");
}

$("sound").onclick = () => {
  muted = isOn();
  stop(() => muted);
  draw();
};

// A browser lets a page make sound only once it has been touched.
for (const type of ["click", "keyup"]) addEventListener(type, () => audio?.resume());

hear("speech", play);
hear("animation", ({ cause }) => cause.type === "cancel" && stop((id) => id === cause.id));
on(["status"], draw);
