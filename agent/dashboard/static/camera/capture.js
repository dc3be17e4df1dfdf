// Reads the camera or a video, and sends the landmarks to the agent. The pictures never leave the browser.
import { hear, send } from "../state/link.js";
import { choose } from "../state/people.js";
import { set, state } from "../state/store.js";
import { cameraAdvice, Pace, steadied, videoAdvice } from "./advice.js";
import { CutShort } from "./decoding.js";
import { fromCamera, fromFile } from "./pictures.js";

let running = null;

/** Until it ends or is stopped. With no `file` it reads the camera. It rejects with a sentence for the user. */
export async function capture(file = null) {
  stopCapture("interrupted");
  running = new AbortController();
  const { signal } = running;
  const worker = new Worker(new URL("worker.js", import.meta.url));
  const advise = steadied(file ? videoAdvice : cameraAdvice);
  const pace = new Pace();
  set({ capture: { video: file?.name ?? null, subject: null }, advice: file ? "" : "Starting the camera" });
  try {
    const failed = new Promise((resolve) => (worker.onerror = () => resolve({ error: "it did not load" })));
    let first = true;
    for await (const picture of file ? fromFile(file) : fromCamera(signal)) {
      const found = await Promise.race([failed, detect(worker, picture)]);
      if (signal.aborted) return;
      if (found.error) throw new Error(`MediaPipe needs a recent browser with WebGL (${found.error}).`);
      if (first) announce();
      first = false;
      send({ type: "pose", t: found.t, points: found.points });
      show(found);
      if (!file) pace.note(found.t);
      set({ advice: advise(found), isCameraSlow: pace.isSlow });
    }
    if (!signal.aborted) stopCapture("ended");
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof CutShort && state.picture) return stopCapture("ended", error.message);
    stopCapture("interrupted");
    throw error;
  } finally {
    worker.terminate();
  }
}

/** `outcome` is the state that its take is left in. */
export function stopCapture(outcome, warning = null) {
  if (!running) return;
  running.abort();
  running = null;
  send({ type: "end_capture", state: outcome, warning });
  show(null);
  set({ capture: null, advice: "", isCameraSlow: false });
}

function detect(worker, picture) {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(picture, [picture.bitmap]);
  });
}

function announce() {
  send({ type: "capture", video: state.capture.video });
}

function show(picture) {
  state.picture?.bitmap.close();
  set({ picture });
}

hear("capturing", ({ subject }) => {
  if (state.capture) set({ capture: { ...state.capture, subject } });
  choose(subject);
});

hear("take", ({ subject, state: outcome }) => {
  if (subject === state.capture?.subject && outcome !== "playing") stopCapture(outcome);
});

// A server that has restarted knows nothing of this capture.
hear("welcome", () => state.picture && announce());
