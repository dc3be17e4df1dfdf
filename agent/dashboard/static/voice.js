// Plays the `speech` of an agent that runs with --voice.
import { $, setText } from "./dom.js";
import { hear } from "./state/link.js";
import { now, on, state } from "./state/store.js";

const JOIN_S = 0.05; // a piece that is due this close to the end of the one before follows it without a click

const sounding = new Map(); // the utterance's id for each piece
let waiting = []; // the pieces that came before the browser allowed sound
let audio = null;
let volume = null;
let lastEnd = 0;

const isAllowed = () => audio?.state === "running";
const isOn = () => isAllowed() && volume.gain.value > 0;

function receive({ id, start, rate_hz, samples }) {
  if (!samples) return;
  const integers = new Int16Array(Uint8Array.from(atob(samples), (letter) => letter.charCodeAt(0)).buffer);
  const buffer = new AudioBuffer({ length: integers.length, sampleRate: rate_hz });
  buffer.getChannelData(0).set(Float32Array.from(integers, (value) => value / 32768));
  waiting.push({ id, buffer, due: now() + start });
  playWaiting();
}

function playWaiting() {
  waiting = waiting.filter(({ buffer, due }) => due + buffer.duration > now());
  if (isAllowed()) for (const piece of waiting.splice(0)) play(piece);
}

/** A piece that is overdue is joined part of the way through, so that it stays in step with the lips. */
function play({ id, buffer, due }) {
  const wanted = audio.currentTime + due - now();
  const begins = Math.abs(wanted - lastEnd) < JOIN_S ? lastEnd : wanted;
  const missed = Math.max(0, audio.currentTime - begins);
  lastEnd = begins + buffer.duration;
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(volume);
  source.onended = () => sounding.delete(source);
  source.start(begins + missed, missed);
  sounding.set(source, id);
}

function cancel(cancelled) {
  waiting = waiting.filter(({ id }) => id !== cancelled);
  for (const [source, id] of sounding) if (id === cancelled) source.stop();
}

function draw() {
  if (state.status?.voice && !audio) {
    audio = Object.assign(new AudioContext(), { onstatechange: draw });
    volume = new GainNode(audio);
    volume.connect(audio.destination);
  }
  playWaiting();
  $("sound").hidden = !state.status?.voice;
  $("sound").classList.toggle("on", isOn());
  setText($("sound"), isOn() ? "Mute" : "Turn the sound on");
}

$("sound").onclick = () => {
  volume.gain.value = isOn() ? 0 : 1;
  draw();
};

// A browser lets a page make sound only once it has been touched.
for (const type of ["click", "keyup"]) addEventListener(type, () => audio?.resume());

hear("speech", receive);
hear("animation", ({ cause }) => cause.type === "cancel" && cancel(cause.id));
on(["status"], draw);
