// The agent's stance towards whoever is shown, why it took it, and whether it is listening.
import { $, setText } from "../dom.js";
import { isTracked, reported } from "../state/people.js";
import { isStanceChosen } from "../state/playing.js";
import { now, on, state } from "../state/store.js";

const NEWS_S = 7; // a change stands out for this long
const LOST = "Tracking is lost";
const ATTENTION = { listening: "It is listening", thinking: "It is thinking" };

/** The stance, its reason, and whether it is news. */
function manner() {
  const { strategy, changedAt } = state.person;
  if (!state.status) return ["", "", false];
  if (isStanceChosen()) return [state.asked.stance, "You chose it.", false];
  if (!state.shown) return ["", "", false];
  const stance = strategy?.stance ?? reported()?.stance ?? "neutral";
  // A reason that was given while the person was lost no longer holds once they are back.
  const isStale = isTracked() && strategy?.reason.startsWith(LOST);
  if (!strategy || isStale) return [stance, "", false];
  return [stance, strategy.reason, changedAt !== null && now() - changedAt < NEWS_S];
}

on(["person", "status", "playing", "asked", "attention", "isSpeaking"], ({ attention, isSpeaking, status }) => {
  const [stance, reason, isNews] = manner();
  $("manner").hidden = !stance;
  $("stage").dataset.stance = stance;
  setText($("stance"), stance);
  setText($("stance-reason"), reason);
  $("manner").classList.toggle("changed", isNews);
  setText($("attention"), (status && !isSpeaking && ATTENTION[attention]) || "");
});
