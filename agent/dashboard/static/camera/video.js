// The pictures of a video or a GIF, upright, with the file's own times in seconds.
// The file is decoded rather than played, so nothing depends on how fast the computer is.

const MAX_SIDE = 640; // pixels; the models see far fewer
const MIN_STEP_S = 0.024; // a video of 50 or more pictures a second is thinned
const MISSING_S = 0.5; // at a video's end, from which it counts as cut short
const UNDECODABLE = "this browser cannot decode it: save it as MP4 (H.264) or WebM";

/** The pictures so far are good, but the file promised more. */
export class CutShort extends Error {
  constructor(seconds) {
    super(`its pictures stop after ${seconds.toFixed(1)} s, so the file may be cut short or damaged`);
  }
}

export async function* videoPictures(file) {
  let first = null;
  let last = -Infinity;
  let reached = 0;
  try {
    for await (const { source, timestamp, duration } of /\.gif$/i.test(file.name) ? gifFrames(file) : frames(file)) {
      first ??= timestamp;
      const t = timestamp - first;
      reached = t + duration;
      if (t - last < MIN_STEP_S) continue;
      last = t;
      yield { bitmap: await shrunk(source), t };
    }
  } catch {
    throw first === null ? new Error(UNDECODABLE) : new CutShort(reached);
  }
}

/** A bitmap of a canvas or of a `VideoFrame`. */
export function shrunk(source) {
  const [width, height] = [source.displayWidth ?? source.width, source.displayHeight ?? source.height];
  const scale = Math.min(1, MAX_SIDE / Math.max(width, height));
  const size = { resizeWidth: Math.round(scale * width), resizeHeight: Math.round(scale * height) };
  return createImageBitmap(source, { ...size, resizeQuality: "medium" });
}

async function* frames(file) {
  const { BlobSource, CanvasSink, Input, MATROSKA, MP4, QTFF, WEBM } = await import("../vendor/mediabunny.js");
  const input = new Input({ source: new BlobSource(file), formats: [MP4, QTFF, WEBM, MATROSKA] });
  try {
    const track = await input.getPrimaryVideoTrack();
    const sink = new CanvasSink(track, { poolSize: 1 });
    let end = 0;
    for await (const { canvas, timestamp, duration } of sink.canvases(0)) {
      end = timestamp + duration;
      yield { source: canvas, timestamp, duration };
    }
    if (!end || end < (await track.getDurationFromMetadata()) - MISSING_S) throw new Error("pictures are missing");
  } finally {
    input.dispose();
  }
}

async function* gifFrames(file) {
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: "image/gif" });
  try {
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    let timestamp = 0;
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
      const { image } = await decoder.decode({ frameIndex });
      const duration = image.duration / 1e6;
      yield { source: image, timestamp, duration };
      image.close();
      timestamp += duration;
    }
  } finally {
    decoder.close();
  }
}
