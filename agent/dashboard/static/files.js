// Files that are dropped on the page or opened from it: videos, motion files and avatars.
import { capture, stopCapture } from "./camera/capture.js";
import { $ } from "./dom.js";
import { leaveComparison } from "./panels/controls.js";
import { wear } from "./stage/stage.js";
import { isLive } from "./state/link.js";
import { chooseFile } from "./state/people.js";
import { notify, on, state } from "./state/store.js";

const MAX_BYTES = 128 << 20; // of a file that goes to the server; a video stays in the browser
const VIDEOS = [".mp4", ".m4v", ".mov", ".webm", ".mkv", ".ogv", ".gif"];

let playingFile = null; // the subject of this page's latest motion file

async function open([file, ...others]) {
  if (!file) return;
  const skipped = others.length ? [`One file at a time: ${others.map(({ name }) => name).join(", ")} not opened.`] : [];
  const report = (...lines) => notify([...lines, ...skipped].join("\n"));
  const suffix = file.name.toLowerCase().match(/\.[^.]*$/)?.[0];
  try {
    if (!isLive()) throw new Error("the agent is not running");
    report();
    if (suffix === ".vrm") {
      await wear(await file.arrayBuffer(), await post("avatar", file));
      leaveComparison();
      report(`Wearing ${file.name}.`);
    } else if (state.welcome.suffixes.includes(suffix)) {
      const query = new URLSearchParams({ name: file.name, replaces: playingFile ?? "" });
      playingFile = (await post(`motion?${query}`, file)).subject;
      if (state.capture?.video) stopCapture("interrupted");
      leaveComparison();
      chooseFile(playingFile);
    } else if (VIDEOS.includes(suffix) || file.type.startsWith("video/")) {
      leaveComparison();
      await capture(file);
    } else {
      throw new Error(`choose a video, a .vrm avatar or a motion file (${state.welcome.suffixes.join(", ")})`);
    }
  } catch (error) {
    report(`Cannot use ${file.name}: ${error.message}`);
  }
}

async function post(path, file) {
  if (file.size > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_BYTES >> 20} MB`);
  const response = await fetch(path, { method: "POST", body: file });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

$("open").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  open([...target.files]);
  target.value = "";
};
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open([...event.dataTransfer.files]);
  });
}

on(["welcome"], ({ welcome }) => {
  $("file").accept = [".vrm", "video/*", ...VIDEOS, ...(welcome?.suffixes ?? [])].join();
});
