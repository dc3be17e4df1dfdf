// Pictures with their own times, in seconds, from the camera or from a file.
import { sleep } from "../state/store.js";
import { framesOf } from "./decoding.js";

const MAX_SIDE = 640; // pixels; the model sees far fewer

const CAMERA_FAULTS = {
  NotAllowedError: "The camera is blocked. Allow it with the icon in the address bar, and press the button again.",
  NotFoundError: "No camera was found. Plug one in, or open a video file instead.",
  NotReadableError: "The camera is busy. Close the other program that uses it, and press the button again.",
};

/** Always the newest picture: those that come while the one before is being read are skipped. */
export async function* fromCamera(signal) {
  const wanted = { video: { width: 640, height: 480, frameRate: 30, facingMode: "user" } };
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
    throw new Error(CAMERA_FAULTS[error.name] ?? `The camera did not start (${error.message}).`);
  });
  const [track] = stream.getVideoTracks();
  signal.addEventListener("abort", () => track.stop());
  try {
    const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
    await video.play();
    let [first, last] = [null, null];
    while (!signal.aborted) {
      if (track.readyState === "ended") throw new Error("The camera has stopped. Is it still plugged in?");
      const frame = new VideoFrame(video);
      if (frame.timestamp === last) {
        frame.close();
        await sleep(0.004);
      } else {
        [first, last] = [first ?? frame.timestamp, frame.timestamp];
        yield await picture(frame, (last - first) / 1e6);
      }
    }
  } finally {
    track.stop();
  }
}

/** Every picture, however slow the computer, but no faster than the file would play. */
export async function* fromFile(file) {
  let due = performance.now() / 1000;
  let last = null;
  for await (const frame of framesOf(file)) {
    const t = frame.timestamp / 1e6;
    if (last !== null && t <= last) {
      frame.close();
      continue;
    }
    due = Math.max(due + t - (last ?? t), performance.now() / 1000);
    last = t;
    const taken = await picture(frame, t);
    await sleep(due - performance.now() / 1000);
    yield taken;
  }
}

async function picture(frame, t) {
  const scale = Math.min(1, MAX_SIDE / Math.max(frame.displayWidth, frame.displayHeight));
  const bitmap = await createImageBitmap(frame, { resizeWidth: Math.round(scale * frame.displayWidth) });
  frame.close();
  return { bitmap, t };
}
