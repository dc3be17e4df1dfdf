// What surrounds the rest: the state of the link, the details' buttons and "Next visitor".
import { $, setText } from "../dom.js";
import { hear, isLive, send } from "../state/link.js";
import { notify, on, set, state } from "../state/store.js";

const PANELS = ["reading", "gestures"];
const FIRST_START = "The first start after an install takes longer than later ones.";

// The pill's text, and the title and explanation that cover the stage.
const LINK = {
  connecting: ["Starting", "Waiting for the agent to start", FIRST_START],
  starting: ["Starting", "Waiting for the agent to start", FIRST_START],
  live: ["Live", "", ""],
  silent: ["No agent", "The agent is not answering", "This page carries on as soon as it does."],
  down: [
    "No agent",
    "The agent has stopped",
    "Start gesture-agent again. On the same port, this page reconnects by itself.",
  ],
  full: ["Too many pages", "16 pages are open", "Close one of them, and this one connects by itself."],
};

on(["link"], ({ link }) => {
  const [pill, title, detail] = LINK[link];
  setText($("link"), pill);
  $("link").classList.toggle("good", isLive());
  $("waiting").hidden = isLive();
  setText($("waiting-title"), title);
  setText($("waiting-detail"), detail);
  for (const control of document.querySelectorAll(".needs-agent")) control.disabled = !isLive();
});

hear("error", ({ about, message }) => about !== "teach" && notify(message));

on(["panel"], ({ panel }) => {
  if (panel) document.body.dataset.panel = panel;
  else delete document.body.dataset.panel;
  for (const name of PANELS) {
    $(name).hidden = name !== panel;
    $(`show-${name}`).ariaExpanded = name === panel;
  }
});

for (const name of PANELS) {
  $(`show-${name}`).onclick = () => set({ panel: state.panel === name ? null : name });
  $(name).querySelector(".close").onclick = () => {
    set({ panel: null });
    queueMicrotask(() => $(`show-${name}`).focus());
  };
}

$("reset").onclick = () => send({ type: "next_visitor" });
hear("afresh", () => notify("Ready for the next visitor"));
