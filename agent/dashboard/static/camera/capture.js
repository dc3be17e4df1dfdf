// Reads the camera or a video, and sends the landmarks to the agent. The pictures never leave the browser.
import { hear, isLive, send, untilSensing } from "../state/link.js";
import { choose } from "../state/people.js";
import { notify, now, set, sleep, state } from "../state/store.js";
import { cameraAdvice, isDark, Pace, steadied, videoAdvice } from "./advice.js";
import { LandmarkFinder } from "./landmarks.js";
import { CutShort, videoPictures } from "./video.js";
import { openWebcam } from "./webcam.js";

const CATCH_UP_S = 1; // a hidden tab is woken only once a second
const MOSTLY = 0.5; // a video with more dark pictures than this share gets a warning

let running = null;

/** Reads the camera until it is stopped. It rejects with a sentence for the user. */
export function captureCamera() {
  return whileCapturing(null, async (finder, signal) => {
    const advise = steadied(cameraAdvice);
    const pace = new Pace();
    let announced = null;
    set({ advice: "Starting the camera" });
    for await (const picture of await openWebcam(signal)) {
      const found = await finder.find(picture);
      if (signal.aborted) return;
      // A server that has restarted knows nothing of this capture.
      if (isLive() && announced !== state.restarts) {
        announced = state.restarts;
        send({ type: "capture" });
      }
      if (announced === state.restarts) sendPose(found);
      pace.note(found.t);
      show(found);
      set({ advice: advise(found), isCameraSlow: pace.isSlow });
    }
  });
}

/** Reads every picture of a video, but no faster than it would play. The motion file that it `replaces` stops. */
export async function captureVideo(file, replaces) {
  const probe = videoPictures(file);
  (await probe.next()).value.bitmap.close(); // a file that cannot be decoded is refused before anything stops
  await probe.return();

  await whileCapturing(file.name, async (finder, signal) => {
    const advise = steadied(videoAdvice);
    const { restarts } = state;
    const counts = { all: 0, dark: 0 };
    let due = now();
    let warning = null;
    try {
      for await (const picture of videoPictures(file)) {
        const found = await finder.find(picture);
        due = Math.max(due + found.t - (state.picture?.t ?? 0), now() - CATCH_UP_S);
        if (due > now()) await sleep(due - now());
        await untilSensing(signal);
        if (signal.aborted) return;
        if (state.restarts !== restarts) {
          notify(`The agent was restarted, so ${file.name} is read again from its start.`);
          return await captureVideo(file, null);
        }
        if (!counts.all) send({ type: "capture", video: file.name, replaces });
        counts.all += 1;
        counts.dark += isDark(found);
        sendPose(found);
        show(found);
        set({ advice: advise(found) });
      }
    } catch (error) {
      if (!(error instanceof CutShort)) throw error;
      warning = error.message;
    }
    if (counts.dark > MOSTLY * counts.all) warning ??= "most of the video is too dark to be read";
    if (!signal.aborted) stopCapture("ended", warning);
  });
}

async function whileCapturing(video, read) {
  stopCapture("interrupted");
  running = new AbortController();
  const { signal } = running;
  const finder = new LandmarkFinder();
  set({ capture: { video, subject: null } });
  try {
    await read(finder, signal);
  } catch (error) {
    if (signal.aborted) return;
    stopCapture("interrupted");
    throw error;
  } finally {
    finder.close();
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

/** In the dark the models still find a body, but its jitter would be read as lively movement. */
function sendPose(found) {
  const { t, points, facePoints } = found;
  send(isDark(found) ? { type: "pose", t, points: [] } : { type: "pose", t, points, face_points: facePoints });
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
