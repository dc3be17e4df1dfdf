// The frames of a video or a GIF. A frame may come more than once.
import { sleep } from "../state/store.js";

const STEP_S = 1 / 30; // a faster video is thinned to this
const MISSING_S = 0.5; // at a video's end, from which it counts as cut short
const SEEK_WAITS_S = [0.005, 0.01, 0.02, 0.05, 0.1];

/** The frames so far are good, but the file promised more. */
export class CutShort extends Error {
  constructor(seconds) {
    super(`its pictures stop after ${seconds.toFixed(1)} s, so the file may be cut short or damaged`);
  }
}

export const framesOf = (file) => (/\.gif$/i.test(file.name) ? gifFrames(file) : videoFrames(file));

const endOf = ({ timestamp, duration }) => (timestamp + duration) / 1e6;

/** Seeks to each frame in turn. A video that simply played would skip frames on a busy computer. */
async function* videoFrames(file) {
  const video = Object.assign(document.createElement("video"), { muted: true, src: URL.createObjectURL(file) });
  const succeeds = (event) =>
    new Promise((resolve) => {
      video.addEventListener(event, () => resolve(true), { once: true });
      video.onerror = () => resolve(false);
    });
  try {
    if (!(await succeeds("loadeddata")) || !video.videoWidth) {
      throw new Error("this browser cannot decode it: save it as MP4 (H.264) or WebM");
    }
    let reached = 0;
    for (let t = STEP_S / 2; t < video.duration; t += STEP_S) {
      video.currentTime = t;
      if (!(await succeeds("seeked"))) throw new CutShort(reached);
      const frame = t < reached + MISSING_S ? await soughtFrame(video) : new VideoFrame(video);
      reached = endOf(frame);
      yield frame;
    }
    if (reached < video.duration - MISSING_S) throw new CutShort(reached);
  } finally {
    URL.revokeObjectURL(video.src);
  }
}

/** A busy browser says `seeked` while it still shows the frame before. */
async function soughtFrame(video) {
  for (const seconds of SEEK_WAITS_S) {
    const frame = new VideoFrame(video);
    if (endOf(frame) > video.currentTime) return frame;
    frame.close();
    await sleep(seconds);
  }
  return new VideoFrame(video);
}

async function* gifFrames(file) {
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: "image/gif" });
  let reached = 0;
  try {
    await decoder.tracks.ready;
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
      const { image } = await decoder.decode({ frameIndex });
      reached = endOf(image);
      yield image;
    }
  } catch {
    throw reached ? new CutShort(reached) : new Error("this browser cannot decode it as a GIF");
  } finally {
    decoder.close();
  }
}
