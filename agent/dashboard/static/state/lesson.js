// "Teach it me": an example of each class, which is taught, and then another of each, which is only scored.
// It runs on the person's own clock, so it waits while they are out of view.
import { hear, isLive, send } from "./link.js";
import { isTracked, SYNTHETIC } from "./people.js";
import { holdNarration } from "./playing.js";
import { notify, now, on, set, state } from "./store.js";

const SECONDS = { teach: { ready: 2, act: 13 }, check: { ready: 2, act: 7 } };
const LEFT_S = 10; // someone who is out of view for this long has left, and the next person must not finish their lesson

let lastSeen = 0;

/** Undefined once the lesson has its result, or has failed. */
export function currentStep() {
  const { lesson } = state;
  return lesson?.failure ? undefined : lesson?.steps[lesson.index];
}

export function startLesson() {
  const kind = state.takes.get(state.shown)?.kind ?? "tracker";
  if (!state.shown || state.shown === SYNTHETIC || ["file", "video"].includes(kind)) {
    return notify("It has to see you first: press “Use my camera”, and stand where it can see you.");
  }
  const classes = Object.keys(state.status.classes);
  const steps = ["teach", "check"].flatMap((part) =>
    classes.flatMap((label) =>
      ["ready", "act"].map((phase) => ({ part, label, phase, seconds: SECONDS[part][phase] })),
    ),
  );
  holdNarration();
  send({ type: "hush", wanted: true });
  set({ lesson: { subject: state.shown, steps, index: 0, began: null, elapsed: 0, readings: [], scores: [] } });
}

export function closeLesson() {
  if (state.lesson) send({ type: "hush", wanted: false });
  set({ lesson: null });
}

export function forgetLesson() {
  send({ type: "reset", subject: state.lesson.subject });
  closeLesson();
}

function follow(emotion) {
  const { lesson } = state;
  const step = currentStep();
  if (!step || emotion.subject !== lesson.subject) return;
  if (emotion.tracking !== "ok" || emotion.t < lesson.began) {
    return set({ lesson: { ...lesson, began: null, elapsed: 0, readings: [] } });
  }
  const began = lesson.began ?? emotion.t;
  const going = { ...lesson, began, elapsed: emotion.t - began, readings: [...lesson.readings, emotion] };
  set({ lesson: going.elapsed < step.seconds ? going : conclude(going, step) });
}

function conclude(lesson, { part, phase, label, seconds }) {
  const { subject, readings } = lesson;
  const scores = [...lesson.scores];
  if (part === "teach" && phase === "act") send({ type: "teach", subject, label, seconds });
  if (part === "check" && phase === "ready") send({ type: "reset", subject, keep_taught: true });
  if (part === "check" && phase === "act") scores.push(score(label, readings.at(-1)));
  return { ...lesson, index: lesson.index + 1, began: null, elapsed: 0, readings: [], scores };
}

/** What the same motion was taken for, with the lessons and without them. */
function score(label, { probabilities, untaught }) {
  const best = (shares) => shares && Object.keys(shares).reduce((a, b) => (shares[b] > shares[a] ? b : a));
  return { label, taught: best(probabilities), untaught: best(untaught) };
}

hear("emotion", follow);

hear("error", ({ about, message }) => {
  if (about === "teach" && state.lesson) set({ lesson: { ...state.lesson, failure: message } });
});

hear("afresh", closeLesson);

on(["shown", "link"], ({ lesson, shown }) => {
  if (lesson && (!isLive() || shown !== lesson.subject)) closeLesson();
});

on(["status"], ({ lesson }) => {
  if (!lesson || isTracked()) lastSeen = now();
  if (now() - lastSeen < LEFT_S) return;
  if (currentStep()) notify("The lesson has stopped, because nobody was in view.");
  closeLesson();
});

// The result gives way to the words of whatever the visitor has it say next.
on(["playing"], () => currentStep() || closeLesson());
