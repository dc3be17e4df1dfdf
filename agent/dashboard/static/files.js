// Files that are dropped on the page or opened from it: videos, motion files and avatars.
import { captureVideo, stopCapture } from "./camera/capture.js";
import { $, onDrop, suffixOf } from "./dom.js";
import { leaveComparison } from "./panels/controls.js";
import { AVATAR_SUFFIXES, avatarAmong, wear } from "./stage/live.js";
import { isLive, untilSensing, upload } from "./state/link.js";
import { chooseFile } from "./state/people.js";
import { notify, on, state } from "./state/store.js";

const VIDEOS = [".mp4", ".m4v", ".mov", ".webm", ".mkv", ".gif"];

let playingFile = null; // the subject of this page's latest motion file

async function open(files) {
  const [avatar, mapping] = avatarAmong(files);
  const file = avatar ?? files[0];
  if (!file) return;
  const others = files.filter((other) => other !== file && other !== mapping);
  const skipped = others.length ? [`One file at a time: ${others.map(({ name }) => name).join(", ")} not opened.`] : [];
  const report = (...lines) => notify([...lines, ...skipped].join("\n"));
  const suffix = suffixOf(file);
  try {
    if (!isLive()) throw new Error("the agent is not running");
    report();
    if (avatar) {
      await wear(avatar, mapping);
      leaveComparison();
      report(`Wearing ${file.name}.`);
    } else if (state.welcome.suffixes.includes(suffix)) {
      await untilSensing();
      const query = new URLSearchParams({ name: file.name, replaces: playingFile ?? "" });
      playingFile = (await upload(`motion?${query}`, file)).subject;
      if (state.capture?.video) stopCapture("interrupted");
      leaveComparison();
      chooseFile(playingFile);
    } else if (VIDEOS.includes(suffix) || file.type.startsWith("video/")) {
      leaveComparison();
      await captureVideo(file, playingFile);
    } else {
      throw new Error(`choose a video, a .vrm or .glb avatar or a motion file (${state.welcome.suffixes.join(", ")})`);
    }
  } catch (error) {
    report(`Cannot use ${file.name}: ${error.message}`);
  }
}

$("open").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  open([...target.files]);
  target.value = "";
};
onDrop(open);

on(["welcome"], ({ welcome }) => {
  $("file").accept = [...AVATAR_SUFFIXES, "video/*", ...VIDEOS, ...(welcome?.suffixes ?? [])].join();
});
