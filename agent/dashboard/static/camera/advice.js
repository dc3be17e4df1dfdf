// What would help the camera to see someone.

const DARK = 0.2; // the brightness of the light parts around the head
const SETTLE_S = 0.7; // advice changes only when its cause has lasted this long
const SLOW_HZ = 10; // below this, readings part from those at the camera's full rate
const RECOVERED_HZ = 12;
const PACE_S = 3; // the rate is taken over this long
const SHOULDERS = [11, 12];
const ELBOWS = [13, 14];

export const isSeen = ({ visibility }) => visibility > 0.5;

export const isDark = ({ brightness }) => brightness < DARK;

export const cameraAdvice = adviceFrom({
  dark: "It is too dark: turn on a light, or face one",
  nobody: "Nobody in view: step in front of the camera",
  shoulders: "Step back to show both shoulders",
  arms: "Step back to show your arms",
});

export const videoAdvice = adviceFrom({
  dark: "This part of the video is too dark to be read",
  nobody: "Nobody is in this part of the video",
  shoulders: "The shoulders are outside the picture",
  arms: "The arms are outside the picture",
});

function adviceFrom(texts) {
  return (picture) => {
    const sees = (i) => isSeen(picture.landmarks[i]);
    if (isDark(picture)) return texts.dark;
    if (!picture.landmarks.length) return texts.nobody;
    if (!SHOULDERS.every(sees)) return texts.shoulders;
    return ELBOWS.some(sees) ? "" : texts.arms;
  };
}

/** Gives `adviceFor` a picture, but without the flicker. */
export function steadied(adviceFor) {
  let [given, candidate, since] = ["", "", 0];
  return (picture) => {
    const advice = adviceFor(picture);
    if (advice !== candidate) [candidate, since] = [advice, picture.t];
    if (picture.t - since >= SETTLE_S) given = advice;
    return given;
  };
}

/** Whether the pictures come too slowly for a good reading. */
export class Pace {
  isSlow = false;
  #since = null;
  #pictures = 0;

  note(t) {
    if (this.#since === null) this.#since = t;
    else this.#pictures += 1;
    if (t - this.#since < PACE_S) return;
    this.isSlow = this.#pictures / (t - this.#since) < (this.isSlow ? RECOVERED_HZ : SLOW_HZ);
    [this.#since, this.#pictures] = [t, 0];
  }
}
