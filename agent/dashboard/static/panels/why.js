// The reasons for the gesture in focus: what called for it, the network's choices, and the rules that fired.
import { $, bar, capital, element } from "../dom.js";
import { inFocus, isStanceChosen } from "../state/playing.js";
import { on, state } from "../state/store.js";
import { describe, meaningOf, plainValue } from "./wording.js";

const MAX_BARS = 3;

const note = (text) => element("p", "quiet", text);
const title = (node) => capital(node.replaceAll("_", " "));

function explain(gesture) {
  const { posteriors, rules, replanned, reason, evidence } = gesture.why;
  const words = state.comparing ? gesture.text : state.playing.words[gesture.word]?.word;
  const isFixed = (node) => node in evidence;
  const nodes = Object.keys(posteriors);
  const fixed = nodes.filter((node) => isFixed(node) && node !== "gesture" && evidence[node] === String(gesture[node]));
  const choices = nodes
    .filter((node) => !isFixed(node))
    .map((node) => posterior(node, posteriors[node], gesture[node]));
  const fired = Object.entries(rules).map(([node, text]) => rule(node, gesture[node], text));
  const manner = isStanceChosen() ? `you chose the stance ${gesture.stance}` : `its stance is ${gesture.stance}`;
  return [
    element("h3", "", `“${(words ?? "").replace(/^\p{P}+|\p{P}+$/gu, "")}”: ${describe(gesture)}`),
    reason && element("p", "", capital(reason)),
    note([`The speaker is “${gesture.speaker}”, and ${manner}.`, ...meaningOf(gesture)].join(" ")),
    ...fixed.map((node) =>
      element("p", "fixed", `The ${node} was asked for, not chosen: ${plainValue(gesture[node])}.`),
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
      const row = bar(plainValue(value), share);
      row.classList.toggle("chosen", isChosen(value));
      return row;
    });
  return element("div", "bars", element("h4", "", title(node)), ...bars);
}

function rule(node, value, text) {
  const heading = element("h4", "", `${title(node)}: `, element("b", "", [value ?? []].flat().join(", ") || "none"));
  return element(
    "div",
    "rule",
    heading,
    note(text.replace(`${node}.csv, `, "").replace(/ASL-[\w-]+|\b(rh|lh|2h)\b/g, plainValue)),
  );
}

let explained = null;

on(["playing", "progress", "selected", "comparing", "comparison"], () => {
  const gesture = inFocus();
  if (gesture === explained) return;
  explained = gesture;
  const empty = note("Each gesture's reasons appear here. Have the agent say something, or pick a thing below.");
  $("why").replaceChildren(...(gesture ? explain(gesture) : [empty]));
});
