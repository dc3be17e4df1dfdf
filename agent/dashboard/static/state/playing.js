// What the agent is saying, how far it has come, and which gesture is selected.
import { hear, isLive, send } from "./link.js";
import { now, on, set, state } from "./store.js";

const TICK_MS = 30;
const LEAD_S = 0.4; // a gesture becomes the current one this long before its stroke
const IDLE_MS = 120_000; // narration that a visitor interrupted goes on after this long without a touch
const NEVER = Infinity;
const MAX_WORDS = 2000; // of a streamed utterance that are kept on show

let ticking;
let idle = null;

/** The gesture whose reasons are shown: the selected one, or else the one that is under way. */
export function inFocus() {
  if (state.comparing) return state.comparison[state.selected ?? 0]?.cause;
  return state.playing?.gestures[focusIndex()];
}

export function focusIndex() {
  return state.selected ?? Math.max(0, state.progress.gesture);
}

/** Send an utterance or a request, which takes the place of whatever is playing. */
export function say(message) {
  holdNarration();
  const asked = { subject: state.shown, ...message, id: `page-${crypto.randomUUID().slice(0, 8)}` };
  set({ asked, comparing: false, comparison: [], selected: null });
  send(asked);
}

export function stop() {
  holdNarration();
  send({ type: "stop" });
}

/** Whether what is on the stage has a stance that this page's user chose. */
export function isStanceChosen() {
  const { asked, comparing, playing } = state;
  return Boolean(asked?.stance) && (comparing || asked.id === playing?.id);
}

export function compare(request, speakers) {
  holdNarration();
  set({ comparing: true, selected: state.comparing ? state.selected : Math.max(0, speakers.indexOf(request.speaker)) });
  set({ asked: request });
  send({ type: "compare", request: { subject: state.shown, ...request }, speakers });
}

/** Show this gesture's reasons until the user asks for something else. */
export function select(index) {
  holdNarration();
  set({ selected: index, panel: "gestures" });
}

export function setNarration(narration) {
  if (narration) set({ selected: state.comparing ? state.selected : null });
  send({ type: "configure", narration });
  releaseNarration();
}

/** Pause the narration for as long as someone is using the page. The server resumes it if the page closes. */
export function holdNarration() {
  if (state.status?.narration) send({ type: "pause", setting: "narration", wanted: true });
  else if (idle === null) return;
  clearTimeout(idle);
  idle = setTimeout(() => (state.lesson ? holdNarration() : releaseNarration()), IDLE_MS);
}

function releaseNarration() {
  if (idle !== null) send({ type: "pause", setting: "narration", wanted: false });
  clearTimeout(idle);
  idle = null;
}

for (const type of ["pointermove", "keydown"]) addEventListener(type, () => idle !== null && holdNarration());

function begin(cause) {
  const before = state.playing?.more && state.playing.id === cause.id ? state.playing : null;
  const { words, gestures } = before && before.words.length < MAX_WORDS ? before : { words: [], gestures: [] };
  const added = cause.words?.length || cause.gestures?.length === 0 ? timedWords(cause) : [phrase(cause)];
  const newGestures = (cause.gestures ?? [cause]).map((gesture) => ({
    ...gesture,
    word: words.length + (gesture.word ?? 0),
    due: now() + (cause.gestures ? (gesture.timing?.stroke_start ?? 0) - LEAD_S : 0),
  }));
  const { id, more, speaker, stance } = cause;
  set({
    isSpeaking: cause.type === "performance", // a lone gesture gets no `finished`
    playing: { id, more, speaker, stance, words: [...words, ...added], gestures: [...gestures, ...newGestures] },
    selected: state.comparing || words.length ? state.selected : null,
  });
}

/** A lone gesture's text has no word times, so it stands as one word. A text of nothing but tags has no word at all. */
function phrase({ type, text, referent }) {
  return { word: (type === "gesture" && (text || referent?.name)) || "…", start: 0, end: 0 };
}

/** `words` holds only what is said, as it is written: no tags, markup or reasoning. */
function timedWords({ words }) {
  return words.map(({ word, start, end }) => ({ word, start: now() + start, end: now() + end }));
}

/** What was still to come stays on show, with its reasons, but its time never comes. */
function cancel(id) {
  const { words = [], gestures = [] } = state.playing ?? {};
  const isWhole = id === state.playing?.id;
  for (const word of words) if (isWhole && word.start > now()) word.start = NEVER;
  for (const gesture of gestures) if ((isWhole || id === gesture.id) && gesture.due > now()) gesture.due = NEVER;
}

function advance() {
  clearTimeout(ticking);
  const { words = [], gestures = [] } = state.playing ?? {};
  const word = words.findLastIndex(({ start }) => start <= now());
  const saying = now() < words[word]?.end;
  const gesture = gestures.findLastIndex(({ due }) => due <= now());
  const { progress } = state;
  if (word !== progress.word || saying !== progress.saying || gesture !== progress.gesture) {
    set({ progress: { word, saying, gesture } });
  }
  const times = [words[word + 1]?.start, ...gestures.slice(gesture + 1).map(({ due }) => due)];
  if (saying || times.some(Number.isFinite)) ticking = setTimeout(advance, TICK_MS);
}

function clear() {
  set({ playing: null, isSpeaking: false, asked: null, comparing: false, comparison: [], selected: null, landmark: 0 });
  advance();
}

hear("animation", ({ cause }) => {
  if (cause.type === "cancel") cancel(cause.id);
  else begin(cause);
  advance();
});

hear("finished", ({ id }) => id === state.playing?.id && set({ isSpeaking: false }));

hear("attend", (message) => set({ attention: message.state }));

hear("welcome", ({ attention }) => set({ attention: attention?.state ?? "idle" }));

hear("comparison", ({ animations }) => state.comparing && set({ comparison: animations }));

hear("error", ({ about }) => about === "compare" && set({ comparing: false, comparison: [], selected: null }));

hear("configure", ({ narration }) => {
  if (typeof state.status?.narration === "boolean") set({ status: { ...state.status, narration } });
});

hear("afresh", () => {
  clear();
  releaseNarration();
});

on(["link"], () => isLive() || clear());
