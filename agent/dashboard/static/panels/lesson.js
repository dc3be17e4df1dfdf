// The prompts of "Teach it me", and what it measured.
import { $, element, setText } from "../dom.js";
import { closeLesson, currentStep, forgetLessons, isTaught, startLesson } from "../state/lesson.js";
import { on, state } from "../state/store.js";

const CLEAR_LEAD = 2; // tests; a lead of one comes by chance
const MOSTLY = 0.75;
const HINTS = {
  positive: "Tell some wonderful news, with your hands.",
  agitated: "Complain about something that makes you furious.",
  subdued: "Tell some sad news. Let it weigh on you.",
  neutral: "Explain how to get here, in your everyday way.",
};

function prompt({ steps, index, isRetry }) {
  const { part, phase, label } = steps[index];
  const ofPart = steps.filter((step) => step.part === part && step.phase === phase);
  const place = `${ofPart.findIndex((step) => step.label === label) + 1} of ${ofPart.length}`;
  const heading = part === "teach" ? `It learns from you: ${place}` : `A test, which it does not learn from: ${place}`;
  if (state.person.emotions.at(-1)?.tracking === "lost")
    return [heading, "Come back into view", "This step starts again when it sees you."];
  const hint = HINTS[label] ?? "Move as you would in that mood.";
  const again = isRetry ? "It saw too little of you, so let us try that again. " : "";
  return [heading, phase === "ready" ? `Get ready to be ${label}` : `Now be ${label}`, again + hint];
}

/** It claims no more than the counts show. */
function result(scores) {
  if (scores.some(({ untaught }) => !untaught)) {
    return ["The test", "Nothing was measured", "The agent holds no lessons of yours, so there is nothing to compare."];
  }
  const right = (key) => scores.filter((score) => score[key] === score.label).length;
  const [taught, untaught] = [right("taught"), right("untaught")];
  const hasHelped = taught - untaught >= CLEAR_LEAD && taught >= MOSTLY * scores.length;
  const hasHarmed = untaught - taught >= CLEAR_LEAD;
  const finding = hasHelped ? "it helped" : hasHarmed ? "it did worse" : "it made no clear difference";
  const counts = `It got ${taught} of ${scores.length} right with your lessons, and ${untaught} without them.`;
  return ["The test", `In this test, ${finding}`, `${counts} So short a test is only a hint.`];
}

function table(scores) {
  const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const judged = (guess, label) => `${guess === label ? "✓" : "✗"} ${guess ?? "–"}`;
  return [
    row("th", "You showed", "Without lessons", "With them"),
    ...scores.map(({ label, taught, untaught }) => row("td", label, judged(untaught, label), judged(taught, label))),
  ];
}

on(["lesson"], ({ lesson }) => {
  $("lesson").hidden = !lesson;
  const step = currentStep();
  for (const id of ["say", "samples", "teach"]) $(id).inert = Boolean(step);
  if (!lesson) return;
  const [heading, ask, hint] = step ? prompt(lesson) : result(lesson.scores);
  setText($("lesson-step"), heading);
  setText($("lesson-ask"), ask);
  setText($("lesson-hint"), hint);
  setText($("lesson-close"), step ? "Stop" : "Done");
  $("lesson-count").hidden = !step;
  $("lesson-forget").hidden = Boolean(step);
  $("lesson-scores").hidden = Boolean(step);
  if (!step) $("lesson-scores").replaceChildren(...table(lesson.scores));
  if (!step) return;
  setText($("lesson-count"), `${Math.ceil(step.seconds - lesson.elapsed)}`);
  $("lesson-count").classList.toggle("acting", step.phase === "act");
  $("lesson-count").style.setProperty("--share", `${100 * (1 - lesson.elapsed / step.seconds)}%`);
});

$("teach").onclick = startLesson;
$("lesson-close").onclick = closeLesson;
$("lesson-forget").onclick = forgetLessons;

// Lessons never act unannounced, however their teaching ended.
on(["person", "lesson", "link"], ({ lesson, status }) => {
  $("taught").hidden = !status || !isTaught() || Boolean(lesson);
});
$("forget").onclick = () => {
  $("teach").focus();
  forgetLessons();
};
