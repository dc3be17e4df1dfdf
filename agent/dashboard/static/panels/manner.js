// The agent's stance towards whoever is shown, and why it took it.
import { $, setText } from "../dom.js";
import { reported } from "../state/people.js";
import { now, on, state } from "../state/store.js";

const NEWS_S = 7; // a change stands out for this long

on(["person", "status"], ({ person: { strategy, changedAt } }) => {
  const stance = state.status && state.shown ? (strategy?.stance ?? reported()?.stance ?? "neutral") : "";
  $("manner").hidden = !stance;
  $("stage").dataset.stance = stance;
  setText($("stance"), stance);
  setText($("stance-reason"), strategy?.reason ?? "");
  $("manner").classList.toggle("changed", changedAt !== null && now() - changedAt < NEWS_S);
});
