// `/?view=stage`: the agent alone, for a study's participants. Its socket brings only motion and sound.
import "./voice.js";
import "./panels/notice.js";
import { onDrop } from "./dom.js";
import { avatarAmong, wear } from "./stage/live.js";
import { connect } from "./state/link.js";
import { notify, set } from "./state/store.js";

onDrop(async (files) => {
  const [avatar, mapping] = avatarAmong(files);
  try {
    if (!avatar) throw new Error("this view takes only a .vrm or .glb avatar");
    await wear(avatar, mapping);
  } catch (error) {
    notify(`Cannot use ${(avatar ?? files[0]).name}: ${error.message}`);
  }
});

set({ isWholeBody: new URLSearchParams(location.search).get("body") === "whole" });
connect();
