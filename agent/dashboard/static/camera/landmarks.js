// Finds one person's pose and face mesh in successive pictures.

const MESH_STEP_S = 0.06; // the face is read in every second picture of thirty
const HEAD_POINTS = 11; // the pose's first landmarks lie on the head
const CROP_HEADS = 4; // the side of the square in which the face is sought, in widths of the head
const MIN_CROP_PX = 64;
const THUMBNAIL = [16, 12];
const LIGHT_SHARE = 0.9; // of a thumbnail lies below its brightness

export class LandmarkFinder {
  #pose = new Model("pose");
  #mesh = new Model("face_mesh");
  #thumbnail = new OffscreenCanvas(...THUMBNAIL).getContext("2d", { willReadFrequently: true });
  #crop = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  #head = []; // its landmarks in the picture before
  #meshAt = -Infinity;

  /**
   * Gives the picture with `points` (the pose in metres), `landmarks` (the pose in shares of the picture),
   * `facePoints` (the mesh in pixels, or null) and `brightness` (from 0 for black to 1 for white).
   */
  async find(picture) {
    const [pose, facePoints] = await Promise.all([this.#findPose(picture), this.#findFace(picture)]);
    this.#head = pose.landmarks.slice(0, HEAD_POINTS);
    return { ...picture, ...pose, facePoints, brightness: this.#brightness(picture.bitmap) };
  }

  close() {
    this.#pose.close();
    this.#mesh.close();
  }

  async #findPose({ bitmap, t }) {
    const { poseLandmarks = [], poseWorldLandmarks = [] } = await this.#pose.run(await createImageBitmap(bitmap), t);
    const landmarks = poseLandmarks.map(distrustIfOutside);
    const points = poseWorldLandmarks.map(({ x, y, z }, i) => [x, y, z, landmarks[i].visibility]);
    return { landmarks, points };
  }

  async #findFace({ bitmap, t }) {
    if (t - this.#meshAt < MESH_STEP_S) return null;
    this.#meshAt = t;
    const [left, top, width, height] = aroundHead(this.#head, bitmap);
    // It is drawn, because Firefox's WebGL takes the whole picture for a bitmap that `createImageBitmap` has cropped.
    const canvas = Object.assign(this.#crop.canvas, { width, height });
    this.#crop.drawImage(bitmap, -left, -top);
    const { multiFaceLandmarks } = await this.#mesh.run(canvas.transferToImageBitmap(), t);
    const inPixels = ({ x, y, z }) => [left + x * width, top + y * height, z * width];
    return multiFaceLandmarks?.[0]?.map((point) => inPixels(point).map(toHundredths)) ?? null;
  }

  /** That of the lighter parts around the head, so that a dark background or dark skin does not count as darkness. */
  #brightness(bitmap) {
    this.#thumbnail.drawImage(bitmap, ...aroundHead(this.#head, bitmap), 0, 0, ...THUMBNAIL);
    const channels = this.#thumbnail.getImageData(0, 0, ...THUMBNAIL).data.filter((_, i) => i % 4 !== 3);
    return channels.sort()[Math.floor(LIGHT_SHARE * channels.length)] / 255;
  }
}

class Model {
  #worker;
  #failure;

  constructor(name) {
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { name });
    this.#failure = new Promise((resolve) => (this.#worker.onerror = () => resolve({ error: "it did not load" })));
  }

  /** The bitmap is handed over. */
  async run(bitmap, t) {
    const answer = new Promise((resolve) => (this.#worker.onmessage = ({ data }) => resolve(data)));
    this.#worker.postMessage({ bitmap, t }, [bitmap]);
    const found = await Promise.race([this.#failure, answer]);
    if (found.error) throw new Error(`MediaPipe needs a recent browser with WebGL (${found.error}).`);
    return found;
  }

  close() {
    this.#worker.terminate();
  }
}

const toHundredths = (value) => Math.round(100 * value) / 100;

/** The model guesses at elbows below the picture's edge, and often calls them visible. */
function distrustIfOutside({ x, y, visibility = 0 }) {
  return { x, y, visibility: x > 0 && x < 1 && y > 0 && y < 1 ? visibility : 0 };
}

/**
 * The part of the picture around the head, as [left, top, width, height]. The mesh's detector misses a face that is
 * small in its picture, and among several faces it might take another than the pose's.
 */
function aroundHead(head, { width, height }) {
  if (!head.length) return [0, 0, width, height];
  const [xs, ys] = [head.map(({ x }) => x * width), head.map(({ y }) => y * height)];
  const extent = (values) => Math.max(...values) - Math.min(...values);
  const side = Math.round(Math.max(MIN_CROP_PX, CROP_HEADS * Math.max(extent(xs), extent(ys))));
  const span = (middle, whole) => {
    const length = Math.min(side, whole);
    return [Math.round(Math.min(Math.max(middle - length / 2, 0), whole - length)), length];
  };
  const [left, cropWidth] = span(xs[0], width);
  const [top, cropHeight] = span(ys[0], height);
  return [left, top, cropWidth, cropHeight];
}
