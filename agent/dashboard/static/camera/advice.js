// What would help the camera to see someone.

const DARK = 0.12; // mean brightness
const SLOW_S = 0.25; // between pictures; at 0.35 s the agent can no longer join them into movement
const SETTLE_S = 0.7; // advice changes only when its cause has lasted this long
const SHOULDERS = [11, 12];
const ELBOWS = [13, 14];

export const isSeen = ({ visibility }) => visibility > 0.5;

export class Adviser {
  #given = "";
  #candidate = "";
  #since = 0;
  #last = null;

  /** `isLive` is false for a file, whose viewer can do nothing about it. */
  constructor(isLive) {
    this.isLive = isLive;
  }

  advise({ t, landmarks, brightness }) {
    const advice = this.#adviceFor(landmarks, brightness, t - (this.#last ?? t));
    this.#last = t;
    if (advice !== this.#candidate) [this.#candidate, this.#since] = [advice, t];
    if (t - this.#since >= SETTLE_S) this.#given = advice;
    return this.#given;
  }

  #adviceFor(landmarks, brightness, intervalS) {
    const sees = (i) => landmarks[i] && isSeen(landmarks[i]);
    if (!this.isLive) return landmarks.length ? "" : "Nobody is in this part of the video";
    if (brightness < DARK) return "It is too dark: turn on a light, or face one";
    if (!landmarks.length) return "Nobody in view: step in front of the camera";
    if (!SHOULDERS.every(sees)) return "Step back to show both shoulders";
    if (!ELBOWS.some(sees)) return "Step back to show your arms";
    return intervalS > SLOW_S ? "This computer is struggling: close other programs" : "";
  }
}
