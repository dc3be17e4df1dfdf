// The reasons for the gesture in focus: what called for it, the network's choices, and the rules that fired.
import { $, bar, capital, element } from "../dom.js";
import { inFocus } from "../state/playing.js";
import { on, state } from "../state/store.js";
import { describe, HANDS, KINDS, TECHNIQUES } from "./wording.js";

const WORDS = new Map(Object.entries({ ...HANDS, true: "yes", false: "no" }));
const MAX_BARS = 3;

const note = (text) => element("p", "quiet", text);
const title = (node) => capital(node.replaceAll("_", " "));

function explain(gesture) {
  const { posteriors, rules, replanned, reason } = gesture.why;
  const words = state.comparing ? gesture.text : state.playing.words[gesture.word]?.word;
  const meaning = gesture.gesture
    ? [KINDS[gesture.kind], gesture.kind === "iconic" && TECHNIQUES[gesture.technique]]
    : [];
  const choices = Object.entries(posteriors).map(([node, shares]) => posterior(node, shares, gesture[node]));
  const fired = Object.entries(rules).map(([node, text]) => rule(node, gesture[node], text));
  return [
    element("h3", "", `“${(words ?? "").replace(/^\p{P}+|\p{P}+$/gu, "")}”: ${describe(gesture)}`),
    reason && element("p", "", capital(reason)),
    note(
      [`The speaker is ${gesture.speaker}, and the stance ${gesture.stance}.`, ...meaning].filter(Boolean).join(" "),
    ),
    replanned.length && element("p", "rejection", rejection(gesture)),
    choices.length &&
      note("A Bayesian network of this speaker's habits made these choices, each given those before it."),
    choices.length && element("div", "posteriors", ...choices),
    fired.length && note("Lines of the rule tables settled the rest."),
    ...fired,
  ].filter(Boolean);
}

/** One sentence, however many forms the check turned down. */
function rejection({ gesture, technique, why: { replanned } }) {
  const [{ technique: wanted, reason }] = replanned;
  const outcome = !gesture ? "it makes no gesture" : `it uses ${technique}`;
  if (wanted === technique) return `The form that it chose first would mislead (${reason}), so it chose again.`;
  return `${capital(wanted)} would not show this (${reason}), so ${outcome} instead.`;
}

/** The likeliest values, and always the one that was chosen. */
function posterior(node, shares, choice) {
  const isChosen = (value) => value === String(choice);
  const bars = Object.entries(shares)
    .sort((a, b) => b[1] - a[1])
    .filter(([value], rank) => rank < MAX_BARS || isChosen(value))
    .map(([value, share]) => {
      const row = bar(WORDS.get(value)?.replace("the ", "") ?? value, share);
      row.classList.toggle("chosen", isChosen(value));
      return row;
    });
  return element("div", "bars", element("h4", "", title(node)), ...bars);
}

function rule(node, value, text) {
  const heading = element("h4", "", `${title(node)}: `, element("b", "", [value ?? []].flat().join(", ") || "none"));
  return element("div", "rule", heading, note(text.replace(`${node}.csv, `, "")));
}

let explained = null;

on(["playing", "progress", "selected", "comparing", "comparison"], () => {
  const gesture = inFocus();
  if (gesture === explained) return;
  explained = gesture;
  const empty = note("Each gesture's reasons appear here. Have the agent say something, or pick a thing below.");
  $("why").replaceChildren(...(gesture ? explain(gesture) : [empty]));
});
