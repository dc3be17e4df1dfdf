// Plays the server's clips on the built-in figure or on an avatar, with idle life and the lines that the hands draw.
import { Euler, Group, MathUtils, Quaternion, Vector3 } from "../vendor/three.js";
import { Figure } from "./figure.js";
import { Trace } from "./trace.js";

const EYES = new Vector3(0, 1.66, 0.05); // on the stage
const HEAD_SHARE = 0.6; // of the turn towards the visitor; the eyes do the rest
const MAX_TURN = 0.6; // radians

export class Player {
  root = new Group();
  #welcome;
  #builtIn;
  #figure;
  #rest;
  #clip;
  #playedAt = 0; // on the server's clock
  #traces = [];

  constructor(welcome) {
    this.#welcome = welcome;
    this.#builtIn = new Figure(welcome.rig);
    this.wear(null);
  }

  /** The time up to which it has motion. */
  get duration() {
    return this.#clip.now - this.#playedAt + this.#clip.times.at(-1);
  }

  /** An avatar from `loadAvatar`, or null for the built-in figure. */
  wear(avatar) {
    this.#figure?.root.removeFromParent();
    this.#figure?.dispose?.();
    this.#figure = avatar ?? this.#builtIn;
    this.#rest = avatar?.rest ?? this.#welcome.rest;
    this.root.add(this.#figure.root);
    this.clear();
  }

  clear() {
    this.#clip = { ...this.#rest, now: this.#playedAt };
    this.#dropTraces(() => true);
  }

  /** The motion that a message caused. The time that `update` is given starts again from 0. */
  play(animation) {
    const { cause, clip } = animation;
    this.#playedAt = clip.now;
    if (cause.type === "cancel") {
      for (const trace of this.#traces) if (trace.ids.includes(cause.id)) trace.stop(clip.now);
    } else {
      // The next clause of a streamed text arrives while the hands are still drawing the one before.
      this.#dropTraces((trace) => cause.type !== "performance" || !trace.ids.includes(cause.id));
    }
    this.extend(animation);
  }

  /** More of the same motion. */
  extend({ clip, traces }) {
    this.#clip = clip;
    this.#dropTraces((trace) => trace.start >= clip.now || trace.until < clip.now);
    for (const fields of traces) {
      const trace = new Trace(fields, clip.now);
      this.#traces.push(trace);
      this.root.add(trace);
    }
  }

  /** `time` counts from the last `play`, and `now` runs on regardless. With `calm` there is no idle life. */
  update(time, now, { calm = false, visitor = null } = {}) {
    const { rig, sway } = this.#welcome;
    const serverTime = this.#playedAt + time;
    const face = Object.fromEntries(rig.face.map((name) => [name, 0]));
    this.#apply(this.#clip, serverTime - this.#clip.now, face);
    this.#apply(sway, calm ? 0 : now % sway.times.at(-1), face);
    if (visitor) this.#turnTo(visitor, face);
    this.#figure.update(now, face);
    for (const trace of this.#traces) trace.update(serverTime);
  }

  /** Turn the joints as the keyframes have them at `time`, and add to the face. */
  #apply({ times, joints, rotations, face: faces }, time, face) {
    const i = Math.max(
      times.findLastIndex((t) => t <= time),
      0,
    );
    const next = Math.min(i + 1, times.length - 1);
    const share = MathUtils.clamp((time - times[i]) / (times[next] - times[i] || Infinity), 0, 1);
    const later = new Quaternion();
    for (const [k, joint] of joints.entries()) {
      const { quaternion } = this.#figure.joints[joint];
      quaternion
        .fromArray(rotations[i], 4 * k)
        .slerp(later.fromArray(rotations[next], 4 * k), share)
        .normalize();
    }
    for (const [k, name] of this.#welcome.rig.face.entries()) {
      face[name] += MathUtils.lerp(faces[i][k], faces[next][k], share);
    }
  }

  /** Clips take the visitor to be straight ahead. */
  #turnTo(visitor, face) {
    const { x, y, z } = visitor.clone().sub(EYES);
    const turn = MathUtils.clamp(Math.atan2(x, z), -MAX_TURN, MAX_TURN);
    const nod = MathUtils.clamp(Math.atan2(-y, Math.hypot(x, z)), -MAX_TURN, MAX_TURN);
    const head = this.#figure.joints[this.#welcome.rig.names.indexOf("head")];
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
