// The words, lit as they are said, with each gesture marked on its word.
import { $, button, element, setText } from "../dom.js";
import { focusIndex, inFocus, select } from "../state/playing.js";
import { on, state } from "../state/store.js";
import { describe, markOf } from "./wording.js";

let nodes = []; // one for each word
let marks = []; // the node of each gesture

function drawWords({ playing }) {
  const { words = [], gestures = [] } = playing ?? {};
  nodes = words.map(({ word }) => element("span", "word", word));
  const extras = words.map(() => []); // the marks of a word's further gestures
  marks = gestures.map((gesture, i) => {
    const isFirst = gestures[i - 1]?.word !== gesture.word;
    const text = element("span", "", isFirst ? words[gesture.word].word : "…");
    const node = button("word", () => select(i), text, element("span", "mark", markOf(gesture)));
    node.title = "Why this gesture?";
    if (isFirst) nodes[gesture.word] = node;
    else extras[gesture.word].push(node);
    return node;
  });
  $("words").replaceChildren(...nodes.flatMap((node, i) => [node, ...extras[i], " "]));
  $("words").scrollTop = 0;
}

function drawProgress({ playing, progress, selected, comparing }) {
  for (const [i, node] of nodes.entries()) {
    node.classList.toggle("said", i <= progress.word);
    node.classList.toggle("saying", i === progress.word && progress.saying);
  }
  const isExplained = !comparing && (selected !== null || state.panel === "gestures");
  for (const [i, node] of marks.entries()) node.ariaPressed = isExplained && i === focusIndex();
  const current = nodes[progress.word];
  if (current && progress.saying) $("words").scrollTop = current.offsetTop - current.offsetHeight;
  const gesture = inFocus();
  const hint = marks.length ? "Click a marked word to see why it gestures there" : "";
  setText($("form"), playing && isExplained && gesture ? `${gesture.speaker} · ${describe(gesture)}` : hint);
}

on(["playing"], drawWords);
on(["playing", "progress", "selected", "panel", "comparing"], drawProgress);
on(["lesson"], ({ lesson }) => {
  $("captions").hidden = Boolean(lesson);
});
