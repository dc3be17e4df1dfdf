// "Teach it me": an example of each class, which is taught, and then another of each, which is only scored.
// It runs on the person's own clock, so it waits while they are out of view.
import { hear, isLive, send } from "./link.js";
import { SYNTHETIC } from "./people.js";
import { holdNarration } from "./playing.js";
import { notify, on, set, state } from "./store.js";

const SECONDS = { teach: { ready: 2, act: 13 }, check: { ready: 2, act: 7 } };

/** Undefined once the lesson has its result. */
export function currentStep() {
  return state.lesson?.steps[state.lesson.index];
}

/** Whether the agent holds lessons of the person who is shown. */
export const isTaught = () => Boolean(state.person.emotions.at(-1)?.untaught);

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
  send({ type: "pause", setting: "greet", wanted: true });
  const lesson = { subject: state.shown, steps, scores: [], hadLessons: isTaught(), hasTaught: false };
  set({ lesson: atStep(lesson, 0) });
}

/** Half a lesson would tilt the reading to the classes that it reached, so it is dropped, unless older ones would go too. */
export function closeLesson() {
  const { lesson } = state;
  if (!lesson) return;
  if (currentStep()?.part === "teach" && lesson.hasTaught && !lesson.hadLessons) sendForget(lesson.subject);
  send({ type: "pause", setting: "greet", wanted: false });
  set({ lesson: null });
}

export function forgetLessons() {
  sendForget(state.shown);
  closeLesson();
}

function sendForget(subject) {
  send({ type: "reset", subject, keep_visit: true });
}

function atStep(lesson, index, isRetry = false) {
  return { ...lesson, index, isRetry, began: null, elapsed: 0, isAwaitingReply: false };
}

function follow(emotion) {
  const { lesson } = state;
  const step = currentStep();
  if (!step || lesson.isAwaitingReply || emotion.subject !== lesson.subject) return;
  if (emotion.tracking !== "ok" || emotion.t < lesson.began) {
    return set({ lesson: atStep(lesson, lesson.index, lesson.isRetry) });
  }
  const began = lesson.began ?? emotion.t;
  const going = { ...lesson, began, elapsed: Math.min(emotion.t - began, step.seconds) };
  set({ lesson: going.elapsed < step.seconds ? going : conclude(going, step, emotion) });
}

function conclude(lesson, { part, phase, label, seconds }, emotion) {
  const { subject, index, scores } = lesson;
  if (phase === "ready") {
    if (part === "check") send({ type: "reset", subject, keep_taught: true });
    return atStep(lesson, index + 1, lesson.isRetry);
  }
  if (part === "check") return atStep({ ...lesson, scores: [...scores, score(label, emotion)] }, index + 1);
  send({ type: "teach", subject, label, seconds });
  return { ...lesson, hasTaught: true, isAwaitingReply: true };
}

/** What the same motion was taken for, with the lessons and without them. */
function score(label, { probabilities, untaught }) {
  const best = (shares) => shares && Object.keys(shares).reduce((a, b) => (shares[b] > shares[a] ? b : a));
  return { label, taught: best(probabilities), untaught: best(untaught) };
}

hear("emotion", follow);

hear("reply", ({ reply }) => {
  const { lesson } = state;
  if (reply.type === "taught" && lesson?.isAwaitingReply) set({ lesson: atStep(lesson, lesson.index + 1) });
});

hear("error", ({ about, message }) => {
  const { lesson } = state;
  if (about !== "teach" || !lesson?.isAwaitingReply) return;
  console.warn(`The agent refused an example: ${message}`);
  set({ lesson: atStep(lesson, lesson.index - 1, true) });
});

addEventListener("pagehide", closeLesson);

hear("afresh", closeLesson);

on(["shown", "link"], ({ lesson, shown }) => {
  if (lesson && (!isLive() || shown !== lesson.subject)) closeLesson();
});

// Whoever comes next must not finish this person's lesson.
hear("cue", ({ subject, name }) => {
  if (name !== "left" || subject !== state.lesson?.subject) return;
  if (currentStep()) notify("The lesson has stopped, because nobody was in view.");
  closeLesson();
});

// The result gives way to the words of whatever the visitor has it say next.
on(["playing"], () => currentStep() || closeLesson());
