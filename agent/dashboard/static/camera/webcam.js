// The camera's pictures, with their times in seconds.
import { now, sleep } from "../state/store.js";
import { shrunk } from "./video.js";

const RATE_HZ = 30;
const PATIENCE_S = 0.25; // between two looks at a camera that gives no picture

const FAULTS = {
  NotAllowedError: "The camera is blocked. Allow it with the icon in the address bar, and press the button again.",
  NotFoundError: "No camera was found. Plug one in, or open a video file instead.",
  NotReadableError: "The camera is busy. Close the other program that uses it, and press the button again.",
};

/** Resolves once the camera runs, and rejects with a sentence for the user. */
export async function openWebcam(signal) {
  const wanted = { video: { width: 640, height: 480, frameRate: RATE_HZ, facingMode: "user" } };
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
    throw new Error(FAULTS[error.name] ?? `The camera did not start (${error.message}).`);
  });
  const [track] = stream.getVideoTracks();
  if (signal.aborted) track.stop();
  signal.addEventListener("abort", () => track.stop());
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
  await video.play();
  return pictures(video, track, signal);
}

/**
 * Always the newest picture: those that come while the one before is being read are skipped.
 * Times are on the page's clock, because browsers disagree on what a `VideoFrame`'s own timestamp means.
 */
async function* pictures(video, track, signal) {
  let newest = null;
  let wake = () => {};
  const keep = (t) => {
    newest?.frame.close();
    newest = { frame: new VideoFrame(video, { timestamp: 0 }), t };
    wake();
  };
  const onPicture = (_, { captureTime, presentationTime }) => {
    if (signal.aborted) return;
    keep((captureTime ?? presentationTime) / 1000);
    video.requestVideoFrameCallback(onPicture);
  };
  video.requestVideoFrameCallback(onPicture);

  const began = now();
  let last = began;
  try {
    while (!signal.aborted) {
      if (track.readyState === "ended") throw new Error("The camera has stopped. Is it still plugged in?");
      if (document.hidden) {
        // A hidden tab is not told of new pictures, so it takes them at the camera's rate.
        if (now() < last + 1 / RATE_HZ) await sleep(last + 1 / RATE_HZ - now());
        keep(now());
      }
      if (!newest) await Promise.race([new Promise((resolve) => (wake = resolve)), sleep(PATIENCE_S)]);
      if (!newest) continue;
      const { frame, t } = newest;
      newest = null;
      const bitmap = t > last && (await shrunk(frame));
      frame.close();
      if (!bitmap) continue;
      last = t;
      yield { bitmap, t: t - began };
    }
  } finally {
    newest?.frame.close();
  }
}
