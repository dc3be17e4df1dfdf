// Who is shown, and what is known of them.
import { hear, send } from "./link.js";
import { nobody, now, set, state } from "./store.js";

export const HISTORY_S = 30;
export const SYNTHETIC = "synthetic";

/** Show this person until the user asks for another, or they are gone for good. With null, the page picks. */
export function choose(subject) {
  set({ chosen: subject });
  sessionStorage.setItem("chosen", subject ?? ""); // for a reload of this tab
  decide();
}

/** Show a file that this page has just sent. The server's word of it comes over the socket, and may be behind. */
export function chooseFile(subject) {
  const expected = { subject, kind: "file", state: "playing", warnings: [] };
  if (!state.takes.has(subject)) set({ takes: new Map(state.takes).set(subject, expected) });
  choose(subject);
}

/** What the latest `status` says of the person who is shown. */
export function reported() {
  return state.status?.subjects.find(({ subject }) => subject === state.shown);
}

export function isTracked() {
  return state.link === "live" && state.person.emotions.at(-1)?.tracking === "ok";
}

/** The subjects that can be chosen: whoever is here, files and videos that have played, and whoever is shown. */
export function offered() {
  const played = [...state.takes.values()].filter((take) => take.kind !== "camera" && take.state !== "dismissed");
  return [...new Set([...present(), ...played.map(({ subject }) => subject), state.shown])].filter(Boolean).sort();
}

function present() {
  return [...state.here].filter((subject) => !isOver(subject));
}

function isOver(subject) {
  return (state.takes.get(subject)?.state ?? "playing") !== "playing";
}

function isGone(subject) {
  const take = state.takes.get(subject);
  if (take) return take.state === "dismissed" || (take.kind === "camera" && take.state !== "playing");
  return !state.here.has(subject) && !state.status.subjects.some((person) => person.subject === subject);
}

function decide() {
  if (!state.status) return;
  if (state.chosen && isGone(state.chosen)) return choose(null);
  const next = state.chosen ?? pick();
  if (next === state.shown) return;
  set({ shown: next, person: nobody(), skeleton: null });
  send({ type: "watch", subject: next });
}

/** A real person comes before the synthetic performer, and whoever is shown comes before a newcomer. */
function pick() {
  const { shown, status } = state;
  const real = present().filter((subject) => subject !== SYNTHETIC);
  if (real.includes(shown)) return shown;
  // Someone whose frames are unusable never arrives, and is shown for the sake of the cause.
  const troubled = status.subjects.find(({ subject, problem }) => problem && !state.takes.has(subject));
  return real[0] ?? troubled?.subject ?? present()[0] ?? null;
}

function add(message, { isNews }) {
  const { person, shown } = state;
  if ((message.frame ?? message).subject !== shown) return;
  if (message.type === "skeleton") {
    set({ skeleton: message.frame.joints });
  } else if (message.type === "strategy") {
    set({ person: { ...person, strategy: message, changedAt: isNews ? now() : null } });
  } else if (message.type === "segment") {
    set({ person: { ...person, segments: [...person.segments, message] } });
  } else {
    const restarted = message.t < person.emotions.at(-1)?.t;
    const isRecent = (t) => !restarted && t > message.t - HISTORY_S;
    const emotions = [...person.emotions.filter(({ t }) => isRecent(t)), message];
    set({ person: { ...person, emotions, segments: person.segments.filter(({ end }) => isRecent(end)) } });
  }
}

for (const type of ["emotion", "segment", "strategy", "skeleton"]) {
  hear(type, (message) => add(message, { isNews: true }));
}

hear("history", ({ subject, messages }) => {
  if (subject !== state.shown) return;
  set({ person: nobody() });
  for (const message of messages) add(message, { isNews: false });
});

hear("welcome", ({ takes }) => {
  set({ chosen: sessionStorage.getItem("chosen") || null });
  set({ takes: new Map(takes.map((take) => [take.subject, take])), shown: null, person: nobody(), skeleton: null });
});

hear("take", (take) => {
  const takes = new Map(state.takes).set(take.subject, take);
  if (take.state === "released") takes.delete(take.subject); // a tracked person has its name now
  if (take.state === "released" && take.subject === state.shown) set({ person: nobody() });
  set({ takes });
  decide();
});

hear("status", ({ subjects }) => {
  set({
    here: new Set(subjects.filter(({ here }) => here).map(({ subject }) => subject)),
  });
  decide();
});

hear("cue", ({ subject, name }) => {
  if (name === "arrived") set({ here: new Set(state.here).add(subject) });
  if (name === "left") set({ here: new Set([...state.here].filter((other) => other !== subject)) });
  decide();
});

hear("afresh", () => choose(state.capture?.subject ?? null));

hear("reset", ({ subject, conversation }) => {
  if (subject ? subject === state.shown : !conversation) set({ person: nobody(), skeleton: null });
});
