// Plays the server's clips on the built-in figure or on an avatar, with the lines that the hands draw.
import { Euler, Group, MathUtils, Quaternion, Vector3 } from "../vendor/three.js";
import { Figure } from "./figure.js";
import { Trace } from "./trace.js";

const EYES = new Vector3(0, 1.66, 0.05); // on the stage
const HEAD_SHARE = 0.6; // of the turn towards the visitor; the eyes do the rest
const MAX_TURN = 0.6; // radians
const MAX_CLIPS = 8;

/** All its times are on the server's clock. A figure has a `root`, the rig's `joints` and `show(face, time)`. */
export class Player {
  root = new Group();
  #rig;
  #builtIn;
  #figure;
  #clips = []; // each takes over from the one before it at its own `now`
  #traces = [];

  constructor(rig) {
    this.#rig = rig;
    this.#builtIn = new Figure(rig);
    this.wear(null);
  }

  /** When speech and gestures are over. */
  get end() {
    const clip = this.#clips.at(-1);
    return clip ? clip.now + clip.end : -Infinity;
  }

  /** An avatar from `loadAvatar`, or null for the built-in figure. */
  wear(avatar) {
    this.#figure?.root.removeFromParent();
    this.#figure?.dispose?.();
    this.#figure = avatar ?? this.#builtIn;
    this.root.add(this.#figure.root);
  }

  clear() {
    this.#clips = [];
    this.eraseLines();
  }

  eraseLines() {
    this.#dropTraces(() => true);
  }

  /** A performance, a gesture or a cancel has come at `now`. Its motion follows in a clip. */
  follow({ type, id }, now) {
    if (type === "cancel") {
      for (const trace of this.#traces) if (trace.ids.includes(id)) trace.stop(now);
    } else {
      // The next clause of a streamed text arrives while the hands are still drawing the one before.
      this.#dropTraces((trace) => type !== "performance" || !trace.ids.includes(id));
    }
  }

  add({ clip, traces }) {
    this.#clips = [...this.#clips.filter(({ now }) => now < clip.now).slice(1 - MAX_CLIPS), clip];
    this.#dropTraces((trace) => trace.start >= clip.now || trace.until < clip.now);
    for (const fields of traces) {
      const trace = new Trace(fields, clip.now);
      this.#traces.push(trace);
      this.root.add(trace);
    }
  }

  /** With `isStill` this picture may stay for long, so the eyes are open in it. */
  update(time, { isStill = false, visitor = null } = {}) {
    const clip = this.#clips.findLast(({ now }) => now <= time) ?? this.#clips[0];
    this.root.visible = Boolean(clip);
    if (!clip) return;
    const face = this.#pose(clip, time - clip.now);
    if (isStill) face.blink = 0;
    if (visitor) this.#turnTo(visitor, face);
    this.#figure.show(face, time);
    for (const trace of this.#traces) trace.update(time);
  }

  /** Turns the joints as the clip has them after these seconds, and gives the face. */
  #pose({ fps, rotations, hips, face }, seconds) {
    const place = MathUtils.clamp(seconds * fps, 0, rotations.length - 1);
    const [before, after, share] = [Math.floor(place), Math.ceil(place), place % 1];
    const between = (rows) => rows[before].map((value, k) => MathUtils.lerp(value, rows[after][k], share));
    const { joints, hipsAtRest } = this.#figure;
    const later = new Quaternion();
    for (const [k, joint] of this.#rig.bones.entries()) {
      later.fromArray(rotations[after], 4 * k);
      joints[joint].quaternion
        .fromArray(rotations[before], 4 * k)
        .slerp(later, share)
        .normalize();
    }
    joints[0].position.fromArray(between(hips)).add(hipsAtRest);
    return Object.fromEntries(between(face).map((value, k) => [this.#rig.face[k], value]));
  }

  /** Clips take the visitor to be straight ahead. */
  #turnTo(visitor, face) {
    const { x, y, z } = visitor.clone().sub(EYES);
    const turn = MathUtils.clamp(Math.atan2(x, z), -MAX_TURN, MAX_TURN);
    const nod = MathUtils.clamp(Math.atan2(-y, Math.hypot(x, z)), -MAX_TURN, MAX_TURN);
    const head = this.#figure.joints[this.#rig.names.indexOf("head")];
    head.quaternion.premultiply(
      new Quaternion().setFromEuler(new Euler(HEAD_SHARE * nod, HEAD_SHARE * turn, 0, "YXZ")),
    );
    face.eyesLeft += (1 - HEAD_SHARE) * turn;
    face.eyesDown += (1 - HEAD_SHARE) * nod;
  }

  #dropTraces(isOver) {
    const over = this.#traces.filter(isOver);
    for (const trace of over) trace.dispose();
    this.#traces = this.#traces.filter((trace) => !over.includes(trace));
  }
}
