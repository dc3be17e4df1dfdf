// The live agent's booth, which follows the server's clips, and the avatar that it wears.
import { $, suffixOf } from "../dom.js";
import { hear, send, upload } from "../state/link.js";
import { now, on, set, state } from "../state/store.js";
import { Booth } from "./booth.js";
import { Renderer } from "./renderer.js";

export const AVATAR_SUFFIXES = [".vrm", ".glb"];
const MAX_MAPPING_BYTES = 2500; // it travels in the address

export const renderer = new Renderer();
/** Null until the server's first welcome. */
export let live = null;

export function show(booths) {
  renderer.booths = booths;
  renderer.redraw();
  $("booths").replaceChildren(...booths.map(({ node }) => node));
}

/** The avatar among files that were opened together, and the table that names its bones. Either may be missing. */
export function avatarAmong(files) {
  const avatar = files.find((file) => AVATAR_SUFFIXES.includes(suffixOf(file)));
  return [avatar, avatar && files.find((file) => suffixOf(file) === ".csv")];
}

/** Puts on the avatar in this file, or with null, the built-in figure. */
export async function wear(file, mapping) {
  if (mapping?.size > MAX_MAPPING_BYTES) throw new Error(`${mapping.name} is too long for a table of its bones`);
  const query = new URLSearchParams(mapping ? { mapping: await mapping.text() } : {});
  const fitting = file && (await upload(`avatar?${query}`, file).catch(withCure));
  const { loadAvatar } = await import("./avatar.js");
  live.player.wear(file && (await loadAvatar(await file.arrayBuffer(), state.welcome.rig, fitting)));
  set({ avatar: fitting });
}

function withCure({ message }) {
  throw new Error(message.replace(/--mapping( FILE)?/, "a mapping (a .csv file that you open together with it)"));
}

hear("welcome", ({ rig }) => {
  if (!live) {
    live = new Booth(rig);
    show([live]);
  }
  live.player.clear();
  live.clockOffset = -Infinity;
});

on(["avatar", "welcome"], ({ avatar, welcome }) => welcome && send({ type: "wear", body: avatar?.body ?? null }));

on(["isWholeBody"], () => renderer.redraw());

// Sound and captions count from when their message is received, so the body does too.
hear("animation", (animation) => {
  live.clockOffset = animation.now - now();
  live.player.follow(animation.cause, animation.now);
});

hear("motion", (motion) => {
  // Between utterances the clock catches up, in case the latest of them came late.
  if (!live.isPerforming) live.clockOffset = Math.max(live.clockOffset, motion.clip.now - now());
  const isFirst = live.player.end === -Infinity;
  live.player.add(motion);
  if (isFirst || motion.clip.end > 0) renderer.redraw();
});
